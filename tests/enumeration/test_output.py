import csv
import io
from fractions import Fraction

import pytest
from hypothesis import given, settings

import exactpoly as ep
from exactpoly.polytopes import listings, spelling, triangulation
from tests.certificates import accepts, document, verified
from tests.polyhedra import cube, cut_polytope, polyhedra, random_polyhedron


def words(text):
    return [word for word in text.split() if not word.startswith("--")]


@pytest.mark.parametrize("orbits", [False, True])
@settings(max_examples=25)
@given(polyhedron=polyhedra())
def test_bulk_output_says_what_the_entries_say(monkeypatch, orbits, polyhedron):
    monkeypatch.setattr(spelling, "_PIECE", 8)
    points, sides = (listed(polyhedron, orbits=orbits) for listed in (ep.vertices, ep.facets))
    for listing in points, sides:
        expected = "".join(ep.Result.chunks(listing))
        with monkeypatch.context() as patch:
            patch.setattr(listings, "_HEAD", 1)
            assert words(listing.render()) == words(expected)
        assert listing.render() == expected
    if not orbits:
        rows = [[*map(str, row.coefficients), str(row.bound)] for row in sides.facets]
        assert [[*f["coefficients"], f["bound"]] for f in sides.to_dict()["facets"]] == rows
        assert points.to_dict()["rays"] == [list(map(str, ray)) for ray in points.rays]
        table = list(csv.reader(io.StringIO(points.render("csv"))))
        assert [list(map(Fraction, x)) for kind, *x in table if kind == "vertex"] == points.vertices


def test_orbits_as_json_and_csv(cli):
    answer = cli("vertices", "hamming-7-4", "--orbits", "--format", "json").json
    assert answer["counts"] == {
        "vertices": 96,
        "fractional": 80,
        "rays": 0,
        "lines": 0,
        "orbits": 4,
    }
    assert (answer["group"]["order"], len(answer["vertices"])) == (96, 4)
    rows = list(
        csv.DictReader(
            io.StringIO(cli("vertices", "hamming-7-4", "--orbits", "--format", "csv").out)
        )
    )
    assert [int(row["orbit size"]) for row in rows] == answer["orbit_sizes"]["vertices"]


def test_completeness_is_certified_for_random_polyhedra():
    for polyhedron in map(random_polyhedron, range(40)):
        for listing in ep.vertices(polyhedron), ep.facets(polyhedron):
            assert listing.standing == "certified"
            assert verified(listing).endswith(("is missing", "is empty"))


@pytest.mark.parametrize(
    ("listed", "polyhedron"),
    [(ep.vertices, ep.fundamental_polytope("pg-2-2")), (ep.facets, cut_polytope(5))],
)
def test_no_entry_can_be_left_out(listed, polyhedron):
    for k in range(0, 16, 5):
        certificate = document(listed(polyhedron))
        evidence, entries = certificate["evidence"], certificate["claim"][certificate["kind"]]
        assert accepts(certificate)
        del entries[k]
        cells = evidence["cells"].pop(k)
        evidence["flag"] = [number - (number > k) for number in evidence["flag"]]
        assert not accepts(certificate)
        evidence["cells"][0] += cells  # closes the gap, but not with an entry
        assert not accepts(certificate)


def test_cells_that_cancel_cover_nothing():
    certificate = document(ep.vertices(cube(3)))
    certificate["evidence"]["cells"] = [cells * 2 for cells in certificate["evidence"]["cells"]]
    assert not accepts(certificate)


def test_a_cycle_inside_one_facet_covers_nothing():
    # The apex of the pyramid is on four rows, whose four triples form a closed surface.
    sides = [[1, 0, 1], [-1, 0, 1], [0, 1, 1], [0, -1, 1], [0, 0, -1]]
    certificate = document(ep.vertices(ep.Polyhedron.from_inequalities(sides, [1] * 4 + [0])))
    apex = certificate["claim"]["vertices"].index(["0", "0", "1"])
    triples = [[row for row in range(4) if row != k] for k in range(4)]
    certificate["evidence"]["cells"] = [triples * (k == apex) for k in range(5)]
    assert not accepts(certificate)


def test_above_the_stated_size_only_the_entries_are_certified(monkeypatch):
    monkeypatch.setattr(triangulation, "MAX_CELLS", 8)
    assert ep.vertices(cube(3)).standing == "certified"
    listing = ep.vertices(cube(4))
    assert listing.standing == "exact" and verified(listing).endswith("is not verified")
