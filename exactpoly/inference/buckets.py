"""The tree of tables that variable elimination builds, and passes of messages over it."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np

from exactpoly.errors import LimitError
from exactpoly.exact.integers import Array, Indices
from exactpoly.inference.orders import good_order
from exactpoly.models.graphs import FactorGraph
from exactpoly.running import NEVER, Deadline, progress

MAX_LARGEST = 2**25  # entries in one table
MAX_KEPT = 2**28  # in all tables together, if a second pass needs the messages
MAX_TOTAL = 2**33
_SMALL_RULE = 2**10  # larger rules are not expanded before the width is known

Scope = tuple[int, ...]  # in the order of elimination, so that tables never need transposing


@dataclass(frozen=True)
class Bucket:
    """Where the first of `variables` is eliminated. The last bucket, the root, has none."""

    variables: Scope
    factors: list[int] = field(default_factory=list)
    children: list[int] = field(default_factory=list)

    @property
    def separator(self) -> Scope:
        return self.variables[1:]


def possible_states(graph: FactorGraph) -> list[Indices] | None:
    """The states that no single factor rules out, or None if that shows that Z = 0."""
    domains = [np.arange(size) for size in graph.sizes]
    small = {a for a, f in enumerate(graph.factors) if not f.structured or f.size <= _SMALL_RULE}
    hard = {a for a in small if not graph.factors[a].support.all()}
    queue, queued = deque(sorted(hard)), set(hard)
    while queue:
        factor = graph.factors[index := queue.popleft()]
        entries = positions(factor.scope, domains, graph.sizes).ravel()
        entries = entries[factor.support[entries]]
        if not len(entries):
            return None
        for variable in reversed(factor.scope):
            entries, states = np.divmod(entries, graph.sizes[variable])
            if len(left := np.flatnonzero(np.bincount(states))) < len(domains[variable]):
                domains[variable] = left
                woken = [a for a in graph.factors_of[variable] if a in hard and a not in queued]
                queue.extend(woken)
                queued.update(woken)
        queued.remove(index)
    return domains


def positions(scope: Iterable[int], domains: Sequence[Indices], sizes: Sequence[int]) -> Indices:
    """Where the possible joint states stand in a flat table; one axis per undecided variable."""
    found = np.zeros((), dtype=np.int64)
    for variable in scope:
        states = domains[variable]
        found = np.add.outer(found * sizes[variable], states if len(states) > 1 else states[0])
    return np.asarray(found)


class BucketTree:
    """Variables with one possible state are left out; the others range over `domains`."""

    def __init__(
        self, graph: FactorGraph, domains: Sequence[Indices], deadline: Deadline = NEVER
    ) -> None:
        self.graph, self.domains, self.deadline = graph, domains, deadline
        self.sizes = {v: len(states) for v, states in enumerate(domains) if len(states) > 1}
        scopes = [[v for v in factor.scope if v in self.sizes] for factor in graph.factors]
        self.order = good_order(self.sizes, scopes, deadline)
        self.require(MAX_TOTAL)
        place = {variable: k for k, variable in enumerate(self.order.variables)}
        self.scopes = [tuple(sorted(scope, key=place.__getitem__)) for scope in scopes]
        cliques = [*self.order.cliques, set()]
        self.buckets = [Bucket(tuple(sorted(c, key=place.__getitem__))) for c in cliques]
        for index, scope in enumerate(self.scopes):
            self.buckets[place[scope[0]] if scope else -1].factors.append(index)
        for index, bucket in enumerate(self.buckets[:-1]):
            parent = place[bucket.separator[0]] if bucket.separator else -1
            self.buckets[parent].children.append(index)

    @property
    def entries(self) -> int:
        return sum(self.order.entries)

    def require(self, total: int, hint: str = "") -> None:
        needs = f"the best elimination order found has width {self.order.width}, which needs more"
        if max(self.order.entries, default=1) > MAX_LARGEST:
            raise LimitError(f"{needs} than {MAX_LARGEST:,} entries in one table")
        if self.entries > total:
            raise LimitError(f"{needs} than the {total:,} table entries allowed{hint}")

    def require_second_pass(self) -> None:
        self.require(MAX_KEPT, "; Z alone needs less")

    def positions(self, index: int) -> Indices:
        """Where a factor's flat table holds each joint state of ``scopes[index]``."""
        factor = self.graph.factors[index]
        factor.require_table()
        axes = [variable for variable in factor.scope if variable in self.sizes]
        found = positions(factor.scope, self.domains, self.graph.sizes)
        return found.transpose([axes.index(variable) for variable in self.scopes[index]])

    def shape(self, scope: Scope, within: Scope) -> list[int]:
        return [self.sizes[variable] if variable in scope else 1 for variable in within]

    def gathered(
        self, bucket: Bucket, tables: Sequence[Array], messages: Sequence[Any]
    ) -> list[Array]:
        """A bucket's factors and incoming messages, shaped so that they broadcast."""
        parts = [(self.scopes[a], tables[a]) for a in bucket.factors]
        parts += [(self.buckets[c].separator, messages[c]) for c in bucket.children]
        return [np.reshape(table, self.shape(scope, bucket.variables)) for scope, table in parts]

    def combined(
        self, bucket: Bucket, parts: list[Array], one: Array, combine: Callable[[Any, Any], Array]
    ) -> Array:
        """The parts as one table. Growing it from the last axes keeps numpy's inner loops long."""
        self.deadline.check()
        parts = sorted(parts, key=lambda part: (part.size, part.shape)) or [one]
        shape = self.shape(bucket.variables, bucket.variables)
        if not shape:  # numpy turns results without axes into scalars
            parts, shape = [part.reshape(1) for part in parts], [1]
        return np.broadcast_to(reduce(combine, parts), shape)

    def upward(
        self,
        tables: Sequence[Array],
        one: Array,
        combine: Callable[[Any, Any], Array],
        eliminate: Callable[[Array], Array],
        *,
        keep: bool = True,
    ) -> list[Any]:
        """Each bucket's message to its parent. The root's holds the total."""
        messages: list[Any] = []
        with progress("Eliminating variables", len(self.buckets)) as advance:
            for bucket in self.buckets:
                parts = self.gathered(bucket, tables, messages)
                messages.append(eliminate(self.combined(bucket, parts, one, combine)))
                for child in () if keep else bucket.children:
                    messages[child] = None
                advance(1)
        return messages
