"""What a decoder is told about one frame: LLRs, known bits and a syndrome."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from typing import TypeVar

import numpy as np

from exactpoly.decoding.parity import ParityChecks
from exactpoly.errors import InputError
from exactpoly.exact.integers import Indices, Integers
from exactpoly.exact.rationals import RationalLike, in_order
from exactpoly.exact.vectors import Vector, VectorLike, vector, zeros
from exactpoly.models.codes import Code

LLRs = Iterable[RationalLike | float] | Integers  # the only floats allowed are the infinities

T = TypeVar("T")

_EDGES_A_BATCH, _LARGEST_BATCH = 2**16, 256
_all_finite = lru_cache(maxsize=1)(zeros)  # frames share these certainties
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

    def checks(self, code: Code) -> ParityChecks:
        return ParityChecks(code, None if self.syndrome is None else self.syndrome.numerators)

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
        certainties = _all_finite(len(costs))
    else:
        entries = list(in_order(llrs))
        signs = np.array(list(map(_certainty, entries)), dtype=np.int64)
        costs = vector(np.where(signs, 0, np.fromiter(entries, dtype=object)))
        certainties = Vector(signs)
    if len(costs) != code.n:
        raise InputError(f"a frame has {len(costs)} LLRs, but the code has {code.n} bits")
    return Observation(costs, certainties, None if syndrome is None else _syndrome(code, syndrome))


def batch_size(code: Code) -> int:
    """Enough frames to hide the cost of a call, and few enough to stay in the processor's cache."""
    return min(_LARGEST_BATCH, 1 + _EDGES_A_BATCH // max(code.n, len(code.edge_bits)))


def batches(code: Code, frames: Iterable[T]) -> Iterator[list[T]]:
    remaining, size = iter(frames), batch_size(code)
    while batch := list(islice(remaining, size)):
        yield batch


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
