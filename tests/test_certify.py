import random
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import exactpoly as ep
from exactpoly import check
from exactpoly.exact import linalg
from exactpoly.exact.peeling import sparse_null_vector
from tests import small_codes as small
from tests.certificates import accepts, altered, document, mutants, verified

HAMMING = ep.as_code("hamming-7-4")


def truth(code, point):
    """The verdict, cone membership and minimality, from cddlib's lists."""
    point = tuple(point)
    if not small.satisfies(small.inequalities(code), point):
        verdict = "outside"
    elif point not in small.vertices(code):
        verdict = "non-vertex"
    else:
        verdict = "codeword" if set(point) <= {0, 1} else "fractional-vertex"
    minimal = ep.vector(point).primitive() in [ep.vector(r).primitive() for r in small.rays(code)]
    return verdict, small.satisfies(small.cone_inequalities(code), point), minimal


def assert_right(code, point):
    result = ep.certify(code, point)
    assert (result.verdict, result.in_cone, result.minimal) == truth(code, point)
    assert verified(result)
    if result.llrs:
        costs = [result.llrs @ ep.vector(other) for other in small.vertices(code) if other != point]
        assert min(costs) > result.llrs @ result.point


@settings(max_examples=150)
@given(small.codes(), st.data())
def test_verdicts_agree_with_cddlib(code, data):
    first, second = (data.draw(st.sampled_from(small.vertices(code))) for _ in range(2))
    share = data.draw(st.sampled_from([0, F(1, 2), F(1, 10**30), 2, F(-1, 3)]))
    assert_right(code, tuple(a + share * (b - a) for a, b in zip(first, second, strict=True)))
    entries = st.sampled_from([0, 1, F(1, 2), F(1, 3), F(2, 3)])
    assert_right(code, tuple(data.draw(entries) for _ in range(code.n)))


def test_every_vertex_of_the_hamming_polytope():
    assert len(small.vertices(HAMMING)) == 96
    for vertex in small.vertices(HAMMING):
        assert_right(HAMMING, vertex)
        assert ep.certify(HAMMING, [round(float(x), 2) for x in vertex], snap=True).point == vertex


def test_pseudoweights():
    assert ep.pseudoweights([2, 1, 1, 0]) == ep.Pseudoweights(F(8, 3), 2, 3, 2)
    assert ep.pseudoweights([3, 2, 2, 1]) == ep.Pseudoweights(F(32, 9), 3, 4, F(8, 3))
    assert ep.pseudoweights([5, 1]).bsc == F(6, 5)
    assert ep.pseudoweights(["2/3"] * 5) == ep.Pseudoweights(5, 5, 5, 5)
    assert ep.pseudoweights([0, 0]) == ep.pseudoweights([2, -1]) == ep.Pseudoweights()


def test_the_segment_is_as_long_as_it_can_be():
    segment = ep.certify("example9", ["1/6"] * 3).segment
    assert {segment.start, segment.end} == {(0, 0, 0), (F(2, 3),) * 3}


def test_a_check_of_degree_64():
    code = ep.Code(65, [range(64), []])
    assert ep.certify(code, [1] * 65).verdict == "codeword"
    broken = ep.certify(code, [1] * 63 + ["1/2", 0])
    assert (broken.violated.plus, broken.violated.bound) == (tuple(range(63)), 62)
    assert "outside the fundamental polytope" in verified(broken)
    assert "not a vertex" in verified(ep.certify(code, ["1/63"] * 63 + [1, 0]))


@pytest.mark.parametrize("entry", ["0.6666667", "0.6666666", "0.667"])
def test_a_near_miss_is_suggested_and_snaps(entry):
    near = ep.certify("example9", [entry] * 3)
    assert near.verdict in ("outside", "non-vertex")
    assert near.suggestion == (F(2, 3),) * 3
    snapped = ep.certify("example9", [entry] * 3, snap=True)
    assert (snapped.verdict, snapped.point) == ("fractional-vertex", near.suggestion)
    assert snapped.distance == near.distance == abs(F(entry) - F(2, 3))
    assert "suggested" in verified(near)
    assert "snapped" in verified(snapped)


def test_snapping_recovers_denominators_beyond_the_digits_given():
    code, rng = ep.random_regular_code(300, 3, 6), np.random.default_rng(1)
    vertex = ep.decode(code, ep.from_floats(rng.normal(1, 1.1, 300), digits=4)).point
    assert vertex.denominator**2 > 10**12  # continued fractions would need 12 digits
    for noisy in (vertex.floats().round(7), vertex.floats() + rng.normal(0, 1e-8, 300)):
        snapped = ep.certify(code, noisy, snap=True)
        assert snapped.point == vertex
        assert "is a fractional vertex" in verified(snapped)
    assert ep.decode(code, snapped.llrs).point == vertex


