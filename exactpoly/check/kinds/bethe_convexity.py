"""The allocation game, and the convexity of the Bethe free energy on the reduced local polytope."""

from collections import Counter
from fractions import Fraction
from itertools import chain
from typing import Any

from ..grammar import index, indices, items, rational, rationals, record, require, show
from ..graphs import Graph, read_graph


def verify(model: Any, claim: Any, evidence: Any) -> str:
    graph = read_graph(model)
    convex, counts, overloaded, curvature = record(
        claim, "convex", "variable_counts", "overloaded", "curvature"
    )
    allocation, point, direction = record(evidence, "allocation", "point", "direction")
    degrees = Counter(v for factor in graph.factors for v in factor.scope)
    bethe = [1 - degrees[v] for v in range(len(graph.sizes))]
    counts = rationals(counts, len(bethe))
    _require_allocation(graph, counts, allocation)
    require(all(map(Fraction.__ge__, counts, bethe)), "a counting number is below Bethe's")
    crowded = set(indices(overloaded, len(bethe)))
    takers = sum(not crowded.isdisjoint(factor.scope) for factor in graph.factors)
    excess = -sum(bethe[v] for v in crowded) - takers
    # No allocation meets more of the demand, so the change is the least in total.
    require(sum(counts) - sum(bethe) == excess, "the overload does not match the counting numbers")
    require((excess > 0) == bool(crowded), "these variables are not overloaded")
    refuted = (curvature, point, direction) != (None, None, None)
    require(convex is (False if refuted else None if excess else True), "the verdict is wrong")
    subject = f"the Bethe problem of {graph}"
    if convex:
        return f"{subject} is convex, by an allocation"
    game = (
        f"{len(crowded)} variables overload their {takers} factors by {excess}, and the stated "
        "counting numbers, which differ by that much, make it convex"
    )
    if not refuted:
        return f"{subject} has no allocation: {game}"
    value = rational(curvature)
    require(_curvature(graph, bethe, point, direction) == value < 0, "the curvature is wrong")
    return f"{subject} is not convex, with a second derivative of {show(value)}; {game}"


def _require_allocation(graph: Graph, counts: list[Fraction], allocation: Any) -> None:
    """The entropy is then a sum of conditional entropies with weights that are not negative."""
    spare, left = [Fraction(1)] * len(graph.factors), list(counts)
    for a, v, share in (items(entry, 3) for entry in items(allocation)):
        a, v, share = index(a, len(spare)), index(v, len(left)), rational(share)
        require(v in graph.factors[a].scope and share >= 0, "a share is invalid")
        spare[a] -= share
        left[v] += share
    require(min(spare + left, default=0) >= 0, "the allocation does not cover the counting numbers")


def _curvature(graph: Graph, bethe: list[int], point: Any, direction: Any) -> Fraction:
    at, along = graph.local_point(point), graph.tables(direction)
    require(not isinstance(graph.average_energy(at[1]), float), "the point has mass on weight 0")
    tables = zip(bethe + [1] * len(graph.factors), chain(*at), chain(*along), strict=True)
    moves = [(c, p, u) for c, ps, us in tables for p, u in zip(ps, us, strict=True) if u]
    step = min((p / abs(u) for _, p, u in moves), default=Fraction(0))
    moved = (
        [[p + step * u for p, u in zip(*pair, strict=True)] for pair in zip(*kind, strict=True)]
        for kind in zip(at, along, strict=True)
    )
    require(step > 0 and graph.violation(*moved) is None, "the direction leaves the polytope")
    return sum((c * u * u / p for c, p, u in moves), Fraction(0))
