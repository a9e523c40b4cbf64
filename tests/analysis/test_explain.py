from fractions import Fraction
from itertools import combinations, permutations, product

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import exactpoly as ep
from exactpoly.analysis import covers
from tests.certificates import accepts, document, mutants, verified
from tests.small_codes import codes, inequalities, satisfies, vertices


def assert_realises(cover, code, point):
    word, degree = np.array(cover.codeword), cover.degree
    lifted = cover.code.matrix().astype(int)
    assert not (lifted @ word % 2).any()
    assert [Fraction(int(k), degree) for k in word.reshape(code.n, degree).sum(axis=1)] == list(
        point
    )
    blocks = lifted.reshape(len(code.checks), degree, code.n, degree)
    assert (blocks.sum(axis=1) == code.matrix()[:, :, None]).all()
    assert (blocks.sum(axis=3) == code.matrix()[:, None, :]).all()


def test_example_9_needs_a_cover_of_degree_3():
    result = ep.explain("example9", ["2/3"] * 3)
    assert result.cover.degree == 3
    assert_realises(result.cover, ep.as_code("example9"), [Fraction(2, 3)] * 3)
    assert result.redundant_check.violation == Fraction(2, 3)
    assert "cover of degree 3" in verified(result)


@settings(max_examples=80)
@given(codes(), st.data())
def test_every_point_of_the_polytope_is_realised(code, data):
    corners = data.draw(st.lists(st.sampled_from(vertices(code)), min_size=1, max_size=4))
    point = [sum(entries) / len(corners) for entries in zip(*corners, strict=True)]
    result = ep.explain(code, point)
    assert_realises(result.cover, code, point)
    verified(result)
    if found := result.redundant_check:
        total = code.matrix()[list(found.checks)].sum(axis=0) % 2
        assert tuple(np.flatnonzero(total)) == found.bits
        assert not satisfies(inequalities(ep.Code(code.n, [found.bits])), point)


def test_an_odd_sum_doubles_the_degree():
    assert ep.explain("single-parity-3", ["1/2"] * 3).cover.degree == 4
    orders = list(permutations([0, 1]))  # in a double cover, each bit would be 1 in one copy
    assert all(
        (a[0] + b[0] + c[0]) % 2 or (a[1] + b[1] + c[1]) % 2
        for a, b, c in product(orders, repeat=3)
    )


def test_all_fractional_vertices_of_the_hamming_code_are_cut_off():
    code = ep.as_code("hamming-7-4")
    for vertex in vertices(code):
        assert (ep.explain(code, vertex).redundant_check is None) == ep.vector(vertex).integral


def test_a_large_denominator_gives_local_codewords_only():
    point = [Fraction(k * 10**14 + 1, 10**16 + 61) for k in range(20, 52)]
    result = ep.explain("single-parity-32", point)
    assert not result.cover.explicit and len(result.cover.local_codewords[0]) <= 66
    assert f"of a cover of degree {10**16 + 61}" in verified(result)
    assert "permutations" not in result.to_dict()
    with pytest.raises(ep.LimitError):
        _ = result.cover.code


@pytest.mark.parametrize("limit", [0, covers.MAX_COVER])
def test_altered_certificates(limit, monkeypatch):
    monkeypatch.setattr(covers, "MAX_COVER", limit)
    certificate = document(ep.explain("example9", ["2/3"] * 3))
    accepted = {path for path, mutant in mutants(certificate) if accepts(mutant) and path[1:]}
    # Null claims less; and the first check may as well join the bits 0 and 2, which are equal.
    assert accepted <= {("claim", "redundant_check"), ("model", "checks", 0, 1)}
    if limit:
        rows = certificate["evidence"]["permutations"]
        for i, j in combinations(range(3), 2):
            rows[3][i], rows[3][j] = rows[3][j], rows[3][i]
            assert accepts(certificate) == (max(rows[3][i], rows[3][j]) < 2)
            rows[3][i], rows[3][j] = rows[3][j], rows[3][i]


def test_the_command(cli):
    found = cli("explain", "example9", "0.6667,0.6667,0.6667", "--snap", "--format", "json").json
    assert (found["degree"], found["codeword"]) == ("3", [1, 1, 0] * 3)
    assert "x0 <= 0" in cli("explain", "example9", "2/3,2/3,2/3").out
    outside = cli("explain", "example9", "2,2,2")
    assert outside.status == 2 and "outside the fundamental polytope" in outside.err
    with pytest.raises(ep.InputError, match="2 entries"):
        ep.explain("example9", [0, 0])


def test_a_short_codeword_for_a_vast_cover_is_rejected():
    certificate, degree = document(ep.explain("example9", ["2/3"] * 3)), "1" + "0" * 5000
    certificate["claim"] |= {"point": [f"2/{degree}"] * 3, "degree": degree}
    assert not accepts(certificate)
