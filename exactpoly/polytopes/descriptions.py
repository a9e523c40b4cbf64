"""The ways to describe a polyhedron in n dimensions, as integer matrices with n + 1 columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from exactpoly.exact.integers import Integers
from exactpoly.exact.vectors import Vector
from exactpoly.polytopes.cones import Cone, leading_positive
from exactpoly.polytopes.sorting import point_order, row_order
from exactpoly.results import Fields


@dataclass(frozen=True, eq=False)
class HDescription:
    """A row (b, a) stands for b + a.x >= 0 in `inequalities`, and b + a.x = 0 in `equations`."""

    inequalities: Integers
    equations: Integers

    def __post_init__(self) -> None:
        _freeze(self.inequalities, self.equations)

    @classmethod
    def from_cone(cls, cone: Cone) -> Self:
        """The normal form, given the extreme rays of the cone of valid inequalities."""
        cone = cone.normalized()
        if contradictory(cone.lines):
            return cls.empty(cone.width - 1)
        proper = cone.rays[(cone.rays[:, 1:] != 0).any(axis=1)]
        return cls(proper[row_order(proper)], -leading_positive(cone.lines))

    @classmethod
    def empty(cls, ambient_dimension: int) -> Self:
        """The one equation 0 = 1."""
        return cls(origin(ambient_dimension)[:0], origin(ambient_dimension))

    @property
    def ambient_dimension(self) -> int:
        return int(self.inequalities.shape[1]) - 1

    @property
    def cone(self) -> Cone:
        """All valid inequalities. The last ray is 1 >= 0."""
        return Cone(np.vstack([self.inequalities, origin(self.ambient_dimension)]), self.equations)

    def as_data(self) -> Fields:
        return {"inequalities": texts(self.inequalities), "equations": texts(self.equations)}


@dataclass(frozen=True, eq=False)
class VDescription:
    """A row (d, x) of `points` stands for x / d, with d > 0. Rays and lines have d = 0."""

    points: Integers
    rays: Integers
    lines: Integers

    def __post_init__(self) -> None:
        _freeze(self.points, self.rays, self.lines)

    @classmethod
    def from_cone(cls, cone: Cone) -> Self:
        """The normal form, given the extreme rays of the cone over the polyhedron."""
        cone = cone.normalized()
        finite = cone.rays[:, 0] > 0
        if not finite.any():
            return cls(cone.rays[:0], cone.rays[:0], cone.rays[:0])
        points, rays = (rows[point_order(rows)] for rows in (cone.rays[finite], cone.rays[~finite]))
        return cls(points, rays, leading_positive(cone.lines))

    @property
    def ambient_dimension(self) -> int:
        return int(self.points.shape[1]) - 1

    @property
    def cone(self) -> Cone:
        return Cone(np.vstack([self.points, self.rays]), self.lines)

    def projected(self, coordinates: Sequence[int]) -> "VDescription":
        columns = [0, *(coordinate + 1 for coordinate in coordinates)]
        return VDescription(self.points[:, columns], self.rays[:, columns], self.lines[:, columns])

    def as_data(self) -> Fields:
        return {name: [generator(row).texts() for row in rows] for name, rows in vars(self).items()}


@dataclass(frozen=True, eq=False)
class Projection:
    """The image of `source` on some of its coordinates, not yet computed."""

    source: HDescription
    coordinates: tuple[int, ...]

    @property
    def ambient_dimension(self) -> int:
        return len(self.coordinates)

    def as_data(self) -> Fields:
        return {**self.source.as_data(), "coordinates": list(self.coordinates)}


Description = HDescription | VDescription | Projection


def origin(ambient_dimension: int) -> Integers:
    """The single row (1, 0, ..., 0): as a point the origin, as an inequality 1 >= 0."""
    return np.eye(1, ambient_dimension + 1, dtype=np.int64)


def contradictory(equations: Integers) -> bool:
    """Whether equations in echelon form include 0 = 1."""
    return not (equations[:, 1:] != 0).any(axis=1).all()


def generator(row: Integers) -> Vector:
    """The point or direction for which a row stands."""
    return Vector(row[1:], int(row[0]) or 1)


def texts(rows: Integers) -> list[list[str]]:
    return [Vector(row).texts() for row in rows]


def _freeze(*arrays: Integers) -> None:
    for array in arrays:
        array.flags.writeable = False
