"""A point is in the marginal polytope, in the local polytope only, or outside both."""

import math
from bisect import bisect_right
from fractions import Fraction
from itertools import product
from typing import Any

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

MAX_ENTRIES = 2**23

Table = tuple[list[int], dict[tuple[int, ...], int]]  # a scope, and its values other than 0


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
    reason = graph.violation(nodes, factors)
    require(reason is None, str(reason))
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
    scopes = [[v] for v in range(len(graph.sizes))] + [factor.scope for factor in graph.factors]
    first = starts(graph)
    tables: dict[int, Table] = {}
    for coordinate, factor in zip(coordinates, factors, strict=True):
        owner = bisect_right(first, coordinate) - 1
        place, states = coordinate - first[owner], list[int]()
        for variable in reversed(scopes[owner]):
            place, state = divmod(place, graph.sizes[variable])
            states.insert(0, state)
        tables.setdefault(owner, (scopes[owner], {}))[1][tuple(states)] = factor
    minimum = _minimum(graph.sizes, list(tables.values()), indices(order, len(graph.sizes)))
    require(minimum >= least, "some assignment breaks the inequality")


def _minimum(sizes: list[int], tables: list[Table], order: list[int]) -> int:
    """The least sum of the tables, by minimising over one variable after another."""
    place = {variable: k for k, variable in enumerate(order)}
    require(all(v in place for scope, _ in tables for v in scope), "the order lacks a variable")
    buckets: list[list[Table]] = [[] for _ in range(len(order) + 1)]

    def file(table: Table) -> None:
        buckets[min((place[v] for v in table[0]), default=len(order))].append(table)

    for table in tables:
        file(table)
    work = 0
    for variable, bucket in zip(order, buckets, strict=False):
        rest = sorted({v for scope, _ in bucket for v in scope} - {variable})
        work += sizes[variable] * math.prod(sizes[v] for v in rest)
        require(work <= MAX_ENTRIES, "the order needs tables that are too large")
        axes = [([[*rest, variable].index(v) for v in scope], values) for scope, values in bucket]
        least = {}
        for given in product(*(range(sizes[v]) for v in rest)):
            joint = [(*given, state) for state in range(sizes[variable])]
            least[given] = min(
                sum(values.get(tuple([x[k] for k in at]), 0) for at, values in axes) for x in joint
            )
        file((rest, least))
    return sum(values.get((), 0) for _, values in buckets[-1])
