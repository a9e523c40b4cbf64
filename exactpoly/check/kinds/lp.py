"""A linear program is optimal at a point, infeasible, or unbounded."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from ..grammar import indices, items, rational, rationals, record, require, scaled, tag
from ..logsums import LogSum, describe, log_sum, sign, total

_SIGNS = {">=": 1, "<=": -1, "=": 0}


class Constraint(NamedTuple):
    terms: list[tuple[int, int]]  # the coefficients times `scale`
    scale: int
    sign: int
    right: Fraction

    def holds(self, tops: list[int], right: Fraction | int) -> bool:
        excess = sum(a * tops[j] for j, a in self.terms) - right * self.scale
        return excess * self.sign >= 0 if self.sign else excess == 0


def verify(model: Any, claim: Any, evidence: Any) -> str:
    tag(model, "type", "lp")
    sense = 1 if tag(model, "sense", "minimize", "maximize") == "minimize" else -1
    *_, objective, constant, rows = record(
        model, "type", "sense", "objective", "constant", "constraints"
    )
    costs, constant = list(map(log_sum, items(objective))), rational(constant)
    constraints = [_constraint(row, len(costs)) for row in items(rows)]
    program = f"the linear program ({len(costs)} variables, {len(constraints)} constraints)"
    status = tag(claim, "status", "optimal", "infeasible", "unbounded")
    if status == "optimal":
        _, value, point = record(claim, "status", "value", "point")
        value, point = log_sum(value), _feasible(point, constraints, len(costs))
        require(constant + _dot(costs, point) == value, "the point does not have the stated value")
        bound = _implied_bound(evidence, constraints, costs, sense)
        require(constant + bound == value, "the multipliers do not give the stated value")
        extremum = "minimum" if sense > 0 else "maximum"
        return f"{program} has the {extremum} {describe(value)}, at the stated point"
    record(claim, "status")
    if status == "infeasible":
        bound = _implied_bound(evidence, constraints, [LogSum()] * len(costs), 1)
        require(bound > 0, "the multipliers give no contradiction")
    else:
        point, ray = record(evidence, "point", "ray")
        _feasible(point, constraints, len(costs))
        ray, _ = scaled(ray, len(costs))
        require(all(row.holds(ray, 0) for row in constraints), "the ray leaves the feasible set")
        require(_dot(costs, ray) * sense < 0, "the objective does not improve along the ray")
    return f"{program} is {status}"


def _constraint(row: Any, width: int) -> Constraint:
    columns, coefficients, _, right = record(row, "columns", "coefficients", "relation", "right")
    columns = indices(columns, width)
    tops, scale = scaled(coefficients, len(columns))
    terms = list(zip(columns, tops, strict=True))
    return Constraint(terms, scale, _SIGNS[tag(row, "relation", *_SIGNS)], rational(right))


def _feasible(value: Any, constraints: list[Constraint], width: int) -> list[Fraction]:
    tops, one = scaled(value, width)
    for number, row in enumerate(constraints):
        require(row.holds(tops, row.right * one), f"the point violates constraint {number}")
    return rationals(value)


def _implied_bound(
    evidence: Any, constraints: list[Constraint], costs: list[LogSum], sense: int
) -> LogSum:
    """The b for which the multiples add up to costs . x >= b, or <= b if `sense` is -1."""
    (listed,) = record(evidence, "multipliers")
    multipliers = list(map(log_sum, items(listed, len(constraints))))
    summands: list[list[LogSum]] = [[] for _ in costs]
    for y, row in zip(multipliers, constraints, strict=True):
        require(sign(y) * row.sign * sense >= 0, "a multiplier has the wrong sign")
        for j, a in row.terms if y else ():
            summands[j].append(y * Fraction(a, row.scale))
    require(list(map(total, summands)) == costs, "the multiples do not add up to the objective")
    return _dot(multipliers, [row.right for row in constraints])


def _dot(left: list[LogSum], right: Sequence[Fraction | int]) -> LogSum:
    return total(a * b for a, b in zip(left, right, strict=True) if b)
