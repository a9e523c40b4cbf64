"""The results of `vertices` and `facets`."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from exactpoly.exact.integers import Integers
from exactpoly.exact.vectors import Vector
from exactpoly.polytopes.descriptions import HDescription, Projection, VDescription, contradictory
from exactpoly.polytopes.polyhedron import Polyhedron, as_polyhedron
from exactpoly.polytopes.redundancy import Lineality, lineality
from exactpoly.polytopes.rows import INDEXED, Constraint, variable
from exactpoly.report.plain import comma_separated
from exactpoly.report.table import Table
from exactpoly.results import Certificate, Fields, Result, Standing
from exactpoly.running import NEVER, Deadline


@dataclass(frozen=True)
class _Listing(Result):
    polyhedron: Polyhedron
    count_only: bool = False

    @property
    def standing(self) -> Standing:
        projected = isinstance(self.polyhedron.description, Projection)
        return Standing.EXACT if projected else Standing.CERTIFIED

    def chunks(self, format: str = "text") -> Iterator[str]:
        if format == "csv" and not self.count_only:
            return comma_separated(self._spreadsheet())
        return super().chunks(format)

    @abstractmethod
    def _spreadsheet(self) -> Table:
        """All entries as one table of numbers."""

    def _summary(self, counts: dict[str, int], empty: bool) -> Table:
        notes = ["The set is empty."] * empty
        if self.standing == Standing.CERTIFIED and not empty:
            notes.append("The certificate covers each entry, but not that the list is complete.")
        title = self.polyhedron.name.replace("-", " ").capitalize()
        return Table.of_facts(title, counts, " ".join(notes))

    def _certificate(self, kind: str, lists: Fields, evidence: Fields) -> Certificate:
        claim = {"polyhedron": self.polyhedron.name, **lists}
        return Certificate(kind, self.polyhedron.as_data(), claim, evidence)

    def _reduction_evidence(self, listed: Integers) -> Fields:
        """Why these rows, taken from the polyhedron's own description, are not redundant."""
        reduction = self.polyhedron.reduction()
        place = {tuple(row): k for k, row in enumerate(reduction.cone.rays.tolist())}
        witnesses = (reduction.witnesses[place[tuple(row)]] for row in listed.tolist())
        return {
            **_dependencies(reduction.lineality),
            "interior": Vector(reduction.lineality.interior),
            "witnesses": map(Vector, witnesses),
        }


@dataclass(frozen=True)
class VertexListing(_Listing):
    """The vertices, extreme rays and lines of a polyhedron."""

    @property
    def vertices(self) -> Sequence[Vector]:
        return self.polyhedron.vertices

    @property
    def rays(self) -> Sequence[Vector]:
        return self.polyhedron.rays

    @property
    def lines(self) -> Sequence[Vector]:
        return self.polyhedron.lines

    @property
    def counts(self) -> dict[str, int]:
        denominators = self.polyhedron.v_description().points[:, 0]
        return {
            "vertices": len(self.vertices),
            "fractional": int(np.count_nonzero(denominators != 1)),
            "rays": len(self.rays),
            "lines": len(self.lines),
        }

    def fields(self) -> Fields:
        listed = {} if self.count_only else {"labels": self.polyhedron.labels, **self._lists()}
        return {"counts": self.counts, **listed}

    def tables(self) -> Iterator[Table]:
        yield self._summary(self.counts, not self.vertices)
        columns = [
            variable(name) if INDEXED.fullmatch(name) else name for name in self.polyhedron.labels
        ]
        points = "Points of the minimal faces" if self.lines else "Vertices"
        for title, rows in (points, self.vertices), ("Rays", self.rays), ("Lines", self.lines):
            if rows and not self.count_only:
                yield Table(title, columns, rows)

    def _spreadsheet(self) -> Table:
        groups = {"vertex": self.vertices, "ray": self.rays, "line": self.lines}
        rows = ((kind, *row) for kind, group in groups.items() for row in group)
        return Table("", ("kind", *self.polyhedron.labels), rows)

    def certificate(self) -> Certificate | None:
        given, found = self.polyhedron.description, self.polyhedron.v_description()
        evidence: Fields = {}
        if isinstance(given, Projection):
            return None
        if isinstance(given, VDescription) and self.vertices:
            evidence = self._reduction_evidence(found.cone.rays)
        if isinstance(given, HDescription) and not self.vertices:
            evidence = _dependencies(lineality(given.cone, NEVER))
        return self._certificate("vertices", self._lists(), evidence)

    def _lists(self) -> Fields:
        return {"vertices": iter(self.vertices), "rays": iter(self.rays), "lines": iter(self.lines)}


@dataclass(frozen=True)
class FacetListing(_Listing):
    """The facets of a polyhedron, and the equations of its affine hull."""

    @property
    def facets(self) -> Sequence[Constraint]:
        return self.polyhedron.facets

    @property
    def equations(self) -> Sequence[Constraint]:
        return self.polyhedron.equations

    @property
    def counts(self) -> dict[str, int]:
        return {"facets": len(self.facets), "equations": len(self.equations)}

    def fields(self) -> Fields:
        listed = {
            name: ({"coefficients": row.coefficients, "bound": row.bound} for row in rows)
            for name, rows in (("facets", self.facets), ("equations", self.equations))
        }
        labelled = {} if self.count_only else {"labels": self.polyhedron.labels, **listed}
        return {"counts": self.counts, **labelled}

    def tables(self) -> Iterator[Table]:
        yield self._summary(self.counts, self._empty)
        for title, rows in ("Facets", self.facets), ("Equations", self.equations):
            if rows and not self.count_only:
                formulas = (row.formula() for row in rows)
                yield Table(title, ("number", "constraint"), enumerate(formulas))

    def _spreadsheet(self) -> Table:
        rows = (
            (*row.coefficients, "equals" if row.equation else "at most", row.bound)
            for row in chain(self.facets, self.equations)
        )
        return Table("", (*self.polyhedron.labels, "relation", "bound"), rows)

    def certificate(self) -> Certificate | None:
        given, found = self.polyhedron.description, self.polyhedron.h_description()
        evidence: Fields = {}
        if isinstance(given, Projection):
            return None
        if isinstance(given, HDescription) and self._empty:
            evidence = _dependencies(self.polyhedron.reduction().lineality)
        elif isinstance(given, HDescription):
            evidence = self._reduction_evidence(found.inequalities)
        lists = {
            "facets": map(Vector, found.inequalities),
            "equations": map(Vector, found.equations),
        }
        return self._certificate("facets", lists, evidence)

    @property
    def _empty(self) -> bool:
        return contradictory(self.polyhedron.h_description().equations)


def vertices(
    polyhedron: Polyhedron, *, count_only: bool = False, time_limit: float | None = None
) -> VertexListing:
    """List the vertices, extreme rays and lines, or raise TimeLimitError."""
    as_polyhedron(polyhedron).v_description(Deadline(time_limit))
    return VertexListing(polyhedron, count_only)


def facets(
    polyhedron: Polyhedron, *, count_only: bool = False, time_limit: float | None = None
) -> FacetListing:
    """List the facets and equations, or raise TimeLimitError."""
    as_polyhedron(polyhedron).h_description(Deadline(time_limit))
    return FacetListing(polyhedron, count_only)


def _dependencies(subspace: Lineality) -> Fields:
    rows = [np.flatnonzero(weights.numerators) for weights in subspace.dependencies]
    pairs = zip(rows, subspace.dependencies, strict=True)
    return {"dependencies": [{"rows": k.tolist(), "weights": weights[k]} for k, weights in pairs]}
