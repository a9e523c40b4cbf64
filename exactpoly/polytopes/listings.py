"""What the results of `vertices` and `facets` share: orbits, standing, certificate and output."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from typing import ClassVar, Self

import numpy as np

from exactpoly.errors import LimitError
from exactpoly.exact.integers import Indices, Integers, Mask, integers, times
from exactpoly.exact.vectors import Vector
from exactpoly.polytopes import evidence
from exactpoly.polytopes.cones import Cone
from exactpoly.polytopes.descriptions import HDescription, Projection, VDescription
from exactpoly.polytopes.limits import Limits
from exactpoly.polytopes.polyhedron import Polyhedron, as_polyhedron
from exactpoly.polytopes.redundancy import lineality
from exactpoly.polytopes.rows import Constraint, Rows
from exactpoly.polytopes.search import Found, Options
from exactpoly.polytopes.spelling import Quotients
from exactpoly.polytopes.triangulation import MAX_ENTRIES, Triangulation
from exactpoly.report import plain
from exactpoly.report.json import Encoded
from exactpoly.report.table import Cell, Table
from exactpoly.results import Certificate, Fields, Result, Standing
from exactpoly.running import NEVER

MAX_SORTED = 100_000  # entries found by orbits; more are written as they are made
MAX_LISTED = 10**8

_HEAD = 1000  # rows of a text table from which its widths come


@dataclass(frozen=True)
class Orbit:
    kind: str  # vertex, ray or facet
    representative: Vector | Constraint
    size: int


@dataclass(frozen=True)
class Listing(Result):
    """`found` holds the entries. If `by_orbits`, the output shows one entry of each orbit."""

    polyhedron: Polyhedron
    found: Found
    count_only: bool = False
    by_orbits: bool = False

    form: ClassVar[type[VDescription] | type[HDescription]]
    kinds: ClassVar[dict[str, str]]  # the plural and singular names of the lists; lines come last

    @classmethod
    def of(cls, polyhedron: Polyhedron, options: Options, count_only: bool) -> Self:
        found = as_polyhedron(polyhedron).search(cls.form, options)
        # Orbits keep all that a stopped run has found, without the wait for writing them out.
        brief = bool(found.stopped and found.action) and found.count > MAX_SORTED
        listing = cls(polyhedron, found, count_only, options.orbits or brief)
        if found.stopped and not listing.length(next(iter(cls.kinds))):
            raise found.stopped
        if found.count > MAX_LISTED and not (count_only or listing.by_orbits):
            raise LimitError(
                f"there are more than {MAX_LISTED:,} entries to list; ask for the count or orbits"
            )
        return listing

    @property
    def complete(self) -> bool:
        return self.found.stopped is None

    @property
    def standing(self) -> Standing:
        if not self.complete:
            return Standing.INCOMPLETE
        if self.by_orbits or isinstance(self.polyhedron.description, Projection):
            return Standing.EXACT
        return Standing.CERTIFIED if self._empty or self._own or self._cover else Standing.EXACT

    @property
    def counts(self) -> dict[str, int]:
        counts = {name: part.count for name, part in self._split.items()}
        return counts | ({"orbits": len(self.orbits)} if self.by_orbits else {})

    @property
    def group_order(self) -> int | None:
        """That of the symmetries under which the orbits were taken, if any were."""
        return self.found.action.group.order if self.found.action else None

    @property
    def orbits(self) -> Sequence[Orbit]:
        """Empty unless the listing is by orbits."""
        parts = [p for p in self._orbit_parts() if self.by_orbits and p.sizes is not None]
        blocks = [np.column_stack([part.sizes, part.rays]) for part in parts]  # type: ignore[list-item]
        table = np.vstack(blocks) if blocks else self.found.rays[:0]
        return Rows(table, lambda row: self._orbit(integers(row[1:]), int(row[0])))

    @cached_property
    def parts(self) -> dict[str, Found]:
        """The entries of each list, in order as far as they are held."""
        parts = dict(self._split)
        for name in list(parts)[:-1]:
            part = parts[name]
            if not self.by_orbits and self.found.count <= MAX_SORTED:
                part = Found(part.every_ray(Limits()), part.lines)
            parts[name] = part.where(self._order(part.rays))
        return parts

    @cached_property
    def _split(self) -> dict[str, Found]:
        parts = [self.found.where(mask) for mask in self._masks(self.found.rays)]
        return dict(zip(self.kinds, [*parts, Found(self._lines, self.found.lines)], strict=True))

    def shown(self, name: str) -> Iterator[Integers]:
        """The rows of one list of the output, in blocks."""
        part = self.parts[name]
        return iter([part.rays]) if self.by_orbits else part.blocks()

    def length(self, name: str) -> int:
        return len(self._split[name].rays) if self.by_orbits else self._split[name].count

    def fields(self) -> Fields:
        fields: dict[str, object] = {"counts": self.counts}
        if self.found.stopped:
            fields["stopped"] = self.found.cause
        if self.by_orbits and self.found.action:
            fields["group"] = {"name": self.found.action.name, "order": self.group_order}
        if self.count_only:
            return fields
        fields["labels"] = self.polyhedron.labels
        fields |= {name: encoded(self._json(name)) for name in self.kinds}
        if self.by_orbits:
            fields["orbit_sizes"] = {
                name: self._sizes(name).tolist() for name in list(self.kinds)[:-1]
            }
        return fields

    def tables(self) -> Iterator[Table]:
        yield self._summary()
        for name in self._listed():
            yield self._table(name)

    def chunks(self, format: str = "text") -> Iterator[str]:
        if format == "csv" and not self.count_only:
            return self._spreadsheet()
        return self._text() if format == "text" else super().chunks(format)

    def certificate(self) -> Certificate | None:
        given = self.polyhedron.description
        if isinstance(given, Projection) or sum(map(self.length, self.kinds)) > MAX_LISTED:
            return None
        complete, proof = self.standing == Standing.CERTIFIED or self._empty, dict[str, object]()
        if self._empty:
            if isinstance(given, HDescription):
                proof |= evidence.dependencies(lineality(given.cone, NEVER))
        elif self._own:
            proof |= evidence.irredundance(self.polyhedron.reduction(), self._entries())
            if complete:
                proof |= evidence.redundance(given.cone, Cone(self._generators(), self.found.lines))
        elif complete and self._cover:
            proof |= evidence.completeness(given.cone, self._cover)
        lists = {name: encoded(self._claimed(name)) for name in self.kinds}
        claim = {"polyhedron": self.polyhedron.name, "complete": complete, **lists}
        return Certificate(next(iter(self.kinds)), self.polyhedron.as_data(), claim, proof)

    @property
    def _own(self) -> bool:
        """Whether the entries come from the polyhedron's own description."""
        return isinstance(self.polyhedron.description, self.form)

    @cached_property
    def _cover(self) -> Triangulation | None:
        if sum(map(self.length, list(self.kinds)[:-1])) > MAX_ENTRIES:
            return None
        return evidence.boundary(self.polyhedron.explicit().cone, self._generators())

    def _entries(self) -> Integers:
        return np.vstack([block for name in list(self.kinds)[:-1] for block in self.shown(name)])

    def _generators(self) -> Integers:
        """The rows to which evidence refers by number."""
        return self._entries()

    def _orbit_parts(self) -> list[Found]:
        return list(self.parts.values())

    def _all(self, name: str) -> Integers:
        part = self.parts[name]
        if part.sizes is None:
            return part.rays
        rays = part.every_ray(Limits())
        return rays[self._order(rays)]

    def _listed(self) -> list[str]:
        return [name for name in self.kinds if not self.count_only and self.length(name)]

    def _sizes(self, name: str) -> Integers:
        part = self.parts[name]
        return np.ones(len(part.rays), dtype=np.int64) if part.sizes is None else part.sizes

    def _sized(self, name: str, block: Quotients) -> Quotients:
        """The block of all representatives with the sizes as a first column; else as it is."""
        if not self.by_orbits:
            return block
        return np.hstack([times(block[1], self._sizes(name)[:, None]), block[0]]), block[1]

    def _summary(self) -> Table:
        facts: dict[str, Cell] = dict(self.counts)
        notes = ["The set is empty."] * self._empty
        if self.by_orbits and self.found.action:
            facts["group order"] = self.group_order
            notes.append(f"The group consists of {self.found.action.name}.")
        notes += [self.found.warning] * (not self.complete)
        title = self.polyhedron.name.replace("-", " ").capitalize()
        return Table.of_facts(title, facts, " ".join(notes))

    def _text(self) -> Iterator[str]:
        """As the tables would render, but with all rows after the first few written in bulk."""
        yield from plain.text(self._summary())
        for name in self._listed():
            table = self._table(name)
            head = list(plain.text(replace(table, rows=list(islice(table.rows, _HEAD)))))
            yield from chain("\n", head[:3])
            if self.length(name) <= _HEAD:
                yield from head[3:]
            else:
                yield from self._text_rows(name, [len(rule) for rule in head[2].split()])
        yield f"\nStanding: {self.standing}\n"

    @property
    @abstractmethod
    def _empty(self) -> bool: ...

    @property
    @abstractmethod
    def _lines(self) -> Integers: ...

    @abstractmethod
    def _masks(self, rays: Integers) -> list[Mask]:
        """Which rays belong to each list."""

    @abstractmethod
    def _order(self, rays: Integers) -> Indices: ...

    @abstractmethod
    def _orbit(self, row: Integers, size: int) -> Orbit: ...

    @abstractmethod
    def _table(self, name: str) -> Table: ...

    @abstractmethod
    def _text_rows(self, name: str, widths: list[int]) -> Iterator[str]: ...

    @abstractmethod
    def _spreadsheet(self) -> Iterator[str]:
        """All entries as one table of numbers."""

    @abstractmethod
    def _json(self, name: str) -> Iterator[str]:
        """Pieces of a list, with a comma and a line end after each entry."""

    @abstractmethod
    def _claimed(self, name: str) -> Iterator[str]:
        """Likewise, for the certificate."""


def encoded(pieces: Iterator[str]) -> Iterator[Encoded]:
    return (Encoded(piece.removesuffix(",\n")) for piece in pieces)
