"""An exactly feasible rational point next to a float one."""

from collections import defaultdict

import numpy as np

from exactpoly.bounds.tables import Tables
from exactpoly.exact.integers import Floats, Indices, Integers, integers
from exactpoly.exact.vectors import Vector
from exactpoly.lp.outcomes import Optimal
from exactpoly.lp.program import Bounds, LinearProgram
from exactpoly.lp.solver import Solver

_UNIT = 2**52


def feasible_point(tables: Tables, beliefs: Floats, costs: Floats) -> Vector | None:
    """The alive entries of a point near `beliefs`, preferably cheap; None if there is no point."""
    matrix, right = tables.equations
    beliefs = beliefs / tables.totals(beliefs)[tables.owners]
    rounded = np.rint(beliefs * _UNIT).astype(np.int64)
    if (point := _by_moments(tables, rounded)) is not None and matrix @ point == Vector(right):
        return point
    # Zeros tie the tables together in ways that only a linear program untangles.
    missing = _UNIT * right - matrix.apply(rounded)
    reach = 16 * (1 + int(np.abs(missing).max()))
    prices = Vector(np.rint(1000 * np.clip(costs, 0, 1000)).astype(np.int64))
    while True:
        box = Bounds.between(-np.minimum(rounded, reach), np.full(len(rounded), reach))
        program = LinearProgram(prices, matrix, Bounds.between(missing, missing), box)
        outcome = Solver(program, presolve=True).solve()
        if isinstance(outcome, Optimal):
            moved = outcome.point + Vector(rounded)
            return Vector(moved.numerators, moved.denominator * _UNIT)
        if reach > _UNIT:
            return None
        reach *= 64


def _by_moments(tables: Tables, rounded: Indices) -> Vector | None:
    """Make linked tables agree, if each is alive on a product of its variables' alive states.

    In a table of *moments*, one state of each variable stands for "any state". Linked tables agree
    exactly when they have the same moments, and those can simply be copied.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    count, scopes = len(rounded), tables.regions.scopes
    starts, states = np.cumsum(tables.counts) - tables.counts, tables.counts.tolist()
    by_shape = defaultdict(list)
    for region, scope in enumerate(scopes):
        by_shape[tuple([states[v] for v in scope if states[v] > 1])].append(region)
    if any(np.any(tables.counts[group] != np.prod(shape)) for shape, group in by_shape.items()):
        return None

    def transformed(values: Integers, sign: int) -> Integers:
        values = values.copy()
        for shape, group in by_shape.items():
            places = starts[group][:, None] + np.arange(np.prod(shape, dtype=int))
            block = values[places].reshape(-1, *shape)
            for axis in range(1, block.ndim):
                view = np.moveaxis(block, axis, 0)
                view[0] += sign * view[1:].sum(axis=0)
            values[places] = block.reshape(places.shape)
        return values

    first = tables.members[np.unique(tables.member_rows, return_index=True)[1]]
    same = coo_array((np.ones(len(first)), (first, tables.row_targets)), shape=(count, count))
    labels = connected_components(same, directed=False)[1]
    moments = transformed(rounded, 1)[np.unique(labels, return_index=True)[1][labels]]
    moments[starts] = _UNIT
    point = Vector(integers(transformed(moments.astype(object), -1)), _UNIT)
    # A little of the uniform point lifts any negative entries.
    sizes = tables.counts[tables.owners].astype(object)
    if (deficit := max(-point.over(_UNIT).astype(object) * sizes, default=0)) <= 0:
        return point
    common = int(np.lcm.reduce(np.unique(sizes)))
    lifted = point.over(_UNIT).astype(object) * common + deficit * (common // sizes)
    return Vector(integers(lifted), (_UNIT + deficit) * common)
