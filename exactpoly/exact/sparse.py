"""Sparse integer matrices with exact products."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from exactpoly.exact.integers import Indices, Integers, integers, segment_sums, starts_of, times
from exactpoly.exact.vectors import Vector


@dataclass(frozen=True, eq=False)
class SparseMatrix:
    """Row k has ``values[starts[k]:starts[k + 1]]`` in distinct ``columns`` of the same range."""

    starts: Indices
    columns: Indices
    values: Integers
    width: int

    @classmethod
    def from_entries(
        cls, rows: Indices, columns: Indices, values: Integers, shape: tuple[int, int]
    ) -> Self:
        order = np.argsort(rows, kind="stable")
        starts = starts_of(np.bincount(rows, minlength=shape[0]))
        return cls(starts, columns[order], values[order], shape[1])

    @classmethod
    def from_rows(cls, rows: Iterable[Mapping[int, int]], width: int) -> Self:
        kept = [{column: value for column, value in row.items() if value} for row in rows]
        columns = np.array([column for row in kept for column in row], dtype=np.int64)
        values = integers(value for row in kept for value in row.values())
        return cls(starts_of(list(map(len, kept))), columns, values, width)

    @classmethod
    def from_dense(cls, matrix: Integers) -> Self:
        rows, columns = np.nonzero(matrix)
        shape = (len(matrix), matrix.shape[1])
        return cls.from_entries(rows, columns, integers(matrix[rows, columns]), shape)

    @property
    def height(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def rows(self) -> Indices:
        """The row of each entry."""
        return np.repeat(np.arange(self.height), np.diff(self.starts))

    @cached_property
    def transposed(self) -> "SparseMatrix":
        return self.from_entries(self.columns, self.rows, self.values, (self.width, self.height))

    def __iter__(self) -> Iterator[dict[int, int]]:
        columns, values = self.columns.tolist(), self.values.tolist()
        for start, stop in pairwise(self.starts.tolist()):
            yield dict(zip(columns[start:stop], values[start:stop], strict=True))

    def __matmul__(self, vector: Vector) -> Vector:
        return Vector(self.apply(vector.numerators), vector.denominator)

    def apply(self, vector: Integers) -> Integers:
        return segment_sums(times(vector[self.columns], self.values), self.starts)

    def submatrix(self, rows: Indices, columns: Indices) -> "SparseMatrix":
        new_row, new_column = np.full(self.height, -1), np.full(self.width, -1)
        new_row[rows], new_column[columns] = np.arange(len(rows)), np.arange(len(columns))
        at_row, at_column = new_row[self.rows], new_column[self.columns]
        kept = (at_row >= 0) & (at_column >= 0)
        shape = (len(rows), len(columns))
        return self.from_entries(at_row[kept], at_column[kept], self.values[kept], shape)

    def stacked(self, below: "SparseMatrix") -> "SparseMatrix":
        return SparseMatrix(
            np.concatenate([self.starts, below.starts[1:] + self.starts[-1]]),
            np.concatenate([self.columns, below.columns]),
            np.concatenate([self.values, below.values]),
            self.width,
        )
