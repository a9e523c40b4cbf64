"""What a decoder is told about one frame: LLRs, known bits and a syndrome."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from exactpoly.errors import InputError
from exactpoly.exact.integers import Indices, Integers
from exactpoly.exact.rationals import RationalLike
from exactpoly.exact.vectors import Vector, VectorLike, vector
from exactpoly.models.codes import Code

LLRs = Iterable[RationalLike | float] | Integers  # the only floats allowed are the infinities

_INFINITIES = {
    f"{sign}{name}": -1 if sign == "-" else 1
    for sign in ("", "+", "-")
    for name in ("inf", "infinity")
}


@dataclass(frozen=True)
class Observation:
    costs: Vector  # the LLRs, with 0 for the infinite ones
    certainties: Vector  # the signs of the infinite LLRs, and 0 for the finite ones
    syndrome: Vector | None

    @property
    def bounds(self) -> tuple[Indices, Indices]:
        signs = self.certainties.numerators
        return (signs < 0).astype(np.int64), (signs <= 0).astype(np.int64)

    def texts(self) -> list[str]:
        texts = self.costs.texts()
        for bit in np.flatnonzero(self.certainties.numerators):
            texts[bit] = str(self.certainties[int(bit)] * math.inf)
        return texts


def observe(code: Code, llrs: LLRs, syndrome: VectorLike | None = None) -> Observation:
    """Check the user's values against the code."""
    if isinstance(llrs, str) or not isinstance(llrs, Iterable):
        raise InputError(f"expected a frame of {code.n} LLRs, not {llrs!r}")
    if isinstance(llrs, Vector) or (isinstance(llrs, np.ndarray) and llrs.dtype.kind in "iu"):
        costs = vector(llrs)
        signs = np.zeros(len(costs), dtype=np.int64)
    else:
        entries = list(llrs)
        signs = np.array(list(map(_certainty, entries)), dtype=np.int64)
        costs = vector(np.where(signs, 0, np.fromiter(entries, dtype=object)))
    if len(costs) != code.n:
        raise InputError(f"a frame has {len(costs)} LLRs, but the code has {code.n} bits")
    return Observation(
        costs, Vector(signs), None if syndrome is None else _syndrome(code, syndrome)
    )


def _certainty(llr: object) -> int:
    if isinstance(llr, str | float | np.floating | Decimal):
        return _INFINITIES.get(str(llr).strip().lower(), 0)
    return 0


def _syndrome(code: Code, given: VectorLike) -> Vector:
    syndrome = vector(given)
    if len(syndrome) != len(code.checks):
        raise InputError(
            f"the syndrome has {len(syndrome)} entries, but the code has {len(code.checks)} checks"
        )
    if not syndrome.integral or not np.isin(syndrome.numerators, (0, 1)).all():
        raise InputError("a syndrome consists of zeros and ones")
    return syndrome
