"""A linear objective over a polyhedron has a given optimum, or none."""

from fractions import Fraction
from typing import Any

from ..grammar import rational, rationals, record, require, show, tag
from ..linear import Row
from ..polyhedra import Described, read_objective, read_polyhedron
from . import lp


def verify(model: Any, claim: Any, evidence: Any) -> str:
    name, objective, outcome = record(claim, "polyhedron", "objective", "outcome")
    given = read_polyhedron(model, name)
    sense, row = read_objective(objective, given.n)
    own = model.get("objective")
    require(own in (None, objective), "the objective is not that of the model")
    if given.by_constraints:
        # The last ray is 1 >= 0, which is no constraint.
        rows = [_constraint(row, ">=") for row in given.rays[:-1]]
        rows += [_constraint(row, "=") for row in given.lines]
        constant, *costs = objective["row"]
        program = {"type": "lp", "sense": sense, "objective": costs, "constant": constant}
        lp.verify(program | {"constraints": rows}, outcome, evidence)
    else:
        require(evidence == {}, "this claim takes no evidence")
        _compare_generators(given, row, 1 if sense == "minimize" else -1, outcome)
    task = f"to {sense} {'its own' if own else 'the stated'} objective over {given.title}"
    if outcome["status"] == "optimal":
        return f"{task} gives {show(rational(outcome['value']))}, at the stated point"
    return f"{task} is {outcome['status']}"


def _constraint(row: Row, relation: str) -> dict[str, Any]:
    terms = {k: show(entry) for k, entry in enumerate(row[1:]) if entry}
    left = {"columns": list(terms), "coefficients": list(terms.values())}
    return left | {"relation": relation, "right": show(-row[0])}


def _compare_generators(given: Described, costs: list[Fraction], sign: int, outcome: Any) -> None:
    def cost(row: Row) -> Fraction:
        return Fraction(sum(a * b for a, b in zip(costs, row, strict=True)), row[0] or 1)

    points = [row for row in given.rays if row[0]]
    improving = any(sign * cost(row) < 0 for row in given.rays if not row[0])
    bounded = not improving and not any(map(cost, given.lines))
    status = "infeasible" if not points else "optimal" if bounded else "unbounded"
    tag(outcome, "status", status)
    if status != "optimal":
        record(outcome, "status")
        return
    _, value, point = record(outcome, "status", "value", "point")
    best = sign * min(sign * cost(row) for row in points)
    require(rational(value) == best, "the stated value is not the optimum")
    optima = ([Fraction(top, row[0]) for top in row[1:]] for row in points if cost(row) == best)
    require(rationals(point, given.n) in optima, "the point is not one of the best given points")
