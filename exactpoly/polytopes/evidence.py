"""The evidence in the certificates of `vertices` and `facets`."""

import numpy as np

from exactpoly.exact.integers import Integers
from exactpoly.exact.linalg import rank
from exactpoly.exact.vectors import Vector
from exactpoly.polytopes import triangulation
from exactpoly.polytopes.cones import Cone, product
from exactpoly.polytopes.redundancy import Lineality, Reduction, combinations, lineality
from exactpoly.polytopes.sorting import distinct_rows
from exactpoly.polytopes.triangulation import Triangulation
from exactpoly.results import Fields
from exactpoly.running import NEVER


def dependencies(subspace: Lineality) -> Fields:
    return {"dependencies": [_weighted(weights) for weights in subspace.dependencies]}


def irredundance(reduction: Reduction, listed: Integers) -> Fields:
    """Why these rows, taken from a polyhedron's own description, are not redundant."""
    place = {tuple(row): k for k, row in enumerate(reduction.cone.rays.tolist())}
    witnesses = (reduction.witnesses[place[tuple(row)]] for row in listed.tolist())
    return {
        **dependencies(reduction.lineality),
        "interior": Vector(reduction.lineality.interior),
        "witnesses": map(Vector, witnesses),
    }


def redundance(given: Cone, listed: Cone) -> Fields:
    """How the other given rows follow from the listed ones."""
    rows = Cone(given.rays, listed.lines).normalized().rays
    rows = distinct_rows(np.vstack([listed.rays, rows[(rows != 0).any(axis=1)]]))
    count = len(distinct_rows(listed.rays))
    return {"combinations": [_weighted(x) for x in combinations(listed.rays, rows[count:])]}


def boundary(given: Cone, rays: Integers) -> Triangulation | None:
    """The given cone's boundary, if the rays are all of its dual's and it has few cells."""
    if len(given.rays) > triangulation.MAX_ENTRIES + 1:  # one row may be 1 >= 0
        return None
    dimension = rank(rays)
    if dimension > triangulation.MAX_DIMENSION + 1:
        return None
    return Triangulation.if_small(product(rays, given.rays.T) == 0, dimension)


def completeness(given: Cone, cover: Triangulation) -> Fields:
    return {**dependencies(lineality(given, NEVER)), "cells": cover.cells(), "flag": cover.flag()}


def _weighted(weights: Vector) -> Fields:
    rows = np.flatnonzero(weights.numerators)
    return {"rows": rows.tolist(), "weights": weights[rows]}
