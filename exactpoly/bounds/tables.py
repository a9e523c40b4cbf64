"""All tables of some regions as one array, without the entries that zero weights rule out."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq

from exactpoly.bounds.regions import Regions, Scope
from exactpoly.errors import LimitError
from exactpoly.exact.integers import Array, Floats, Indices, Mask, starts_of
from exactpoly.exact.rationals import to_fmpq
from exactpoly.exact.sparse import SparseMatrix
from exactpoly.exact.vectors import Vector
from exactpoly.models.factors import Constraint, Factor, WeightTable

MAX_INCIDENCES = 2**23
SEARCH_RANGE = 1e9  # the search treats larger differences of energy as this large


def sums(places: Indices, values: Array, length: int) -> Array:
    """For each place, the sum of the values listed for it."""
    totals = np.zeros(length, values.dtype)
    np.add.at(totals, places, values)
    return totals


def balls(values: Iterable[Any]) -> Array:
    return np.fromiter(map(arb, values), object)


def log_weights(factor: Factor) -> list[arb]:
    """Balls around the logs of the weights; meaningless where the weight is 0."""
    if isinstance(factor, WeightTable):
        return [arb(to_fmpq(weight or 1)).log() for weight in factor.values]
    energies: Any = factor.energies
    return [arb() if type(e) is float else arb(fmpq(-e.numerator, e.denominator)) for e in energies]


def log_weight_range(factor: Factor) -> tuple[arb, arb]:
    """Balls that bound the logs of the positive weights. The second is -inf if there are none."""
    if isinstance(factor, Constraint) and factor.scope:
        return -arb(to_fmpq(factor.cost) if isinstance(factor.cost, Fraction) else 0), arb()
    logs = np.array(log_weights(factor), object)[factor.support]
    if not len(logs):
        return arb(), arb("-inf")
    return min(log.lower() for log in logs), max(log.upper() for log in logs)


@lru_cache(maxsize=1024)
def _projection(shape: tuple[int, ...], axes: tuple[int, ...]) -> Indices:
    """For each entry of a table, its place in the marginal on these axes."""
    entries, places = np.arange(math.prod(shape)), np.zeros(math.prod(shape), np.int64)
    for axis in axes:
        places = places * shape[axis] + entries // math.prod(shape[axis + 1 :]) % shape[axis]
    return places


def ranges(starts: Indices, lengths: Indices) -> Indices:
    return np.repeat(starts - starts_of(lengths)[:-1], lengths) + np.arange(lengths.sum())


class Tables:
    """Full tables lie end to end from `starts`; all other arrays count `alive` entries only.

    A link has a *row* for each entry of its separator: `row_targets` is that entry, and it equals
    the sum of the `members` whose `member_rows` is that row.
    """

    def __init__(self, regions: Regions) -> None:
        self.regions, graph = regions, regions.graph
        self.shapes = [tuple([graph.sizes[v] for v in scope]) for scope in regions.scopes]
        sizes = list(map(math.prod, self.shapes))
        if sum(sizes[cluster] for cluster, _ in regions.links) > MAX_INCIDENCES:
            raise LimitError(f"its equations would have more than {MAX_INCIDENCES:,} terms")
        self.sizes, self.starts = np.array(sizes, np.int64), starts_of(sizes)
        separators = np.array([separator for _, separator in regions.links], np.int64)
        self.row_starts = starts_of(self.sizes[separators])
        pairs = [(cluster, regions.scopes[separator]) for cluster, separator in regions.links]
        members, rows = self._project(pairs, self.row_starts[:-1])
        targets = ranges(self.starts[separators], self.sizes[separators])
        links = np.repeat(np.arange(len(separators)), self.sizes[separators])

        homes = list(zip(regions.homes, graph.factors, strict=True))
        self.homeless = [factor for home, factor in homes if home is None]
        self._housed = [factor for home, factor in homes if home is not None]
        pairs = [(home, factor.scope) for home, factor in homes if home is not None]
        self._tables = starts_of([factor.size for factor in self._housed])[:-1]
        self._places, self._sources = self._project(pairs, self._tables)
        self._energies = np.concatenate([[], *(factor.float_energies for factor in self._housed)])
        logs = sums(self._places, -self._energies[self._sources], self.starts[-1])

        self.alive: Mask = np.isfinite(logs)
        emptied = self._propagate(members, rows, targets)
        states = emptied - self.row_starts[links[emptied]]
        self.excluded: list[list[int]] = np.column_stack([links[emptied], states]).tolist()

        self.live_rows: Mask = self.alive[targets]
        entry_number, row_number = np.cumsum(self.alive) - 1, np.cumsum(self.live_rows) - 1
        self.members = entry_number[members[self.alive[members]]]
        self.member_rows = row_number[rows[self.alive[members]]]
        self.row_targets = entry_number[targets[self.live_rows]]
        self.row_links = links[self.live_rows]
        self.owners = np.repeat(np.arange(len(sizes)), self.sizes)[self.alive]
        self.counts = np.bincount(self.owners, minlength=len(sizes))
        self.is_separator: Mask = np.isin(np.arange(len(sizes)), separators)
        self._logs = logs[self.alive]

    def _project(
        self, pairs: Sequence[tuple[int, Scope]], starts: Indices
    ) -> tuple[Indices, Indices]:
        """Each region's entries, and their places in a table on the scope, which has that start."""
        scopes, regions = self.regions.scopes, np.array([r for r, _ in pairs], np.int64)
        places = [_projection(self.shapes[r], tuple(map(scopes[r].index, s))) for r, s in pairs]
        shifted = np.concatenate([starts[:0], *places]) + np.repeat(starts, self.sizes[regions])
        return ranges(self.starts[regions], self.sizes[regions]), shifted

    def _propagate(self, members: Indices, rows: Indices, targets: Indices) -> Indices:
        """Enforce arc consistency on `alive`, and return the rows that removed entries, in turn."""
        emptied = []
        while True:
            self.alive[members[~self.alive[targets[rows]]]] = False
            members, rows = members[self.alive[members]], rows[self.alive[members]]
            supported = np.bincount(rows, minlength=len(targets)) > 0
            empty = np.flatnonzero(self.alive[targets] & ~supported)
            removed, first = np.unique(targets[empty], return_index=True)
            emptied.append(empty[first])
            if not len(removed):
                return np.concatenate(emptied)
            self.alive[removed] = False

    @property
    def empty(self) -> bool:
        return not self.counts.all()

    def maxima(self, values: Array) -> Array:
        """The largest value in each region."""
        return np.maximum.reduceat(values, starts_of(self.counts)[:-1])

    def totals(self, values: Array) -> Array:
        return sums(self.owners, values, len(self.counts))

    def marginals(self, values: Array) -> Array:
        """The sum of each row's members."""
        return sums(self.member_rows, values[self.members], len(self.row_targets))

    def marginal(self, region: int, table: Vector, scope: Scope) -> Vector:
        """A region's full table, summed down to some of its variables."""
        places = _projection(
            self.shapes[region], tuple(map(self.regions.scopes[region].index, scope))
        )
        totals = sums(places, table.numerators.astype(object), int(places.max()) + 1)
        return Vector(totals, table.denominator)

    def full(self, values: Array) -> Array:
        """With zeros at the entries that are not alive."""
        full = np.zeros(len(self.alive), values.dtype)
        full[self.alive] = values
        return full

    @cached_property
    def float_logs(self) -> Floats:
        """The log weight of each entry, less the largest in its region."""
        logs: Floats = self._logs - self.maxima(self._logs)[self.owners]
        return logs.clip(-SEARCH_RANGE)

    @cached_property
    def float_floor(self) -> float:
        """About the least value, on the scale of `float_logs`, of a point of positive weight."""
        energies = self._energies
        highest = np.maximum.reduceat(np.where(np.isinf(energies), -1e300, energies), self._tables)
        with ctx.workprec(53):
            spread = sum(float(high - low) for low, high in map(log_weight_range, self.homeless))
        return float(-highest.sum() - self.maxima(self._logs).sum() - spread)

    def ball_logs(self) -> Array:
        """The log weight of each entry."""
        logs = np.fromiter((log for f in self._housed for log in log_weights(f)), object)
        totals = np.full(len(self.alive), arb())
        np.add.at(totals, self._places, logs[self._sources])
        return totals[self.alive]

    @cached_property
    def equations(self) -> tuple[SparseMatrix, Indices]:
        """The rows, and then a sum of 1 for each cluster, as a matrix and its right side."""
        count, tops = len(self.row_targets), ~self.is_separator
        entries = np.flatnonzero(tops[self.owners])
        sum_rows = count + (np.cumsum(tops) - 1)[self.owners[entries]]
        rows = np.concatenate([self.member_rows, sum_rows, np.arange(count)])
        columns = np.concatenate([self.members, entries, self.row_targets])
        values = np.repeat([1, -1], [len(rows) - count, count])
        right = np.repeat([0, 1], [count, int(tops.sum())])
        shape = (len(right), len(self.owners))
        return SparseMatrix.from_entries(rows, columns, values, shape), right
