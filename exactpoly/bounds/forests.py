"""Forests of a factor graph, and mixtures of them with given edge weights.

A set of factors is a forest if no cycle of variables and factors lies in it. Factors on fewer than
two variables close no cycle, and are left out of forests here.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction

import numpy as np

from exactpoly.bounds.regions import mixed
from exactpoly.errors import InputError, LimitError
from exactpoly.exact.integers import Floats
from exactpoly.exact.vectors import Vector, vector
from exactpoly.models.graphs import FactorGraph
from exactpoly.running import Deadline

Forest = frozenset[int]
Mixture = dict[Forest, Fraction]

MAX_FORESTS = 64  # in the default mixture
MAX_SPLITS = 5000


def edges(graph: FactorGraph) -> list[int]:
    return [index for index, factor in enumerate(graph.factors) if len(factor.scope) > 1]


def strengths(graph: FactorGraph) -> Floats:
    """For each factor, how far its energies are from a sum of one term per variable."""
    _ = graph.factor_starts  # refuses tables that are too large
    found, by_shape = np.zeros(len(graph.factors)), defaultdict(list)
    for index in edges(graph):
        by_shape[tuple([size for size in graph.factors[index].shape if size > 1])].append(index)
    for shape, group in by_shape.items():
        rest = np.array([graph.factors[index].float_energies for index in group])
        rest = np.minimum(rest - np.minimum(rest.min(axis=1, keepdims=True), 1e300), 20)
        rest, axes = rest.reshape(-1, *shape), set(range(1, len(shape) + 1))
        for axis in axes:
            rest = rest - rest.mean(axis=tuple(axes - {axis}), keepdims=True)
        found[group] = rest.reshape(len(group), -1).std(axis=1)
    return found


def greedy_forest(graph: FactorGraph, candidates: Iterable[int]) -> Forest:
    """Take each factor in turn unless it closes a cycle."""
    leader, taken = list(range(graph.n)), []
    for index in candidates:
        roots = []
        for v in graph.factors[index].scope:
            while leader[v] != v:
                leader[v] = leader[leader[v]]
                v = leader[v]
            roots.append(v)
        if len(set(roots)) == len(roots):
            taken.append(index)
            for root in roots:
                leader[root] = roots[0]
    return frozenset(taken)


def walk(graph: FactorGraph, forest: Forest) -> Iterator[tuple[int | None, int]]:
    """(None, root) for each tree, then (factor, the variable that leads to it), breadth first."""
    seen, left = [False] * graph.n, set(forest)
    for root in range(graph.n):
        if not seen[root]:
            yield None, root
            queue = [root]
            for v in queue:
                seen[v] = True
                for index in graph.factors_of[v]:
                    if index in left:
                        left.remove(index)
                        yield index, v
                        queue += [u for u in graph.factors[index].scope if u != v]


def appearances(graph: FactorGraph, mixture: Mixture) -> Vector:
    """Each factor's probability of lying in the forest; 1 if it closes no cycle by its nature."""
    shares = mixed((share, forest) for forest, share in mixture.items())
    return vector(shares.get(a, int(len(f.scope) < 2)) for a, f in enumerate(graph.factors))


def balanced(graph: FactorGraph) -> Mixture:
    """A few forests with equal shares, which use the factors as evenly as they can."""
    strongest = sorted(edges(graph), key=(-strengths(graph)).tolist().__getitem__)
    uses = dict.fromkeys(strongest, 0)
    forests: list[Forest] = []
    scores: list[tuple[int, Fraction]] = []
    enough = min(max(4096 // (len(strongest) + 1), 4), 24)  # small models can afford to be even
    while len(forests) < enough or (scores[-1][0] and len(forests) < MAX_FORESTS):
        forests.append(greedy_forest(graph, sorted(strongest, key=uses.__getitem__)))
        for index in forests[-1]:
            uses[index] += 1
        counts = Counter(uses.values())
        squares = sum(count * used**2 for used, count in counts.items())
        scores.append((counts[0], Fraction(squares, len(forests) ** 2)))
        if len(counts) < 2:
            break
    count = scores.index(min(scores)) + 1
    return {forest: Fraction(k, count) for forest, k in Counter(forests[:count]).items()}


def decomposed(graph: FactorGraph, weights: Mapping[int, Fraction], deadline: Deadline) -> Mixture:
    """A mixture with exactly these weights, by Edmonds' matroid partition with fractional shares.

    This decides the question for pairwise models. Larger factors are placed first and never moved.
    """
    mixture: Mixture = {frozenset(): Fraction(1)}
    for index in sorted(weights, key=lambda index: -len(graph.factors[index].scope)):
        missing = weights[index]
        while missing:
            deadline.check()
            changes = _exchanges(graph, mixture, index)
            amount = min(missing, *(mixture[forest] for forest in changes))
            for forest in changes:
                mixture[forest] -= amount
            for forest, change in changes.items():
                mixture[forest ^ change] = mixture.get(forest ^ change, 0) + amount
            mixture = {forest: share for forest, share in mixture.items() if share}
            missing -= amount
            if len(mixture) > MAX_SPLITS:
                raise LimitError(f"these weights need over {MAX_SPLITS:,} forests; round them")
    return mixture


def _exchanges(graph: FactorGraph, mixture: Mixture, start: int) -> dict[Forest, Forest]:
    """A shortest chain of swaps that makes room for a factor: what enters or leaves each forest."""
    cause: dict[int, tuple[int, Forest] | None] = {start: None}
    queue = [start]
    largest = sorted(mixture, key=mixture.__getitem__, reverse=True)
    for entering in queue:
        scope = graph.factors[entering].scope
        for forest in (forest for forest in largest if entering not in forest):
            blocking = _path(graph, forest, scope)
            if not blocking:
                changes = {forest: frozenset([entering])}
                while step := cause[entering]:
                    changes[step[1]] = changes.get(step[1], frozenset()) ^ {entering, step[0]}
                    entering = step[0]
                return changes
            for leaving in blocking:
                if leaving not in cause and len(scope) == len(graph.factors[leaving].scope) == 2:
                    cause[leaving] = (entering, forest)
                    queue.append(leaving)
    if any(len(factor.scope) > 2 for factor in graph.factors):
        raise InputError(
            f"found no mixture of forests with these weights (no room for factor {start}); with "
            "factors on more than two variables one may still exist, and can be given as `forests`"
        )
    names = [graph.names[v] for v in sorted({v for a in queue for v in graph.factors[a].scope})]
    listed = ", ".join(names[:12]) + ", ..." * (len(names) > 12)
    raise InputError(
        f"no mixture of forests has these weights: among the {len(names)} variables {listed} "
        f"they add up to more than {len(names) - 1}"
    )


def _path(graph: FactorGraph, forest: Forest, scope: Sequence[int]) -> list[int]:
    """The factors of the forest between two variables of the scope; none if no two are joined."""
    for source in scope[:-1]:
        reached: dict[int, tuple[int, int] | None] = {source: None}
        queue = [source]
        for v in queue:
            if v != source and v in scope:
                path = []
                while step := reached[v]:
                    path.append(step[0])
                    v = step[1]
                return path
            for index in forest.intersection(graph.factors_of[v]):
                fresh = [u for u in graph.factors[index].scope if u not in reached]
                reached.update(dict.fromkeys(fresh, (index, v)))
                queue += fresh
    return []
