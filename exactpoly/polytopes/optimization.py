"""Linear objectives over a polyhedron."""

from dataclasses import dataclass, field, replace

import numpy as np

from exactpoly.errors import InputError
from exactpoly.exact.vectors import VectorLike, vector, zeros
from exactpoly.lp.problem import LPProblem
from exactpoly.lp.solve import LPSolution, solve_lp
from exactpoly.polytopes.descriptions import HDescription, Projection, VDescription, generator
from exactpoly.polytopes.polyhedron import Objective, Polyhedron, as_polyhedron
from exactpoly.results import Certificate, Standing
from exactpoly.running import Deadline


@dataclass(frozen=True)
class PolyhedronSolution(LPSolution):
    """A solution whose certificate is about the polyhedron, not about a program made from it."""

    polyhedron: Polyhedron = field(kw_only=True)
    objective: Objective = field(kw_only=True)

    @property
    def standing(self) -> Standing:
        projected = isinstance(self.polyhedron.description, Projection)
        return Standing.EXACT if projected else Standing.CERTIFIED

    def certificate(self) -> Certificate | None:  # type: ignore[override]
        if self.standing != Standing.CERTIFIED:
            return None
        plain = super().certificate()
        about = {"polyhedron": self.polyhedron.name, "objective": self.objective.as_data()}
        evidence = plain.evidence if isinstance(self.polyhedron.description, HDescription) else {}
        claim = about | {"outcome": plain.claim}
        return Certificate("polyhedron-lp", self.polyhedron.as_data(), claim, evidence)


def optimize(
    polyhedron: Polyhedron,
    *,
    minimize: VectorLike | None = None,
    maximize: VectorLike | None = None,
    time_limit: float | None = None,
) -> PolyhedronSolution:
    """Optimise the given costs, one per coordinate, or else the objective of a loaded file.

    >>> optimize(Polyhedron.from_generators([[0, 0], [1, "1/2"]]), maximize=[1, 1]).value
    Fraction(3, 2)
    """
    objective = _objective(as_polyhedron(polyhedron), minimize, maximize)
    if polyhedron.objective not in (None, objective):
        polyhedron = replace(polyhedron, objective=None)
    given = polyhedron.explicit(Deadline(time_limit))
    rows = (
        {">=": given.inequalities, "=": given.equations} if isinstance(given, HDescription) else {}
    )
    problem = LPProblem.of(
        objective.row[1:],
        [(row[1:], relation, -int(row[0])) for relation in rows for row in rows[relation]],
        maximize=objective.maximize,
        constant=objective.row[0],
    )
    solution = (
        solve_lp(problem, time_limit=time_limit)
        if isinstance(given, HDescription)
        else _best_generator(problem, given, objective)
    )
    return PolyhedronSolution(**vars(solution), polyhedron=polyhedron, objective=objective)


def _objective(
    polyhedron: Polyhedron, minimize: VectorLike | None, maximize: VectorLike | None
) -> Objective:
    stated = [vector(costs) for costs in (minimize, maximize) if costs is not None]
    if not stated and polyhedron.objective:
        return polyhedron.objective
    if len(stated) != 1:
        raise InputError("give one objective: costs to minimize, or costs to maximize")
    if len(stated[0]) != polyhedron.ambient_dimension:
        n = polyhedron.ambient_dimension
        raise InputError(f"there are {len(stated[0])} costs for {n} coordinates")
    return Objective(maximize is not None, zeros(1).joined(stated[0]))


def _best_generator(problem: LPProblem, given: VDescription, objective: Objective) -> LPSolution:
    if not len(given.points):
        return LPSolution(problem, "infeasible")
    costs = objective.row[1:] * (-1 if objective.maximize else 1)
    best = min(map(generator, given.points), key=costs.__matmul__)
    for ray in map(generator, np.vstack([given.rays, given.lines, -given.lines])):
        if costs @ ray < 0:
            return LPSolution(problem, "unbounded", point=best, ray=ray)
    return LPSolution(problem, "optimal", objective.row[0] + objective.row[1:] @ best, best)
