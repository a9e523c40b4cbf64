from collections import Counter
from itertools import combinations, product

import numpy as np
import pytest
import scipy.sparse
from flint import nmod_mat
from hypothesis import given, strategies as st

from exactpoly.errors import InputError, LimitError
from exactpoly.models.codes import Code, as_code
from exactpoly.models.named_codes import random_regular_code


def weights(code):
    messages = np.arange(2**code.dimension)[:, None] >> np.arange(code.dimension) & 1
    return Counter(code.encode(messages).sum(axis=1).tolist())


@given(st.integers(0, 90), st.integers(1, 150), st.sampled_from([0.03, 0.1, 0.5]), st.integers(0))
def test_rank_and_basis_agree_with_flint(m, n, density, seed):
    matrix = (np.random.default_rng(seed).random((m, n)) < density).astype(int)
    matrix = np.vstack([matrix, matrix[: m // 3] ^ matrix[m - m // 3 :]])
    code = Code.from_matrix(matrix)
    assert code.rank == (nmod_mat(matrix.tolist(), 2).rank() if m else 0)
    basis = np.array(list(code.basis()), dtype=int).reshape(-1, n)
    assert not (matrix @ basis.T % 2).any()
    assert np.array_equal(basis[:, code.information_set], np.eye(n - code.rank))


def test_encoding_gives_every_codeword():
    code = random_regular_code(12, 3, 6, seed=4)
    words = {x for x in product((0, 1), repeat=12) if not (code.matrix() @ x % 2).any()}
    assert {tuple(code.encode(u)) for u in product((0, 1), repeat=code.dimension)} == words
    for message in [1], [2] * code.dimension:
        with pytest.raises(InputError, match="message"):
            code.encode(message)


def test_a_long_code_with_even_columns_has_one_dependent_check():
    code = random_regular_code(4000, 4, 8, seed=1)
    assert code.rank == 1999
    basis = np.array(list(code.basis()))
    assert len(basis) == 2001
    assert not (scipy.sparse.csr_array(code.matrix()) @ basis.T % 2).any()


@pytest.mark.parametrize(
    ("name", "expected"),  # the weight enumerators in any textbook
    [
        ("example9", {0: 1}),
        ("hamming-7-4", {0: 1, 3: 7, 4: 7, 7: 1}),
        ("extended-hamming-8", {0: 1, 4: 14, 8: 1}),
        ("pg-2-2", {0: 1, 4: 7}),
        ("golay-23-12", {0: 1, 7: 253, 8: 506, 11: 1288, 12: 1288, 15: 506, 16: 253, 23: 1}),
        ("golay-24-12", {0: 1, 8: 759, 12: 2576, 16: 759, 24: 1}),
        ("repetition-5", {0: 1, 5: 1}),
        ("single-parity-4", {0: 1, 2: 6, 4: 1}),
    ],
)
def test_weight_enumerators(name, expected):
    assert weights(as_code(name)) == expected


@pytest.mark.parametrize("s", [1, 2, 3])
def test_projective_planes(s):
    code = as_code(f"pg-2-{2**s}")
    assert all(len(set(a) & set(b)) == 1 for a, b in combinations(code.checks, 2))
    assert code.rank == 3**s + 1


def test_tanner_code():
    code = as_code("tanner-155")
    assert (code.n, len(code.checks), code.dimension) == (155, 93, 64)
    assert code.checks[0] == (1, 31 + 2, 62 + 4, 93 + 8, 124 + 16)


@pytest.mark.parametrize(("n", "j", "k"), [(1008, 3, 6), (6, 3, 6), (8, 7, 7), (5, 1, 1)])
def test_random_codes_are_regular(n, j, k):
    code = random_regular_code(n, j, k, seed=3)
    assert ({*map(len, code.columns)}, {*map(len, code.checks)}) == ({j}, {k})
    assert code == as_code(f"random-{j}-{k}-{n}-3")


def test_seeds_differ():
    assert random_regular_code(24, 3, 6, seed=1) != random_regular_code(24, 3, 6, seed=2)


@pytest.mark.parametrize(
    "convert",
    [list, np.array, np.bool_, np.float64, scipy.sparse.csc_array, scipy.sparse.coo_matrix],
)
def test_matrices(convert):
    assert as_code(convert([[1, 0, 1], [0, 0, 0]])) == Code(3, [[2, 0], []])


def test_a_stored_zero_is_no_edge():
    assert as_code(scipy.sparse.coo_array(([0, 1], ([0, 0], [0, 1])))).checks == ((1,),)


@pytest.mark.parametrize(
    "value",
    [
        *([[1, 2]], [[1, 0], [1]], [1, 0], [[0.5]], [["1", "0"]], [[None]], [[]], None, "nothing"),
        *("hamming-7-3", "pg-2-3", "extended-hamming-9", "random-3-7-10-0", "repetition-0"),
        scipy.sparse.coo_array(([1, 1], ([0, 0], [1, 1]))),
    ],
)
def test_bad_codes(value):
    with pytest.raises(InputError):
        as_code(value)


@pytest.mark.parametrize("checks", [[[0, 0]], [[3]], [[-1]], [[0.5]], [1]])
def test_bad_checks(checks):
    with pytest.raises(InputError):
        Code(3, checks)


@pytest.mark.parametrize(
    "name",
    ["repetition-1000000000000", "pg-2-1024", "random-3-6-2000000-0", f"extended-hamming-{2**40}"],
)
def test_huge_names(name):
    with pytest.raises(LimitError):
        as_code(name)
