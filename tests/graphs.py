"""Small random factor graphs with every awkward feature."""

import math
from fractions import Fraction

from hypothesis import strategies as st

import exactpoly as ep

_WEIGHTS = st.sampled_from([1, 2, 3, 6, Fraction(1, 2), Fraction(7, 10), 0])
_ENERGIES = st.sampled_from([0, 1, -2, Fraction(1, 3), math.inf])


@st.composite
def models(draw, variables=4, factors=5, states=3):
    sizes = draw(st.lists(st.sampled_from([2, 2, states, 1]), max_size=variables))
    built = []
    for _ in range(draw(st.integers(0, factors))):
        scope = draw(st.permutations(range(len(sizes))))[: draw(st.sampled_from([2, 2, 3, 1, 0]))]
        shape = [sizes[v] for v in scope]
        kinds = ["weights", "weights", "energies", "different"]
        kind = draw(st.sampled_from(kinds + ["parity", "clause"] * (set(shape) <= {2})))
        if kind == "weights":
            built.append(ep.WeightTable(scope, _several(draw, _WEIGHTS, math.prod(shape)), shape))
        elif kind == "energies":
            built.append(ep.EnergyTable(scope, _several(draw, _ENERGIES, math.prod(shape)), shape))
        elif kind == "different":
            built.append(ep.AllDifferent(scope, shape))
        elif kind == "parity":
            built.append(ep.Parity(scope, draw(st.integers(0, 1))))
        else:
            signs = _several(draw, st.integers(0, 1), len(scope))
            built.append(ep.Clause(scope, signs, draw(st.sampled_from([math.inf, 2, 0]))))
    return ep.FactorGraph(sizes, built)


def _several(draw, values, count):
    return draw(st.lists(values, min_size=count, max_size=count))
