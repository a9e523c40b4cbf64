"""Lower bounds on ln Z: entropy minus energy, of a distribution that is Markov on a forest."""

import math
from itertools import product
from typing import Any

from .entropy_bounds import entropy
from .grammar import index, items, record, require
from .graphs import Energy, Factor, Graph, Tables, average
from .logsums import LogSum, total


def mean_field_bound(graph: Graph, claim: Any, evidence: Any) -> LogSum | float:
    method, _, _, nodes, forest = record(claim, "method", "side", "value", "nodes", "forest")
    record(evidence)
    pairs = [items(pair, 2) for pair in items(forest)]
    chosen = [index(number, len(graph.factors)) for number, _ in pairs]
    require(method == "structured-mean-field" or not chosen, "naive mean field has no forest")
    part = Graph(graph.sizes, [graph.factors[number] for number in chosen])
    nodes, tables = part.local_point({"nodes": nodes, "factors": [table for _, table in pairs]})
    require(all(len(factor.scope) > 1 for factor in part.factors), "a forest has only couplings")

    leader = list(range(len(graph.sizes)))

    def trees(scope: list[int]) -> set[int]:
        found = set()
        for v in scope:
            while leader[v] != v:
                leader[v] = leader[leader[v]]
                v = leader[v]
            found.add(v)
        require(len(found) == len(scope), "a factor meets a tree twice")
        return found

    for factor in part.factors:
        for root in (roots := trees(factor.scope)):
            leader[root] = min(roots)
    # The variables of any other factor lie in different trees, so they are independent.
    terms: list[tuple[Any, Energy]] = [(1, part.average_energy(tables))]
    for factor in (graph.factors[a] for a in set(range(len(graph.factors))) - set(chosen)):
        trees(factor.scope)
        terms += _independent_terms(factor, [nodes[v] for v in factor.scope])
    if isinstance(energy := average(terms), float):
        return -math.inf
    alone = list(map(entropy, nodes))
    shared = total(alone[v] for factor in part.factors for v in factor.scope)
    return total([*alone, *map(entropy, tables), -shared, -energy])


def _independent_terms(factor: Factor, nodes: Tables) -> list[tuple[Any, Energy]]:
    """Pairs (mass, energy) that average to the factor's energy. A rule is never tabulated."""
    if factor.values:
        return list(zip(map(math.prod, product(*nodes)), factor.energies, strict=True))
    if factor.type == "clause":
        pairs = zip(nodes, factor.signs, strict=True)
        return [(math.prod(table[1 - sign] for table, sign in pairs), factor.cost)]
    likely = [state for table in nodes for state, mass in enumerate(table) if mass]
    if factor.type == "parity":
        holds = len(likely) == len(nodes) and sum(likely) % 2 == factor.parity
    else:  # all-different
        holds = len(set(likely)) == len(likely)
    return [] if holds else [(1, math.inf)]
