"""Rows of integer matrices as users see them: vectors and constraints, built on demand."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Self, TypeVar, overload

from exactpoly.exact.integers import Integers
from exactpoly.exact.rationals import rational_text
from exactpoly.exact.vectors import Vector

T = TypeVar("T")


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
        return self.spelled(self.labels, "<=", ">=")

    def spelled(self, names: Sequence[str], at_most: str, at_least: str) -> str:
        """With these names and signs. ``-x <= 0`` is turned round to read ``x >= 0``."""
        terms = [pair for pair in zip(self.coefficients, names, strict=True) if pair[0]]
        sign = -1 if all(factor < 0 for factor, _ in terms) else 1
        left = ""
        for factor, name in terms:
            plus, minus = (" + ", " - ") if left else ("", "-")
            size = "" if abs(factor) == 1 else f"{rational_text(abs(factor))} "
            left += f"{plus if sign * factor > 0 else minus}{size}{name}"
        relation = "=" if self.equation else at_most if sign > 0 else at_least
        right = sign * self.bound if terms else abs(self.bound)
        return f"{left or 0} {relation} {rational_text(right)}"
