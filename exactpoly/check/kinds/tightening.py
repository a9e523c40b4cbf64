"""The values of local LPs with consistent clusters and cycle inequalities added."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import Any

from ..grammar import boolean, index, indices, items, record, require
from ..graphs import Energy, Factor, Graph, Tables, read_graph
from ..logsums import describe, total
from ..relaxations import (
    bound,
    costs_of,
    is_table,
    read_energy,
    read_messages,
    read_number,
    read_point,
    zeroed,
)

MAX_EXPANDED = 2**10  # a structured factor with no more entries takes part as a table
MAX_CLUSTER_ENTRIES = 2**20

Terms = list[tuple[int, int]]  # factors, each with an entry of its table


def verify(model: Any, claim: Any, evidence: Any) -> str:
    graph = read_graph(model)
    cycles, levels = record(claim, "cycles", "levels")
    proofs = items(record(evidence, "levels")[0], len(items(levels)))
    (base, cuts), found = _expanded(graph, cycles), []
    for level, proof in zip(levels, proofs, strict=True):
        clusters, count, value = record(level, "clusters", "cycles", "value")
        value = _value(base, items(clusters), cuts[: index(count, len(cuts) + 1)], value, proof)
        found.append(f"{describe(value)} with {len(clusters)} clusters and {count} cycles")
    require(found, "there is no level")
    return f"For {graph}, the tightened local LP has the value {'; '.join(found)}."


def value_with_cycles(graph: Graph, claimed: Any, evidence: Any) -> Energy:
    """One level without clusters, which is a lower bound on the least energy."""
    cycles, proof = record(evidence, "cycles", "level")
    base, cuts = _expanded(graph, cycles)
    return _value(base, [], cuts, claimed, proof)


def _expanded(graph: Graph, cycles: Any) -> tuple[Graph, list[Terms]]:
    factors = [
        Factor("energies", f.scope, f.shape, f.energies) if f.size <= MAX_EXPANDED else f
        for f in graph.factors
    ]
    return Graph(graph.sizes, factors), [list(_cycle(factors, cycle)) for cycle in items(cycles)]


def _cycle(factors: list[Factor], value: Any) -> Iterator[tuple[int, int]]:
    """The entries of a cycle inequality. Every assignment uses at least one of them.

    Going round, the answer to "is this variable in this state?" changes an even number of times.
    """
    steps = [record(step, "variable", "state", "factor", "agree") for step in items(value)]
    require(
        sum(boolean(step[3]) for step in steps) % 2, "a cycle needs an odd number of agreements"
    )
    for (u, s, number, agree), (v, t, *_) in zip(steps, steps[1:] + steps[:1], strict=True):
        factor = factors[index(number, len(factors))]
        require(is_table(factor), "a cycle passes through a large structured factor")
        (i, s), (j, t) = _place(factor, u, s), _place(factor, v, t)
        for entry, x in enumerate(factor.states()):
            if ((x[i] == s) == (x[j] == t)) == agree:
                yield number, entry


def _place(factor: Factor, variable: Any, state: Any) -> tuple[int, int]:
    require(type(variable) is int and variable in factor.scope, "a variable is not in the factor")
    place = factor.scope.index(variable)
    return place, index(state, factor.shape[place])


def _value(base: Graph, clusters: list[Any], cuts: list[Terms], claimed: Any, proof: Any) -> Energy:
    point, messages, links, multipliers = record(proof, "point", "messages", "links", "cycles")
    graph = Graph(base.sizes, base.factors + _clusters(base, clusters))
    value, costs, gains = read_energy(claimed), costs_of(graph), []
    if isinstance(value, float):
        costs = zeroed(costs)

    def subtract(terms: Terms, amount: Any) -> None:
        for number, entry in terms:
            if costs[number][entry] is not None:
                costs[number][entry] -= amount

    for terms, multiplier in zip(cuts, items(multipliers, len(cuts)), strict=True):
        gains.append(read_number(multiplier))
        require(gains[-1] >= 0, "a cycle has a negative multiplier")
        subtract(terms, gains[-1])
    for cluster, other, event, multiplier in (items(link, 4) for link in items(links)):
        require(index(cluster, len(costs)) >= len(base.factors), "a link must begin at a cluster")
        subtract(_event(graph, cluster, event), read_number(multiplier))
        subtract(_event(graph, index(other, len(costs)), event), -read_number(multiplier))
    least = bound(graph, costs, read_messages(graph, messages)) + total(gains)
    if isinstance(value, float):
        require(point is None and least > 0, "the multipliers do not show infeasibility")
        return value
    require(least >= value, "the multipliers do not prove the value")
    _, tables, energy = read_point(graph, point)
    require(energy == value, "the point's energy is not the value")
    require(all(sum(tables[a][k] for a, k in terms) >= 1 for terms in cuts), "a cycle is violated")
    require(_agree(graph, tables, len(base.factors)), "a cluster disagrees with another table")
    return value


def _clusters(graph: Graph, value: list[Any]) -> list[Factor]:
    """A factor of energy 0 on each cluster."""
    scopes = [indices(scope, len(graph.sizes)) for scope in value]
    bare = [Factor("energies", scope, [graph.sizes[v] for v in scope]) for scope in scopes]
    require(
        sum(factor.size for factor in bare) <= MAX_CLUSTER_ENTRIES, "the clusters are too large"
    )
    return [replace(factor, values=[Fraction(0)] * factor.size) for factor in bare]


def _event(graph: Graph, number: int, event: Any) -> Terms:
    """The entries of a table in which some variables have given states."""
    factor = graph.factors[number]
    require(is_table(factor), "a link ends at a large structured factor")
    fixed = [_place(factor, *items(pair, 2)) for pair in items(event)]
    entries = enumerate(factor.states())
    return [(number, entry) for entry, x in entries if all(x[i] == s for i, s in fixed)]


def _agree(graph: Graph, tables: Tables, first: int) -> bool:
    """Whether each cluster, from factor `first` on, has every other table's common marginal."""

    @cache
    def marginal(number: int, shared: frozenset[int]) -> dict[tuple[int, ...], Fraction]:
        factor, masses = graph.factors[number], dict[tuple[int, ...], Fraction]()
        places = [factor.scope.index(variable) for variable in sorted(shared)]
        for x, mass in zip(factor.states(), tables[number], strict=True):
            key = tuple(x[place] for place in places)
            masses[key] = masses.get(key, 0) + mass
        return masses

    scopes = [frozenset(f.scope if is_table(f) else ()) for f in graph.factors]
    return all(
        marginal(cluster, shared) == marginal(other, shared)
        for cluster in range(first, len(scopes))
        for other in range(cluster)
        if len(shared := scopes[cluster] & scopes[other]) > 1
    )
