"""Conditional entropy decomposition: the chain rule, with some of the conditioning dropped."""

import heapq
import math
from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import Any

from exactpoly.bounds.bound import Effort
from exactpoly.bounds.engine import Relaxation, maximize
from exactpoly.bounds.forests import strengths
from exactpoly.bounds.regions import (
    Order,
    Regions,
    Scope,
    checked_share,
    mixed,
    require_mixture,
)
from exactpoly.bounds.tables import Tables
from exactpoly.errors import InputError
from exactpoly.exact.logsums import LogSum
from exactpoly.exact.rationals import RationalLike
from exactpoly.marginals.joints import marginalize
from exactpoly.models.factors import whole
from exactpoly.models.graphs import FactorGraph, Key
from exactpoly.models.marginals import Joint, distribution
from exactpoly.models.named_graphs import ModelLike, as_graph
from exactpoly.variational.energies import entropy

Variables = Key | Iterable[Key]
Step = tuple[Variables, Variables]  # H(first | second)

# By default, the first size of cluster for which the squared sizes add up to no more than this.
_ENTRIES, _WORK = (128, 64, 32, 16, 8), 2**17


def entropy_decomposition(
    model: ModelLike,
    order: Iterable[Key] | None = None,
    given: Mapping[Any, Variables] | None = None,
    *,
    entries: int | None = None,
    tolerance: float = 0,
    iterations: int | None = None,
    time_limit: float | None = None,
) -> Relaxation:
    """The upper bound on ln Z from the sum of H(x | given[x]), for variables x in this order.

    A variable that `given` leaves out is conditioned on nothing. Without `given`, each one keeps
    the earlier variables that matter most, in a table no larger than `entries` or its own factors'.

    >>> round(float(entropy_decomposition("golden-triangle").value), 12)  # ln 18
    2.890371757896
    """
    graph = as_graph(model)
    if given is None:
        listed = None if order is None else _permutation(graph, order)
        for most in _ENTRIES if entries is None else [whole(entries, "entries")]:
            sets = _eliminated(graph, listed, most)
            sizes = (math.prod(graph.sizes[u] for u in (v, *others)) for v, others in sets.items())
            if sum(size * max(size, 16) for size in sizes) <= _WORK:
                break
        steps: list[Step] = [*reversed(sets.items())]
    else:
        chosen = {graph.variable(key): others for key, others in given.items()}
        listed = _permutation(graph, range(graph.n) if order is None else order)
        steps = [(v, chosen.get(v, ())) for v in listed]
    options: Any = {"tolerance": tolerance, "iterations": iterations, "time_limit": time_limit}
    return mixed_decomposition(graph, [(1, steps)], **options)


def mixed_decomposition(
    model: ModelLike,
    orders: Iterable[tuple[RationalLike, Iterable[Step]]],
    *,
    tolerance: float = 0,
    iterations: int | None = None,
    time_limit: float | None = None,
) -> Relaxation:
    """The upper bound on ln Z from a mixture of orders, listed as pairs (share, steps).

    A step (new, given) stands for H(new | given), where each side is a variable or several.
    """
    graph, effort = as_graph(model), Effort.of(tolerance, iterations, time_limit)
    mixture = [(checked_share(s), [_pair(graph, *step) for step in steps]) for s, steps in orders]
    require_mixture(share for share, _ in mixture)
    for _, pairs in mixture:
        _require_order(graph, pairs)
    regions, terms = Regions.around(graph, (pair for _, pairs in mixture for pair in pairs))
    listed = [Order(share, [terms[pair] for pair in pairs]) for share, pairs in mixture]
    return maximize("entropy-decomposition", Tables(regions), listed, effort)


