"""The listed inequalities define facets and the equations the affine hull; perhaps that is all."""

from typing import Any

from ..cones import verify_cover, verify_dual, verify_empty, verify_reduced
from ..grammar import boolean, record, require
from ..polyhedra import read_polyhedron, rows_of, unit


def verify(model: Any, claim: Any, evidence: Any) -> str:
    name, complete, inequalities, equalities = record(
        claim, "polyhedron", "complete", "facets", "equations"
    )
    given, complete = read_polyhedron(model, name), boolean(complete)
    facets, equations = rows_of(inequalities, given.n), rows_of(equalities, given.n)
    trivial = unit(given.n)
    if equations == [trivial] and not facets:
        require(complete, "the list of an empty set is complete")
        return verify_empty(given, evidence)
    require(given.rays, "the polyhedron is empty")
    if given.by_constraints:
        spanning = [*facets, trivial] if complete else None
        span = verify_reduced(given, facets, equations, evidence, spanning)
        require(trivial not in span, "the polyhedron is empty")
        proper = span.remainder(trivial) not in map(span.remainder, facets)
    else:
        faces = verify_dual(given, facets, equations)
        at_infinity = frozenset(k for k, row in enumerate(given.rays) if not row[0])
        proper = not any(face <= at_infinity for face in faces)
        if complete:
            verify_cover(given, [*faces, at_infinity], len(equations), evidence)
        else:
            require(evidence == {}, "this claim takes no evidence")
    require(proper, "an inequality says no more than 1 >= 0")
    missing = "no facet is missing"
    return (
        f"{given.title} has dimension {given.n - len(equations)}, the {len(equations)} listed "
        f"equations define its affine hull, and the {len(facets)} listed inequalities define "
        f"distinct facets; {missing if complete else f'that {missing} is not verified'}"
    )
