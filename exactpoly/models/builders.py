"""Pairwise models on standard graphs, and seeded random models."""

import math
import random
from collections.abc import Iterable
from fractions import Fraction
from itertools import combinations, product
from typing import Any, NamedTuple

from exactpoly.errors import InputError
from exactpoly.exact.rationals import rational
from exactpoly.models.factors import EnergyTable, Factor, WeightTable, whole
from exactpoly.models.graphs import FactorGraph


class Topology(NamedTuple):
    """Variables 0 to n - 1, and the pairs among them that interact."""

    n: int
    edges: tuple[tuple[int, int], ...]


def chain(n: int) -> Topology:
    return grid(1, n)


def cycle(n: int) -> Topology:
    if whole(n, "a length") < 2:
        raise InputError("a cycle needs at least 2 variables")
    return Topology(n, (*chain(n).edges, (0, n - 1)))


def grid(rows: int, columns: int) -> Topology:
    """Variables are numbered row by row; each has its edge to the right, then its edge down."""
    n = whole(rows, "a number of rows") * whole(columns, "a number of columns")
    edges = [
        (v, v + step)
        for v in range(n)
        for step, exists in ((1, (v + 1) % columns), (columns, v + columns < n))
        if exists
    ]
    return Topology(n, tuple(edges))


def complete(n: int) -> Topology:
    return Topology(n, tuple(combinations(range(whole(n, "a number of variables")), 2)))


def _topology(graph: Any) -> Topology:
    """Also takes a list of edges, or a networkx graph, whose nodes are numbered in their order."""
    if isinstance(graph, Topology):
        return graph
    if hasattr(graph, "nodes"):
        number = {node: index for index, node in enumerate(graph.nodes)}
        return Topology(len(number), tuple((number[u], number[v]) for u, v in graph.edges()))
    edges = tuple((whole(u, "a variable"), whole(v, "a variable")) for u, v in graph)
    return Topology(max(map(max, edges), default=-1) + 1, edges)


def pairwise(
    graph: Any, weights: Any = None, *, energies: Any = None, unary: Any = None
) -> FactorGraph:
    """The same square table on every edge, and `unary`, of the same kind, on every variable.

    >>> pairwise(cycle(3), [2, 1, 1, 1]).weight([0, 0, 0])
    Fraction(8, 1)
    """
    if (weights is None) == (energies is None):
        raise InputError("give either weights or energies")
    n, edges = _topology(graph)
    build = FactorGraph.from_weights if energies is None else FactorGraph.from_energies
    table = weights if energies is None else energies
    states = build({(0, 1): table}).sizes[0]
    nodes = [] if unary is None else [(v, unary) for v in range(n)]
    return build([(edge, table) for edge in edges] + nodes, states=[states] * n)


def ising(graph: Any, coupling: Any = 1, field: Any = 0) -> FactorGraph:
    """Energy -sum J s s' - sum h s, where states 0 and 1 are the spins -1 and +1.

    `coupling` is one rational or one per edge; `field` is one or one per variable.
    """
    n, edges = _topology(graph)
    couplings = zip(edges, _each(coupling, len(edges), "couplings"), strict=True)
    factors = [EnergyTable(edge, [-j, j, j, -j]) for edge, j in couplings]
    factors += [EnergyTable([v], [h, -h]) for v, h in enumerate(_each(field, n, "fields")) if h]
    return FactorGraph([2] * n, factors)


def potts(graph: Any, states: int, coupling: Any = 1, unary: Any = None) -> FactorGraph:
    """Energy -J on each edge whose ends agree; `unary` lists each variable's own energies."""
    n, edges = _topology(graph)
    agree = [a == b for a, b in product(range(whole(states, "a number of states")), repeat=2)]
    pairs = ((Fraction(0), -j) for j in _each(coupling, len(edges), "couplings"))
    tables = ([pair[same] for same in agree] for pair in pairs)
    factors = [EnergyTable(edge, t, states) for edge, t in zip(edges, tables, strict=True)]
    if unary is not None:
        factors += [EnergyTable([v], table, states) for v, table in enumerate(unary)]
        if len(factors) != len(edges) + n:
            raise InputError(f"expected {n} unary tables, not {len(factors) - len(edges)}")
    return FactorGraph([states] * n, factors)


def _each(values: Any, count: int, what: str) -> list[Fraction]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [rational(values)] * count
    found = list(map(rational, values))
    if len(found) != count:
        raise InputError(f"expected {count} {what}, not {len(found)}")
    return found


def random_ising(graph: Any, *, seed: int, coupling: Any = 1, field: Any = 1) -> FactorGraph:
    """Couplings and fields of either sign, uniform up to the given sizes, in 10^4 steps."""
    topology, rng = _topology(graph), random.Random(seed)
    couplings = _uniform(rng, coupling, len(topology.edges))
    return ising(topology, couplings, _uniform(rng, field, topology.n))


def random_potts(
    graph: Any, states: int, *, seed: int, coupling: Any = 1, field: Any = 1
) -> FactorGraph:
    """As `random_ising`, with a field for each state."""
    topology, rng = _topology(graph), random.Random(seed)
    couplings = _uniform(rng, coupling, len(topology.edges))
    return potts(
        topology, states, couplings, [_uniform(rng, field, states) for _ in range(topology.n)]
    )


def _uniform(rng: random.Random, size: Any, count: int) -> list[Fraction]:
    step = rational(size) / 10**4
    return [step * rng.randint(-(10**4), 10**4) for _ in range(count)]


def random_model(
    n: int,
    factors: int,
    *,
    seed: int,
    states: int = 2,
    arity: int = 3,
    zeros: float = 0,
    energies: bool = False,
    forest: bool = False,
) -> FactorGraph:
    """Variables with 2 to `states` states, and factors on 1 to `arity` of them.

    Weights are integers from 1 to 9, or with `energies` energies are quarters from -2 to 2.
    Each entry is forbidden with probability `zeros`. With `forest`, no factor closes a cycle.
    """
    if n < 1 or arity < 1 or states < 2:
        raise InputError("a random model needs n >= 1, arity >= 1 and states >= 2")
    rng = random.Random(seed)
    sizes, trees = [rng.randint(2, states) for _ in range(n)], [[v] for v in range(n)]

    def entry() -> Fraction | float:
        if rng.random() < zeros:
            return math.inf if energies else 0
        return Fraction(rng.randint(-8, 8), 4) if energies else rng.randint(1, 9)

    built: list[Factor] = []
    for _ in range(factors):
        chosen = rng.sample(range(len(trees)), rng.randint(1, min(arity, len(trees))))
        scope = [rng.choice(trees[k]) for k in chosen]
        if forest:
            trees.append([v for k in sorted(chosen, reverse=True) for v in trees.pop(k)])
        shape = [sizes[v] for v in scope]
        values = [entry() for _ in range(math.prod(shape))]
        built.append((EnergyTable if energies else WeightTable)(scope, values, shape))
    return FactorGraph(sizes, built)
