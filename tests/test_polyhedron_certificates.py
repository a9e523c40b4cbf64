from fractions import Fraction

import pytest
from hypothesis import given, settings, strategies as st

import exactpoly as ep
from exactpoly.models.codes import Code
from exactpoly.polytopes.polyhedron import Polyhedron
from tests.certificates import accepts, altered, document, mutants, verified
from tests.polyhedra import NUMBERS, polyhedra

hull, bounded_by = Polyhedron.from_generators, Polyhedron.from_inequalities

CASES = {
    "polygon": bounded_by([[-1, 0], [0, -1], [2, 3], [1, 1]], [0, 0, 1, 5]),
    "flat": bounded_by([[1, 1, 0], [-1, -1, 0], [-1, 0, 0], [0, 0, -1]], [1, -1, 0, 2]),
    "slab": bounded_by([[1, 1, 0], [-1, -1, 0]], [1, 0], equations=[[0, 1, 1]], values=[2]),
    "infeasible": bounded_by([[1, 1], [-1, -1]], [0, -1]),
    "hull": hull([[0, 0], [2, 0], [0, "1/2"], [1, 0]]),
    "wedge": hull([[0, 0, 1], [1, 0, 1]], rays=[[1, 1, 0], [-1, -1, 0], [1, 0, 0]]),
    "prism": hull([[0, 0], [1, 0]], rays=[[0, 1]]),
    "pyramid": hull([[0, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 0], [0, 0, 1]]),
    "quadrant": hull([[0, 0]], rays=[[0, 1], [1, 0]]),
    "nothing": hull(ambient_dimension=2),
    "code": ep.fundamental_polytope(Code(3, ((0, 1), (0, 1, 2)))),
    "cone": ep.fundamental_cone(Code(3, ((0, 1, 2),))),
}


def numbers(rows):
    return [[Fraction(entry) for entry in row] for row in rows]


def from_rows(inequalities, equations, n):
    upper, equal = (
        ([[-a for a in row[1:]] for row in numbers(rows)], [row[0] for row in rows])
        for rows in (inequalities, equations)
    )
    return bounded_by(*upper, equations=equal[0], values=equal[1], ambient_dimension=n)


def polyhedron_in(certificate):
    model, name = certificate["model"], certificate["claim"]["polyhedron"]
    if model["type"] == "code":
        build = ep.fundamental_cone if name == "fundamental-cone" else ep.fundamental_polytope
        return build(Code(model["n"], tuple(map(tuple, model["checks"]))))
    if model["type"] == "h-polyhedron":
        return from_rows(model["inequalities"], model["equations"], model["n"])
    rays, lines = model["rays"], model["lines"]
    return hull(model["points"], rays=rays, lines=lines, ambient_dimension=model["n"])


def vertices_are_true(certificate):
    actual, claim = polyhedron_in(certificate), certificate["claim"]
    if not claim["vertices"]:
        return actual.is_empty
    listed = hull(claim["vertices"], rays=claim["rays"], lines=claim["lines"])
    if claim["complete"] and listed != actual:
        return False
    return listed.lines == actual.lines and all(
        len(set(getattr(listed, name)) & set(getattr(actual, name))) == len(claim[name])
        for name in ("vertices", "rays")
    )


def facets_are_true(certificate):
    actual, claim = polyhedron_in(certificate), certificate["claim"]
    listed = from_rows(claim["facets"], claim["equations"], actual.ambient_dimension)
    if claim["complete"] and listed != actual:
        return False
    shared = set(listed.facets) & set(actual.facets)
    same_hull = listed.equations == actual.equations
    return same_hull and (len(shared), len(actual.equations)) == (
        len(claim["facets"]),
        len(claim["equations"]),
    )


