"""Cycle inequalities, and finding those that a point violates."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from exactpoly.exact.integers import Indices
from exactpoly.exact.vectors import Vector
from exactpoly.models.graphs import FactorGraph
from exactpoly.relaxations.layout import Layout, is_table
from exactpoly.running import Deadline

Question = tuple[int, int]  # is this variable in this state?
Links = dict[Question, list[tuple[Question, int, int]]]  # with the factor, and P(answers differ)


class Step(NamedTuple):
    """From this variable to the next step's, through a factor on both."""

    variable: int
    state: int
    factor: int
    agree: bool


@dataclass(frozen=True)
class CycleInequality:
    """Each step asks whether its variable is in its state, and names an event: that the answer
    agrees with the next step's, or that it differs. An odd number of steps name agreement, so every
    assignment meets some event, and their probabilities sum to at least 1.

    `value` is that sum at the vertex that the inequality cut off.
    """

    steps: tuple[Step, ...]
    value: Fraction

    def _edges(self) -> Iterator[tuple[Step, Step]]:
        return zip(self.steps, self.steps[1:] + self.steps[:1], strict=True)

    def as_data(self) -> list[dict[str, int]]:
        return [step._asdict() for step in self.steps]

    def events(self) -> frozenset[object]:
        """The same whichever way round, and from wherever, the cycle is listed."""
        return frozenset((a.factor, a.agree, frozenset([a[:2], b[:2]])) for a, b in self._edges())

    def describe(self, graph: FactorGraph) -> str:
        def asked(step: Step) -> str:
            name, state = graph.names[step.variable], graph.state_names(step.variable)[step.state]
            return name if graph.sizes[step.variable] == 2 else f"[{name} is {state}]"

        events = (f"P({asked(a)} {'=' if a.agree else '!='} {asked(b)})" for a, b in self._edges())
        return " + ".join(events) + " >= 1"

    def coordinates(self, layout: Layout) -> tuple[Indices, Indices]:
        """The entries in the inequality, and their coefficients."""
        found = []
        for here, there in self._edges():
            factor = layout.graph.factors[here.factor]
            i, j = factor.scope.index(here.variable), factor.scope.index(there.variable)
            entries = enumerate(factor.states(), layout.entry_starts[here.factor])
            agree = ((k, (x[i] == here.state) == (x[j] == there.state)) for k, x in entries)
            found += [k for k, same in agree if same == here.agree]
        return np.unique(np.array(found, dtype=np.int64), return_counts=True)


def violated_cycles(
    layout: Layout, point: Vector, factors: int, deadline: Deadline
) -> list[CycleInequality]:
    """Violated cycles through the first `factors` tables, worst first; none only if none exists."""
    links, covered, found = (
        _links(layout, point, factors),
        set[Question](),
        dict[object, CycleInequality](),
    )
    for start in list(links):
        deadline.check()
        if start in covered:
            continue
        if cycle := _shortest_cycle(links, start, point.denominator):
            found.setdefault(cycle.events(), cycle)
            covered.update((step.variable, step.state) for step in cycle.steps)
        else:
            del links[start]  # no violated cycle passes here
    return sorted(found.values(), key=lambda cycle: (cycle.value, len(cycle.steps)))


def _links(layout: Layout, point: Vector, factors: int) -> Links:
    """Between questions whose answer is uncertain: a cycle through any other holds."""
    tops, one, graph = point.numerators.tolist(), point.denominator, layout.graph
    masses = [
        tops[start : start + size]
        for start, size in zip(layout.node_starts.tolist(), graph.sizes, strict=False)
    ]
    asked = [
        [s for s, m in enumerate(row) if 0 < m < one and (s or len(row) > 2)] for row in masses
    ]
    links: Links = defaultdict(list)
    for index, factor in enumerate(graph.factors[:factors]):
        places = [(i, v) for i, v in enumerate(factor.scope) if asked[v]]
        if len(places) < 2 or not is_table(factor):
            continue
        start = layout.entry_starts[index]
        table = [
            (x, m)
            for x, m in zip(factor.states(), tops[start : start + factor.size], strict=True)
            if m
        ]
        for (i, u), (j, v) in combinations(places, 2):
            for s, t in product(asked[u], asked[v]):
                differ = sum(mass for x, mass in table if (x[i] == s) != (x[j] == t))
                links[u, s].append(((v, t), index, differ))
                links[v, t].append(((u, s), index, differ))
    return dict(links)


def _shortest_cycle(links: Links, start: Question, one: int) -> CycleInequality | None:
    """Dijkstra's method on two copies of the graph; an event of agreement changes sides."""
    queue: list[tuple[int, int, Question, bool, tuple[Step, ...]]] = [(0, 0, start, False, ())]
    seen: dict[tuple[Question, bool], tuple[int, int]] = {}
    while queue:
        length, count, here, odd, steps = heapq.heappop(queue)
        if (here, odd) in seen:
            continue
        seen[here, odd] = length, count
        # Back at a question of this very walk, on the other side: what lies between is a cycle.
        before, place = seen.get((here, not odd), (0, count))
        if place < count and steps[place][:2] == here:
            return CycleInequality(steps[place:], Fraction(length - before, one))
        for there, factor, differ in links[here]:
            for agree, total in ((False, length + differ), (True, length + one - differ)):
                if total < one and there in links and (there, odd != agree) not in seen:
                    longer = (*steps, Step(*here, factor, agree))
                    heapq.heappush(queue, (total, count + 1, there, odd != agree, longer))
    return None
