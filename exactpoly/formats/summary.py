"""What an input holds, at a glance."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from exactpoly.errors import LimitError
from exactpoly.models.codes import Code
from exactpoly.report.table import Table
from exactpoly.results import Fields, Result, Standing


@dataclass(frozen=True)
class Summary(Result):
    """Facts by name. One that is a dict counts how often each size occurs."""

    kind: str
    facts: Fields
    note: str = ""

    @property
    def standing(self) -> Standing:
        return Standing.EXACT

    def fields(self) -> Fields:
        return {"kind": self.kind, **self.facts}

    def tables(self) -> list[Table]:
        facts = {
            name.replace("_", " "): _spelled(value) if isinstance(value, dict) else value
            for name, value in self.facts.items()
        }
        return [Table.of_facts(self.kind.capitalize(), facts, self.note)]


def info(item: Any) -> Summary:
    """The sizes of a code, a model or a polyhedron."""
    return _of_code(item)


def _of_code(code: Code) -> Summary:
    n, m = code.n, len(code.checks)
    note = "There are more checks than bits: is this the transpose?" if m > n else ""
    try:
        algebra: Fields = {
            "rank": code.rank,
            "dimension": code.dimension,
            "rate": Fraction(code.dimension, n),
        }
    except LimitError as error:
        algebra, note = dict.fromkeys(("rank", "dimension", "rate")), f"No rank: {error}."
    degrees = {
        "edges": len(code.edge_bits),
        "bit_degrees": _histogram(map(len, code.columns)),
        "check_degrees": _histogram(map(len, code.checks)),
    }
    return Summary("code", {"n": n, "checks": m, **algebra, **degrees}, note)


def _histogram(sizes: Iterable[int]) -> dict[str, int]:
    return {str(size): count for size, count in sorted(Counter(sizes).items())}


def _spelled(histogram: dict[str, int]) -> str:
    if len(histogram) == 1:
        return next(iter(histogram))
    return ", ".join(f"{size} (x{count})" for size, count in histogram.items()) or "none"
