"""Removing states that the hard factors rule out. The checker applies the same rules.

A domain is a set of states, as the bits of an integer.
"""

import math
from collections.abc import Callable, Iterable
from functools import partial
from itertools import compress

import numpy as np

from exactpoly.exact.integers import Mask, integers, starts_of
from exactpoly.exact.logsums import Energy
from exactpoly.models.factors import Clause, Factor, Parity
from exactpoly.relaxations.layout import Layout, is_table

Domains = list[int]
Rule = Callable[[Domains], Domains | None]  # from a scope's domains to what is left of them


class Propagator:
    """Soft clauses that cost at least `hard_from` count as hard."""

    def __init__(self, layout: Layout, forbidden: Mask, hard_from: Energy = math.inf) -> None:
        graph, self.layout = layout.graph, layout
        self.rules: dict[int, tuple[tuple[int, ...], Rule]] = {}
        self.watchers: list[list[int]] = [[] for _ in graph.sizes]
        self.culprit = 0  # the factor of the last conflict
        zeros = np.diff(starts_of(forbidden * 1)[layout.entry_starts]).tolist()
        for index, factor in enumerate(graph.factors):
            if (factor.structured or zeros[index]) and (rule := _rule(factor, hard_from)):
                self.rules[index] = factor.scope, rule
                for variable in factor.scope:
                    self.watchers[variable].append(index)

    def start(self) -> Domains | None:
        return self.narrowed([(1 << size) - 1 for size in self.layout.graph.sizes], self.rules)

    def chosen(self, domains: Domains, variable: int, states: int) -> Domains | None:
        domains = domains.copy()
        domains[variable] = states
        return self.narrowed(domains, self.watchers[variable])

    def narrowed(self, domains: Domains, factors: Iterable[int]) -> Domains | None:
        """Changes `domains`, until no rule removes more. None on a conflict."""
        pending = set(factors)
        while pending:
            index = pending.pop()
            scope, rule = self.rules[index]
            before = [domains[variable] for variable in scope]
            after = rule(before)
            if after is before:
                continue
            if after is None:
                self.culprit = index
                return None
            for variable, old, new in zip(scope, before, after, strict=True):
                if new != old:
                    domains[variable] = new
                    pending.update(self.watchers[variable])
        return domains

    def mask(self, domains: Domains) -> Mask:
        """The node coordinates that are left."""
        bits = integers(domains)[self.layout.variable_of]
        return np.asarray(bits >> self.layout.state_of.astype(bits.dtype) & 1, dtype=bool)


def _rule(factor: Factor, hard_from: Energy) -> Rule | None:
    if isinstance(factor, Clause):
        return (
            partial(_clause, [1 << s for s in factor.signs]) if factor.cost >= hard_from else None
        )
    if isinstance(factor, Parity):
        return partial(_parity, factor.parity)
    if is_table(factor):
        allowed = compress(factor.states(), factor.support.tolist())
        return partial(_table, [[1 << state for state in states] for states in allowed])
    return _all_different


def _clause(literals: list[int], domains: Domains) -> Domains | None:
    last = -1
    for place, literal in enumerate(literals):
        if domains[place] & literal:
            if last >= 0 or domains[place] == literal:
                return domains
            last = place
    return None if last < 0 else [*domains[:last], literals[last], *domains[last + 1 :]]


def _parity(parity: int, domains: Domains) -> Domains | None:
    free, missing = domains.count(3), (parity + domains.count(2)) % 2
    if free == 1:
        return [1 << missing if domain == 3 else domain for domain in domains]
    return domains if free or not missing else None


def _table(entries: list[list[int]], domains: Domains) -> Domains | None:
    left = [entry for entry in entries if all(map(int.__and__, entry, domains))]
    return [sum(set(states)) for states in zip(*left, strict=True)] if left else None


def _all_different(domains: Domains) -> Domains | None:
    """A variable's only state is nobody else's; nor, if all are needed, is a state left unused."""
    taken = seen = repeated = 0
    for domain in domains:
        if not domain & domain - 1:
            if domain & taken:
                return None
            taken |= domain
        repeated |= seen & domain
        seen |= domain
    if seen.bit_count() < len(domains):
        return None
    lonely = seen & ~repeated if seen.bit_count() == len(domains) else 0
    left = domains
    for place, domain in enumerate(domains):
        if domain & (lonely | taken) and domain & domain - 1:
            kept = domain & lonely or domain & ~taken
            if not kept or (kept & lonely).bit_count() > 1:
                return None
            left = [*left[:place], kept, *left[place + 1 :]]
    return left
