"""Convex polyhedra with rational data."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from numbers import Integral
from typing import Any, Self, TypeVar

import numpy as np

from exactpoly.errors import InputError
from exactpoly.exact.integers import Integers
from exactpoly.exact.linalg import rank
from exactpoly.exact.vectors import Vector, VectorLike, vector
from exactpoly.polytopes.cones import Cone, matrix, primitive, product
from exactpoly.polytopes.descriptions import (
    Description,
    HDescription,
    Projection,
    VDescription,
    contradictory,
    generator,
    origin,
)
from exactpoly.polytopes.redundancy import Reduction, contains, lineality, reduction
from exactpoly.polytopes.rows import Constraint, Rows
from exactpoly.polytopes.search import Found, Options, search, stated_symmetry
from exactpoly.polytopes.symmetry import Frame
from exactpoly.results import Fields
from exactpoly.running import NEVER, Deadline

MatrixLike = Iterable[VectorLike] | Integers
Form = TypeVar("Form", HDescription, VDescription)


@dataclass(frozen=True)
class Objective:
    """The constant term, then one cost per coordinate."""

    maximize: bool
    row: Vector

    @property
    def sense(self) -> str:
        return "maximize" if self.maximize else "minimize"

    def as_data(self) -> Fields:
        return {"sense": self.sense, "row": self.row.texts()}


@dataclass(frozen=True)
class Provenance:
    """The model from which a checker rebuilds a polyhedron, and which of its polyhedra that is."""

    model: Fields
    name: str


@dataclass(frozen=True, eq=False, repr=False)
class Polyhedron:
    """A set of points, described by constraints or by generators.

    Vertices and facets are computed at first use and kept. They come in a normal form, which
    depends on the set alone. `exactpoly.vertices` and `exactpoly.facets` take a time limit.

    >>> triangle = Polyhedron.from_inequalities([[-1, 0], [0, -1], [2, 3]], [0, 0, 1])
    >>> triangle.vertices
    [Vector(0, 0), Vector(0, 1/3), Vector(1/2, 0)]
    """

    description: Description
    labels: tuple[str, ...] = field(default=(), kw_only=True)
    objective: Objective | None = field(default=None, kw_only=True)
    provenance: Provenance | None = field(default=None, kw_only=True)
    frame: Frame | None = field(default=None, kw_only=True)  # what its symmetries permute
    _computed: dict[type, Any] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        if not isinstance(self.description, Description):
            raise InputError("use Polyhedron.from_inequalities or Polyhedron.from_generators")
        n = self.ambient_dimension
        labels = tuple(map(str, self.labels)) or tuple(f"x{k}" for k in range(n))
        if len(labels) != n:
            raise InputError(f"there are {len(labels)} labels for {n} coordinates")
        object.__setattr__(self, "labels", labels)

    @classmethod
    def from_inequalities(
        cls,
        rows: MatrixLike = (),
        bounds: VectorLike = (),
        *,
        equations: MatrixLike = (),
        values: VectorLike = (),
        ambient_dimension: int | None = None,
        labels: Iterable[str] = (),
    ) -> Self:
        """The x with ``rows @ x <= bounds`` and ``equations @ x == values``."""
        n, (upper, equal) = _vectors(ambient_dimension, rows, equations)
        description = HDescription(_constraints(upper, bounds, n), _constraints(equal, values, n))
        return cls(description, labels=tuple(labels))

    @classmethod
    def from_generators(
        cls,
        points: MatrixLike = (),
        *,
        rays: MatrixLike = (),
        lines: MatrixLike = (),
        ambient_dimension: int | None = None,
        labels: Iterable[str] = (),
    ) -> Self:
        """The convex hull of the points, plus the cone of the rays, plus the span of the lines.

        Rays and lines without any point start at the origin. With nothing, the set is empty.
        """
        n, (finite, *directions) = _vectors(ambient_dimension, points, rays, lines)
        hull = matrix([[x.denominator, *x.numerators.tolist()] for x in finite], n + 1)
        cone, span = (
            primitive(matrix([[0, *x.numerators.tolist()] for x in group], n + 1))
            for group in directions
        )
        hull = origin(n) if any(directions) and not finite else hull
        return cls(VDescription(hull, cone, span), labels=tuple(labels))

    def v_description(self, deadline: Deadline = NEVER) -> VDescription:
        """The vertices, extreme rays and lines, as integer matrices in normal form."""
        return self._normal_form(VDescription, deadline)

    def h_description(self, deadline: Deadline = NEVER) -> HDescription:
        """The facets and equations, as integer matrices in normal form."""
        return self._normal_form(HDescription, deadline)

    def reduction(self, deadline: Deadline = NEVER) -> Reduction:
        """The description's own rows without the redundant ones, and the evidence for that."""
        if Reduction not in self._computed:
            self._computed[Reduction] = reduction(self.explicit(deadline).cone, deadline)
        found: Reduction = self._computed[Reduction]
        return found

    @property
    def vertices(self) -> Sequence[Vector]:
        """If there are lines, these are one point from each minimal face."""
        return Rows(self.v_description().points, generator)

    @property
    def rays(self) -> Sequence[Vector]:
        return Rows(self.v_description().rays, generator)

    @property
    def lines(self) -> Sequence[Vector]:
        return Rows(self.v_description().lines, generator)

    @property
    def facets(self) -> Sequence[Constraint]:
        build = partial(Constraint.from_row, equation=False, labels=self.labels)
        return Rows(self.h_description().inequalities, build)

    @property
    def equations(self) -> Sequence[Constraint]:
        """Those of the affine hull. The empty set has the one equation 0 = 1."""
        build = partial(Constraint.from_row, equation=True, labels=self.labels)
        return Rows(self.h_description().equations, build)

    @property
    def name(self) -> str:
        return self.provenance.name if self.provenance else "polyhedron"

    @property
    def ambient_dimension(self) -> int:
        return self.description.ambient_dimension

    @property
    def dimension(self) -> int:
        """That of the affine hull; -1 for the empty set."""
        if isinstance(self.description, HDescription):
            equations = lineality(self.description.cone, NEVER).lines
            return -1 if contradictory(equations) else self.ambient_dimension - len(equations)
        cone = self._generators().cone
        return rank(np.vstack([cone.rays, cone.lines])) - 1

    @property
    def is_empty(self) -> bool:
        return self.dimension < 0

    @property
    def is_bounded(self) -> bool:
        given = self.explicit()
        if isinstance(given, VDescription):
            return not (given.rays.any() or given.lines.any())
        # The directions of recession form a cone, which is 0 if the normals generate everything.
        normals = Cone(given.inequalities[:, 1:], given.equations[:, 1:])
        n = self.ambient_dimension
        return not n or len(lineality(normals, NEVER).lines) == n or self.is_empty

    def without_redundancy(self) -> "Polyhedron":
        """The same set, by its facets if it was given by constraints, else by its vertices."""
        by_generators = isinstance(self.description, VDescription)
        description = self.v_description() if by_generators else self.h_description()
        return Polyhedron(description, labels=self.labels)

    def intersection(self, other: "Polyhedron") -> "Polyhedron":
        self._require_dimension(other.ambient_dimension)
        mine, theirs = self._constraints(), other._constraints()
        inequalities = np.vstack([mine.inequalities, theirs.inequalities])
        equations = np.vstack([mine.equations, theirs.equations])
        return Polyhedron(HDescription(inequalities, equations), labels=self.labels)

    __and__ = intersection

    def project(self, coordinates: Iterable[int | str]) -> "Polyhedron":
        """The image on these coordinates, in this order. Each is an index from 0, or a label."""
        kept = tuple(map(self._index, coordinates))
        labels = tuple(self.labels[k] for k in kept)
        match self.description:
            case VDescription() as generators:
                return Polyhedron(generators.projected(kept), labels=labels)
            case HDescription() as source:
                return Polyhedron(Projection(source, kept), labels=labels)
            case Projection(source, earlier):
                composed = tuple(earlier[k] for k in kept)
                return Polyhedron(Projection(source, composed), labels=labels)

    def __contains__(self, point: VectorLike) -> bool:
        single, given = Polyhedron.from_generators([point]), self.explicit()
        if isinstance(given, HDescription) or HDescription in self._computed:
            return single <= self
        self._require_dimension(single.ambient_dimension)
        return contains(given.cone, single._generators().points[0], NEVER)

    def __le__(self, other: "Polyhedron") -> bool:
        """Whether this set lies inside the other."""
        self._require_dimension(other.ambient_dimension)
        inner, outer = self._generators().cone, other._constraints()
        return not (
            (product(inner.rays, outer.inequalities.T) < 0).any()
            or product(inner.lines, outer.inequalities.T).any()
            or product(np.vstack([inner.rays, inner.lines]), outer.equations.T).any()
        )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Polyhedron):
            return NotImplemented
        by_generators = all(isinstance(p.description, VDescription) for p in (self, other))
        mine, theirs = (
            vars(p.v_description() if by_generators else p.h_description()) for p in (self, other)
        )
        return all(np.array_equal(mine[name], theirs[name]) for name in mine)

    def __repr__(self) -> str:
        given = self.description
        shown = given.source if isinstance(given, Projection) else given
        counts = ", ".join(f"{name}: {len(rows)}" for name, rows in vars(shown).items())
        how = "given by" if shown is given else "projected from"
        return f"<Polyhedron in {self.ambient_dimension} coordinates, {how} {counts}>"

    def as_data(self) -> Fields:
        """The model as it stands in a certificate."""
        if self.provenance:
            return self.provenance.model
        kinds = {HDescription: "h-polyhedron", VDescription: "v-polyhedron"}
        return {
            "type": kinds.get(type(self.description), "projected-polyhedron"),
            "n": self.ambient_dimension,
            **self.description.as_data(),
            "objective": self.objective and self.objective.as_data(),
        }

    def _normal_form(self, kind: type[Form], deadline: Deadline) -> Form:
        if kind not in self._computed:
            options = Options(time_limit=deadline.remaining)
            found = self.search(kind, options)
            if found.stopped:
                raise found.stopped
            self._computed[kind] = kind.from_cone(
                Cone(found.every_ray(options.limits), found.lines)
            )
        form: Form = self._computed[kind]
        return form

    def search(self, kind: type[HDescription | VDescription], options: Options) -> Found:
        """The rays of the cone that one of the two descriptions stands for."""
        given = self.explicit(options.limits.deadline)
        by_constraints = isinstance(given, HDescription)
        if not isinstance(given, kind):
            return search(given.cone, by_constraints, self.frame, options)
        cone = self.reduction(options.limits.deadline).cone
        found = Found(cone.rays, cone.lines)
        known = options.orbits and stated_symmetry(cone, by_constraints, self.frame, options.limits)
        return found.by_orbits(known.on_rows) if known else found

    def explicit(self, deadline: Deadline = NEVER) -> HDescription | VDescription:
        """The description, with any projection carried out."""
        given = self.description
        if not isinstance(given, Projection):
            return given
        if Projection not in self._computed:
            lifted = Polyhedron(given.source).v_description(deadline)
            self._computed[Projection] = lifted.projected(given.coordinates)
        image: VDescription = self._computed[Projection]
        return image

    def _generators(self) -> VDescription:
        given = self.explicit()
        return given if isinstance(given, VDescription) else self.v_description()

    def _constraints(self) -> HDescription:
        given = self.description
        return given if isinstance(given, HDescription) else self.h_description()

    def _index(self, coordinate: int | str) -> int:
        if isinstance(coordinate, str) and coordinate in self.labels:
            return self.labels.index(coordinate)
        if isinstance(coordinate, Integral) and 0 <= int(coordinate) < self.ambient_dimension:
            return int(coordinate)
        last = self.ambient_dimension - 1
        raise InputError(f"{coordinate!r} is neither a label nor an index from 0 to {last}")

    def _require_dimension(self, other: int) -> None:
        if other != self.ambient_dimension:
            raise InputError(f"{self.ambient_dimension} coordinates do not match {other}")


