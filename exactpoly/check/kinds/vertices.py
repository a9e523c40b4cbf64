"""Each listed point is a vertex, each listed ray is extreme, and the lines are a basis."""

from typing import Any

from ..cones import verify_dual, verify_empty, verify_reduced
from ..grammar import record, require
from ..polyhedra import generators_of, read_polyhedron


def verify(model: Any, claim: Any, evidence: Any) -> str:
    name, points, directions, both_ways = record(claim, "polyhedron", "vertices", "rays", "lines")
    given = read_polyhedron(model, name)
    rays, lines = generators_of(points, directions, both_ways, given.n)
    if not points:
        return verify_empty(given, evidence)
    require(given.rays, "the polyhedron is empty")
    if given.by_constraints:
        require(evidence == {}, "this claim takes no evidence")
        verify_dual(given, rays, lines)
    else:
        verify_reduced(given, rays, lines, evidence)
    fractional = sum(row[0] > 1 for row in rays)
    kind = "points of distinct minimal faces" if lines else "distinct vertices"
    return (
        f"{given.title} has the listed {len(points)} {kind} ({fractional} fractional) and "
        f"{len(directions)} distinct extreme rays, and the {len(lines)} listed lines are a basis "
        "of its lines; that no vertex or ray is missing is not verified"
    )
