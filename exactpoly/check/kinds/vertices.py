"""The listed points are vertices, the rays are extreme, the lines a basis; perhaps that is all."""

from typing import Any

from ..cones import verify_cover, verify_dual, verify_empty, verify_reduced
from ..grammar import boolean, record, require
from ..polyhedra import generators_of, read_polyhedron


def verify(model: Any, claim: Any, evidence: Any) -> str:
    name, complete, points, directions, both_ways = record(
        claim, "polyhedron", "complete", "vertices", "rays", "lines"
    )
    given, complete = read_polyhedron(model, name), boolean(complete)
    rays, lines = generators_of(points, directions, both_ways, given.n)
    if not points:
        require(complete, "an incomplete list needs a vertex")
        return verify_empty(given, evidence)
    require(given.rays, "the polyhedron is empty")
    if not given.by_constraints:
        verify_reduced(given, rays, lines, evidence, rays if complete else None)
    elif complete:
        verify_cover(given, verify_dual(given, rays, lines), len(lines), evidence)
    else:
        require(evidence == {}, "this claim takes no evidence")
        verify_dual(given, rays, lines)
    fractional = sum(row[0] > 1 for row in rays)
    kind = "points of distinct minimal faces" if lines else "distinct vertices"
    missing = "no vertex or ray is missing"
    return (
        f"{given.title} has the listed {len(points)} {kind} ({fractional} fractional) and "
        f"{len(directions)} distinct extreme rays, and the {len(lines)} listed lines are a basis "
        f"of its lines; {missing if complete else f'that {missing} is not verified'}"
    )
