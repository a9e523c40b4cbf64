"""Binary linear codes, given by their parity checks."""

import operator
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from exactpoly.errors import InputError, LimitError
from exactpoly.exact.bits import Bits
from exactpoly.exact.integers import Indices, starts_of
from exactpoly.models.echelon import Echelon, transposed
from exactpoly.results import Fields

MAX_LENGTH = 1_000_000  # of bits, and of checks
MAX_ONES = 10_000_000


def limit_size(n: int, checks: int, ones: int = 0) -> None:
    """Call this before building a matrix whose size comes from the user."""
    if max(n, checks) > MAX_LENGTH or ones > MAX_ONES:
        raise LimitError(
            f"a code may have up to {MAX_LENGTH:,} bits, as many checks, and {MAX_ONES:,} ones"
        )


@dataclass(frozen=True, init=False, repr=False)
class Code:
    """A code of length `n`. Each check lists its bits in increasing order, and may be empty.

    >>> Code(3, [[0, 1], [2, 1]]) == Code.from_matrix([[1, 1, 0], [0, 1, 1]])
    True
    """

    n: int
    checks: tuple[tuple[int, ...], ...]

    def __init__(self, n: int, checks: Iterable[Iterable[int]]) -> None:
        try:
            n = operator.index(n)
            rows = tuple(tuple(sorted(map(operator.index, check))) for check in checks)
        except TypeError:
            raise InputError("a code needs a length and, per check, a list of integers") from None
        if n < 1:
            raise InputError("a code needs at least one bit")
        limit_size(n, len(rows), sum(map(len, rows)))
        for number, row in enumerate(rows):
            if row and not (row[0] >= 0 and row[-1] < n):
                raise InputError(f"check {number} names a bit outside 0 to {n - 1}")
            if len(set(row)) < len(row):
                raise InputError(f"check {number} names a bit twice")
        vars(self).update(n=n, checks=rows)

    @classmethod
    def from_matrix(cls, matrix: Any) -> Self:
        """From a parity-check matrix of zeros and ones: lists, numpy or scipy.sparse."""
        if hasattr(matrix, "tocsr") and len(matrix.shape) == 2:
            limit_size(*matrix.shape)
            array = matrix.tocsr().tocoo(copy=True)
            array.sum_duplicates()
            kept = array.data != 0
            rows, columns, values = array.row[kept], array.col[kept], array.data[kept]
        else:
            try:
                array = np.asarray(matrix.tolist() if hasattr(matrix, "nrows") else matrix)
            except ValueError:
                raise InputError("the rows of the parity-check matrix differ in length") from None
            if array.ndim != 2:
                raise InputError("expected a code, or a parity-check matrix as a list of rows")
            rows, columns = np.nonzero(array != 0)
            values = array[rows, columns]
        for at in np.flatnonzero(values != 1)[:1]:
            entry = values[at : at + 1].tolist()[0]
            raise InputError(f"entry ({rows[at]}, {columns[at]}) is {entry!r}, not 0 or 1")
        bits, starts = columns.tolist(), np.searchsorted(rows, np.arange(array.shape[0] + 1))
        return cls(array.shape[1], (bits[start:stop] for start, stop in pairwise(starts.tolist())))

    @classmethod
    def quasi_cyclic(cls, shifts: Sequence[Sequence[int]], size: int) -> Self:
        """Shift s is the block whose row r has its one in column r + s; -1 is the zero block."""
        if size < 1 or len(set(map(len, shifts))) != 1:
            raise InputError("a quasi-cyclic code needs rows of one length and a positive size")
        if not all(-1 <= shift < size for row in shifts for shift in row):
            raise InputError(f"a shift must be from -1 to {size - 1}")
        blocks = [[(j * size, s) for j, s in enumerate(row) if s >= 0] for row in shifts]
        n = len(shifts[0]) * size
        limit_size(n, len(shifts) * size, sum(map(len, blocks)) * size)
        return cls(n, ([j + (r + s) % size for j, s in row] for row in blocks for r in range(size)))

    def __repr__(self) -> str:
        return f"<Code: {self.n} bits, {len(self.checks)} checks>"

    @cached_property
    def edge_bits(self) -> Indices:
        """The bit of each edge of the Tanner graph, check after check."""
        return np.fromiter(chain.from_iterable(self.checks), dtype=np.int64)

    @cached_property
    def edge_starts(self) -> Indices:
        """Check k owns the edges from ``edge_starts[k]`` up to ``edge_starts[k + 1]``."""
        return starts_of(list(map(len, self.checks)))

    @cached_property
    def columns(self) -> tuple[tuple[int, ...], ...]:
        """The checks of each bit, in increasing order."""
        return transposed(self.checks, self.n)

    def matrix(self) -> Bits:
        """The parity-check matrix, dense."""
        dense = np.zeros((len(self.checks), self.n), dtype=np.uint8)
        dense[np.repeat(np.arange(len(dense)), np.diff(self.edge_starts)), self.edge_bits] = 1
        return dense

    @cached_property
    def _echelon(self) -> Echelon:
        return Echelon(self.checks, self.columns)

    @property
    def rank(self) -> int:
        """The rank of the parity-check matrix over GF(2)."""
        return self.n - self.dimension

    @property
    def dimension(self) -> int:
        return len(self.information_set)

    @property
    def information_set(self) -> Indices:
        """The positions at which `encode` puts the message."""
        return self._echelon.free

    def encode(self, messages: ArrayLike) -> Bits:
        """The codeword of a message of `dimension` bits; for a matrix, that of each row."""
        array = np.asarray(messages)
        if array.ndim not in (1, 2) or array.shape[-1] != self.dimension:
            raise InputError(f"a message of this code has {self.dimension} bits")
        if ((array != 0) & (array != 1)).any():
            raise InputError("a message consists of zeros and ones")
        words = self._echelon.solutions(np.atleast_2d(array).astype(np.uint8))
        return words if array.ndim == 2 else words.reshape(-1)

    def basis(self) -> Iterator[Bits]:
        """The rows of a generator matrix, made in batches: those of a long code fill gigabytes."""
        k, batch = self.dimension, 1024
        for start in range(0, k, batch):
            yield from self._echelon.solutions(np.eye(min(batch, k - start), k, start, np.uint8))

    def as_data(self) -> Fields:
        """The model as it stands in a certificate."""
        return {"type": "code", "n": self.n, "checks": self.checks}


CodeLike = Code | ArrayLike


def as_code(code: CodeLike) -> Code:
    """A Code from itself, a built-in name, or a parity-check matrix."""
    if isinstance(code, str):
        from exactpoly.models.named_codes import named_code

        if found := named_code(code):
            return found
        raise InputError(f"{code!r} is not a built-in code; to read a file, use load_code")
    return code if isinstance(code, Code) else Code.from_matrix(code)
