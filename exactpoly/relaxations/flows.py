"""A quick proposal for binary pairwise models, whose dual is a flow with a row per variable.

An edge with cost w on q = P(1, 1) has one free multiplier t from 0 to |w|. If w < 0, then t
belongs to the row q <= p_u and the rest to q <= p_v. Otherwise it belongs to q >= p_u + p_v - 1.
"""

import numpy as np

from exactpoly.exact.integers import magnitude
from exactpoly.exact.vectors import Vector, zeros
from exactpoly.lp.basis import AT_LOWER, AT_UPPER, BASIC, Hint
from exactpoly.lp.highs import FloatProgram
from exactpoly.lp.program import Bounds, LinearProgram
from exactpoly.relaxations.layout import Layout
from exactpoly.relaxations.rows import sparse
from exactpoly.running import Deadline


def flow_hint(layout: Layout, program: LinearProgram, deadline: Deadline) -> Hint | None:
    """A basis of the reduced program, if the model is binary and pairwise with no hard edge."""
    wide = [group for group in layout.groups if len(group.shape) > 1]
    if [(g.kind, g.shape) for g in wide] != [("table", (2, 2))] or set(layout.graph.sizes) != {2}:
        return None
    (u, v), n, bounds = wide[0].scopes.T, layout.graph.n, program.column_bounds
    costs, m = program.costs, len(u)
    hard = program.row_bounds.has_upper.any() or not bounds.upper.numerators[n:].all()
    if hard or not isinstance(costs, Vector) or not 0 < magnitude(costs.numerators) * m < 2**61:
        return None
    unit, weights = magnitude(costs.numerators), costs.numerators[n:]
    attracts, capacity = weights < 0, np.abs(weights)
    # A fixed variable gets a cost that all its edges together cannot outweigh.
    push = (1 - bounds.lower.numerators - bounds.upper.numerators)[:n]
    fields = costs.numerators[:n] + push * unit * (np.bincount(np.append(u, v), minlength=n) + 2)
    np.subtract.at(fields, v, capacity * attracts)
    # Minimise the variables' deficits s plus the repelling t, with field + flow + s >= 0.
    edges, nodes = np.arange(m), np.arange(n)
    matrix = sparse([(u, edges, 1 - 2 * attracts), (v, edges, 1), (nodes, m + nodes, 1)], n, m + n)
    limits = Vector(np.append(capacity, 0 * nodes), unit)
    dual = FloatProgram(Bounds(zeros(m + n), limits, np.ones(m + n, bool), np.arange(m + n) < m))
    dual.add_rows(matrix, Bounds.between(Vector(-fields, unit), None))
    dual.set_float_costs(np.append(~attracts, np.ones(n)))
    if not dual.run(deadline) or (hint := dual.hint()) is None:
        return None
    if hint.duals is None or hint.point is None:
        return None
    p, t, (flow, deficit, row) = hint.duals, hint.point[:m], np.split(hint.statuses, [m, m + n])
    full = np.where(capacity > 0, flow == AT_UPPER, p[u] + p[v] > 1.25)
    some, spare = (flow == BASIC) | full, (flow == BASIC) | ~full  # t may exceed 0, or fall short
    tight = np.stack([~attracts & some, attracts & spare, attracts & some], axis=1).ravel()
    statuses = np.concatenate(
        [
            np.where(row == BASIC, AT_LOWER, np.where(deficit == BASIC, AT_UPPER, BASIC)),
            np.where(~attracts & spare, AT_LOWER, BASIC),
            np.where(tight, AT_LOWER, BASIC),
        ]
    )
    q = np.where(attracts, np.minimum(p[u], p[v]), np.maximum(p[u] + p[v] - 1, 0))
    duals = np.stack([t * ~attracts, (capacity / unit - t) * attracts, t * attracts], axis=1)
    return Hint(
        statuses,
        np.append(p, q),
        duals.ravel() * Vector(np.array([unit]), costs.denominator).floats(),
    )
