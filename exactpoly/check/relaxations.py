"""Both sides of a local LP: the energy of a point, and the bound of a reparameterisation.

Adding numbers to a factor, one for each state of each of its variables, and taking the same
numbers from those variables, changes no energy. So the minima of all the parts add up to a bound.
"""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import accumulate, pairwise, product
from operator import getitem
from typing import Any

from .codes import Point, nearest_odd_set
from .grammar import index, items, rational, rationals, record, require
from .graphs import MAX_TABLE, Energy, Factor, Graph, Tables, average
from .logsums import log_sum, total

Number = Any  # an integer, a Fraction or a LogSum; None is infinity
Costs = list[list[Number]]  # by factor: its table, or the cost of breaking its rule
Messages = dict[int, list[list[Number]]]
Domains = Sequence[Iterable[int]]


def read_number(value: Any) -> Number:
    return rational(value) if isinstance(value, str) else log_sum(value)


def read_energy(value: Any) -> Energy:
    return math.inf if value == "inf" else log_sum(value)


def is_table(factor: Factor) -> bool:
    return factor.type in ("weights", "energies") or len(factor.scope) < 2


def costs_of(graph: Graph) -> Costs:
    unlisted = sum(f.size for f in graph.factors if is_table(f) and not f.values)
    require(unlisted <= MAX_TABLE, "the rules on single variables have too many states")
    listed = (f.energies if is_table(f) else [f.cost] for f in graph.factors)
    return [[None if isinstance(energy, float) else energy for energy in row] for row in listed]


def zeroed(costs: Costs) -> Costs:
    """With these, every point of finite energy costs 0: a positive bound shows there is none."""
    return [[None if cost is None else 0 for cost in row] for row in costs]


def read_messages(graph: Graph, value: Any) -> Messages:
    messages: Messages = {}
    for number, row in (items(pair, 2) for pair in items(value)):
        factor = graph.factors[index(number, len(graph.factors))]
        require(len(factor.scope) > 1, "a factor on fewer than two variables has no messages")
        require(number not in messages, "a factor has two lists of messages")
        if factor.type == "all-different":
            shared = list(map(read_number, items(row, max(factor.shape))))
            messages[number] = [shared[:size] for size in factor.shape]
        else:
            flat = list(map(read_number, items(row, sum(factor.shape))))
            messages[number] = [flat[a:b] for a, b in pairwise(accumulate(factor.shape, initial=0))]
    return messages


def bound(graph: Graph, costs: Costs, messages: Messages, domains: Domains | None = None) -> Energy:
    """At most the energy of any point of the local polytope that lies within the domains."""
    domains = domains or [range(size) for size in graph.sizes]
    nodes: list[dict[int, Number]] = [dict.fromkeys(domain, 0) for domain in domains]
    minima = []
    for number, (factor, table) in enumerate(zip(graph.factors, costs, strict=True)):
        rows, scope = messages.get(number), factor.scope
        if len(scope) == 1:
            states = nodes[scope[0]].items()
            nodes[scope[0]] = {s: cost + table[s] for s, cost in states if table[s] is not None}
        elif rows or is_table(factor):  # a rule alone costs at least 0
            rows = rows or [[0] * size for size in factor.shape]
            options = [{s: row[s] for s in domains[v]} for v, row in zip(scope, rows, strict=True)]
            minima.append(_minimum(factor, table, options))
            for v, row in zip(scope, rows, strict=True):
                nodes[v] = {s: cost - row[s] for s, cost in nodes[v].items()}
    minima += [min(node.values(), default=None) for node in nodes]
    return math.inf if any(least is None for least in minima) else total(minima)


def _minimum(factor: Factor, table: list[Number], options: list[dict[int, Number]]) -> Number:
    """A lower bound on a factor plus its messages; `options` has those of the states left."""
    if is_table(factor):
        entries = ((table[factor.position(states)], states) for states in product(*options))
        sums = (sum(map(getitem, options, x), cost) for cost, x in entries if cost is not None)
        return min(sums, default=None)
    if factor.type == "all-different":
        prices = sorted({s: price for option in options for s, price in option.items()}.values())
        return total(prices[: len(options)]) if len(prices) >= len(options) else None
    # Take the cheapest states. If they break the rule, pay for that or change any one of them.
    states = [min(option, key=option.__getitem__) for option in options]
    chosen = list(zip(options, states, strict=True))
    extras = [option[1 - s] - option[s] for option, s in chosen if len(option) == 2]
    extras += [cost for cost in table if cost is not None]
    if factor.energy(states) == 0:
        extras = [0]
    return total([min(extras), *(option[s] for option, s in chosen)]) if extras else None


def read_point(graph: Graph, value: Any) -> tuple[Tables, Tables, Energy]:
    """A point of the local polytope, with its energy. A rule's table is only shown to exist."""
    nodes, tables = record(value, "nodes", "factors")
    nodes = list(map(rationals, items(nodes, len(graph.sizes)), graph.sizes))
    tabled, read, shares = [], [], list[tuple[Fraction | int, Energy]]()
    for factor, table in zip(graph.factors, items(tables, len(graph.factors)), strict=True):
        if is_table(factor):
            tabled.append(factor)
            read.append(rationals(table, factor.size))
            shares += zip(read[-1], factor.energies, strict=True)
        else:
            require(table is None, "a structured factor has no table")
            shares.append((_violation(factor, [nodes[v] for v in factor.scope]), factor.cost))
    Graph(graph.sizes, tabled).require_local(nodes, read)
    listed = iter(read)
    return nodes, [next(listed) if is_table(f) else [] for f in graph.factors], average(shares)


def _violation(factor: Factor, nodes: Tables) -> Fraction | int:
    """0 just if the marginals can obey the rule; for a clause, how often they must break it."""
    if factor.type == "clause":
        return max(0, 1 - sum(node[sign] for node, sign in zip(nodes, factor.signs, strict=True)))
    if factor.type == "parity":
        one = math.lcm(*(node[1].denominator for node in nodes))
        point = Point([int(node[1] * one) for node in nodes], one)
        return nearest_odd_set(list(range(len(nodes))), factor.parity, point)[0] < 0
    # The polytope of bipartite matchings has integral vertices.
    return any(
        sum(node[s] for node in nodes if s < len(node)) > 1 for s in range(max(factor.shape))
    )


def local_value(graph: Graph, claimed: Any, point: Any, messages: Any) -> Energy:
    """The claimed value of the local LP, once verified."""
    value, costs, dual = read_energy(claimed), costs_of(graph), read_messages(graph, messages)
    if isinstance(value, float):
        require(point is None, "an infeasible LP has no point")
        require(bound(graph, zeroed(costs), dual) > 0, "the messages do not show infeasibility")
    else:
        require(read_point(graph, point)[2] == value, "the point's energy is not the LP value")
        require(bound(graph, costs, dual) >= value, "the messages do not prove the LP value")
    return value


def attained(graph: Graph, claimed: Any, assignment: Any) -> Energy:
    """The claimed energy of an assignment, once verified. No assignment has infinite energy."""
    energy = math.inf if assignment is None else graph.energy(graph.assignment(assignment))
    require(energy == read_energy(claimed), "the assignment does not have the claimed energy")
    return energy
