"""Tighter relaxations: consistency over clusters of variables, and cycle inequalities."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import combinations, count, product

import numpy as np

from exactpoly.errors import InputError, LimitError, TimeLimitError
from exactpoly.exact.integers import Indices
from exactpoly.exact.logsums import Energy
from exactpoly.exact.vectors import Vector
from exactpoly.models.factors import EnergyTable, whole
from exactpoly.models.graphs import Assignment, FactorGraph, Key
from exactpoly.models.named_graphs import ModelLike, as_graph
from exactpoly.relaxations.cycles import CycleInequality, violated_cycles
from exactpoly.relaxations.layout import Layout, is_table
from exactpoly.relaxations.local import LISTED, LocalLP
from exactpoly.relaxations.program import LocalProgram
from exactpoly.relaxations.proofs import number_data
from exactpoly.relaxations.rows import Entries, Rows
from exactpoly.report.json import real
from exactpoly.report.table import Table
from exactpoly.results import Certificate, Fields, Result, Standing
from exactpoly.running import Deadline

MAX_EXPANDED = 2**10  # a structured factor with no more entries takes part as a table
MAX_CLUSTER_ENTRIES = 2**18

Cluster = tuple[int, ...]
Event = tuple[tuple[int, int], ...]  # variables with their states
Link = tuple[int, int, Event]  # a cluster and another table give the event the same probability


@dataclass(frozen=True, eq=False)
class Level:
    """One relaxation: its `clusters` and `cycles`, of which the last `added` are new."""

    name: str
    clusters: tuple[Cluster, ...]
    cycles: tuple[CycleInequality, ...]
    added: int
    optimum: LocalLP = field(repr=False)  # of the model with a zero factor on each cluster
    links: list[Link] = field(repr=False)
    rows: list[int] = field(repr=False)  # of the links and then the cycles, in the program

    @property
    def value(self) -> Energy:
        return self.optimum.value

    @property
    def integral(self) -> bool:
        return self.optimum.integral

    @property
    def nodes(self) -> tuple[Vector, ...] | None:
        return self.optimum.nodes

    @property
    def cuts(self) -> tuple[CycleInequality, ...]:
        """The inequalities that cut off the vertex of the level before."""
        return self.cycles[len(self.cycles) - self.added :]

    def evidence(self) -> Fields:
        duals = self.optimum.solution.dual.multipliers
        used = [duals[row] if row < len(duals) else Fraction(0) for row in self.rows]
        links = [[*link, number_data(y)] for link, y in zip(self.links, used, strict=False) if y]
        cycles = list(map(number_data, used[len(self.links) :]))
        return {**self.optimum.evidence(), "links": links, "cycles": cycles}


@dataclass(frozen=True, eq=False)
class Tightening(Result):
    """Ever tighter `levels`, from the local LP on. `complete` is false if time ran out."""

    graph: FactorGraph
    levels: tuple[Level, ...]
    complete: bool

    @property
    def standing(self) -> Standing:
        return Standing.CERTIFIED if self.complete else Standing.INCOMPLETE

    @property
    def values(self) -> tuple[Energy, ...]:
        return tuple(level.value for level in self.levels)

    @property
    def value(self) -> Energy:
        return self.levels[-1].value

    @property
    def cycles(self) -> tuple[CycleInequality, ...]:
        return self.levels[-1].cycles

    @property
    def assignment(self) -> Assignment | None:
        """An assignment of least energy, if some level's vertex is one."""
        return next((x.optimum.assignment for x in self.levels if x.integral), None)

    def fields(self) -> Fields:
        levels = (
            {
                "name": level.name,
                "value": real(level.value),
                "integral": level.integral,
                "clusters": len(level.clusters),
                "cuts": [
                    {"inequality": cut.describe(self.graph), "value": cut.value}
                    for cut in level.cuts
                ],
            }
            for level in self.levels
        )
        found = {"assignment": self.assignment, "nodes": self.levels[-1].nodes}
        return {"value": real(self.value), "levels": levels, **found}

    def tables(self) -> Iterator[Table]:
        rows = [(x.name, len(x.clusters), len(x.cycles), x.value, x.integral) for x in self.levels]
        note = "" if self.assignment is None else "An integral vertex has the least energy."
        yield Table("Tightening", ["level", "clusters", "cycles", "value", "integral"], rows, note)
        cuts = [(level.name, cut) for level in self.levels for cut in level.cuts]
        if cuts:
            shown = [(name, cut.describe(self.graph), cut.value) for name, cut in cuts[:LISTED]]
            note = f"The first {LISTED} of {len(cuts)}." if len(cuts) > LISTED else ""
            columns = ["level", "inequality", "left side at the vertex before"]
            yield Table("Cycle inequalities", columns, shown, note)

    def certificate(self) -> Certificate:
        claim = {
            "cycles": [cycle.as_data() for cycle in self.cycles],
            "levels": [
                {"clusters": x.clusters, "cycles": len(x.cycles), "value": number_data(x.value)}
                for x in self.levels
            ],
        }
        evidence = {"levels": [level.evidence() for level in self.levels]}
        return Certificate("tightening", self.graph.as_data(), claim, evidence)


