"""The first and second derivatives of the Bethe free energy along the local polytope, exactly."""

import math
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from flint import fmpq_mat

from exactpoly.errors import InputError, LimitError
from exactpoly.exact.integers import Integers
from exactpoly.exact.linalg import nullspace
from exactpoly.exact.logsums import LogSum, ln
from exactpoly.exact.rationals import to_fmpq
from exactpoly.marginals.local import local_equations
from exactpoly.models.marginals import Marginals

MAX_ENTRIES, MAX_DIMENSION = 2000, 300


class Inertia(NamedTuple):
    """How many eigenvalues of a symmetric matrix are positive, negative and zero."""

    positive: int
    negative: int
    zero: int


def bethe_residuals(beliefs: Marginals) -> tuple[LogSum, ...]:
    """The slopes along a basis of the directions that stay on the beliefs' face of L.

    They are all 0 exactly at a stationary point. Multipliers drop out along these directions.
    """
    basis = _directions(beliefs)
    terms = list(zip(_coefficients(beliefs), beliefs.vector, strict=True))
    energies = [Fraction(0)] * sum(beliefs.graph.sizes) + list(beliefs.graph.energies)
    slopes = [
        constant + of_belief * ln(mass) - of_weight * LogSum.of(energy) if mass else 0  # type: ignore[arg-type]
        for ((constant, of_belief, of_weight), mass), energy in zip(terms, energies, strict=True)
    ]
    return tuple(LogSum.combination(direction, slopes) for direction in basis.tolist())


def bethe_inertia(beliefs: Marginals) -> Inertia:
    """Of the Hessian on the beliefs' face of L, at any point of finite energy."""
    basis = _directions(beliefs).tolist()
    if len(basis) > MAX_DIMENSION:
        raise LimitError(f"the exact inertia takes at most {MAX_DIMENSION} dimensions")
    if not basis:
        return Inertia(0, 0, 0)
    terms = zip(_coefficients(beliefs), beliefs.vector, strict=True)
    curvatures = [to_fmpq(of_belief / mass) if mass else 0 for (_, of_belief, _), mass in terms]
    scaled = fmpq_mat([[c * x for c, x in zip(curvatures, row, strict=True)] for row in basis])
    coefficients = (scaled * fmpq_mat(basis).transpose()).charpoly().coeffs()
    # All roots are real, so Descartes' rule counts the positive ones exactly.
    positive = sum(a != b for a, b in pairwise(c > 0 for c in coefficients if c))
    zero = next(k for k, c in enumerate(coefficients) if c)
    return Inertia(positive, len(basis) - positive - zero, zero)


def _coefficients(beliefs: Marginals) -> list[tuple[int, int, int]]:
    from exactpoly.variational.lagrangian import condition

    graph = beliefs.graph
    found = [condition("variable", degree) for degree in graph.degrees]
    found += [condition("factor", len(factor.scope)) for factor in graph.factors]
    tables = zip(found, beliefs.nodes + beliefs.factors, strict=True)
    return [
        (c.constant, c.log_belief, c.log_weight) for c, table in tables for _ in range(len(table))
    ]


def _directions(beliefs: Marginals) -> Integers:
    """A basis of the face that the beliefs are inside, in the order of `Marginals.vector`."""
    if not isinstance(beliefs, Marginals) or not beliefs.is_consistent:
        raise InputError("expected beliefs in the local polytope, as Marginals")
    graph, width = beliefs.graph, len(beliefs.vector)
    if width > MAX_ENTRIES:
        raise LimitError(f"exact derivatives take at most {MAX_ENTRIES:,} table entries")
    if beliefs.energy() == math.inf:
        raise InputError("these beliefs have mass where the weight is 0")
    matrix = local_equations(graph)[0]
    equations = np.zeros((matrix.height, width), dtype=np.int64)
    equations[matrix.rows, matrix.columns] = matrix.values
    zeros = np.eye(width, dtype=np.int64)[beliefs.vector.numerators == 0]
    return nullspace(np.vstack([zeros, equations]))