def optimum_is_true(certificate):
    actual, claim = polyhedron_in(certificate), certificate["claim"]
    (constant, *costs), outcome = ep.vector(claim["objective"]["row"]), claim["outcome"]
    best = ep.optimize(Polyhedron(actual.v_description()), **{claim["objective"]["sense"]: costs})
    if best.status != "optimal" or outcome["status"] != "optimal":
        return best.status == outcome["status"]
    reached = ep.vector(costs) @ ep.vector(outcome["point"])
    return (
        outcome["point"] in actual
        and best.value == reached == Fraction(outcome["value"]) - constant
    )


def optimum(polyhedron):
    return ep.optimize(polyhedron, maximize=[1, 2, -1][: polyhedron.ambient_dimension])


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize(
    ("compute", "is_true"),
    [(ep.vertices, vertices_are_true), (ep.facets, facets_are_true), (optimum, optimum_is_true)],
)
def test_every_mutant_is_rejected_or_true(name, compute, is_true):
    certificate = document(compute(CASES[name]))
    assert accepts(certificate) and is_true(certificate)
    for path, mutant in mutants(certificate):
        assert not accepts(mutant) or is_true(mutant), path


@settings(max_examples=100)
@given(polyhedra(), st.lists(NUMBERS, min_size=4, max_size=4))
def test_every_certificate_is_accepted(polyhedron, costs):
    costs = costs[: polyhedron.ambient_dimension]
    for listed in ep.vertices, ep.facets:
        ending = "is empty" if polyhedron.is_empty else "is missing"
        assert verified(listed(polyhedron)).endswith(ending)
        assert verified(listed(polyhedron, orbits=True)).endswith(("is empty", "not verified"))
    forms = (
        polyhedron,
        Polyhedron(polyhedron.v_description()),
        Polyhedron(polyhedron.h_description()),
    )
    solutions = [ep.optimize(form, minimize=costs) for form in forms]
    assert all(
        solution.status in verified(solution).replace("gives", "optimal") for solution in solutions
    )
    assert len({(solution.status, solution.value) for solution in solutions}) == 1


@given(st.lists(st.sets(st.integers(0, 4)), max_size=3))
def test_the_checker_rebuilds_the_polyhedra_of_a_code(checks):
    code = Code(5, tuple(tuple(sorted(check)) for check in checks))
    for polyhedron in ep.fundamental_polytope(code), ep.fundamental_cone(code):
        assert "of a code" in verified(ep.vertices(polyhedron))
        assert "of a code" in verified(ep.facets(polyhedron))


@pytest.mark.parametrize(
    ("compute", "name", "field", "entries"),
    [
        (ep.vertices, "polygon", "vertices", [["1/4", "0"]]),  # on an edge
        (ep.vertices, "polygon", "vertices", []),
        (ep.vertices, "polygon", "rays", [["0", "0"]]),
        (ep.vertices, "slab", "lines", []),
        (ep.vertices, "cone", "rays", [["1", "1", "0"], ["2", "2", "0"]]),
        (ep.vertices, "hull", "vertices", [["0", "0"], ["0", "1/2"], ["1", "0"]]),
        (ep.facets, "hull", "facets", [["0", "1", "1"]]),  # touches one vertex
        (ep.facets, "prism", "facets", [["1", "0", "0"]]),  # the face at infinity
        (ep.facets, "wedge", "equations", []),
    ],
)
def test_plausible_false_lists_are_rejected(compute, name, field, entries):
    assert not accepts(altered(document(compute(CASES[name])), ("claim", field), entries))


def test_the_trivial_inequality_is_no_facet_even_with_a_witness():
    certificate = document(ep.facets(bounded_by([[-1]], [0])))
    certificate["claim"]["facets"] = [["1", "0"]]
    certificate["evidence"]["witnesses"] = [["0", "1"]]
    assert not accepts(certificate)


def test_a_code_too_large_to_write_out_is_rejected_at_once():
    model = {"type": "code", "n": 60, "checks": [list(range(60))]}
    assert not accepts(altered(document(ep.vertices(CASES["code"])), ("model",), model))
