"""Upper bounds on ln Z from a mixture of chain rules, over an outer bound of M."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import chain, compress
from typing import Any

from .grammar import Rejected, index, indices, items, rational, rationals, record, require, scaled
from .graphs import Factor, Graph, average
from .logsums import Exact, LogSum, bounds, ln, scaled_ln, total

BITS = 128

Term = tuple[int, int | None]  # the entropy of a region given another, or given nothing


def log_weight_range(factor: Factor) -> tuple[Fraction, Fraction | float]:
    """Bounds on the logs of the factor's positive weights; the second is -inf if it has none."""
    if factor.scope and not factor.values:
        return -factor.cost if isinstance(factor.cost, Fraction) else Fraction(0), Fraction(0)
    ends = [end for e in factor.energies if not isinstance(e, float) for end in bounds(-e)]
    return min(ends, default=Fraction(0)), max(ends, default=-math.inf)


class Relaxation:
    """Regions with tables, links between them, and the weight of each conditional entropy."""

    def __init__(self, graph: Graph, data: Sequence[Any], beliefs: Any) -> None:
        regions, links, homes, terms, orders = data
        self.graph, self.scopes = graph, [indices(s, len(graph.sizes)) for s in items(regions)]
        count = len(self.scopes)
        self.sizes = [math.prod(graph.sizes[v] for v in scope) for scope in self.scopes]
        # The certificate holds a table for each region, which bounds their sizes.
        self.beliefs = [
            scaled(t, n)[0] for t, n in zip(items(beliefs, count), self.sizes, strict=True)
        ]
        self.links = [(a, b) for a, b in (indices(items(link, 2), count) for link in items(links))]
        self.places = {link: self.project(link[0], self.scopes[link[1]]) for link in self.links}
        self.homes = [h if h is None else index(h, count) for h in items(homes, len(graph.factors))]
        self.weights = self._mixture(terms, orders)
        self.energies: list[list[list[Any]]] = [[[] for _ in range(n)] for n in self.sizes]
        self.left_out: Fraction | float = Fraction(0)
        for home, factor in zip(self.homes, graph.factors, strict=True):
            if home is None:
                largest = log_weight_range(factor)[1]
                self.left_out = (
                    -math.inf if -math.inf in (largest, self.left_out) else self.left_out + largest
                )
            else:
                for entry, place in enumerate(self.project(home, factor.scope)):
                    self.energies[home][entry].append(factor.energies[place])

    def project(self, region: int, part: list[int]) -> list[int]:
        """For each entry of a region's table, its place in a table on some of its variables."""
        require(set(part) <= set(self.scopes[region]), "a region does not contain what it must")
        return self.graph.places(self.scopes[region], part)

    def _mixture(self, listed: Any, orders: Any) -> dict[Term, Fraction]:
        """Each order is a chain rule with some conditioning dropped, and so bounds the entropy."""
        pairs, count = [items(term, 2) for term in items(listed)], len(self.scopes)
        terms = [(index(r, count), g if g is None else index(g, count)) for r, g in pairs]
        require(all(t[1] is None or t in self.places for t in terms), "a term lacks its link")
        weights, shares = dict.fromkeys(terms, Fraction(0)), Fraction(0)
        for order in items(orders):
            share, steps = record(order, "share", "terms")
            share, earlier = rational(share), set[int]()
            require(share >= 0, "an order has a negative share")
            shares += share
            for region, given in (terms[k] for k in indices(steps, len(terms))):
                known = earlier.intersection(self.scopes[region])
                condition = set() if given is None else set(self.scopes[given])
                require(known == condition, "a term is not conditioned on its earlier variables")
                earlier.update(self.scopes[region])
                weights[region, given] += share
            require(len(earlier) == len(self.graph.sizes), "an order misses a variable")
        require(shares == 1, "the shares of the orders do not add up to 1")
        return weights

    def require_tree_reweighted(self, claimed: Any) -> None:
        """The regions make up L. Each order is then a forest: a term has one earlier variable."""
        graph, n = self.graph, len(self.graph.sizes)
        scopes, links, homes = [[v] for v in range(n)], [], []
        for factor in graph.factors:
            homes.append(len(scopes) if len(factor.scope) > 1 else next(iter(factor.scope), None))
            if len(factor.scope) > 1:
                links += [(len(scopes), v) for v in factor.scope]
                scopes.append(factor.scope)
        same = (scopes, links, homes) == (self.scopes, self.links, self.homes)
        require(same, "the regions are not those of the local polytope")
        shares = [Fraction(0)] * len(scopes)
        for (region, _), weight in self.weights.items():
            shares[region] += weight
        weights = [1 if home is None or home < n else shares[home] for home in homes]
        require(rationals(claimed) == weights, "the forests do not have the stated edge weights")

    def summed(self, term: Term, table: Sequence[Any]) -> tuple[list[int], list[Any]]:
        """For each entry its place in the marginal on the term's condition, and that marginal."""
        places = [0] * len(table) if term[1] is None else self.places[term[0], term[1]]
        marginal = [0] * (1 if term[1] is None else self.sizes[term[1]])
        for place, mass in zip(places, table, strict=True):
            marginal[place] += mass
        return places, marginal

    def alive(self, excluded: Any) -> list[list[bool]]:
        """The entries that may have mass. A state is excluded once no entry above it is left."""
        alive = [[not any(isinstance(e, float) for e in es) for es in t] for t in self.energies]
        above: dict[tuple[int, int], dict[int, list[int]]] = {}
        for (region, part), places in self.places.items():
            for entry, place in enumerate(places):
                above.setdefault((part, place), {}).setdefault(region, []).append(entry)

        def remove(part: int, state: int) -> None:
            alive[part][state] = False
            for region, entries in above[part, state].items():
                for entry in entries:
                    alive[region][entry] = False

        for part, state in [key for key in above if not alive[key[0]][key[1]]]:
            remove(part, state)
        for link, state in (items(step, 2) for step in items(excluded)):
            region, part = self.links[index(link, len(self.links))]
            entries = above[part, index(state, self.sizes[part])][region]
            forced = alive[part][state] and not any(alive[region][entry] for entry in entries)
            require(forced, "an exclusion is not forced")
            remove(part, state)
        return alive

    def upper(self, messages: Any, excluded: Any) -> Fraction | float:
        """The sum of each region's largest score, rounded up at every step."""
        alive = self.alive(excluded)
        if self.left_out == -math.inf or not all(map(any, alive)):
            return -math.inf
        scores = [
            [sum(_ceiling(-e) for e in es) if live else 0 for es, live in zip(*pair, strict=True)]
            for pair in zip(self.energies, alive, strict=True)
        ]
        for (region, part), table in zip(self.links, items(messages, len(self.links)), strict=True):
            values = list(map(_ceiling, rationals(table, self.sizes[part])))
            for entry, place in enumerate(self.places[region, part]):
                scores[region][entry] += values[place]
            for place, value in enumerate(values):
                scores[part][place] -= value
        for term, weight in self.weights.items():
            beliefs, region = self.beliefs[term[0]], term[0]
            require(all(map(int.__ge__, beliefs, alive[region])), "a belief is not positive")
            places, marginal = self.summed(term, beliefs)
            for entry in (entry for entry, live in enumerate(alive[region]) if live):
                surprise = scaled_ln(marginal[places[entry]], BITS)[1]
                surprise -= scaled_ln(beliefs[entry], BITS)[0]
                scores[region][entry] += surprise * weight.numerator // weight.denominator + 1
        peaks = (max(compress(*pair)) for pair in zip(scores, alive, strict=True))
        return Fraction(sum(peaks), 2**BITS) + self.left_out

    def objective(self, point: Any) -> LogSum:
        """The value at a point, which must be feasible."""
        pairs = zip(items(point, len(self.sizes)), self.sizes, strict=True)
        tables = [rationals(table, size) for table, size in pairs]
        require(all(min(t) >= 0 and sum(t) == 1 for t in tables), "a table is not a distribution")
        for link in self.links:
            require(self.summed(link, tables[link[0]])[1] == tables[link[1]], "two tables disagree")
        entries = zip(chain(*tables), chain(*self.energies), strict=True)
        energy = average((mass, energy) for mass, energies in entries for energy in energies)
        if isinstance(energy, float) or isinstance(self.left_out, float):
            raise Rejected("the point has mass on a weight of 0")
        gains = (
            weight * (entropy(tables[term[0]]) - entropy(self.summed(term, tables[term[0]])[1]))
            for term, weight in self.weights.items()
        )
        return total([*gains, -energy, self.left_out])


def entropy(masses: Sequence[Fraction]) -> LogSum:
    return total(-mass * ln(mass) for mass in masses if mass)


def _ceiling(value: Exact) -> int:
    upper = bounds(value)[1]
    return -((-upper.numerator << BITS) // upper.denominator)


def entropy_bound(graph: Graph, claim: Any, evidence: Any) -> Fraction | float:
    """An upper bound on the relaxation's maximum, and so on ln Z. Checks the other claims."""
    names = ("regions", "links", "homes", "terms", "orders")
    method, _, _, attained, point, weights, *data = record(
        claim, "method", "side", "value", "attained", "point", "weights", *names
    )
    beliefs, messages, excluded = record(evidence, "beliefs", "messages", "excluded")
    relaxation = Relaxation(graph, data, beliefs)
    if method == "trw":
        relaxation.require_tree_reweighted(weights)
    require(method == "trw" or weights is None, "only trw has edge weights")
    require(method != "independent" or not relaxation.links, "independent regions have no links")
    if attained is not None or point is not None:
        require(relaxation.objective(point) >= rational(attained), "the point is worth less")
    return relaxation.upper(messages, excluded)
