"""Whether BP is stable at a fixed point, and whether the Bethe free energy has a minimum there.

Floats do the work, with bounds on their rounding errors. What these leave open is None.
"""

import numpy as np
from flint import arb

from exactpoly.exact.integers import Array, Floats
from exactpoly.running import Deadline
from exactpoly.variational.blocks import BALLS, EXACT
from exactpoly.variational.enclosure import ROOM, dominant_shape
from exactpoly.variational.jacobians import ENTRY_ERROR, Chart, Sparse, conditionals, narrow
from exactpoly.variational.network import normalized, sums
from exactpoly.variational.tangents import Inertia

MAX_DENSE, MAX_SPARSE_WORK = 2200, 2**29
_UNDERFLOW = 1e-280


def stability(chart: Chart, jacobian: Sparse, deadline: Deadline) -> bool | None:
    """Whether the Jacobian of a parallel sweep has its eigenvalues inside the unit circle.

    They are if a power contracts, and one is outside if the trace of a power exceeds their
    number. Eigenvalues on the circle give None.
    """
    power, rounding = jacobian, _rounding(chart.size)
    error = ENTRY_ERROR * chart.reach(np.ones(chart.size)).max(initial=0)  # in the row-sum norm
    while error < 1e100 and not deadline.expired:
        size = abs(power)
        norm = np.max(size.sum(axis=1), initial=0) * ROOM
        shape = dominant_shape(size, 500 if power is jacobian else 20)
        if (
            shape is not None
            and ((size @ shape + error * shape.max(initial=0)) * ROOM < shape).all()
        ):
            return True
        if abs(power.trace()) > chart.size * (1 + error + rounding * norm) * ROOM:
            return False
        if chart.size <= MAX_DENSE:
            power = power.toarray() if power is jacobian else power
        elif power.nnz**2 > MAX_SPARSE_WORK * chart.size:
            break
        if not error < norm:
            break
        power, error = (
            power @ power,
            (error * (2 * norm + error) + rounding * norm**2) * ROOM + _UNDERFLOW,
        )
    return None


def dimension(chart: Chart) -> int:
    """Of the face of the local polytope, provided that the Hessian is not singular."""
    network = chart.network
    live = network.live(chart.support)
    supports = [table * 1 for table in network.stacked(lambda factor: factor.support.tolist())]
    cavities = live[network.state_of].astype(int).astype(object)
    entries = sums(EXACT, cavities * network.sent(EXACT, cavities, supports), network.starts)
    firsts = np.flatnonzero(np.diff(network.factor_of, prepend=-1))
    on_edges = int(live[network.state_of].sum()) - len(network.edges)
    return int(sum(entries[firsts] - 1)) - on_edges + int(live.sum()) - network.graph.n


def inertia(chart: Chart, balls: Array, stable: bool | None) -> Inertia | None:
    """Of the Hessian on the face, if it is proved not singular; docs/bethe.md has the argument."""
    if stable:
        return Inertia(dimension(chart), 0, 0)
    if chart.size > MAX_DENSE:
        return None
    matrix, edges = _bordered_hessian(chart, balls)
    if len(matrix) > MAX_DENSE or not np.isfinite(matrix).all():
        return None
    # A congruence that makes the matrix diagonally dominant shows its signs.
    vectors = np.linalg.eigh(matrix)[1]
    nearly_diagonal = vectors.T @ (matrix @ vectors)
    spread = 3 * _rounding(len(matrix)) * np.abs(matrix) + ENTRY_ERROR * (matrix != 0) + 2.0**-59
    errors = np.abs(vectors.T) @ (spread @ np.abs(vectors).sum(axis=1))
    diagonal = np.diag(nearly_diagonal)
    rest = np.abs(nearly_diagonal - np.diag(diagonal)).sum(axis=1)
    if not ((rest + errors) * ROOM < np.abs(diagonal)).all():
        return None
    negative = int((diagonal < 0).sum()) - edges
    return Inertia(dimension(chart) - negative, negative, 0)


def _bordered_hessian(chart: Chart, balls: Array) -> tuple[Floats, int]:
    """[[-C_a, C_i], [C_i, (1 - d_i) C_i]], and the size of its first block.

    The C are covariances of the states' indicators, which are scaled to variances of at most 1.
    The first block has a row for each edge and state, and the second for each variable and state.
    """
    network, graph = chart.network, chart.network.graph
    beliefs = normalized(BALLS, network.products(BALLS, balls), graph.node_starts)
    live = network.live(chart.support)
    slots = chart.free[live[network.state_of[chart.free]]]
    states, owners = np.unique(network.state_of[slots], return_inverse=True)
    if len(slots) + len(states) > MAX_DENSE:
        return np.full((1, 1), np.nan), 0
    roots = np.array([arb(belief).sqrt() for belief in beliefs], dtype=object)
    variables = np.searchsorted(graph.node_starts, states, side="right") - 1
    first, second = np.nonzero(variables[:, None] == variables)
    nodes = np.eye(len(states))
    nodes[first, second] -= narrow(roots[states[first]] * roots[states[second]])

    edges, places = network.edge_of[slots], np.full(network.size, -1)
    places[slots] = np.arange(len(slots))
    factors = nodes[np.ix_(owners, owners)] * (edges[:, None] == edges)
    owner = network.factor_of[edges]
    first, second = np.nonzero((owner[:, None] == owner) & (edges[:, None] != edges))
    factors[first, second] = -narrow(roots[states[owners[first]]] * roots[states[owners[second]]])
    x, y, given = conditionals(network, BALLS, balls)
    kept = (places[x] >= 0) & (places[y] >= 0)
    x, y = x[kept], y[kept]
    joint = given[kept] * roots[network.state_of[x]] / roots[network.state_of[y]]
    factors[places[x], places[y]] += narrow(joint)

    counts = 1 - np.array(graph.degrees, dtype=float)[variables]
    scales = 2.0 ** -np.ceil(np.log2(1 - counts) / 2)  # powers of 2 keep the entries below 1
    border, corner = nodes[owners] * scales, nodes * (counts * scales**2)
    factors = np.triu(factors) + np.triu(factors, 1).T
    return np.block([[-factors, border], [border.T, corner]]), len(slots)


def _rounding(length: int) -> float:
    """Bounds the relative error of a dot product of this length, summed in any order."""
    return (length + 2) * 2.0**-52