def concave_relaxation(
    model: ModelLike,
    terms: Iterable[tuple[RationalLike, Variables, Variables]],
    *,
    tolerance: float = 0,
    iterations: int | None = None,
    time_limit: float | None = None,
) -> Relaxation:
    """Maximise with the sum of weight * H(new | given), for any triples (weight, new, given).

    Such a sum is concave, but need not bound the entropy: the result is an estimate of ln Z.
    """
    graph, effort = as_graph(model), Effort.of(tolerance, iterations, time_limit)
    pairs = [(checked_share(weight), _pair(graph, new, given)) for weight, new, given in terms]
    regions, found = Regions.around(graph, (pair for _, pair in pairs))
    weights = mixed((weight, [found[pair]]) for weight, pair in pairs)
    return maximize("concave-relaxation", Tables(regions), weights, effort)


def conditional_entropy(
    model: ModelLike, joint: Joint, new: Variables, given: Variables = ()
) -> LogSum:
    """H(new | given), exactly, under a dict of assignments or a list over all of them.

    >>> conditional_entropy("small-tree", {"000": "1/2", "110": "1/2"}, [0, 1], given=2)
    ln(2)
    """
    graph = as_graph(model)
    masses = distribution(graph, joint)

    def of(scope: Scope) -> LogSum:
        return entropy(marginalize(masses, scope).values())

    cluster, condition = _pair(graph, new, given)
    return of(cluster) - of(condition)


def _pair(graph: FactorGraph, new: Variables, given: Variables) -> tuple[Scope, Scope]:
    """The cluster and the conditioning set, sorted."""
    first, second = (
        set(
            map(
                graph.variable,
                keys if isinstance(keys, Iterable) and not isinstance(keys, str) else [keys],
            )
        )
        for keys in (new, given)
    )
    if not first or first & second:
        raise InputError("H(new | given) needs a new variable, and none on both sides")
    return tuple(sorted(first | second)), tuple(sorted(second))


def _permutation(graph: FactorGraph, order: Iterable[Key]) -> list[int]:
    listed = list(map(graph.variable, order))
    if sorted(listed) != list(range(graph.n)):
        raise InputError(f"an order must list each of the {graph.n} variables once")
    return listed


def _require_order(graph: FactorGraph, pairs: list[tuple[Scope, Scope]]) -> None:
    _permutation(graph, (v for cluster, given in pairs for v in cluster if v not in given))
    earlier: set[int] = set()
    for cluster, given in pairs:
        if late := [graph.names[v] for v in given if v not in earlier]:
            raise InputError(f"{late[0]} is conditioned on before its turn in the order")
        earlier.update(cluster)


def _eliminated(graph: FactorGraph, order: list[int] | None, entries: int) -> dict[int, list[int]]:
    """Eliminate variables from the last, but keep only each one's strongest neighbours.

    Where all are kept this is a junction tree, and exact. By default the lowest degree goes first.
    """
    ties: list[dict[int, float]] = [{} for _ in graph.sizes]

    def tie(u: int, v: int, strength: float) -> None:
        ties[u][v] = ties[v][u] = ties[u].get(v, 0) + strength

    for factor, strength in zip(graph.factors, strengths(graph).tolist(), strict=True):
        for u, v in combinations(factor.scope, 2):
            tie(u, v, 1e-9 + strength / (1 + strength))
    places = {v: -place for place, v in enumerate(order or ())}

    def key(v: int) -> tuple[int, int]:
        return places.get(v, len(ties[v])), v

    heap, steps = sorted(map(key, range(graph.n))), dict[int, list[int]]()
    while heap:
        popped = heapq.heappop(heap)
        if (v := popped[1]) in steps or popped != key(v):
            continue
        steps[v], size = [], graph.sizes[v]
        most = max([entries, *(graph.factors[index].size for index in graph.factors_of[v])])
        for u in sorted(ties[v], key=ties[v].__getitem__, reverse=True):
            if size * graph.sizes[u] <= most:
                size *= graph.sizes[u]
                steps[v].append(u)
        for u, w in combinations(steps[v], 2):
            tie(u, w, min(ties[v][u], 1) * min(ties[v][w], 1) / 2)
        for u in ties[v]:
            del ties[u][v]
            heapq.heappush(heap, key(u))
    return steps
