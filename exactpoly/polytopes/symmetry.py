"""The symmetries of a polyhedron, as permutations of linear functions that the model names.

Listing the values of those functions puts the polyhedron into a larger space, the frame's. There
every symmetry permutes coordinates, and so does its action on inequalities, provided that each
vector is taken orthogonal to whatever leaves its meaning unchanged.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from exactpoly.errors import LimitError
from exactpoly.exact.integers import Integers, magnitude, ratios, times
from exactpoly.exact.linalg import independent_rows
from exactpoly.polytopes.cones import (
    Cone,
    Pointed,
    dual_basis,
    echelon,
    inverse,
    orthogonal_part,
    primitive,
    product,
    reduced,
)
from exactpoly.polytopes.groups import Group
from exactpoly.polytopes.limits import Limits
from exactpoly.polytopes.redundancy import lineality
from exactpoly.polytopes.sorting import classes, distinct_rows

MAX_FUNCTIONS = 1000
MAX_ENTRIES = 2_000_000  # rows times functions


@dataclass(frozen=True, eq=False)
class Frame:
    """Affine functions (b, a) that are all whole numbers just at the integral points.

    `name` says what permuting them amounts to. If they are `nonnegative` on the polyhedron, they
    count among its inequalities.
    """

    name: str
    functions: Integers
    nonnegative: bool = False

    @classmethod
    def of_coordinates(cls, n: int, name: str = "coordinate permutations") -> Self:
        return cls(name, np.eye(n, n + 1, 1, dtype=np.int64))

    @classmethod
    def of_reflections(cls, sums: Integers, name: str) -> Self:
        """Each coordinate x, and its mirror image ``sum - x``."""
        own = cls.of_coordinates(len(sums)).functions
        return cls(name, np.vstack([own, np.column_stack([sums, -own[:, 1:]])]))

    @classmethod
    def guessed(cls, cone: Cone, by_constraints: bool) -> Self:
        """Reflections too, about a centre that floats propose. A bad one only hides symmetries."""
        rows = cone.rays.astype(float) if magnitude(cone.rays) < 2**30 else np.ones((1, cone.width))
        if by_constraints:
            centre = np.linalg.lstsq(rows[:, 1:], 1 - rows[:, 0])[0] * rows[:-1, 0].any()
        else:
            points = rows[rows[:, 0] > 0]
            points = points[:, 1:] / points[:, :1]
            centre = (points.min(axis=0, initial=2**30) + points.max(axis=0, initial=-(2**30))) / 2
        sums = np.rint(2 * centre.clip(-(2**30), 2**30) + 0.01).astype(np.int64)
        return cls.of_reflections(sums, "coordinate permutations and reflections")


@dataclass(frozen=True, eq=False)
class Action:
    """A group, with the linear maps from some vectors into the space that it permutes, and back."""

    name: str
    group: Group
    into: Integers
    back: Integers

    def embedded(self, rows: Integers) -> Integers:
        return primitive(product(rows, self.into))

    def restored(self, vectors: Integers) -> Integers:
        return primitive(product(vectors, self.back))


@dataclass(frozen=True, eq=False)
class Symmetry:
    """The dual of a cone, without implicit equations, with a point inside and its symmetries."""

    dual: Pointed
    interior: Integers
    on_dual: Action
    on_rows: Action


def within_limits(cone: Cone, frame: Frame) -> bool:
    count = len(frame.functions)
    return count <= MAX_FUNCTIONS and count * len(cone.rays) <= MAX_ENTRIES


def symmetry(cone: Cone, by_constraints: bool, frame: Frame, limits: Limits) -> Symmetry | None:
    """None if the dual has no rays, in which case the polyhedron is empty."""
    if not within_limits(cone, frame):
        raise LimitError(
            f"symmetries are sought for up to {MAX_FUNCTIONS:,} coordinates and mirror images, "
            f"and {MAX_ENTRIES:,} of those times rows"
        )
    cone, dual, interior = _full_dimensional(cone, limits)
    if not len(dual.basis):
        return None
    if by_constraints:
        spanning, lines = dual.basis, dual.lines
    else:  # the generators, combined so as to be dual to the basis
        rows = product(cone.rays, dual.basis.T)
        chosen = independent_rows(rows)
        spanning, lines = product(inverse(rows[chosen]), cone.rays[chosen]), echelon(cone.lines)[0]
    functions = np.vstack([np.eye(1, cone.width, dtype=np.int64), frame.functions])
    values = product(functions, np.vstack([spanning, lines]).T)
    # Functions that agree on the polyhedron count as one, so that no symmetry acts trivially.
    order, starts = classes(values)
    firsts, copies = np.minimum.reduceat(order, starts), np.diff(starts, append=len(order))
    colours = np.where(firsts == 0, 0, copies)[firsts.argsort()]
    primal, along = np.split(values[np.sort(firsts)].T, [len(spanning)])
    primal = reduced(orthogonal_part(primal, along))
    rays, rows = (primal, dual_basis(primal))[:: 1 if by_constraints else -1]

    kept = dual.rows
    if by_constraints and frame.nonnegative:
        kept = np.vstack([kept, product(frame.functions, dual.basis.T)])
    kept = primitive(product(kept[(kept != 0).any(axis=1)], rows))
    # The span of the lines is kept just if the rows of its projection matrix are. Doubled, they
    # cannot trade places with the others, which are primitive.
    if len(along):
        kept = np.vstack([kept, times(product(dual_basis(along).T, along), 2)])
    group = Group.of(distinct_rows(kept), colours, limits)
    on_dual = _linear_map(dual.basis, rays), _linear_map(rays, dual.basis)
    units = dual_basis(np.vstack([dual.basis, dual.lines]))[: len(rows)]  # rows vanish on lines
    units = Cone(units, cone.lines).cleared().rays  # so that restored rows are in normal form
    on_rows = reduced(product(dual.basis.T, rows)), _linear_map(rows, units)
    return Symmetry(
        dual, interior, Action(frame.name, group, *on_dual), Action(frame.name, group, *on_rows)
    )


def _linear_map(sources: Integers, images: Integers) -> Integers:
    """A matrix that takes independent rows to a positive multiple of their images."""
    columns = independent_rows(sources.T)
    solved = reduced(product(inverse(sources[:, columns]), images))
    whole = np.zeros((sources.shape[1], images.shape[1]), dtype=solved.dtype)
    whole[columns] = solved
    return whole


def _full_dimensional(cone: Cone, limits: Limits) -> tuple[Cone, Pointed, Integers]:
    """The cone with all of its lines stated, its dual, and a point inside that."""
    dual = Pointed.dual_of(cone)
    rows = ratios(dual.rows.ravel(), max(1, magnitude(dual.rows))).reshape(dual.rows.shape)
    guess = np.linalg.lstsq(rows, np.ones(len(rows)))[0]
    guess = np.rint(guess * 720 / np.abs(guess).max(initial=1e-300)).astype(np.int64)
    if (product(dual.rows, guess[:, None]) > 0).all():
        return cone, dual, guess
    subspace = lineality(cone, limits.deadline)
    cone = Cone(cone.rays, subspace.lines)
    dual = Pointed.dual_of(cone)
    inside = Cone(subspace.interior[None], dual.lines).normalized().rays
    return cone, dual, primitive(product(inside, dual_basis(dual.basis).T))[0]