def tighten(
    model: ModelLike,
    *,
    size: int | None = None,
    clusters: Iterable[Iterable[Key]] = (),
    cycles: bool | None = None,
    per_round: int | None = None,
    time_limit: float | None = None,
) -> Tightening:
    """The local LP; then all subsets of 2 to `size` variables; then `clusters`; then cycles.

    Violated cycle inequalities are added, at most `per_round` at a time, until there is none.
    By default that happens only if neither `size` nor `clusters` is given.

    >>> found = tighten("frustrated-triangle")
    >>> found.values, found.cycles[0].describe(found.graph)
    ((Fraction(0, 1), Fraction(1, 1)), 'P(x0 = x1) + P(x1 = x2) + P(x2 = x0) >= 1')
    """
    graph, deadline = as_graph(model), Deadline(time_limit)
    if per_round is not None and whole(per_round, "a number of cycles") < 1:
        raise InputError("a round needs at least one cycle")
    plans = _plans(graph, size, clusters)
    expanded = _expanded(graph)
    levels, complete = [], False
    with suppress(TimeLimitError):
        for name, chosen in plans:
            levels.append(_clustered(expanded, name, chosen, deadline))
        if cycles or (cycles is None and size is None and len(plans) == 1):
            for level in _with_cycles(levels[-1], len(graph.factors), per_round):
                levels.append(level)
        complete = True
    if not levels:
        deadline.check()
    return Tightening(graph, tuple(levels), complete)


def cycle_levels(graph: FactorGraph, deadline: Deadline) -> Iterator[Level]:
    """The rounds of cycle inequalities alone."""
    local = _clustered(_expanded(graph), "local", (), deadline)
    return _with_cycles(local, len(graph.factors), None)


def _expanded(graph: FactorGraph) -> FactorGraph:
    factors = (
        EnergyTable(f.scope, f.energies, f.shape) if f.structured and f.size <= MAX_EXPANDED else f
        for f in graph.factors
    )
    return replace(graph, factors=tuple(factors))


def _plans(
    graph: FactorGraph, size: int | None, clusters: Iterable[Iterable[Key]]
) -> list[tuple[str, tuple[Cluster, ...]]]:
    too_many = LimitError(f"the clusters would have more than {MAX_CLUSTER_ENTRIES:,} entries")
    plans: list[tuple[str, tuple[Cluster, ...]]] = [("local", ())]
    for k in range(2, min(whole(size or 0, "a size"), graph.n) + 1):
        if math.comb(graph.n, k) > MAX_CLUSTER_ENTRIES:
            raise too_many
        plans.append((f"subsets of {k}", tuple(combinations(range(graph.n), k))))
    chosen = [tuple(sorted(set(map(graph.variable, cluster)))) for cluster in clusters]
    if chosen:
        plans.append(("clusters", tuple(dict.fromkeys(plans[-1][1] + tuple(chosen)))))
    for _, scopes in plans:
        if sum(math.prod(graph.sizes[v] for v in scope) for scope in scopes) > MAX_CLUSTER_ENTRIES:
            raise too_many
    return plans


def _clustered(
    graph: FactorGraph, name: str, clusters: tuple[Cluster, ...], deadline: Deadline
) -> Level:
    shapes = [[graph.sizes[v] for v in cluster] for cluster in clusters]
    tables = (EnergyTable(c, [0] * math.prod(s), s) for c, s in zip(clusters, shapes, strict=True))
    program = LocalProgram(graph.with_factors(*tables), deadline)
    links, blocks = list(_links(program.graph, len(graph.factors), deadline)), list[Entries]()
    for row, (*ends, event) in enumerate(links):
        deadline.check()
        for table, sign in zip(ends, (1, -1), strict=True):
            blocks.append((np.array(row), _entries(program.layout, table, event), sign))
    rows = _add(program, blocks, len(links), equal=True)
    return Level(name, clusters, (), 0, LocalLP(program.graph, program.solve()), links, rows)


def _links(graph: FactorGraph, first: int, deadline: Deadline) -> Iterator[Link]:
    """Tables agree on some variables if they agree on all events there that avoid state 0."""
    holders: dict[Cluster, list[int]] = defaultdict(list)
    for index in reversed(range(len(graph.factors))):  # the clusters come first
        deadline.check()
        factor = graph.factors[index]
        scope = sorted(v for v in factor.scope if graph.sizes[v] > 1)
        for k in (
            range(2, len(scope) + 1) if is_table(factor) and (index >= first or holders) else ()
        ):
            for subset in combinations(scope, k):
                if index >= first or subset in holders:
                    holders[subset].append(index)
    for subset, (cluster, *others) in holders.items():
        for other, states in product(others, product(*(range(1, graph.sizes[v]) for v in subset))):
            yield cluster, other, tuple(zip(subset, states, strict=True))


def _entries(layout: Layout, table: int, event: Event) -> Indices:
    factor, fixed = layout.graph.factors[table], dict(event)
    entries = [0]
    for variable, size in zip(factor.scope, factor.shape, strict=True):
        states = [fixed[variable]] if variable in fixed else range(size)
        entries = [entry * size + state for entry in entries for state in states]
    return np.asarray(entries + layout.entry_starts[table])


def _add(program: LocalProgram, blocks: list[Entries], height: int, *, equal: bool) -> list[int]:
    """Add equations with right side 0 or inequalities with 1, and return their places."""
    start, right = len(program.rows.right), np.full(height, int(not equal))
    if height:
        program.add(Rows.of(program.layout, right, coordinates=blocks, equal=equal))
    return list(range(start, start + height))


def _with_cycles(level: Level, factors: int, per_round: int | None) -> Iterator[Level]:
    program = level.optimum.solution.dual.program
    for number in count(1):
        if (point := level.optimum.solution.point) is None:
            return
        cuts = violated_cycles(program.layout, point, factors, program.deadline)[:per_round]
        if not cuts:
            return
        blocks: list[Entries] = [
            (np.array(row), *cut.coordinates(program.layout)) for row, cut in enumerate(cuts)
        ]
        rows = level.rows + _add(program, blocks, len(cuts), equal=False)
        optimum, cycles = LocalLP(program.graph, program.solve()), (*level.cycles, *cuts)
        level = Level(
            f"cycles, round {number}", level.clusters, cycles, len(cuts), optimum, level.links, rows
        )
        yield level
