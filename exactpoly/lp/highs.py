"""Floating-point proposals from HiGHS. Nothing here is trusted."""

from fractions import Fraction
from typing import Any

import numpy as np
from highspy import Highs, HighsBasis, HighsBasisStatus, HighsModelStatus, HighsStatus

from exactpoly.exact.integers import Floats, Indices, Integers, magnitude, ratios
from exactpoly.exact.sparse import SparseMatrix
from exactpoly.exact.vectors import Vector
from exactpoly.lp.basis import AT_LOWER, AT_UPPER, BASIC, Hint
from exactpoly.lp.program import Bounds
from exactpoly.running import Deadline

VISIBLE = 1e-6  # a smaller difference may be HiGHS's own tolerance, and is left to exact arithmetic
DANTZIG, DEVEX = range(2)  # HiGHS's numbers for these pricing rules
_LARGEST = 1e12  # HiGHS misbehaves on finite numbers much beyond this
_STATUSES = (
    HighsBasisStatus.kBasic,
    HighsBasisStatus.kLower,
    HighsBasisStatus.kUpper,
    HighsBasisStatus.kZero,
)


class FloatProgram:
    """A warm HiGHS model. Rows and costs of extreme size are scaled by powers of two."""

    def __init__(self, bounds: Bounds, *, presolve: bool = False) -> None:
        self.highs: Any = Highs()  # its stubs lack half of its methods
        self.highs.setOptionValue("output_flag", False)
        self.highs.setOptionValue("presolve", "on" if presolve else "off")
        self.highs.setOptionValue("small_matrix_value", 1e-12)
        self._width, self._presolve = len(bounds), presolve
        self._places = np.arange(self._width, dtype=np.int32)
        self._lower, self._upper = _limits(bounds)  # of all variables, as HiGHS sees them
        self._scaled = False
        self.highs.addVars(self._width, self._lower, self._upper)

    def add_rows(self, matrix: SparseMatrix, bounds: Bounds) -> None:
        if magnitude(matrix.values) < 2**20:
            values, (lower, upper) = matrix.values.astype(float), _limits(bounds)
        else:
            self._scaled = True
            units = row_units(matrix)
            values = (matrix.values.astype(object) / units[matrix.rows]).astype(float)
            lower, upper = _limits(bounds, units)
        starts, columns = matrix.starts[:-1].astype(np.int32), matrix.columns.astype(np.int32)
        self.highs.addRows(matrix.height, lower, upper, len(values), starts, columns, values)
        self._lower, self._upper = np.append(self._lower, lower), np.append(self._upper, upper)

    def delete_rows(self, rows: Indices) -> None:
        self.highs.deleteRows(len(rows), rows.astype(np.int32))
        self._lower = np.delete(self._lower, self._width + rows)
        self._upper = np.delete(self._upper, self._width + rows)

    def set_costs(self, costs: Vector) -> None:
        largest = Fraction(magnitude(costs.numerators), costs.denominator)
        if largest and not Fraction(1, 16) < largest < 2**20:
            self._scaled, costs = True, costs * (1 / largest)
        self.set_float_costs(costs.floats())

    def set_float_costs(self, costs: Floats) -> None:
        self.highs.changeColsCost(self._width, self._places, costs)

    def set_bounds(self, bounds: Bounds) -> None:
        lower, upper = self._lower[: self._width], self._upper[: self._width] = _limits(bounds)
        self.highs.changeColsBounds(self._width, self._places, lower, upper)

    def set_pricing(self, rule: int) -> None:
        self.highs.setOptionValue("simplex_dual_edge_weight_strategy", rule)

    def set_basis(self, statuses: Indices) -> None:
        basis, named = HighsBasis(), [_STATUSES[status] for status in statuses.tolist()]
        basis.col_status, basis.row_status = named[: self._width], named[self._width :]
        self.highs.setBasis(basis)

    def run(self, deadline: Deadline) -> bool:
        """Whether HiGHS believes that it found an optimum."""
        deadline.check()
        # HiGHS measures its limit against the time of all runs so far.
        self.highs.setOptionValue("time_limit", self.highs.getRunTime() + deadline.remaining)
        self.highs.setOptionValue("simplex_iteration_limit", 1000 + 50 * len(self._lower))
        self.highs.run()
        deadline.check()
        optimal: bool = self.highs.getModelStatus() == HighsModelStatus.kOptimal
        if self._presolve:  # later runs are warm, and a verdict of presolve comes with no basis
            self._presolve = False
            self.highs.setOptionValue("presolve", "off")
            return optimal or self.run(deadline)
        return optimal

    def point(self) -> Floats:
        return np.array(self.highs.getSolution().col_value)

    def hint(self) -> Hint | None:
        """The basis of the last run, if it left one."""
        solution = self.highs.getSolution()
        values = np.array(solution.col_value + solution.row_value)
        if len(values) != len(self._lower) or not self.highs.getNumNz():
            return None
        status, basic = self.highs.getBasicVariables()
        if status != HighsStatus.kOk:
            return None
        # Far quicker than reading HiGHS's own lists of statuses.
        statuses = np.where(self._upper - values < values - self._lower, AT_UPPER, AT_LOWER)
        basic = np.where(basic < 0, self._width - 1 - basic, basic)
        statuses[basic] = BASIC
        duals = None if self._scaled else np.array(solution.row_dual)
        return Hint(statuses, values[: self._width], duals, self._culprit(statuses, basic))

    def _culprit(self, statuses: Indices, basic: Indices) -> int | None:
        match self.highs.getModelStatus():
            case HighsModelStatus.kInfeasible if self.highs.getDualRayExist()[1]:
                # The ray is a row of the basis inverse, so it meets one basic variable only.
                ray, lp = self.highs.getDualRay()[2], self.highs.getLp().a_matrix_
                column_of = np.repeat(self._places, np.diff(lp.start_))
                products = np.bincount(column_of, ray[lp.index_] * lp.value_, self._width)
                return int(basic[np.abs(np.append(products, ray)[basic]).argmax()])
            case HighsModelStatus.kUnbounded if self.highs.getPrimalRayExist()[1]:
                ray, lp = self.highs.getPrimalRay()[2], self.highs.getLp().a_matrix_
                column_of = np.repeat(self._places, np.diff(lp.start_))
                products = np.bincount(lp.index_, ray[column_of] * lp.value_, len(basic))
                return int((np.abs(np.append(ray, products)) * (statuses != BASIC)).argmax())
        return None


def row_units(matrix: SparseMatrix) -> Integers:
    """For each row, a power of two near its largest entry."""
    sizes = [max(map(abs, row.values()), default=1) for row in matrix]
    return np.array([1 << size.bit_length() - 1 for size in sizes], dtype=object)


def _limits(bounds: Bounds, units: Integers | None = None) -> tuple[Floats, Floats]:
    def floats(side: Vector) -> Floats:
        if units is None:
            return side.floats().clip(-_LARGEST, _LARGEST)
        largest = units.max(initial=1)
        scaled = side.numerators.astype(object) * (largest // units)
        return ratios(scaled, side.denominator * largest).clip(-_LARGEST, _LARGEST)

    lower = np.where(bounds.has_lower, floats(bounds.lower), -np.inf)
    return lower, np.where(bounds.has_upper, floats(bounds.upper), np.inf)
