"""Tables as plain data. Only the renderers know about formats."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Self, TypeAlias

from exactpoly.exact.reals import Real

SAMPLED_ROWS = 1000  # widths come from these, so that longer tables can stream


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
    """Rows are read once per rendering, so a long listing can be a generator.

    A note that sums up such rows can be a function: it is called after the last of them.
    """

    title: str
    columns: Sequence[str | Formula]
    rows: Iterable[Sequence[Cell]]
    note: str | Callable[[], str] = ""

    def note_text(self) -> str:
        return self.note() if callable(self.note) else self.note

    @classmethod
    def of_facts(cls, title: str, facts: Mapping[str, Cell], note: str = "") -> Self:
        """A table of names and values, without a header."""
        return cls(title, (), tuple(facts.items()), note)

    def render(self, format: str = "text") -> str:
        from exactpoly.report.render import render_tables

        return "".join(render_tables([self], format))

    def _repr_html_(self) -> str:
        from exactpoly.report.render import for_notebook

        return for_notebook([self])


def or_undecided(answer: bool | None) -> Cell:
    return "undecided" if answer is None else answer
