import random

import numpy as np
import pytest
import sympy
from hypothesis import given, strategies as st

from exactpoly.check.linear import has_rank
from exactpoly.exact import linalg

ENTRIES = st.sampled_from([0, 0, 1, -1, 2, 2**31 - 1, 2**30 - 35, 10**30])


@st.composite
def matrices(draw):
    height, width = draw(st.integers(0, 5)), draw(st.integers(0, 5))
    entries = draw(st.lists(ENTRIES, min_size=height * width, max_size=height * width))
    return np.array(entries, dtype=object).reshape(height, width)


@given(matrices())
def test_ranks_and_kernels_agree_with_sympy(matrix):
    rank = sympy.Matrix(*matrix.shape, matrix.ravel().tolist()).rank()
    assert linalg.rank(matrix) == linalg.rank(matrix.tolist()) == rank
    rows = linalg.independent_rows(matrix)
    assert len(rows) == linalg.rank(matrix[rows]) == rank
    basis = linalg.nullspace(matrix)
    assert len(basis) == linalg.rank(basis) == matrix.shape[1] - rank
    assert not (matrix @ basis.T.astype(object)).any()
    found = linalg.null_vector(matrix)
    assert (found is None) == (rank == matrix.shape[1])
    assert found is None or (any(found) and not (matrix @ np.array(found, dtype=object)).any())
    assert has_rank(matrix.tolist(), rank)
    assert not has_rank(matrix.tolist(), rank + 1)


@pytest.mark.parametrize(("size", "weight"), [(60, 60), (400, 6)])
def test_checker_rank_where_rows_grow_dense(size, weight):
    rng = random.Random(size)
    matrix = np.zeros((size, size), dtype=np.int64)
    for row in matrix:
        row[rng.sample(range(size), weight)] = rng.choices([-1, 1], k=weight)
    matrix[:5] = matrix[5:10] - matrix[10:15] + matrix[15:20]
    rank = len(linalg.independent_rows(matrix))
    assert has_rank(matrix.tolist(), rank)
    assert not has_rank(matrix.tolist(), rank + 1)
