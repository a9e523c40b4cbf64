"""Rows of integer matrices as users see them: vectors and constraints, built on demand."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import Self, TypeVar, overload

import numpy as np

from exactpoly.exact.integers import Integers
from exactpoly.exact.vectors import Vector
from exactpoly.report.latex import escape
from exactpoly.report.proofs import linear_relation
from exactpoly.report.table import Formula

T = TypeVar("T")

INDEXED = re.compile(r"([A-Za-z])([0-9]+)")  # a label such as x12


class Rows(Sequence[T]):
    """A read-only list that holds a matrix, so that millions of entries take little memory."""

    def __init__(self, matrix: Integers, build: Callable[[Integers], T]) -> None:
        self._matrix, self._build = matrix, build

    def __len__(self) -> int:
        return len(self._matrix)

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> "Rows[T]": ...
    def __getitem__(self, index: int | slice) -> "T | Rows[T]":
        if isinstance(index, slice):
            return Rows(self._matrix[index], self._build)
        return self._build(self._matrix[index])

    def __iter__(self) -> Iterator[T]:
        return map(self._build, self._matrix)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Rows | list | tuple):
            return NotImplemented
        return len(self) == len(other) and all(a == b for a, b in zip(self, other, strict=True))

    def __repr__(self) -> str:
        more = f", ... {len(self) - 100:,} more" if len(self) > 100 else ""
        return f"[{', '.join(map(repr, self[:100]))}{more}]"


@dataclass(frozen=True, repr=False)
class Constraint:
    """``coefficients @ x <= bound``, or ``== bound`` for an equation."""

    coefficients: Vector
    bound: Fraction
    equation: bool
    labels: Sequence[str] = field(compare=False)

    @classmethod
    def from_row(cls, row: Integers, *, equation: bool, labels: Sequence[str]) -> Self:
        return cls(Vector(-row[1:]), Fraction(int(row[0])), equation, labels)

    def __repr__(self) -> str:
        return self.formula().text

    def formula(self) -> Formula:
        """``-x <= 0`` is turned round to read ``x >= 0``."""
        used = np.flatnonzero(self.coefficients.numerators)
        sign = -1 if self.coefficients.numerators.max(initial=0) <= 0 else 1
        terms = dict(zip(used.tolist(), self.coefficients[used] * sign, strict=True))
        relation = "=" if self.equation else "<=" if sign > 0 else ">="
        right = sign * self.bound if terms else self.bound
        return linear_relation(terms, relation, right, lambda k: variable(self.labels[k]))


@lru_cache(maxsize=4096)
def variable(label: str) -> Formula:
    indexed = INDEXED.fullmatch(label)
    latex = f"{indexed[1]}_{{{indexed[2]}}}" if indexed else rf"\text{{{escape(label)}}}"
    return Formula(label, latex)
