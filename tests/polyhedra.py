"""Random small polyhedra, often degenerate, flat, unbounded or empty."""

import random
from itertools import combinations, product

import numpy as np
from hypothesis import strategies as st

from exactpoly.polytopes.polyhedron import Polyhedron

NUMBERS = st.sampled_from([0, 0, 0, 1, 1, -1, -1, 2, -2, 3, "1/2", "-2/3", 10**20 + 1])


def rows(n, most):
    return st.lists(st.lists(NUMBERS, min_size=n, max_size=n), max_size=most)


@st.composite
def by_constraints(draw, n=None):
    n = draw(st.integers(0, 4)) if n is None else n
    upper, equal = draw(rows(n + 1, 8)), draw(rows(n + 1, 1))
    return Polyhedron.from_inequalities(
        [row[1:] for row in upper],
        [row[0] for row in upper],
        equations=[row[1:] for row in equal],
        values=[row[0] for row in equal],
        ambient_dimension=n,
    )


@st.composite
def by_generators(draw, n=None):
    n = draw(st.integers(0, 4)) if n is None else n
    points, rays, lines = (draw(rows(n, most)) for most in (7, 3, 1))
    return Polyhedron.from_generators(points, rays=rays, lines=lines, ambient_dimension=n)


def polyhedra(n=None):
    return by_constraints(n) | by_generators(n)


def cube(n):
    return Polyhedron.from_inequalities(
        np.vstack([np.eye(n, dtype=int), -np.eye(n, dtype=int)]), [1] * n + [0] * n
    )


def cut_polytope(n):
    sides = product((0, 1), repeat=n - 1)
    cuts = [[a ^ b for a, b in combinations((0, *side), 2)] for side in sides]
    return Polyhedron.from_generators(cuts)


def random_polyhedron(seed, *, symmetric=False):
    """In up to six coordinates. If symmetric, it is kept by rotating the first few of them."""
    draw = random.Random(seed)
    n, feasible = draw.randint(1, 6), draw.random() < 0.8
    huge = draw.choice([1, 1, 1, 10**3, 2**20 + 1, 2**31 - 1, 2**62, 10**30 + 7])
    values = [0, 0, 0, 1, 1, -1, -1, 2, huge, -huge]
    turned = draw.randint(1, n) if symmetric else 1

    def some(most):
        firsts = [draw.choices(values, k=n + 1) for _ in range(draw.randint(0, most))]
        return [
            [abs(b) if feasible else b, *a[k:turned], *a[:k], *a[turned:]]
            for b, *a in firsts
            for k in range(turned)
        ]

    many, few, rare = some(16 // turned), some(draw.choice([0, 3])), some(draw.choice([0, 0, 1]))
    if draw.random() < 0.2:  # equations or lines that are not stated as such
        few += [[-entry for entry in row] for row in few[:turned]]
    if draw.random() < 0.5:
        points, rays, lines = ([row[1:] for row in rows] for rows in (many, few, rare))
        return Polyhedron.from_generators(points, rays=rays, lines=lines, ambient_dimension=n)
    return Polyhedron.from_inequalities(
        [row[1:] for row in many + few],
        [row[0] for row in many + few],
        equations=[row[1:] for row in rare],
        values=[row[0] for row in rare],
        ambient_dimension=n,
    )
