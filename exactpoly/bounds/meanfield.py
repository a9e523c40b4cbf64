"""Lower bounds by mean field: ln Z is at least entropy minus energy, for any distribution."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from exactpoly.bounds.ascent import FORBIDDEN, Ascent, induced_forest
from exactpoly.bounds.bound import Bound, Effort
from exactpoly.bounds.forests import edges, greedy_forest, walk
from exactpoly.errors import InputError, LimitError
from exactpoly.exact.integers import Floats, Indices
from exactpoly.exact.logsums import Energy, LogSum
from exactpoly.exact.vectors import Vector, VectorLike
from exactpoly.models.factors import MAX_TABLE, Factor, WeightTable, whole
from exactpoly.models.graphs import Assignment, FactorGraph, total_energy
from exactpoly.models.marginals import Marginals
from exactpoly.models.named_graphs import ModelLike, as_graph
from exactpoly.relaxations.annealing import annealed
from exactpoly.relaxations.branching import Search
from exactpoly.relaxations.local import likeliest
from exactpoly.relaxations.program import LocalProgram
from exactpoly.report.table import Cell
from exactpoly.results import Fields
from exactpoly.running import Deadline
from exactpoly.variational.energies import entropy

_UNIT = 2**32  # probabilities are multiples of its inverse
_LARGEST_RULE = 256  # entries; the variables of a larger parity check or clause are held fixed
_SPREADS = (0.05, 2, 2, 2)  # of the random starts' logarithms; the first is cooled slowly
_PENALTIES = (1, 2, 4, 8, 16, 64)  # zeros harden by these steps
_SEARCH_SECONDS = 1  # of backtracking for an assignment of positive weight
_ANNEALED = range(12, 256)  # numbers of variables for which annealing is worth its time


@dataclass(frozen=True, eq=False)
class MeanField(Bound):
    """`value` is exact, for the distribution with these `nodes` and tables of a `forest`."""

    nodes: tuple[Vector, ...] = field(repr=False)
    forest: Mapping[int, Vector] = field(repr=False)

    def details(self) -> dict[str, Cell]:
        return {"factors in the forest": len(self.forest)} if self.forest else {}

    def _distribution(self) -> Fields:
        return {"nodes": self.nodes, "forest": list(self.forest.items())}

    def fields(self) -> Fields:
        return {**super().fields(), **self._distribution()}

    def proof(self, *, complete: bool) -> tuple[Fields, Fields]:
        return self._distribution(), {}


def mean_field_at(
    model: ModelLike,
    nodes: Iterable[VectorLike] | None = None,
    forest: Mapping[int, VectorLike] | None = None,
) -> MeanField:
    """The exact lower bound from a product of node tables, which are uniform by default.

    `forest` maps factors to tables that couple their variables. They must form a forest, and no
    other factor may meet one of its trees twice.

    >>> mean_field_at("small-tree").value
    4*ln(2) + 1/2*ln(3)
    """
    graph = as_graph(model)
    given = {whole(index, "a factor's index"): table for index, table in (forest or {}).items()}
    if not given.keys() <= set(edges(graph)):
        raise InputError("a forest lists factors on several variables, by their indices")
    _require_induced(graph, sorted(given))
    part = FactorGraph(graph.sizes, [graph.factors[index] for index in given])
    point = Marginals.of(part, nodes=nodes, factors=given.values())
    if not point.is_consistent:
        raise InputError("the tables must be distributions, and agree on each variable")
    tables = dict(zip(given, point.factors, strict=True))
    supports = [
        [(s, top) for s, top in enumerate(t.numerators.tolist()) if top] for t in point.nodes
    ]
    pairs: list[tuple[Energy, int]] = []  # masses over one denominator, which is far quicker
    bottoms = [
        tables[a].denominator
        if a in tables
        else math.prod(point.nodes[v].denominator for v in f.scope)
        for a, f in enumerate(graph.factors)
    ]
    unit = math.lcm(*bottoms)
    for index, (factor, bottom) in enumerate(zip(graph.factors, bottoms, strict=True)):
        if index in tables:
            pairs += zip(factor.energies, tables[index].over(unit).tolist(), strict=True)
        else:
            pairs += _product_terms(factor, [supports[v] for v in factor.scope], unit // bottom)
    energy = total_energy((energy for energy, _ in pairs), (mass for _, mass in pairs))
    counts = [1 - degree for degree in part.degrees] + [1] * len(tables)
    disorder = LogSum.combination(counts, map(entropy, point.nodes + point.factors))
    value = -math.inf if isinstance(energy, float) else disorder - energy / unit
    method, beliefs = _method(bool(tables)), [table.floats() for table in point.nodes]
    return MeanField(graph, method, "lower", value, beliefs, True, point.nodes, tables)


def _method(structured: bool) -> str:
    return "structured-mean-field" if structured else "mean-field"


def _product_terms(
    factor: Factor, supports: list[list[tuple[int, int]]], scale: int
) -> Iterator[tuple[Energy, int]]:
    if math.prod(map(len, supports)) > MAX_TABLE:
        raise LimitError(f"a factor has more than {MAX_TABLE:,} states of positive probability")
    states = product(*([state for state, _ in support] for support in supports))
    tops = product([scale], *([top for _, top in support] for support in supports))
    return zip(map(factor.energy, states), map(math.prod, tops), strict=True)


def _require_induced(graph: FactorGraph, forest: list[int]) -> None:
    if len(members := greedy_forest(graph, forest)) < len(forest):
        raise InputError(f"the factors {forest} contain a cycle")
    tree = list(range(graph.n))
    for index, v in walk(graph, members):
        for u in () if index is None else graph.factors[index].scope:
            tree[u] = tree[v]
    for index, factor in enumerate(graph.factors):
        if index not in members and len({tree[v] for v in factor.scope}) < len(factor.scope):
            raise InputError(f"factor {index} meets a tree of the forest twice")


def mean_field(
    model: ModelLike,
    *,
    structured: bool = False,
    iterations: int | None = None,
    time_limit: float | None = None,
) -> MeanField:
    """The best lower bound found among product distributions, or among those on a forest.

    It is -inf if no assignment of positive weight was found.

    >>> round(float(mean_field("small-tree", structured=True).value), 12)  # ln 37
    3.610917912644
    """
    graph, effort = as_graph(model), Effort.of(0, iterations, time_limit)
    naive = ascended(graph, effort)
    return ascended(graph, effort, naive) if structured else naive


def ascended(graph: FactorGraph, effort: Effort, naive: MeanField | None = None) -> MeanField:
    """The naive bound; or, given that to start from, the structured one."""
    if naive:
        word = likeliest(naive.nodes)
        safe = np.concatenate([[], *(table.floats() for table in naive.nodes)])
    else:
        word, safe = _good_assignment(graph, effort.deadline), np.zeros(graph.node_starts[-1])
        safe[graph.node_starts[:-1] + np.array(word, np.int64)] = 1
    searched, rng = _without_large_rules(graph, word), np.random.default_rng(0)
    ascent = Ascent(searched, induced_forest(searched, graph) if naive else frozenset())
    starts = [_leaning(graph, rng, spread) for spread in _SPREADS]
    nodes, entries = _best(ascent, safe, starts, effort)
    ends = searched.factor_starts
    forest = {a: Vector(entries[ends[a] : ends[a + 1]], _UNIT) for a in sorted(ascent.forest)}
    tables = [Vector(table, _UNIT) for table in np.split(nodes, graph.node_starts[1:])[:-1]]
    found = mean_field_at(graph, tables, forest)
    return replace(found, method=_method(bool(naive)), converged=not effort.deadline.expired)


def _leaning(graph: FactorGraph, rng: np.random.Generator, spread: float) -> Floats:
    weights: Floats = np.exp(spread * rng.standard_normal(graph.node_starts[-1]))
    totals = np.add.reduceat(weights, graph.node_starts[:-1])
    weights /= np.repeat(totals, np.diff(graph.node_starts))
    return weights


def _best(
    ascent: Ascent, safe: Floats, starts: list[Floats], effort: Effort
) -> tuple[Indices, Indices]:
    """`safe` has no mass on zeros, if possible, and keeps it so; the other starts may get there."""
    graph, found, few = ascent.graph, [], effort.iterations // 10
    scale = 1 + _spread(graph)
    for start in [safe, *starts]:
        ascent.nodes = start.copy()
        for beta in np.geomspace(min(0.25 / scale, 1), 1, 12) if start is starts[0] else ():
            ascent.run(scale, few, effort.deadline, beta)
        for penalty in () if start is safe or graph.support.all() else _PENALTIES:
            ascent.run(penalty * scale, few, effort.deadline)
        ascent.run(FORBIDDEN, effort.iterations, effort.deadline)
        found.append((ascent.value(), ascent.rounded(_UNIT)))
        if effort.deadline.expired or len(ascent.forest) == len(edges(graph)):  # or it is exact
            break
    return max(found, key=lambda pair: pair[0])[1]


def _spread(graph: FactorGraph) -> float:
    energies = graph.float_energies[graph.support].clip(-1e9, 1e9)
    return float(energies.std()) if len(energies) else 0


def _good_assignment(graph: FactorGraph, deadline: Deadline) -> Assignment:
    """Of positive weight if one turns up: by backtracking, or by annealing."""
    words = [(0,) * graph.n]
    if graph.energy(words[0]) == math.inf:
        with suppress(LimitError):
            program = LocalProgram(graph, Deadline(min(deadline.remaining, _SEARCH_SECONDS)))
            words, refutation = Search(program).solutions(1)
            if refutation:
                return (0,) * graph.n
    if graph.n in _ANNEALED or graph.energy(words[0]) == math.inf:
        words += list(annealed(graph, 150, deadline))[-1:]
    return min(words, key=graph.energy)


def _without_large_rules(graph: FactorGraph, word: Assignment) -> FactorGraph:
    large = {a for a, f in enumerate(graph.factors) if f.structured and f.size > _LARGEST_RULE}
    if not large:
        return graph
    factors = [WeightTable([], [1]) if a in large else f for a, f in enumerate(graph.factors)]
    fixed = {v: word[v] for index in large for v in graph.factors[index].scope}
    return FactorGraph(graph.sizes, factors).given(fixed)
