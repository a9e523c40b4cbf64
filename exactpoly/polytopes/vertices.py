"""The vertices, extreme rays and lines of a polyhedron, as a result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import ClassVar, Unpack

import numpy as np

from exactpoly.exact.integers import Indices, Integers, Mask, magnitude
from exactpoly.exact.rationals import rational_text
from exactpoly.exact.vectors import Vector
from exactpoly.polytopes.cones import leading_positive
from exactpoly.polytopes.descriptions import VDescription, generator
from exactpoly.polytopes.listings import Listing, Orbit
from exactpoly.polytopes.polyhedron import Polyhedron
from exactpoly.polytopes.rows import INDEXED, Rows, variable
from exactpoly.polytopes.search import Found, Keywords, Options
from exactpoly.polytopes.sorting import point_order
from exactpoly.polytopes.spelling import Quotients, separated, spelled
from exactpoly.report.plain import comma_separated
from exactpoly.report.table import Table


@dataclass(frozen=True)
class VertexListing(Listing):
    """The vertices, extreme rays and lines of a polyhedron."""

    form = VDescription
    kinds: ClassVar = {"vertices": "vertex", "rays": "ray", "lines": "line"}

    @property
    def vertices(self) -> Sequence[Vector]:
        return Rows(self._all("vertices"), generator)

    @property
    def rays(self) -> Sequence[Vector]:
        return Rows(self._all("rays"), generator)

    @property
    def lines(self) -> Sequence[Vector]:
        return Rows(self._lines, generator)

    @property
    def counts(self) -> dict[str, int]:
        points = self._split["vertices"]
        if magnitude(self.found.lines) > 1:  # sliding along such a line can change denominators
            fractional = sum(int((rows[:, 0] != 1).sum()) for rows in points.blocks())
        else:
            fractional = points.where(points.rays[:, 0] != 1).count
        return {"vertices": points.count, "fractional": fractional} | super().counts

    @property
    def _empty(self) -> bool:
        return not self.found.rays[:, 0].any()

    @property
    def _lines(self) -> Integers:
        return leading_positive(self.found.lines[: 0 if self._empty else None])

    def _masks(self, rays: Integers) -> list[Mask]:
        return [rays[:, 0] > 0, (rays[:, 0] == 0) & (not self._empty)]

    def _order(self, rays: Integers) -> Indices:
        return point_order(rays)

    def _orbit_parts(self) -> list[Found]:
        """The apex of a cone is not counted."""
        points, rays, _ = self.parts.values()
        return [rays] if rays.count and not points.rays[:, 1:].any() else [points, rays]

    def _orbit(self, row: Integers, size: int) -> Orbit:
        return Orbit("vertex" if row[0] else "ray", generator(row), size)

    def _table(self, name: str) -> Table:
        columns = [variable(x) if INDEXED.fullmatch(x) else x for x in self.polyhedron.labels]
        rows = (
            Vector(row, int(bottom[0]))
            for block in self._blocks(name, sized=True)
            for row, bottom in zip(*block, strict=True)
        )
        faces = name == "vertices" and len(self._lines)
        title = "Points of the minimal faces" if faces else name.capitalize()
        return Table(title, ["orbit size"] * self.by_orbits + columns, rows)

    def _text_rows(self, name: str, widths: list[int]) -> Iterator[str]:
        def speller(column: int, value: Fraction) -> str:
            text = f"  {rational_text(value)}"
            return text + "\n" if column == len(widths) - 1 else text.ljust(widths[column] + 2)

        return spelled(self._blocks(name, sized=True), speller)

    def _spreadsheet(self) -> Iterator[str]:
        columns = ["orbit size"] * self.by_orbits + list(self.polyhedron.labels)
        yield from comma_separated(Table("", ["kind", *columns], ()))
        for name, kind in self.kinds.items():
            if columns:
                speller = separated(f"{kind},", ",", "\n", len(columns))
                yield from spelled(self._blocks(name, sized=True), speller)
            else:
                yield f"{kind}\n" * self.length(name)

    def _json(self, name: str) -> Iterator[str]:
        if not (n := self.polyhedron.ambient_dimension):
            return iter(["[]"] * self.length(name))
        return spelled(self._blocks(name), separated('["', '", "', '"],\n', n))

    _claimed = _json

    def _blocks(self, name: str, sized: bool = False) -> Iterator[Quotients]:
        for rows in self.shown(name):
            block = rows[:, 1:], np.maximum(rows[:, :1], 1)
            yield self._sized(name, block) if sized else block


def vertices(
    polyhedron: Polyhedron, *, count_only: bool = False, **options: Unpack[Keywords]
) -> VertexListing:
    """List the vertices, extreme rays and lines. docs/enumeration.md describes the options.

    A run that reaches a limit returns what it has found, or raises LimitError if that is nothing.
    """
    return VertexListing.of(polyhedron, Options(**options), count_only)
