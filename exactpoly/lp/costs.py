"""All that the engine needs of costs, which are rationals or log sums.

Costs are only ever combined linearly and compared with zero; points and rays stay rational.
"""

from fractions import Fraction

import numpy as np

from exactpoly.exact.integers import Floats, Indices
from exactpoly.exact.logsums import LogSum
from exactpoly.exact.sparse import SparseMatrix
from exactpoly.exact.systems import SquareSystem
from exactpoly.exact.vectors import Vector, vector, zeros
from exactpoly.lp.program import Costs


def signs(costs: Costs) -> Indices:
    if isinstance(costs, Vector):
        return costs.signs()
    return np.array([cost.sign() for cost in costs], dtype=np.int64)


def approximate(costs: Costs) -> Vector:
    """Rationals with the same signs and leading digits."""
    if isinstance(costs, Vector):
        return costs
    return vector(Fraction(cost.bounds(64)[0]) for cost in costs)


def value(costs: Costs, point: Vector) -> Fraction | LogSum:
    if isinstance(costs, Vector):
        return costs @ point
    return LogSum.combination(point, costs)


def reduced_costs(
    costs: Costs,
    matrix: SparseMatrix,
    system: SquareSystem,
    rows: Indices,
    columns: Indices,
    guess: Floats | None,
) -> Costs:
    """Of the columns, then of the rows (their duals), where `system` is matrix[rows, columns]."""
    if isinstance(costs, Vector):
        active = system.solve(costs[columns], transposed=True, guess=guess)
        duals = zeros(matrix.height).replaced(rows, active)
        return (costs - matrix.transposed @ duals).joined(duals)
    zero, basic = LogSum(), set(columns.tolist())
    solved = system.elimination(transposed=True).solve([costs[j] for j in columns])
    duals_by_row = dict(zip(rows.tolist(), solved, strict=True))
    logs = [duals_by_row.get(row, zero) for row in range(matrix.height)]
    reduced = [
        zero if j in basic else costs[j] - LogSum.combination(a.values(), (logs[i] for i in a))
        for j, a in enumerate(matrix.transposed)
    ]
    return (*reduced, *logs)
