"""Elimination orders. The best of several is taken, since each suits other graphs."""

import heapq
import math
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from exactpoly.errors import LimitError
from exactpoly.running import NEVER, Deadline

_HOPELESS = 40  # so many neighbours are beyond any table, and not worth scoring with care
_CHEAP = 2000  # table entries per variable that cost less than a further search
_RESTARTS = 12

Neighbours = dict[int, set[int]]


@dataclass(frozen=True)
class Order:
    """Eliminating `variables` in turn builds a table over each of `cliques`.

    `cliques` stops after the first hopeless one; `width` covers them all.
    """

    variables: list[int]
    cliques: list[set[int]]
    width: int
    sizes: Mapping[int, int]

    @cached_property
    def entries(self) -> list[int]:
        return [math.prod(self.sizes[v] for v in clique) for clique in self.cliques]

    @property
    def cost(self) -> tuple[float, int]:
        return math.inf if self.width > _HOPELESS else sum(self.entries), self.width


def good_order(
    sizes: Mapping[int, int], scopes: Iterable[Sequence[int]], deadline: Deadline = NEVER
) -> Order:
    neighbours: Neighbours = {variable: set() for variable in sizes}
    for scope in scopes:
        if len(scope) > _HOPELESS:  # linking its variables alone could exhaust the memory
            raise LimitError(
                f"one factor gives every elimination order width {len(scope) - 1} or more"
            )
        for variable in scope:
            neighbours[variable].update(scope)
    for variable, others in neighbours.items():
        others.discard(variable)
    best = _evaluated(list(neighbours), neighbours, sizes)
    for tries, variables in enumerate(_candidates(neighbours, sizes, deadline)):
        best = min(best, _evaluated(variables, neighbours, sizes), key=lambda order: order.cost)
        if tries and (best.width > _HOPELESS or best.cost[0] < _CHEAP * tries * len(sizes) + 1):
            break
    return best


def _candidates(
    neighbours: Neighbours, sizes: Mapping[int, int], deadline: Deadline
) -> Iterator[list[int]]:
    # A sweep from one end suits grids, where greedy orders are half as wide again.
    yield breadth_first(neighbours, reversed(breadth_first(neighbours, neighbours)))[::-1]
    for seed in range(_RESTARTS if len(sizes) < 2000 else 1):
        yield _least_fill(neighbours, sizes, random.Random(seed), deadline)


def breadth_first(neighbours: Mapping[int, Iterable[int]], roots: Iterable[int]) -> list[int]:
    """All that can be reached from each root in turn."""
    seen: dict[int, None] = {}
    for root in roots:
        queue = [] if root in seen else [root]
        seen[root] = None
        for variable in queue:
            fresh = sorted(v for v in neighbours[variable] if v not in seen)
            seen.update(dict.fromkeys(fresh))
            queue += fresh
    return list(seen)


def _least_fill(
    neighbours: Neighbours, sizes: Mapping[int, int], rng: random.Random, deadline: Deadline
) -> list[int]:
    """Next goes the variable whose neighbours lack the fewest links among themselves."""
    graph = {variable: set(others) for variable, others in neighbours.items()}
    luck = {variable: rng.random() for variable in graph}

    def score(variable: int) -> tuple[float, float, int]:
        others = graph[variable]
        if len(others) > _HOPELESS:
            return math.inf, len(others), variable
        missing = sum(sizes[v] * (len(others - graph[v]) - 1) for v in others)
        return missing, len(others) + luck[variable], variable

    scores = {variable: score(variable) for variable in graph}
    heap, order = sorted(scores.values()), []
    while heap:
        *_, variable = popped = heapq.heappop(heap)
        if scores.get(variable) != popped:
            continue
        if popped[0] == math.inf:
            break
        deadline.check()
        order.append(variable)
        others = graph.pop(variable)
        del scores[variable]
        for other in others:
            graph[other] |= others
            graph[other] -= {other, variable}
        for other in others:
            scores[other] = score(other)
            heapq.heappush(heap, scores[other])
    return order + breadth_first(graph, graph)


def _evaluated(variables: list[int], neighbours: Neighbours, sizes: Mapping[int, int]) -> Order:
    position = {variable: k for k, variable in enumerate(variables)}
    inherited: dict[int, set[int]] = {}  # positions, handed on to the first of them to go
    cliques, width = [], 0
    for k, variable in enumerate(variables):
        later = inherited.pop(k, set())
        later.update(position[v] for v in neighbours[variable] if position[v] > k)
        if width <= _HOPELESS:
            cliques.append({variable, *(variables[j] for j in later)})
        width = max(width, len(later))
        if later:
            # Finding the least of a long set is slow, and it is usually the next one.
            heir = k + 1 if k + 1 in later else min(later)
            later.remove(heir)
            small, large = sorted((later, inherited.get(heir, set())), key=len)
            large |= small
            inherited[heir] = large
    return Order(variables, cliques, width, sizes)