def as_polyhedron(polyhedron: object) -> Polyhedron:
    if not isinstance(polyhedron, Polyhedron):
        raise InputError(
            "expected a Polyhedron; make one with Polyhedron.from_inequalities or from_generators, "
            "or from a code with fundamental_polytope or fundamental_cone"
        )
    return polyhedron


def _vectors(stated: int | None, *groups: MatrixLike) -> tuple[int, list[list[Vector]]]:
    """The common length of all rows, and the rows."""
    if not all(isinstance(group, Iterable) for group in groups):
        raise InputError("expected a matrix: a sequence of rows of numbers")
    vectors = [[vector(row) for row in group] for group in groups]
    lengths = {len(row) for group in vectors for row in group}
    lengths |= {
        group.shape[1] for group in groups if isinstance(group, np.ndarray) and group.ndim == 2
    }
    lengths |= set() if stated is None else {stated}
    if len(lengths) > 1:
        raise InputError(f"the numbers of coordinates differ: {sorted(lengths)}")
    if not lengths or min(lengths) < 0:
        raise InputError("without any rows, ambient_dimension must be given, and at least 0")
    return lengths.pop(), vectors


def _constraints(rows: list[Vector], right_sides: VectorLike, n: int) -> Integers:
    bounds = vector(right_sides)
    if len(bounds) != len(rows):
        raise InputError(f"there are {len(bounds)} right-hand sides for {len(rows)} rows")
    whole = [
        [b.numerator * a.denominator, *(-a).over(a.denominator * b.denominator).tolist()]
        for a, b in zip(rows, bounds, strict=True)
    ]
    return primitive(matrix(whole, n + 1))
