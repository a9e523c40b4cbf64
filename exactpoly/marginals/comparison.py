"""The local and the marginal polytope side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from exactpoly.exact.integers import Integers
from exactpoly.exact.vectors import Vector
from exactpoly.marginals.polytopes import local_polytope, marginal_polytope
from exactpoly.models.named_graphs import ModelLike
from exactpoly.polytopes.cones import product
from exactpoly.polytopes.polyhedron import Polyhedron
from exactpoly.polytopes.rows import Constraint
from exactpoly.report.table import Table
from exactpoly.results import Fields, Result, Standing
from exactpoly.running import Deadline


@dataclass(frozen=True)
class PolytopeComparison(Result):
    """L, M, and what each has that the other lacks."""

    local: Polyhedron
    marginal: Polyhedron
    count_only: bool = False

    @property
    def standing(self) -> Standing:
        return Standing.EXACT

    @property
    def equal(self) -> bool:
        return not self.fractional_vertices

    @cached_property
    def fractional_vertices(self) -> list[Vector]:
        """The vertices of L outside M. Its integral vertices are those of M."""
        return [vertex for vertex in self.local.vertices if not vertex.integral]

    @cached_property
    def missing_facets(self) -> list[Constraint]:
        """The facets of M that no inequality of L cuts out of M's affine hull."""
        shared = set(self._incidences(self.local.h_description().inequalities))
        own = self._incidences(self.marginal.h_description().inequalities)
        return [self.marginal.facets[k] for k, face in enumerate(own) if face not in shared]

    @cached_property
    def missing_equations(self) -> list[Constraint]:
        """The equations of M that fail somewhere on L."""
        rows = self.marginal.h_description().equations
        failing = (product(rows, self.local.v_description().points.T) != 0).any(axis=1)
        return [row for row, fails in zip(self.marginal.equations, failing, strict=True) if fails]

    def _incidences(self, inequalities: Integers) -> list[bytes]:
        slacks = product(inequalities, self.marginal.v_description().points.T)
        return [row.tobytes() for row in slacks == 0]

    @cached_property
    def counts(self) -> dict[str, dict[str, int]]:
        return {
            "local": _counts(self.local, len(self.local.vertices), len(self.fractional_vertices)),
            "marginal": _counts(self.marginal, len(self.marginal.vertices), 0),
        }

    def fields(self) -> Fields:
        missing = {
            "missing_facets": self.missing_facets,
            "missing_equations": self.missing_equations,
        }
        counts = self.counts | {name: len(rows) for name, rows in missing.items()}
        lists: dict[str, object] = {
            "labels": self.local.labels,
            "fractional_vertices": iter(self.fractional_vertices),
        }
        lists |= {
            name: ({"coefficients": row.coefficients, "bound": row.bound} for row in rows)
            for name, rows in missing.items()
        }
        return {"equal": self.equal, "counts": counts, **({} if self.count_only else lists)}

    def tables(self) -> Iterator[Table]:
        local, marginal = self.counts.values()
        rows = [(name, local[name], marginal[name]) for name in local]
        lacks = len(self.missing_facets), len(self.missing_equations)
        note = "L lacks {} of the facets and {} of the equations of M.".format(*lacks)
        title = "Local and marginal polytopes"
        yield Table(title, ("", "local L", "marginal M"), rows, "L = M." if self.equal else note)
        if self.count_only or self.equal:
            return
        yield Table("Fractional vertices of L", self.local.labels, self.fractional_vertices)
        for what, lacking in ("Facets", self.missing_facets), ("Equations", self.missing_equations):
            if lacking:
                yield _constraints(f"{what} of M that L lacks", lacking)


def _constraints(title: str, rows: Sequence[Constraint]) -> Table:
    return Table(
        title, ("number", "constraint"), [(k, row.formula()) for k, row in enumerate(rows)]
    )


def _counts(polytope: Polyhedron, vertices: int, fractional: int) -> dict[str, int]:
    equations = len(polytope.equations)
    return {
        "coordinates": polytope.ambient_dimension,
        "dimension": polytope.ambient_dimension - equations if vertices else -1,
        "vertices": vertices,
        "integral": vertices - fractional,
        "fractional": fractional,
        "facets": len(polytope.facets),
    }


def compare_polytopes(
    model: ModelLike,
    *,
    reduced: bool = True,
    projected: bool = False,
    count_only: bool = False,
    time_limit: float | None = None,
) -> PolytopeComparison:
    """Enumerate both polytopes of a small model. The options are `local_polytope`'s."""
    deadline = Deadline(time_limit)
    local = local_polytope(model, reduced=reduced, projected=projected)
    marginal = marginal_polytope(model, reduced=reduced, projected=projected)
    for polytope in marginal, local:
        polytope.h_description(deadline)
        polytope.v_description(deadline)
    return PolytopeComparison(local, marginal, count_only)
