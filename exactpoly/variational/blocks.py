"""The sums that factors compute, for many factors of one shape at once, in any arithmetic.

Arrays have the states first and the factor last. Only sums and products of nonnegative numbers
occur, so nothing cancels.
"""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, combinations
from typing import Any, TypeVar

import numpy as np
from flint import arb, fmpq

from exactpoly.exact.integers import Array, Indices
from exactpoly.models.factors import Clause, EnergyTable, Factor, Parity

T = TypeVar("T")
Pairs = Iterator[tuple[int, int, Array]]

MAX_TABULATED_RULE = 4


@dataclass(frozen=True, eq=False)
class Ring:
    zero: Any
    one: Any
    plus: np.ufunc = np.add
    times: np.ufunc = np.multiply
    over: np.ufunc = np.divide

    def full(self, shape: int | tuple[int, ...], value: Any) -> Array:
        return np.full(shape, value, dtype=float if self is LOGS else object)


LOGS = Ring(-np.inf, 0.0, np.logaddexp, np.add, np.subtract)  # floats, which only ever propose
EXACT = Ring(fmpq(0), fmpq(1))  # rationals, or algebraic numbers
BALLS = Ring(arb(0), arb(1))


def others(items: Sequence[T], join: Callable[[T, T], T], unit: T) -> list[T]:
    """For each item, the join of all the others, in linear time."""
    before = accumulate(items[:-1], join, initial=unit)
    after = list(accumulate(reversed(items[1:]), join, initial=unit))
    return list(map(join, before, reversed(after))) if items else []


@dataclass(frozen=True, eq=False)
class Block:
    """Factors given by tables of one shape."""

    members: list[int]
    cores: list[Factor]  # the factors whose tables are needed
    slots: list[Indices]  # for each place in the scope, where its messages are kept

    def sent(self, ring: Ring, table: Array, incoming: list[Array]) -> list[Array]:
        """The message to each place, not normalised."""
        return [_summed(ring, table, incoming, (k,)) for k in range(len(incoming))]

    def pairs(self, ring: Ring, table: Array, incoming: list[Array]) -> Pairs:
        """For places j < k, the sum over all others, without the messages from j and k."""
        for j, k in combinations(range(len(incoming)), 2):
            yield j, k, _summed(ring, table, incoming, (j, k))


def _summed(ring: Ring, table: Array, incoming: list[Array], kept: tuple[int, ...]) -> Array:
    for axis in reversed(range(len(incoming))):
        if axis not in kept:
            message = incoming[axis].reshape(
                len(incoming[axis]), *[1] * (table.ndim - axis - 2), -1
            )
            table = ring.plus.reduce(ring.times(table, message), axis)
    return table


@dataclass(frozen=True, eq=False)
class RuleBlock(Block):
    """Long parity checks or clauses: a table of two weights, for the XOR or OR of the literals."""

    gate: Callable[[Any, Any], Any]

    def sent(self, ring: Ring, table: Array, incoming: list[Array]) -> list[Array]:
        opened = self._opened(table)
        return [_summed(ring, opened, [rest, rest], (0,)) for rest in self._rests(ring, incoming)]

    def pairs(self, ring: Ring, table: Array, incoming: list[Array]) -> Pairs:
        opened = self._opened(self._opened(table))
        for j in range(len(incoming) - 1):
            rests = self._rests(ring, incoming[:j] + incoming[j + 1 :])
            for k, rest in enumerate(rests[j:], j + 1):
                yield j, k, _summed(ring, opened, [rest] * 3, (0, 1))

    def _opened(self, table: Array) -> Array:
        """The table with its first axis replaced by the two inputs of a gate."""
        opened: Array = table[self.gate(*np.indices((2, 2)))]
        return opened

    def _rests(self, ring: Ring, incoming: list[Array]) -> list[Array]:
        def join(left: Array, right: Array) -> Array:
            (neither, second), (first, both) = ring.times(left[:, None], right)
            sums = [neither, ring.plus(first, second)]
            sums[self.gate(1, 1)] = ring.plus(sums[self.gate(1, 1)], both)
            return np.array(sums)

        unit = ring.full(incoming[0].shape, ring.one)
        unit[1] = ring.zero
        return others(incoming, join, unit)


def block_key(factor: Factor) -> tuple[Any, ...]:
    """Factors with the same key share a block."""
    rule = len(factor.scope) > MAX_TABULATED_RULE and isinstance(factor, Parity | Clause)
    return (factor.type if rule else None, factor.shape)


def block(factors: Sequence[Factor], members: list[int], starts: Indices) -> Block:
    """`starts` says where the messages of each member begin."""
    chosen = [factors[a] for a in members]
    rule, shape = block_key(chosen[0])
    offsets = accumulate(shape, initial=0)
    slots = [starts + k + np.arange(size)[:, None] for k, size in zip(offsets, shape, strict=False)]
    if rule is None:
        return Block(members, chosen, slots)
    cores: list[Factor] = []
    for column, factor in enumerate(chosen):
        if isinstance(factor, Clause):
            cores.append(EnergyTable([0], [factor.cost, 0]))
            for place, sign in zip(slots, factor.signs, strict=True):
                place[:, column] = place[[1 - sign, sign], column]
        elif isinstance(factor, Parity):
            cores.append(EnergyTable([0], ["inf", 0] if factor.parity else [0, "inf"]))
    return RuleBlock(members, cores, slots, operator.xor if rule == "parity" else operator.or_)
