"""The constraints of the local polytope, in the coordinates of `Marginals.vector`."""

import math
from collections import defaultdict

import numpy as np

from exactpoly.exact.integers import Indices, Mask
from exactpoly.exact.sparse import SparseMatrix
from exactpoly.models.graphs import FactorGraph


def local_equations(graph: FactorGraph) -> tuple[SparseMatrix, Indices]:
    """A matrix and a right side such that L is ``matrix @ q == right, q >= 0``.

    Row v says that the table of variable v sums to 1. Then, factor by factor, variable by variable
    of its scope and state by state, a row says: the factor's entries with that state, minus the
    variable's entry, make 0. A factor with an empty scope has one row: its entry is 1.
    """
    nodes, states = graph.node_starts, int(graph.node_starts[-1])
    tables = states + graph.factor_starts
    firsts = np.cumsum([graph.n, *(sum(f.shape) or 1 for f in graph.factors)], dtype=np.int64)
    right = (np.arange(firsts[-1]) < graph.n).astype(np.int64)
    blocks = [(np.repeat(np.arange(graph.n), np.diff(nodes)), np.arange(states), 1)]
    by_shape = defaultdict(list)
    for index, factor in enumerate(graph.factors):
        by_shape[factor.shape].append(index)
    for shape, members in by_shape.items():
        scopes = np.array([graph.factors[a].scope for a in members])
        entries = np.arange(math.prod(shape))
        row, columns = firsts[members, None], tables[members, None] + entries
        if not shape:
            right[row] = 1
            blocks.append((row, columns, 1))
        for axis, size in enumerate(shape):
            blocks.append((row + entries // math.prod(shape[axis + 1 :]) % size, columns, 1))
            blocks.append(
                (row + np.arange(size), nodes[scopes[:, axis], None] + np.arange(size), -1)
            )
            row = row + size
    rows = np.concatenate([block.ravel() for block, _, _ in blocks])
    columns = np.concatenate([block.ravel() for _, block, _ in blocks])
    values = np.concatenate([np.full(block.size, sign) for block, _, sign in blocks])
    return SparseMatrix.from_entries(rows, columns, values, (len(right), int(tables[-1]))), right


def allowed(graph: FactorGraph) -> Mask:
    """The coordinates that the reduced polytopes do not fix at 0."""
    return np.concatenate([np.ones(graph.node_starts[-1], dtype=bool), graph.support])


def node_labels(graph: FactorGraph) -> list[str]:
    return [f"{name}({s})" for v, name in enumerate(graph.names) for s in graph.state_names(v)]


def labels(graph: FactorGraph) -> list[str]:
    """``x2(1)`` is state 1 of the variable x2; ``f3[0,1]`` is the joint state 0, 1 of factor 3."""
    names = list(map(graph.state_names, range(graph.n)))
    return node_labels(graph) + [
        f"f{index}[{','.join(names[v][s] for v, s in zip(factor.scope, states, strict=True))}]"
        for index, factor in enumerate(graph.factors)
        for states in factor.states()
    ]
