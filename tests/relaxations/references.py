"""Models with every kind of factor, and independent answers for them."""

import math
import random
from fractions import Fraction
from itertools import combinations, product

from hypothesis import strategies as st

import exactpoly as ep


def mixed_model(seed):
    """Up to 6 variables, with energies or weights or both, zeros, rules and empty scopes."""
    rng = random.Random(seed)
    sizes = [rng.choice([2, 2, 2, 2, 3, 1]) for _ in range(rng.randint(1, 6))]
    binary = [v for v, size in enumerate(sizes) if size == 2]
    tables = rng.choice([["energies"], ["weights"], ["energies", "weights"]])
    kinds = tables * 3 + rng.choice([[], ["parity", "clause", "clause", "different"]])
    zeros, factors = rng.choice([0, 0, 0.15]), []
    for _ in range(rng.randint(0, 12)):
        kind = rng.choice(kinds)
        pool = binary if kind in ("parity", "clause") else range(len(sizes))
        scope = rng.sample(pool, min(len(pool), rng.choice([0, 1, 1, *[2] * 9, 3, 3, 4])))
        shape = [sizes[v] for v in scope]
        numbers = [rng.randint(1, 6) * (rng.random() >= zeros) for _ in range(math.prod(shape))]
        if kind == "weights":
            factors.append(ep.WeightTable(scope, numbers, shape))
        elif kind == "energies":
            values = [Fraction(k - 2, 3) if k else math.inf for k in numbers]
            factors.append(ep.EnergyTable(scope, values, shape))
        elif kind == "parity":
            factors.append(ep.Parity(scope, rng.randrange(2) if scope else 0))
        elif kind == "clause":
            cost = rng.choice([math.inf, 0, 1, 1, Fraction(5, 2)])
            factors.append(ep.Clause(scope, [rng.randrange(2) for _ in scope], cost))
        else:
            factors.append(ep.AllDifferent(scope, shape))
    return ep.FactorGraph(sizes, factors)


seeds = st.integers(0, 10**6)


def least_energy(graph):
    return min(map(graph.energy, graph.assignments()))


def textbook_lp(graph, clusters=()):
    """The LP with a variable for every entry of every table, structured factors included."""
    scopes = [(v,) for v in range(graph.n)] + [f.scope for f in graph.factors] + list(clusters)
    states = [list(product(*(range(graph.sizes[v]) for v in scope))) for scope in scopes]
    column = {key: j for j, key in enumerate((t, x) for t, xs in enumerate(states) for x in xs)}
    costs = [0] * len(column)
    rows = [({column[t, x]: 1 for x in xs}, "=", 1) for t, xs in enumerate(states)]
    for t, factor in enumerate(graph.factors, graph.n):
        for x in states[t]:
            if factor.energy(x) == math.inf:
                rows.append(({column[t, x]: 1}, "=", 0))
            else:
                costs[column[t, x]] = factor.energy(x)
    for s, t in combinations(range(len(scopes)), 2):
        shared = sorted(set(scopes[s]) & set(scopes[t]))
        if shared and (s < graph.n or t >= len(scopes) - len(clusters)):
            equations = {}
            for table, sign in ((s, 1), (t, -1)):
                for x in states[table]:
                    event = tuple(x[scopes[table].index(v)] for v in shared)
                    equations.setdefault(event, {})[column[table, x]] = sign
            rows += [(row, "=", 0) for row in equations.values()]
    solution = ep.solve_lp(ep.LPProblem.of(costs, rows, nonnegative=True))
    return solution.value if solution.status == "optimal" else math.inf


def with_weights(graph, digits):
    """The model whose weights are those of an energy model, rounded."""
    tables = [
        (f.scope, [Fraction(round(math.exp(-e) * 10**digits), 10**digits) for e in f.values])
        for f in graph.factors
    ]
    return ep.FactorGraph.from_weights(tables, states=graph.sizes)


def formula(n, clauses, seed, cost=math.inf):
    rng = random.Random(seed)
    scopes = [rng.sample(range(n), 3) for _ in range(clauses)]
    return ep.FactorGraph([2] * n, [ep.Clause(s, rng.choices([0, 1], k=3), cost) for s in scopes])


# 68 clues, one solution, and an LP that is a segment.
PSEUDO = "175369284694812573382457691...23814.82.145.364139768522...8431..41.23.68738691425"
UNSOLVABLE = "..........9.8..5.3..24.769.5.92...4.8..175.36.7.9....22......15...524.6....6.14.."
