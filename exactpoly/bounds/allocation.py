"""The allocation game: variable i hands its d - 1 entropies to its factors, which take one each."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np

from exactpoly.models.graphs import FactorGraph

Allocation = dict[tuple[int, int], Fraction]  # what a factor takes from a variable


def demand(graph: FactorGraph, variable: int) -> int:
    return max(graph.degrees[variable] - 1, 0)


def touched(graph: FactorGraph, variables: Sequence[int]) -> set[int]:
    return {index for v in variables for index in graph.factors_of[v]}


def overloaded(graph: FactorGraph, variables: Sequence[int]) -> list[int]:
    """Some of the variables that together demand more than their factors take; none if none do."""
    demands = {v: demand(graph, v) for v in variables}
    return _flow(graph, demands, touched(graph, variables), 1)[1]


def fairest(graph: FactorGraph) -> Allocation:
    """The allocation that leaves the least sum of squares of the demands unmet.

    It also leaves the least total and the least maximum. Lower all demands evenly until they match
    the supply; variables that are still overloaded keep their factors, and the problem splits.
    """
    allocation: Allocation = {}
    parts = [([v for v in range(graph.n) if demand(graph, v)], set(range(len(graph.factors))))]
    while parts:
        variables, factors = parts.pop()
        factors &= touched(graph, variables)
        excess = max(sum(demand(graph, v) for v in variables) - len(factors), 0)
        cut, unit = Fraction(excess, len(variables) or 1).as_integer_ratio()
        demands = {v: max(demand(graph, v) * unit - cut, 0) for v in variables}
        flow, crowded = _flow(graph, demands, factors, unit)
        if crowded:
            rest = sorted(set(variables) - set(crowded))
            parts += [(rest, factors - touched(graph, crowded)), (crowded, factors)]
        else:
            allocation |= flow
    return dict(sorted(allocation.items()))


def _flow(
    graph: FactorGraph, demands: Mapping[int, int], factors: set[int], unit: int
) -> tuple[Allocation, list[int]]:
    """A maximum flow, in integers over `unit`, and the variables on the near side of the cut."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import breadth_first_order, maximum_flow

    names = [-1, -1, *demands, *factors]  # the source and the sink come first
    place = {index: k for k, index in enumerate(factors, 2 + len(demands))}
    arcs = [(k, 1, unit) for k in place.values()]
    for k, (v, amount) in enumerate(demands.items(), 2):
        arcs.append((0, k, min(amount, 2**31 - 1)))
        arcs += [(k, place[a], unit + 1) for a in graph.factors_of[v] if a in place]
    tails, heads, room = np.array(arcs, np.int32).reshape(-1, 3).T
    network = csr_array((room, (tails, heads)), shape=(len(names), len(names)))
    flow = maximum_flow(network, 0, 1).flow
    reached = breadth_first_order(network - flow > 0, 0, return_predecessors=False).tolist()
    used = flow.tocoo()
    triples = zip(used.row.tolist(), used.col.tolist(), used.data.tolist(), strict=True)
    shares = {
        (names[head], names[tail]): Fraction(amount, unit)
        for tail, head, amount in triples
        if amount > 0 and min(tail, head) > 1
    }
    return shares, sorted(names[k] for k in reached if 2 <= k < 2 + len(demands))