def test_snapping_leaves_a_point_far_from_any_vertex():
    result = ep.certify("example9", [0.5] * 3, snap=True)
    assert (result.verdict, result.snapped_from, result.suggestion) == ("non-vertex", None, None)
    assert "no vertex nearby" in str(result)


@pytest.mark.parametrize("point", [[0, 0], [0.5] * 3, "0,0,0", ["x", 0, 0]])
def test_bad_points(point):
    with pytest.raises(ep.InputError):
        ep.certify("example9", point)


@pytest.mark.parametrize(
    ("point", "snap"),
    [
        ("0 0 0 0 0 0 0", False),
        ("1 1 1 1 1 1 1", False),
        ("1 0 0 0 0 0 0", False),
        ("-1 2 0 0 0 0 0", False),
        ("1/2 1/2 1/2 1/2 1/2 1/2 1/3", False),
        (None, False),
        (None, True),
    ],
)
def test_altered_certificates_are_rejected_or_true(point, snap):
    vertex = max(small.vertices(HAMMING), key=lambda v: ep.vector(v).denominator)
    entries = point.split() if point else [round(x, 3) for x in vertex]
    original = document(ep.certify(HAMMING, entries, snap=snap))
    assert accepts(original)
    for path, mutant in mutants(original):
        if accepts(mutant):
            code = ep.Code(mutant["model"]["n"], mutant["model"]["checks"])
            claim = mutant["claim"]
            assert path[0] != "claim" or path[1] in ("point", "snapped_from"), path
            stated = claim["verdict"], claim["in_cone"], claim["minimal"]
            assert stated == truth(code, map(F, claim["point"])), path


def test_a_point_on_an_edge_cannot_pass_for_a_vertex():
    forged = document(ep.certify("example9", ["2/3"] * 3))
    forged = altered(forged, ("claim", "point"), ["1/3"] * 3)
    ties = [row for row in forged["evidence"]["active"] if row["bound"] == 0]
    forged = altered(forged, ("evidence", "active"), ties)
    llrs = [sum((i in r["minus"]) - (i in r["plus"]) for r in ties) for i in range(3)]
    with pytest.raises(check.Rejected, match="full rank"):
        check.verify(altered(forged, ("claim", "llrs"), list(map(str, llrs))))


@given(st.integers(0, 40), st.integers(0, 40), st.integers(0, 10**6))
def test_sparse_null_vectors_agree_with_dense_rank(height, width, seed):
    rng = random.Random(seed)
    matrix = np.zeros((height, width), dtype=object)
    for row in matrix:
        for column in rng.sample(range(width), min(width, rng.randint(0, 6))):
            row[column] = rng.choices([1, -1, 2**31 - 1, 10**30], [20, 20, 1, 1])[0]
    found = sparse_null_vector([{c: a for c, a in enumerate(row) if a} for row in matrix], width)
    assert (found is None) == (linalg.rank(matrix) == width)
    assert found is None or (any(found) and not (matrix @ found.numerators.astype(object)).any())


def test_command(cli, tmp_path):
    assert "fractional vertex" in cli("certify", "example9", "2/3,2/3,2/3").out
    assert "--snap" in cli("certify", "example9", "0.6666667,0.6666667,0.6666667").out
    saved = tmp_path / "point.json"
    arguments = "example9", "0.6666667,0.6666667,0.6666667", "--snap", "--certificate", saved
    fields = cli("certify", *arguments, "--format", "json").json
    assert (fields["verdict"], fields["point"]) == ("fractional-vertex", ["2/3"] * 3)
    assert fields["pseudoweights"] == dict.fromkeys(("awgn", "bsc", "bec", "max_fractional"), "3")
    assert cli("check", saved, "--against", "example9").status == 0
    assert cli("certify", "example9", "1,1").status == 2


@pytest.mark.parametrize("point", [{0: 1, 1: 1, 2: 1}, {0, 1, F(1, 2)}, b"101"])
@pytest.mark.parametrize("snap", [False, True])
def test_a_dict_is_not_read_as_its_keys(point, snap):
    with pytest.raises(ep.InputError, match="sequence of numbers"):
        ep.certify("example9", point, snap=snap)
