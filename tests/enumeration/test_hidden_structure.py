"""Orbits where lines, equations or tied bits stand between a polyhedron and its symmetries."""

import pytest

import exactpoly as ep
from tests.polyhedra import cube, random_polyhedron


def test_a_line_does_not_trade_places_with_an_inequality():
    half_plane = ep.Polyhedron.from_inequalities([[0, -1]], [0])
    listing = ep.vertices(half_plane, orbits=True)
    assert listing.group_order == 1 and listing.rays == [ep.vector([0, 1])]


def test_the_fractional_points_of_minimal_faces_are_counted_as_listed():
    points = [[0, 0, 1, 0], [0, 0, 0, 1], [0, 0, 0, 0], [1, 0, 0, 0]]
    prism = ep.Polyhedron.from_generators(points, lines=[[1, 1, 2, 2]])
    for polyhedron in prism, ep.Polyhedron(prism.h_description()):
        listing = ep.vertices(polyhedron, orbits=True)
        assert listing.group_order == 2
        assert listing.counts["fractional"] == sum(x.denominator > 1 for x in listing.vertices) == 1


@pytest.mark.parametrize("seed", range(40))
def test_orbits_of_a_polyhedrons_own_rows_expand_to_the_normal_form(seed):
    polyhedron = random_polyhedron(seed, symmetric=True)
    assert ep.vertices(polyhedron, orbits=True).vertices == polyhedron.vertices
    assert ep.facets(polyhedron, orbits=True).facets == polyhedron.facets


def test_a_checkpoint_of_the_same_cone_under_another_group_is_refused(tmp_path):
    path = tmp_path / "progress.json"
    ep.vertices(cube(3), checkpoint=path)
    rows = [[sign * (k == axis) for k in range(4)] for sign in (1, -1) for axis in range(3)]
    with_copy = ep.Polyhedron.from_inequalities(
        rows, [1, 1, 1, 0, 0, 0], equations=[[1, 0, 0, -1]], values=[0]
    )
    with pytest.raises(ep.InputError, match="another problem"):
        ep.vertices(with_copy, checkpoint=path)


def test_one_orbit_of_a_cone_can_hold_a_codeword_and_another_ray():
    spectrum = ep.spectrum(ep.Code(6, [[0, 1], [1, 2], [0, 1, 2], [3, 4], [4, 5]]))
    assert [(x.pseudoweight, x.codewords, x.others) for x in spectrum.lines] == [(3, 1, 1)]
