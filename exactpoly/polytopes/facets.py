"""The facets and equations of a polyhedron, as a result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import chain, count
from typing import ClassVar, Unpack

import numpy as np

from exactpoly.exact.integers import Indices, Integers, Mask
from exactpoly.exact.rationals import rational_text
from exactpoly.polytopes.cones import Cone
from exactpoly.polytopes.descriptions import HDescription, contradictory, origin
from exactpoly.polytopes.listings import Listing, Orbit
from exactpoly.polytopes.polyhedron import Polyhedron
from exactpoly.polytopes.rows import Constraint, Rows
from exactpoly.polytopes.search import Keywords, Options
from exactpoly.polytopes.sorting import row_order
from exactpoly.polytopes.spelling import Quotients, over_one, separated, spelled
from exactpoly.report.plain import comma_separated
from exactpoly.report.table import Table


@dataclass(frozen=True)
class FacetListing(Listing):
    """The facets of a polyhedron, and the equations of its affine hull."""

    form = HDescription
    kinds: ClassVar = {"facets": "facet", "equations": "equation"}

    @property
    def facets(self) -> Sequence[Constraint]:
        return self._constraints("facets", self._all("facets"))

    @property
    def equations(self) -> Sequence[Constraint]:
        return self._constraints("equations", self._lines)

    @property
    def _empty(self) -> bool:
        return contradictory(self.found.lines)

    @property
    def _lines(self) -> Integers:
        return HDescription.from_cone(Cone(self.found.rays[:0], self.found.lines)).equations

    def _masks(self, rays: Integers) -> list[Mask]:
        return [(rays[:, 1:] != 0).any(axis=1) & (not self._empty)]

    def _order(self, rays: Integers) -> Indices:
        return row_order(rays)

    def _generators(self) -> Integers:
        return np.vstack([self._entries(), origin(self.polyhedron.ambient_dimension)])

    def _orbit(self, row: Integers, size: int) -> Orbit:
        return Orbit("facet", self._constraints("facets", row[None])[0], size)

    def _constraints(self, name: str, rows: Integers) -> Rows[Constraint]:
        labels = self.polyhedron.labels
        return Rows(rows, partial(Constraint.from_row, equation=name != "facets", labels=labels))

    def _numbers(self, name: str) -> Iterator[int]:
        """What stands before each constraint in a table."""
        return iter(self._sizes(name).tolist()) if self.by_orbits and name == "facets" else count()

    def _table(self, name: str) -> Table:
        rows = chain.from_iterable(self._constraints(name, rows) for rows in self.shown(name))
        first = "orbit size" if self.by_orbits and name == "facets" else "number"
        numbered = zip(self._numbers(name), map(Constraint.formula, rows), strict=False)
        return Table(name.capitalize(), (first, "constraint"), numbered)

    def _text_rows(self, name: str, widths: list[int]) -> Iterator[str]:
        """`Constraint.formula`, in bulk."""
        labels = [" ".join(label.split("\n")) for label in self.polyhedron.labels]
        relations = (" <= ", " >= ") if name == "facets" else (" = ", " = ")

        def speller(column: int, value: Fraction) -> str:
            if column >= len(labels):
                return (
                    relations[int(value)] if column == len(labels) else f"{rational_text(value)}\n"
                )
            factor = f"{rational_text(abs(value))} " * (abs(value) != 1)
            return f" {'+' if value > 0 else '-'} {factor}{labels[column]}" if value else ""

        def turned(rows: Integers) -> Quotients:
            turn = (rows[:, 1:] >= 0).all(axis=1, keepdims=True)
            rows = np.where(turn, -rows, rows)
            return over_one(np.hstack([-rows[:, 1:], turn.astype(np.int64), rows[:, :1]]))

        numbers = self._numbers(name)
        for piece in spelled(map(turned, self.shown(name)), speller):
            lines = zip(piece.split("\n")[:-1], numbers, strict=False)
            yield "".join([f"  {k:<{widths[0]}}  {'-' * (x[1] == '-')}{x[3:]}\n" for x, k in lines])

    def _spreadsheet(self) -> Iterator[str]:
        columns = ["orbit size"] * self.by_orbits + list(self.polyhedron.labels)
        yield from comma_separated(Table("", [*columns, "relation", "bound"], ()))
        for name, relation in ("facets", "at most"), ("equations", "equals"):

            def speller(column: int, value: Fraction, relation: str = relation) -> str:
                text = rational_text(value)
                return f"{text}," if column < len(columns) else f"{relation},{text}\n"

            yield from spelled(
                (self._sized(name, rows) for rows in self._bound_last(name)), speller
            )

    def _json(self, name: str) -> Iterator[str]:
        def speller(column: int, value: Fraction) -> str:
            start, text = '{"coefficients": [' * (column == 0), f'"{rational_text(value)}"'
            if column == self.polyhedron.ambient_dimension:
                return f'{start}], "bound": {text}}},\n'
            return (start or ", ") + text

        return spelled(self._bound_last(name), speller)

    def _claimed(self, name: str) -> Iterator[str]:
        speller = separated('["', '", "', '"],\n', self.polyhedron.ambient_dimension + 1)
        return spelled(map(over_one, self.shown(name)), speller)

    def _bound_last(self, name: str) -> Iterator[Quotients]:
        return (over_one(np.hstack([-rows[:, 1:], rows[:, :1]])) for rows in self.shown(name))


def facets(
    polyhedron: Polyhedron, *, count_only: bool = False, **options: Unpack[Keywords]
) -> FacetListing:
    """List the facets and equations. The options and limits are those of `vertices`."""
    return FacetListing.of(polyhedron, Options(**options), count_only)
