import math
from collections import Counter
from fractions import Fraction
from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import exactpoly as ep
from exactpoly.exact.automorphisms import Graph
from exactpoly.polytopes import groups, listings
from tests.polyhedra import cube, cut_polytope, random_polyhedron

CODES = st.lists(st.sets(st.integers(0, 4), min_size=3), max_size=4).map(lambda c: ep.Code(5, c))


def orbit_sizes(points, maps):
    """By brute force, keyed by the least member."""
    return Counter(min(tuple(move(point)) for move in maps) for point in points)


def assert_same_orbits(listing, points, maps):
    representatives = [tuple(orbit.representative) for orbit in listing.orbits]
    keys = [next(iter(orbit_sizes([x], maps))) for x in representatives]
    assert Counter({k: o.size for k, o in zip(keys, listing.orbits, strict=True)}) == orbit_sizes(
        points, maps
    )
    assert len(set(keys)) == len(keys) and listing.group_order == len(maps)


@settings(max_examples=12)
@given(code=CODES)
def test_the_orbits_of_a_code_equal_brute_force(code_path, eager, code):
    checks = set(code.checks)
    bits = [
        p
        for p in permutations(range(5))
        if {tuple(sorted(p[bit] for bit in check)) for check in checks} == checks
    ]
    words = [w for w in product((0, 1), repeat=5) if not (code.matrix() @ w % 2).any()]
    for polyhedron, name, flips in (
        (ep.fundamental_polytope(code), "vertices", words),
        (ep.fundamental_cone(code), "rays", words[:1]),
    ):
        plain = getattr(ep.vertices(polyhedron, engine="cdd"), name)
        listing = ep.vertices(polyhedron, orbits=True, engine="native")
        assert getattr(listing, name) == plain
        maps = [
            lambda x, p=p, w=w: (abs(flip - x[k]) for k, flip in zip(p, w, strict=True))
            for p in bits
            for w in flips
        ]
        if polyhedron.dimension == 5 and len(maps) < 200:
            assert_same_orbits(listing, list(map(tuple, plain)), maps)


def test_coordinate_permutations_equal_brute_force(eager):
    for seed in range(60):
        polyhedron = random_polyhedron(seed, symmetric=True)
        for listed in ep.vertices, ep.facets:
            expected = listed(polyhedron, engine="cdd", orbits=True)
            found = listed(polyhedron, engine="native", orbits=True)
            assert found.to_dict() == expected.to_dict(), seed
            del (counts := found.counts)["orbits"]
            assert counts == listed(polyhedron, symmetry=False).counts, seed
        n, points = polyhedron.ambient_dimension, set(map(tuple, polyhedron.vertices))
        if n <= 4 and polyhedron.dimension == n and polyhedron.is_bounded:
            maps = [lambda x, p=p: tuple(x[k] for k in p) for p in permutations(range(n))]
            maps = [move for move in maps if set(map(move, points)) == points]
            hull = ep.Polyhedron.from_generators(points)
            assert_same_orbits(ep.vertices(hull, orbits=True), points, maps)


def test_a_permutation_must_keep_the_lines():
    slab = ep.Polyhedron.from_inequalities(
        [[1, 1, 0], [-1, -1, 0]], [1, 1], equations=[[1, 2, 3]], values=[0]
    )
    assert ep.vertices(slab, orbits=True).group_order == 1


# Counts: the number of entries from Normaliz, the orbits from PANDA.
@pytest.mark.parametrize(
    ("listed", "build", "name", "count", "orbits", "order"),
    [
        (ep.facets, ep.marginal_polytope, "ising-complete-6", 116_764, 11, 2**6 * 5040),
        (ep.vertices, ep.local_polytope, "ising-complete-6", 48_896, 25, 2**6 * 720),
        (ep.vertices, ep.local_polytope, "ising-3x3", 41_984, 31, 2**9 * 8),
        (ep.vertices, ep.fundamental_polytope, "hamming-15-11", 1_247_232, 54, 2**11 * 24),
    ],
)
def test_large_polytopes(listed, build, name, count, orbits, order):
    listing = listed(build(name), orbits=True)
    assert (
        sum(orbit.size for orbit in listing.orbits) == next(iter(listing.counts.values())) == count
    )
    assert (listing.counts["orbits"], listing.group_order) == (orbits, order)


def test_the_cut_polytope_on_seven_points():
    assert ep.facets(cut_polytope(7), count_only=True).counts["facets"] == 116_764


