"""Each listed inequality defines a facet, and the equations define the affine hull."""

from typing import Any

from ..cones import verify_dual, verify_empty, verify_reduced
from ..grammar import record, require
from ..polyhedra import read_polyhedron, rows_of, unit


def verify(model: Any, claim: Any, evidence: Any) -> str:
    name, inequalities, equalities = record(claim, "polyhedron", "facets", "equations")
    given = read_polyhedron(model, name)
    facets, equations = rows_of(inequalities, given.n), rows_of(equalities, given.n)
    if equations == [unit(given.n)] and not facets:
        return verify_empty(given, evidence)
    require(given.rays, "the polyhedron is empty")
    if given.by_constraints:
        span = verify_reduced(given, facets, equations, evidence)
        require(unit(given.n) not in span, "the polyhedron is empty")
        proper = span.remainder(unit(given.n)) not in map(span.remainder, facets)
    else:
        require(evidence == {}, "this claim takes no evidence")
        faces = verify_dual(given, facets, equations)
        proper = all(any(given.rays[k][0] for k in face) for face in faces)
    require(proper, "an inequality says no more than 1 >= 0")
    return (
        f"{given.title} has dimension {given.n - len(equations)}, the {len(equations)} listed "
        f"equations define its affine hull, and the {len(facets)} listed inequalities define "
        "distinct facets; that no facet is missing is not verified"
    )
