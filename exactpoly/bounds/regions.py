"""The input of the engine: conditional entropies, and the regions whose tables carry them.

Regions 0 to n - 1 are the variables. A *link* makes a region's table sum to that of a smaller one.
No region is at both ends of links: the larger ends are *clusters*, the smaller ones *separators*.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple, Self, TypeVar

from exactpoly.errors import InputError
from exactpoly.exact.rationals import RationalLike, rational
from exactpoly.models.graphs import FactorGraph

T = TypeVar("T")
Scope = tuple[int, ...]


class Term(NamedTuple):
    """The entropy of a region given a separator linked to it, or given nothing."""

    region: int
    given: int | None


class Order(NamedTuple):
    """Terms that bring in each variable once, given only earlier ones; and a share of a mixture."""

    share: Fraction
    terms: Sequence[Term]


def checked_share(value: RationalLike) -> Fraction:
    if (share := rational(value)) < 0:
        raise InputError(f"a share or weight cannot be negative, as {share} is")
    return share


def require_mixture(shares: Iterable[Fraction]) -> None:
    if (total := sum(shares)) != 1:
        raise InputError(f"the shares must add up to 1, not to {total}")


def mixed(groups: Iterable[tuple[Fraction, Iterable[T]]]) -> dict[T, Fraction]:
    """For each member of the groups, such as the terms of orders, the sum of its shares."""
    groups = list(groups)
    unit, tops = math.lcm(*(share.denominator for share, _ in groups)), dict[T, int]()
    for share, members in groups:
        top = int(share * unit)
        for member in members:
            tops[member] = tops.get(member, 0) + top
    known = {top: Fraction(top, unit) for top in set(tops.values())}
    return {member: known[top] for member, top in tops.items()}


@dataclass(frozen=True, eq=False)
class Regions:
    """An outer bound of the marginal polytope.

    Each factor has a *home*, a region that contains its scope. One without a home counts with its
    largest weight.
    """

    graph: FactorGraph
    scopes: Sequence[Scope]
    links: Sequence[tuple[int, int]]
    homes: Sequence[int | None]

    @classmethod
    def independent(cls, graph: FactorGraph) -> Self:
        """The variables alone."""
        homes = [f.scope[0] if len(f.scope) == 1 else None for f in graph.factors]
        return cls(graph, [(v,) for v in range(graph.n)], [], homes)

    @classmethod
    def local(cls, graph: FactorGraph) -> Self:
        """The local polytope: a cluster for each factor on several variables."""
        nodes = cls.independent(graph)
        scopes, homes, links = list(nodes.scopes), list(nodes.homes), []
        for index, factor in enumerate(graph.factors):
            if len(factor.scope) > 1:
                homes[index] = len(scopes)
                links += [(len(scopes), v) for v in factor.scope]
                scopes.append(factor.scope)
        return cls(graph, scopes, links, homes)

    @classmethod
    def around(
        cls, graph: FactorGraph, pairs: Iterable[tuple[Scope, Scope]]
    ) -> tuple[Self, dict[tuple[Scope, Scope], Term]]:
        """Clusters that agree wherever they meet, for sorted pairs (cluster, conditioning set).

        A factor that lies in none of the clusters becomes one. Also returns each pair's term.
        """
        pairs, _ = list(pairs), graph.factor_starts  # refuses tables that are too large
        clusters = list(dict.fromkeys(scope for scope, _ in pairs if len(scope) > 1))
        holders: dict[int, set[int]] = defaultdict(set)
        for index, scope in enumerate(clusters):
            for v in scope:
                holders[v].add(index)
        homes = list(cls.independent(graph).homes)
        for index, factor in sorted(enumerate(graph.factors), key=lambda f: -len(f[1].scope)):
            if len(factor.scope) > 1:
                if not _holding(holders, factor.scope):
                    for v in factor.scope:
                        holders[v].add(len(clusters))
                    clusters.append(tuple(sorted(factor.scope)))
                homes[index] = graph.n + min(_holding(holders, factor.scope))
        number = {scope: index for index, scope in enumerate(clusters)}
        needed = {(number[scope], given) for scope, given in pairs if given}
        joins = _joins(clusters, holders, needed)
        separators = sorted({scope for _, scope in joins if len(scope) > 1})
        scopes = [(v,) for v in range(graph.n)] + clusters + separators
        place = {scope: index for index, scope in enumerate(scopes)}  # separators come last
        terms = {
            (scope, given): Term(
                graph.n + number[scope] if scope in number else scope[0], place.get(given)
            )
            for scope, given in pairs
        }
        return cls(graph, scopes, [(graph.n + c, place[s]) for c, s in joins], homes), terms


def _holding(holders: Mapping[int, set[int]], scope: Scope) -> set[int]:
    return set.intersection(*sorted((holders[v] for v in scope), key=len))


def _joins(
    clusters: list[Scope], holders: Mapping[int, set[int]], needed: set[tuple[int, Scope]]
) -> list[tuple[int, Scope]]:
    """The `needed` links, and few others, so that the clusters agree on all they share."""
    sharing = defaultdict(list)
    for scope in clusters:
        for pair in combinations(scope, 2):
            sharing[pair].append(frozenset(scope))
    meets = {a & b for group in sharing.values() for a, b in combinations(group, 2)}
    separators = {tuple(sorted(meet)) for meet in meets}
    separators |= {(v,) for v in holders} | {scope for _, scope in needed}
    linked: dict[Scope, list[int]] = {}
    joined: dict[int, list[Scope]] = defaultdict(list)
    for scope in sorted(separators, key=lambda scope: (-len(scope), scope)):
        candidates = sorted(_holding(holders, scope), key=lambda c: ((c, scope) not in needed, c))
        reached: set[int] = set()  # clusters that agree on it already, through larger separators
        crossed: set[Scope] = set()
        linked[scope] = []
        for cluster in candidates:
            if cluster in reached and (cluster, scope) not in needed:
                continue
            linked[scope].append(cluster)
            queue = [cluster]
            for member in queue:
                reached.add(member)
                for other in joined[member]:
                    if other not in crossed and set(scope) <= set(other):
                        crossed.add(other)
                        queue += linked[other]
        for cluster in linked[scope]:
            joined[cluster].append(scope)
    return sorted((cluster, scope) for scope, members in linked.items() for cluster in members)
