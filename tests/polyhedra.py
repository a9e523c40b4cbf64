"""Random small polyhedra, often degenerate, flat, unbounded or empty."""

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
