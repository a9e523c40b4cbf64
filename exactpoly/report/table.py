"""Tables as plain data. Only the renderers know about formats."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Self, TypeAlias

from exactpoly.exact.reals import Real


@dataclass(frozen=True)
class Formula:
    """Mathematics that we typeset ourselves. Users' text inside `latex` must be escaped."""

    text: str
    latex: str


class Phrase(tuple["Cell", ...]):
    """Cells in a row with spaces between them, such as words around a number."""

    def __new__(cls, *parts: "Cell") -> Self:
        return super().__new__(cls, parts)


# A str is always literal text. A float is an infinity, or an estimate that claims nothing.
Cell: TypeAlias = "bool | int | Fraction | float | str | Real | Formula | Sequence[Cell] | None"


@dataclass(frozen=True)
class Table:
    """Rows are read once per rendering, so a long listing can be a generator."""

    title: str
    columns: Sequence[str | Formula]
    rows: Iterable[Sequence[Cell]]
    note: str = ""

    @classmethod
    def of_facts(cls, title: str, facts: Mapping[str, Cell], note: str = "") -> Self:
        """A table of names and values, without a header."""
        return cls(title, (), tuple(facts.items()), note)
