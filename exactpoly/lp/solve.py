"""Solving a user's linear program, and reporting it in the user's terms."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from exactpoly.exact.logsums import LogSum
from exactpoly.exact.vectors import Vector
from exactpoly.lp.outcomes import Infeasible, Unbounded
from exactpoly.lp.problem import LPProblem, cost_data
from exactpoly.lp.solver import Solver
from exactpoly.report.proofs import ProofStep, proof_table
from exactpoly.report.table import Cell, Table
from exactpoly.results import Certificate, Fields, Result, Standing
from exactpoly.running import Deadline

_SHORT_PROOF = 30  # variables


@dataclass(frozen=True)
class LPSolution(Result):
    """The constraints times the `multipliers` add up to the optimal bound, or to an absurdity."""

    problem: LPProblem
    status: Literal["optimal", "infeasible", "unbounded"]
    value: Fraction | LogSum | None = None
    point: Vector | None = None
    multipliers: tuple[Fraction | LogSum, ...] | None = None
    ray: Vector | None = None

    @property
    def standing(self) -> Standing:
        return Standing.CERTIFIED

    def fields(self) -> Fields:
        return {"status": self.status, "value": self.value, "point": self.point, "ray": self.ray}

    def tables(self) -> Iterator[Table]:
        facts: dict[str, Cell] = {key: v for key, v in self.fields().items() if v is not None}
        yield Table.of_facts(f"Linear program ({self.problem.sense})", facts)
        objective = self.problem.objective
        if self.multipliers and isinstance(objective, Vector) and len(objective) <= _SHORT_PROOF:
            steps = [
                ProofStep(y, dict(zip(c.columns, c.coefficients, strict=True)), c.relation, c.right)
                for y, c in zip(self.multipliers, self.problem.constraints, strict=True)
                if y and isinstance(y, Fraction)
            ]
            title = "Proof of the bound" if self.status == "optimal" else "Proof of infeasibility"
            yield proof_table(title, steps)

    def certificate(self) -> Certificate:
        claim: dict[str, object] = {"status": self.status}
        evidence: dict[str, object] = {}
        if self.value is not None:
            claim |= {"value": cost_data(self.value), "point": self.point}
        if self.multipliers is None:
            evidence = {"point": self.point, "ray": self.ray}
        else:
            evidence = {"multipliers": [cost_data(y) for y in self.multipliers]}
        return Certificate("lp", self.problem.as_data(), claim, evidence)


def solve_lp(problem: LPProblem, *, time_limit: float | None = None) -> LPSolution:
    """Solve exactly. If the time limit passes first, raise TimeLimitError.

    >>> solve_lp(LPProblem.of([1, 1], [([3, 0], ">=", 1), ([-1, 2], ">=", 0)])).point
    Vector(1/3, 1/6)
    """
    outcome = Solver(problem.program(), deadline=Deadline(time_limit), presolve=True).solve()
    if isinstance(outcome, Unbounded):
        return LPSolution(problem, "unbounded", point=outcome.point, ray=outcome.ray)
    sign = -1 if problem.maximize and not isinstance(outcome, Infeasible) else 1
    scales = [sign * row.coefficients.denominator for row in problem.constraints]
    multipliers = tuple(outcome.duals[k] * scale for k, scale in enumerate(scales))
    if isinstance(outcome, Infeasible):
        return LPSolution(problem, "infeasible", multipliers=multipliers)
    value = outcome.value * sign + problem.constant
    return LPSolution(problem, "optimal", value, outcome.point, multipliers)
