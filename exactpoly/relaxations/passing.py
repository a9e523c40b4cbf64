"""The factor's step of min-sum message passing, for many factors at once.

The same code serves floats and, in object arrays, exact numbers.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from exactpoly.errors import LimitError
from exactpoly.exact.integers import Array, Indices, starts_of
from exactpoly.exact.logsums import Energy
from exactpoly.models.factors import Clause, Factor, Parity
from exactpoly.relaxations.layout import Layout

MAX_ALL_DIFFERENT = 2**16  # entries, since this one rule has to be expanded


@dataclass(frozen=True, eq=False)
class Batch:
    """Factors of one kind and shape, a row each.

    A parity or clause is read by an automaton with two states, which begins in state 0. Then
    `costs` holds the costs of ending in either, and `signs` the clauses' signs.
    """

    kind: str
    shape: tuple[int, ...]
    slots: Indices
    costs: Array
    signs: Indices

    def row(self, k: int) -> "Batch":
        return Batch(self.kind, self.shape, self.slots[[k]], self.costs[[k]], self.signs[[k]])

    def replies(self, incoming: Array) -> Array:
        """For each slot, the least sum of the factor and the messages of its other variables."""
        parts = np.split(incoming, starts_of(self.shape)[1:-1], axis=1)
        automaton = self.kind in ("parity", "clause")
        return np.hstack(list(self._by_automaton(parts) if automaton else self._by_table(parts)))

    def _by_table(self, parts: list[Array]) -> Iterator[Array]:
        def around(place: int, table: Array) -> Array:
            return table.reshape(len(table), math.prod(self.shape[:place]), self.shape[place], -1)

        for place in range(len(parts)):
            total = self.costs
            for other, part in enumerate(parts):
                if other != place:
                    total = around(other, total) + part[:, None, :, None]
            yield around(place, total).min(axis=(1, 3))

    def _by_automaton(self, parts: list[Array]) -> Iterator[Array]:
        rows, clause = np.arange(len(self.costs))[:, None], self.kind == "clause"
        # Order a clause's states so that reading 1 is what satisfies it.
        orders = [np.arange(2) ^ (1 - signs[:, None]) for signs in self.signs.T]
        parts = [part[rows, order] for part, order in zip(parts, orders, strict=True)]
        after = np.array([[0, 1], [1, int(clause)]])  # by state and symbol
        behind = [self.costs]
        for part in parts[:0:-1]:
            behind.append((behind[-1][:, after] + part[:, None, :]).min(axis=2))
        ahead = parts[0]  # the first symbol is the state that it leads to
        yield behind.pop()[rows, orders[0]]
        for part, order in zip(parts[1:], orders[1:], strict=True):
            yield (ahead[:, :, None] + behind.pop()[:, after]).min(axis=1)[rows, order]
            ways = (ahead[:, :, None] + part[:, None, :]).reshape(-1, 4)
            ahead = np.stack([ways[:, after.ravel() == state].min(axis=1) for state in (0, 1)], 1)


def batches(
    layout: Layout, number: Callable[[Energy], Any], dtype: type, *, disjoint: bool = False
) -> list[Batch]:
    """All factors on several variables. If `disjoint`, those of a batch share no variable."""
    factors, found = layout.graph.factors, []
    for group in layout.groups:
        if len(group.shape) < 2:
            continue
        if group.kind == "all-different" and math.prod(group.shape) > MAX_ALL_DIFFERENT:
            raise LimitError(
                f"max-product takes all-different factors of up to {MAX_ALL_DIFFERENT:,} entries"
            )
        costs: Array = np.array(
            [list(map(number, _costs(factors[a]))) for a in group.factors], dtype
        )
        signs = group.parameters if group.kind == "clause" else np.ones_like(group.scopes)
        slots = layout.slots_of(group)
        for rows in _colours(group.scopes) if disjoint else [list(range(len(slots)))]:
            found.append(Batch(group.kind, group.shape, slots[rows], costs[rows], signs[rows]))
    return found


def _costs(factor: Factor) -> tuple[Energy, ...]:
    if isinstance(factor, Parity):
        return (math.inf, Fraction(0)) if factor.parity else (Fraction(0), math.inf)
    return (factor.cost, Fraction(0)) if isinstance(factor, Clause) else factor.energies


def _colours(scopes: Indices) -> list[list[int]]:
    used: dict[int, set[int]] = defaultdict(set)
    classes = defaultdict(list)
    for row, scope in enumerate(scopes.tolist()):
        taken = set().union(*(used[variable] for variable in scope))
        colour = min(set(range(len(taken) + 1)) - taken)
        classes[colour].append(row)
        for variable in scope:
            used[variable].add(colour)
    return list(classes.values())


def fields_of(layout: Layout, number: Callable[[Energy], Any], dtype: type) -> Array:
    """For each state of each variable, the sum of the factors on that variable alone."""
    fields: Array = np.full(layout.nodes, number(Fraction(0)), dtype)
    for factor in layout.graph.factors:
        if len(factor.scope) == 1:
            start = layout.node_starts[factor.scope[0]]
            fields[start : start + factor.size] += np.array(
                list(map(number, factor.energies)), dtype
            )
    return fields
