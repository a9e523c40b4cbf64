"""The functions that the symmetries of a model's polytopes permute."""

import numpy as np

from exactpoly.models.graphs import FactorGraph
from exactpoly.polytopes.symmetry import Frame

_RELABELLINGS = "permutations of the variables and of their states"


def frame(graph: FactorGraph, *, projected: bool) -> Frame:
    """The probabilities of states and of joint states. Unary tables repeat those of variables.

    For a binary pairwise model, whether two variables agree stands for their table. A variable's
    state is then its agreement with one more node, the apex, which can trade places with others.
    """
    states = int(graph.node_starts[-1])
    if projected:
        owners = np.repeat(np.arange(graph.n), np.array(graph.sizes, dtype=np.int64) - 1)
        firsts = np.column_stack(
            [np.ones(graph.n, int), -1 * (owners == np.arange(graph.n)[:, None])]
        )
        return Frame(
            _RELABELLINGS, np.vstack([Frame.of_coordinates(len(owners)).functions, firsts])
        )
    entries = Frame.of_coordinates(states + int(graph.factor_starts[-1])).functions
    tables = np.split(entries[states:], graph.factor_starts[1:-1])
    joint = [t for t, factor in zip(tables, graph.factors, strict=False) if len(factor.scope) > 1]
    if set(graph.sizes) != {2} or any(len(table) != 4 for table in joint):
        return Frame(_RELABELLINGS, np.vstack([entries[:states], *joint]))
    functions = np.vstack([entries[:states], *(table[:2] + table[:1:-1] for table in joint)])
    name = "flips of variables, and automorphisms of the graph with an apex node added"
    return Frame(name, functions, nonnegative=True)
