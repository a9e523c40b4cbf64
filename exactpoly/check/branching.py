"""Branching trees, which show that no assignment has energy below a target."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from fractions import Fraction
from itertools import product
from typing import Any

from .grammar import index, items, record, require
from .graphs import Energy, Factor, Graph, average
from .logsums import LogSum, bounds
from .relaxations import Costs, Messages, bound, costs_of, read_messages, zeroed

Domains = list[frozenset[int]]

_SCALE = 2**96


class Propagation:
    """Removes states that have no mass at any local point that obeys the hard factors."""

    def __init__(self, graph: Graph, hard_from: Energy = math.inf) -> None:
        self.graph = graph
        self.watchers: list[list[int]] = [[] for _ in graph.sizes]
        self.hard = [
            number
            for number, f in enumerate(graph.factors)
            if (any(isinstance(e, float) for e in f.energies) if f.values else f.cost >= hard_from)
        ]
        for number in self.hard:
            for variable in graph.factors[number].scope:
                self.watchers[variable].append(number)

    def start(self) -> Domains | None:
        return self.narrowed([frozenset(range(size)) for size in self.graph.sizes], self.hard)

    def chosen(self, domains: Domains | None, variable: int, states: set[int]) -> Domains | None:
        if domains is None or not (left := domains[variable] & states):
            return None
        domains = [*domains[:variable], left, *domains[variable + 1 :]]
        return self.narrowed(domains, self.watchers[variable])

    def narrowed(self, domains: Domains, factors: Iterable[int]) -> Domains | None:
        pending = set(factors)
        while pending:
            factor = self.graph.factors[pending.pop()]
            after = _supported(factor, [domains[variable] for variable in factor.scope])
            if after is None or not all(after):
                return None
            for variable, left in zip(factor.scope, after, strict=True):
                if left != domains[variable]:
                    domains[variable] = left
                    pending.update(self.watchers[variable])
        return domains


def _supported(factor: Factor, domains: Domains) -> Domains | None:
    if factor.type == "all-different":
        return _distinct(domains)
    if factor.type == "clause":
        able = [place for place, sign in enumerate(factor.signs) if sign in domains[place]]
        if len(able) == 1:
            domains[able[0]] = frozenset([factor.signs[able[0]]])
        return domains if able else None
    if factor.type == "parity" and sum(len(domain) > 1 for domain in domains) > 1:
        return domains
    left = [states for states in product(*domains) if not isinstance(factor.energy(states), float)]
    return list(map(frozenset, zip(*left, strict=True))) if left else None


def _distinct(domains: Domains) -> Domains | None:
    """A variable's only state is nobody else's; nor, if all are needed, is a state left unused."""
    taken = [state for domain in domains if len(domain) == 1 for state in domain]
    counts = Counter(state for domain in domains for state in domain)
    if len(set(taken)) < len(taken) or len(counts) < len(domains):
        return None
    lonely = {
        state for state, count in counts.items() if count == 1 and len(counts) == len(domains)
    }
    if any(len(domain & lonely) > 1 for domain in domains):
        return None
    return [d if len(d) == 1 else d & lonely or d.difference(taken) for d in domains]


def leaves(propagation: Propagation, tree: Any) -> Iterator[tuple[Any, Domains | None]]:
    """Each leaf of a complete tree, with the states left there; None after a conflict."""
    sizes, stack = propagation.graph.sizes, [propagation.start()]
    for node in items(tree):
        require(stack, "the tree has nodes to spare")
        domains = stack.pop()
        if isinstance(node, list):
            variable = index(items(node, 2)[0], len(sizes))
            chosen = {index(node[1], sizes[variable])}
            for states in (set(range(sizes[variable])) - chosen, chosen):
                stack.append(propagation.chosen(domains, variable, states))
        else:
            yield node, domains
    require(not stack, "the tree is incomplete")


def verify_tree(graph: Graph, tree: Any, target: Energy, known: Collection[list[int]] = ()) -> None:
    """Require that every assignment but the `known` ones has energy at least `target`."""
    judge = _Judge(graph, target)
    # Where no energy is negative, breaking one clause may already reach the target.
    positive = all(cost is None or cost >= 0 for row in judge.costs for cost in row)
    for node, domains in leaves(Propagation(graph, target if positive else math.inf), tree):
        if node is not None:
            require(judge.closed(node, domains), "the messages of a leaf prove too little")
        elif domains is not None:
            require(all(len(domain) == 1 for domain in domains), "a leaf has no evidence")
            assignment = [state for (state,) in domains]
            energies = (f.energy([assignment[v] for v in f.scope]) for f in graph.factors)
            settled = assignment in known or average((1, e) for e in energies if e) >= target
            require(settled, "a leaf is an assignment of lower energy")


class _Judge:
    def __init__(self, graph: Graph, target: Energy) -> None:
        self.graph, self.target, self.costs = graph, target, costs_of(graph)
        finite = [cost for row in self.costs for cost in row if cost is not None]
        self.unit: Fraction | None = None  # of which all energies are multiples
        if not any(isinstance(cost, LogSum) for cost in finite):
            tops, bottoms = (q.numerator for q in finite), (q.denominator for q in finite)
            self.unit = Fraction(math.gcd(*tops) or 1, math.lcm(*bottoms))
        self.floors: Costs = [[None if c is None else _floor(c) for c in row] for row in self.costs]

    def closed(self, leaf: Any, domains: Domains | None) -> bool:
        kind = "infeasible" if isinstance(leaf, dict) and "infeasible" in leaf else "bound"
        messages = read_messages(self.graph, *record(leaf, kind))
        if domains is None:
            return True
        if kind == "infeasible":
            return bound(self.graph, zeroed(self.costs), messages, domains) > 0
        # Any messages give a bound, so first try integers near them, which is far quicker.
        rounded: Messages = {
            a: [list(map(_floor, r)) for r in rows] for a, rows in messages.items()
        }
        quick = bound(self.graph, self.floors, rounded, domains)
        return (
            isinstance(quick, float)
            or self._reaches(quick * Fraction(1, _SCALE))
            or self._reaches(bound(self.graph, self.costs, messages, domains))
        )

    def _reaches(self, least: Energy) -> bool:
        if self.unit and isinstance(least, LogSum):
            least = math.ceil(bounds(least)[0] / self.unit) * self.unit
        return least >= self.target


def _floor(number: LogSum | Fraction) -> int:
    lower = bounds(number)[0] if isinstance(number, LogSum) else number
    return lower.numerator * _SCALE // lower.denominator
