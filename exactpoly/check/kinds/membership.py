"""A point is in the marginal polytope, in the local polytope only, or outside both."""

from fractions import Fraction
from itertools import pairwise
from typing import Any

from ..elimination import least_sum
from ..grammar import (
    Rejected,
    boolean,
    index,
    indices,
    items,
    rational,
    record,
    require,
    scaled,
    tag,
)
from ..graphs import Graph, read_graph
from ..marginals import equations, forbidden, ones, starts


def verify(model: Any, claim: Any, evidence: Any) -> str:
    graph = read_graph(model)
    point, reduced, _ = record(claim, "point", "reduced", "verdict")
    verdict = tag(claim, "verdict", "marginal", "local-only", "outside")
    nodes, factors = graph.tables(point)
    q = [entry for table in nodes + factors for entry in table]
    zero = forbidden(graph) if boolean(reduced) else [False] * len(q)
    kind = "reduced " if reduced else ""
    if verdict == "outside":
        _verify_broken(graph, q, zero, evidence)
        return f"the point is outside the {kind}local polytope of {graph}"
    require(not any(p for p, z in zip(q, zero, strict=True) if z), "a state of weight 0 has mass")
    if verdict == "marginal":
        count = _verify_mixture(graph, q, *record(evidence, "mixture"))
        return (
            f"the point is in the {kind}marginal polytope of {graph}: it mixes {count} assignments"
        )
    graph.require_local(nodes, factors)
    _verify_cut(graph, q, *record(evidence, "terms", "bound", "order"))
    return (
        f"the point is in the {kind}local polytope of {graph}, but not in its marginal polytope: "
        "it breaks an inequality that every assignment obeys"
    )


def _verify_broken(graph: Graph, q: list[Fraction], zero: list[bool], evidence: Any) -> None:
    require(isinstance(evidence, dict) and len(evidence) == 1, "name one broken constraint")
    match next(iter(evidence.items())):
        case "negative", k:
            broken = q[index(k, len(q))] < 0
        case "forbidden", k:
            broken = zero[index(k, len(q))] and q[k] != 0
        case "equation", k:
            rows = list(equations(graph))
            row, right = rows[index(k, len(rows))]
            broken = sum(factor * q[j] for j, factor in row.items()) != right
        case _:
            raise Rejected("the broken constraint is negative, forbidden or equation")
    require(broken, "the point obeys the constraint")


def _verify_mixture(graph: Graph, q: list[Fraction], mixture: Any) -> int:
    parts = [record(part, "assignment", "probability") for part in items(mixture)]
    shares, whole = scaled([probability for _, probability in parts])
    require(sum(shares) == whole and min(shares) > 0, "the probabilities are not a distribution")
    sums, first = [0] * len(q), starts(graph)
    for (x, _), share in zip(parts, shares, strict=True):
        for coordinate in ones(graph, first, graph.assignment(x)):
            sums[coordinate] += share
    require([Fraction(top, whole) for top in sums] == q, "the mixture has other marginals")
    return len(parts)


def _verify_cut(graph: Graph, q: list[Fraction], terms: Any, bound: Any, order: Any) -> None:
    pairs = [items(term, 2) for term in items(terms)]
    coordinates = indices([coordinate for coordinate, _ in pairs], len(q))
    factors, unit = scaled([factor for _, factor in pairs])
    least = rational(bound) * unit
    value = sum(factor * q[k] for k, factor in zip(coordinates, factors, strict=True))
    require(value < least, "the point obeys the inequality")
    row = dict(zip(coordinates, factors, strict=True))
    scopes = [[v] for v in range(len(graph.sizes))] + [factor.scope for factor in graph.factors]
    spans = (range(*ends) for ends in pairwise(starts(graph)))
    tables = [
        (scope, [row.get(k, 0) for k in span])
        for scope, span in zip(scopes, spans, strict=True)
        if not row.keys().isdisjoint(span)
    ]
    minimum = least_sum(graph, indices(order, len(graph.sizes)), tables)
    require(minimum >= least, "some assignment breaks the inequality")
