import math
from itertools import combinations

import pytest
from flint import fmpz_mat
from hypothesis import given, settings, strategies as st

import exactpoly as ep
from tests.certificates import verified


@given(
    st.lists(st.lists(st.integers(-2, 2), min_size=4, max_size=4), max_size=4), st.integers(0, 20)
)
@settings(max_examples=150)
def test_semidefiniteness_against_principal_minors(vectors, spoil):
    matrix = [[sum(v[i] * v[j] for v in vectors) for j in range(4)] for i in range(4)]
    if spoil < 16:
        i, j = divmod(spoil, 4)
        matrix[i][j] = matrix[j][i] = matrix[i][j] - 1
    parts = [part for size in range(1, 5) for part in combinations(range(4), size)]
    minors = [fmpz_mat([[matrix[i][j] for j in part] for i in part]).det() for part in parts]
    found = ep.semidefinite(matrix)
    assert found.semidefinite == (min(minors) >= 0) and found.determinant == int(minors[-1])
    assert verified(found) and str(found) and found.to_dict()


def test_the_first_order_cuts_off_the_frustrated_vertex():
    vertex = ep.Marginals.of(ep.as_graph("frustrated-triangle"), factors=[[0, "1/2", "1/2", 0]] * 3)
    found = ep.semidefinite(ep.moment_matrix(vertex))
    assert not found and found.value < 0


def test_the_second_order_is_tighter():
    outside = {0: "1/4", 1: "3/4", (0, 1): "3/8"}
    assert ep.semidefinite(ep.moment_matrix(outside))
    assert not ep.semidefinite(ep.moment_matrix(outside, 2))
    table = ep.vector(["1/10", "2/10", "3/10", "4/10"])
    point = ep.Marginals.of(ep.pairwise(ep.chain(2), [1, 1, 1, 1]), factors=[table])
    assert ep.semidefinite(ep.moment_matrix(point, 2)).determinant == math.prod(table)
    assert ep.moment_matrix(point, 2) == ep.moment_matrix(point, features=[(), 0, 1, (0, 1)])


def test_refusals():
    with pytest.raises(ep.InputError, match=r"\(0, 2\) is missing"):
        ep.moment_matrix(ep.infer("small-tree").marginals)
    for matrix in ([[1, 2], [3, 4]], [[1, 2]], [[0.5]]):
        with pytest.raises(ep.InputError):
            ep.semidefinite(matrix)