@pytest.mark.parametrize("projected", [False, True])
@pytest.mark.parametrize(
    ("name", "order"), [("potts-3-chain-2", 2 * 6**2), ("potts-3-cycle-3", 6 * 6**3)]
)
def test_states_and_variables_are_permuted(eager, name, order, projected):
    for build in ep.local_polytope, ep.marginal_polytope:
        listing = ep.vertices(build(name, projected=projected), orbits=True, engine="native")
        assert listing.group_order == order
        assert listing.vertices == ep.vertices(listing.polyhedron, symmetry=False).vertices


def test_forbidden_states_break_symmetries(eager):
    model = ep.FactorGraph.from_weights(
        {(0, 1): [0, 1, 1, 1], (1, 2): [1, 1, 1, 1], (0, 2): [1, 1, 1, 1], 2: [1, 2], (): [3]}
    )
    for listed, build in product(
        (ep.vertices, ep.facets), (ep.local_polytope, ep.marginal_polytope)
    ):
        plain = listed(build(model), engine="cdd")
        assert listed(build(model), engine="native").to_dict() == plain.to_dict()


def test_a_huge_group():
    listing = ep.vertices(cube(22), orbits=True)
    assert sorted(o.size for o in listing.orbits) == sorted(math.comb(22, k) for k in range(23))
    assert listing.group_order == math.factorial(22)
    assert ep.vertices(cube(64), count_only=True).counts["vertices"] == 2**64
    with pytest.raises(ep.LimitError, match="count or orbits"):
        ep.vertices(cube(27))


def test_guessed_reflections_keep_fractional_vertices_apart(eager):
    box = ep.Polyhedron.from_inequalities([[2, 0], [-1, 0], [0, 1], [0, -1]], [1, 0, 3, 2])
    assert ep.vertices(box, engine="native").counts["fractional"] == 2


def test_poor_hashes_cost_only_time(monkeypatch, eager):
    polytope = ep.fundamental_polytope("hamming-7-4")
    monkeypatch.setattr(groups, "_hashed", lambda values: np.ones(values.shape))
    listing = ep.vertices(polytope, orbits=True)
    assert sorted(orbit.size for orbit in listing.orbits) == [8, 16, 24, 48]


def test_a_false_generator_is_caught(monkeypatch):
    def exchange(self, colours):
        return np.array([[0, 2, 1, *range(3, len(colours))]])

    monkeypatch.setattr(Graph, "generators", exchange)
    with pytest.raises(ep.ExactpolyError, match="no symmetry"):
        ep.vertices(ep.Polyhedron.from_generators([[0, 0], [1, 0], [0, 2]]), orbits=True)


def test_a_streamed_listing_has_every_entry_once(monkeypatch, eager):
    polytope = ep.fundamental_polytope("extended-hamming-8")
    expected = ep.vertices(polytope, symmetry=False)
    monkeypatch.setattr(listings, "MAX_SORTED", 10)
    streamed = ep.vertices(polytope)
    assert streamed.parts["vertices"].sizes is not None
    assert sorted(streamed.to_dict()["vertices"]) == sorted(expected.to_dict()["vertices"])
    assert streamed.vertices == expected.vertices


@settings(max_examples=15)
@given(CODES, st.sampled_from(["awgn", "bsc", "bec", "max_fractional"]))
def test_a_spectrum_counts_the_rays_one_by_one(code, kind):
    rays = ep.vertices(ep.fundamental_cone(code), engine="cdd").rays
    words = [x for x in rays if max(x) == 1 and not (code.matrix() @ x.numerators % 2).any()]
    every, marked = (
        Counter(getattr(ep.pseudoweights(x), kind) for x in xs) for xs in (rays, words)
    )
    lines = [(x.pseudoweight, x.multiplicity, x.codewords) for x in ep.spectrum(code, kind).lines]
    assert lines == [(weight, every[weight], marked[weight]) for weight in sorted(every)]


def test_the_spectrum_of_a_code_whose_cone_is_a_point_or_has_equal_bits():
    assert ep.spectrum(ep.Code(2, [[0], [1]])).lines == ()
    lines = ep.spectrum(ep.Code(3, [[0, 1]])).lines
    assert [(x.pseudoweight, x.codewords) for x in lines] == [(1, 1), (Fraction(2), 1)]


def test_the_spectrum_command(cli, tmp_path):
    answer = cli("spectrum", "pg-2-2", "--plot", tmp_path / "s.svg", "--format", "json").json
    lines = [(x["pseudoweight"], x["multiplicity"], x["codewords"]) for x in answer["spectrum"]]
    assert lines == [("4", 7, 7), ("25/4", 7, 0)]
    assert "codewords" in (tmp_path / "s.svg").read_text()
    assert cli("spectrum", "pg-2-2", "--kind", "taxicab").status == 2
