"""Exact linear algebra on dense integer matrices, through flint."""

from collections.abc import Sequence

import numpy as np
from flint import fmpq_mat, fmpz_mat, nmod_mat

from exactpoly.exact.integers import Integers, integers

Matrix = Integers | Sequence[Sequence[int]]  # only an array can have columns without having rows

PRIME = 2**31 - 1


def modular_rank(matrix: Matrix | fmpz_mat) -> int:
    """The rank modulo `PRIME`: quick, and never more than the true rank."""
    return int(nmod_mat(_flint(matrix), PRIME).rank())


def rank(matrix: Matrix) -> int:
    exact = _flint(matrix)
    modular = modular_rank(exact)
    return modular if modular == min(exact.nrows(), exact.ncols()) else int(exact.rank())


def nullspace(matrix: Matrix) -> Integers:
    """A basis of the x with ``matrix @ x == 0``, as rows of coprime integers.

    >>> nullspace([[1, 2, 3], [0, 2, 2]]).tolist()
    [[-1, -1, 1]]
    """
    basis = null_basis(*echelon_form(matrix))
    return integers(basis // np.gcd.reduce(basis, axis=1, keepdims=True, initial=0))


def echelon_form(matrix: Matrix | fmpz_mat) -> tuple[Integers, list[int]]:
    """The nonzero rows of the reduced form, with one positive number as pivots; their columns."""
    reduced, scale, count = _flint(matrix).rref()
    sign = 1 if scale > 0 else -1
    rows = [[sign * int(entry) for entry in row] for row in reduced.tolist()[:count]]
    pivots = [next(column for column, entry in enumerate(row) if entry) for row in rows]
    return integers(np.array(rows, dtype=object).reshape(count, reduced.ncols())), pivots


def null_basis(form: Integers, pivots: list[int]) -> Integers:
    """Of an `echelon_form`. On the other columns, it is a positive multiple of the identity."""
    free = np.delete(np.arange(form.shape[1]), pivots)
    basis = np.zeros((len(free), form.shape[1]), dtype=form.dtype)
    basis[np.arange(len(free)), free] = form[0, pivots[0]] if pivots else 1
    basis[:, pivots] = -form[:, free].T
    return basis


def independent_rows(matrix: Matrix) -> list[int]:
    """The indices of the rows that are independent of those before them.

    >>> independent_rows([[1, 2], [2, 4], [0, 1], [5, 5]])
    [0, 2]
    """
    return echelon_form(_flint(matrix).transpose())[1]


def null_vector(matrix: Matrix) -> list[int] | None:
    """One nonzero x with ``matrix @ x == 0``, if any. Far quicker than a whole basis."""
    array = np.array(matrix, dtype=object)
    exact = _flint(array)
    columns = _modular_pivots(exact)
    if len(columns) == exact.ncols():
        return None
    rows = _modular_pivots(exact.transpose())
    free = min(set(range(exact.ncols())) - set(columns))
    square = fmpq_mat(_flint(array[np.ix_(rows, columns)]))
    tops, bottom = square.solve(fmpq_mat(_flint(array[rows, free : free + 1]))).numer_denom()
    found = np.zeros(exact.ncols(), dtype=object)
    found[columns], found[free] = [-int(top) for top in tops.entries()], int(bottom)
    if (exact * _flint(found[:, None])).is_zero():
        return list(found)
    return next(iter(nullspace(array).tolist()), None)  # the prime hid some of the rank


def _flint(matrix: Matrix | fmpz_mat) -> fmpz_mat:
    if isinstance(matrix, fmpz_mat):
        return matrix
    if isinstance(matrix, np.ndarray):
        return fmpz_mat(len(matrix), matrix.shape[1], matrix.ravel().tolist())
    return fmpz_mat([list(map(int, row)) for row in matrix]) if matrix else fmpz_mat(0, 0)


def _modular_pivots(matrix: fmpz_mat) -> list[int]:
    reduced, count = nmod_mat(matrix, PRIME).rref()
    pivots: list[int] = []
    for column in range(matrix.ncols()):
        if len(pivots) < count and int(reduced[len(pivots), column]):
            pivots.append(column)
    return pivots
