"""The eigenvalue bound on the AWGN pseudoweight, for regular and irregular codes.

In the cone, the square of a check's sum is at least twice its sum of squares. Added over the
checks, that is ``x M x >= 0`` with M = H'H - 2 diag(degrees). So the pseudoweight is at least w if
J - w I - multiplier M is semidefinite, where J is all ones.
"""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from exactpoly.exact.integers import Integers
from exactpoly.models.codes import Code
from exactpoly.results import Fields

MAX_LENGTH = 1100  # the checker has the same limit
MAX_FACTORED = 400

_ONE = 2**40


@dataclass(frozen=True)
class EigenvalueBound:
    """The matrix less ``F F' / scale**2`` has a diagonal that outweighs its negative entries."""

    bound: Fraction
    multiplier: Fraction
    factor: list[list[int]]  # the rows of F, without their trailing zeros
    scale: int = 1

    def as_data(self) -> Fields:
        return {"multiplier": self.multiplier, "factor": self.factor, "scale": self.scale}


def eigenvalue_bound(code: Code, known: Fraction) -> EigenvalueBound | None:
    """The bound, if it is better than a known one."""
    if not 1 < code.n <= MAX_LENGTH or len(code.checks) > 10 * MAX_LENGTH:
        return None
    matrix = code.matrix().astype(float)
    form = (matrix.T @ matrix - 2 * np.diag(matrix.sum(axis=0))).astype(np.int64)
    values, vectors = np.linalg.eigh(form)
    if values[-2] > -1e-6 or values[-1] < 1e-6:
        return None
    # With w = t multiplier, one eigenvalue of t I + M is positive, and J must outweigh it.
    shifts = -values[-2] * (1 - np.geomspace(1e-10, 0.99, 2000))
    multipliers = (vectors.sum(axis=0) ** 2 / (shifts[:, None] + values)).sum(axis=1)
    best = int((shifts * multipliers).argmax())
    bound, multiplier = shifts[best] * multipliers[best], multipliers[best]
    if bound <= known:
        return None
    short = Fraction(bound).limit_denominator(1000), Fraction(multiplier).limit_denominator(1000)
    if _dominant(_matrix(form, *short, short[0].denominator * short[1].denominator)):
        return EigenvalueBound(*short, [[]] * code.n)
    if code.n > MAX_FACTORED:
        return None
    lowered = Fraction(int(bound * 10**5) - 1, 10**5), Fraction(round(multiplier * _ONE), _ONE)
    exact = _matrix(form, *lowered, _ONE**2 * 10**10)
    try:
        root = np.linalg.cholesky(
            (exact / (_ONE**2 * 10**10)).astype(float) - np.eye(code.n) / 10**6
        )
    except np.linalg.LinAlgError:
        return None
    factor = np.rint(root * _ONE).astype(np.int64).astype(object)
    if not _dominant(exact - factor @ factor.T * 10**10):
        return None
    rows = [row[: number + 1] for number, row in enumerate(factor.tolist())]
    return EigenvalueBound(*lowered, rows, _ONE)


def _matrix(form: Integers, bound: Fraction, multiplier: Fraction, scale: int) -> Integers:
    diagonal = np.eye(len(form), dtype=object) * int(bound * scale)
    return np.asarray(scale - diagonal - form.astype(object) * int(multiplier * scale))


def _dominant(matrix: Integers) -> bool:
    return bool((matrix.diagonal() + np.minimum(matrix, 0).sum(axis=1) >= 0).all())
