"""What an input holds, at a glance."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Any

from exactpoly.errors import LimitError
from exactpoly.formats.inputs import Input
from exactpoly.models.codes import Code, CodeLike, as_code
from exactpoly.models.graphs import FactorGraph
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


def info(item: "Input | CodeLike") -> Summary:
    """The sizes of a code, a model or a polyhedron."""
    if isinstance(item, FactorGraph):
        return _of_model(item)
    return _of_polyhedron(item) if hasattr(item, "description") else _of_code(as_code(item))


def _of_model(model: FactorGraph) -> Summary:
    facts = {
        "variables": model.n,
        "factors": len(model.factors),
        "states": _histogram(model.sizes),
        "arities": _histogram(len(factor.scope) for factor in model.factors),
        "factor_types": _histogram(factor.type for factor in model.factors),
        "components": len(model.components),
        "independent_cycles": model.cycle_rank,
    }
    return Summary("model", facts)


def _of_polyhedron(polyhedron: Any) -> Summary:
    """The description as given: its rows may be redundant."""
    given = getattr(polyhedron.description, "source", polyhedron.description)
    facts = {"n": polyhedron.ambient_dimension}
    if given is not polyhedron.description:
        facts["projected_from"] = given.ambient_dimension
    facts |= {field.name: len(getattr(given, field.name)) for field in fields(given)}
    if polyhedron.objective:
        facts["objective"] = polyhedron.objective.sense
    return Summary("polyhedron", facts)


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


def _histogram(sizes: Iterable[int] | Iterable[str]) -> dict[str, int]:
    return {str(size): count for size, count in sorted(Counter(sizes).items())}


def _spelled(histogram: dict[str, int]) -> str:
    if len(histogram) == 1:
        return next(iter(histogram))
    return ", ".join(f"{size} (x{count})" for size, count in histogram.items()) or "none"
