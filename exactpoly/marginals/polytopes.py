"""The marginal polytope M and the local polytope L as polyhedra with labelled coordinates.

Certificates refer to constraints by number, so check/marginals.py lists them in the same order.
"""

from dataclasses import replace

import numpy as np

from exactpoly.errors import LimitError
from exactpoly.marginals.frames import frame
from exactpoly.marginals.joints import MAX_ENTRIES, assignment_matrix, entries_of
from exactpoly.marginals.local import allowed, labels, local_equations, node_labels
from exactpoly.models.graphs import FactorGraph
from exactpoly.models.named_graphs import ModelLike, as_graph
from exactpoly.polytopes.descriptions import HDescription, VDescription
from exactpoly.polytopes.polyhedron import Polyhedron, Provenance


def local_polytope(
    model: ModelLike, *, reduced: bool = True, projected: bool = False
) -> Polyhedron:
    """Node and factor distributions that agree on every edge, as in `Marginals.vector`.

    If `reduced`, states of weight 0 get probability 0. If `projected`, only the probabilities of
    each variable's states from 1 on remain: for binary variables, a subset of the unit cube.

    >>> len(local_polytope("frustrated-triangle").vertices)
    12
    >>> local_polytope("example9-graph", projected=True).vertices
    [Vector(0, 0, 0), Vector(2/3, 2/3, 2/3)]
    """
    graph = as_graph(model)
    width = _width(graph)
    _require_size(width, width)
    matrix, right = local_equations(graph)
    _require_size(matrix.height, width)
    equations = np.zeros((matrix.height, width + 1), dtype=np.int64)
    equations[:, 0], equations[matrix.rows, matrix.columns + 1] = -right, matrix.values
    signs = np.eye(width, width + 1, 1, dtype=np.int64)
    free = allowed(graph) if reduced else np.ones(width, dtype=bool)
    description = HDescription(signs[free], np.vstack([equations, signs[~free]]))
    polytope = Polyhedron(description, labels=tuple(labels(graph)))
    return _of_model(polytope, graph, "local", reduced, projected)


def marginal_polytope(
    model: ModelLike, *, reduced: bool = True, projected: bool = False
) -> Polyhedron:
    """The marginals of all distributions on assignments. The options are `local_polytope`'s.

    >>> len(marginal_polytope("frustrated-triangle").facets)
    16
    """
    graph = as_graph(model)
    assignments, states = assignment_matrix(graph, reduced=reduced), sum(graph.sizes)
    width = states if projected else _width(graph)
    _require_size(len(assignments), width)
    ones = [graph.node_starts[v] + assignments[:, v] for v in range(graph.n)]
    for index, factor in enumerate(() if projected else graph.factors):
        ones.append(states + graph.factor_starts[index] + entries_of(factor, assignments))
    points = np.zeros((len(assignments), width + 1), dtype=np.int64)
    points[:, 0] = 1
    for columns in ones:
        points[np.arange(len(points)), columns + 1] = 1
    names = node_labels(graph) if projected else labels(graph)
    polytope = Polyhedron(VDescription(points, points[:0], points[:0]), labels=tuple(names))
    return _of_model(polytope, graph, "marginal", reduced, projected)


def _width(graph: FactorGraph) -> int:
    return sum(graph.sizes) + int(graph.factor_starts[-1])


def _later_states(graph: FactorGraph) -> list[int]:
    return list(np.delete(np.arange(sum(graph.sizes)), graph.node_starts[:-1]).tolist())


def _require_size(rows: int, width: int) -> None:
    if rows * width > MAX_ENTRIES:
        raise LimitError(
            f"the polytope is too large to write out: {rows:,} rows of {width:,} coordinates. "
            "`gap` and `member` have no such limit"
        )


def _of_model(
    polytope: Polyhedron, graph: FactorGraph, kind: str, reduced: bool, projected: bool
) -> Polyhedron:
    polytope = polytope.project(_later_states(graph)) if projected else polytope
    name = f"{'projected-' * projected}{'reduced-' * reduced}{kind}-polytope"
    small = polytope.ambient_dimension**2 <= MAX_ENTRIES
    functions = frame(graph, projected=projected) if small else None
    return replace(polytope, provenance=Provenance(graph.as_data(), name), frame=functions)
