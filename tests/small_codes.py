"""Small codes, and their polytopes and cones by cddlib from inequalities written out here."""

from functools import cache
from itertools import product

import cdd
import cdd.gmp
from hypothesis import strategies as st

from exactpoly.models.codes import Code


@st.composite
def codes(draw):
    n = draw(st.integers(1, 6))
    rows = st.lists(st.sampled_from([0, 1, 1]), min_size=n, max_size=n)
    checks = [[bit for bit in range(n) if row[bit]] for row in draw(st.lists(rows, max_size=4))]
    return Code(n, checks)


def _row(n, constant, terms):
    return [constant, *(terms.get(bit, 0) for bit in range(n))]


def inequalities(code, syndrome=None):
    rows = [_row(code.n, c, {bit: a}) for bit in range(code.n) for c, a in ((0, 1), (1, -1))]
    for bits, parity in zip(code.checks, syndrome or [0] * len(code.checks), strict=True):
        for pattern in product((0, 1), repeat=len(bits)):
            if sum(pattern) % 2 != parity:
                terms = {bit: 1 - 2 * one for bit, one in zip(bits, pattern, strict=True)}
                rows.append(_row(code.n, sum(pattern) - 1, terms))
    return rows


def satisfies(rows, point):
    return all(b + sum(a * x for a, x in zip(row, point, strict=True)) >= 0 for b, *row in rows)


def _generators(rows):
    matrix = cdd.gmp.matrix_from_array(rows, rep_type=cdd.RepType.INEQUALITY)
    return cdd.gmp.copy_generators(cdd.gmp.polyhedron_from_matrix(matrix)).array


@cache
def vertices(code, syndrome=None):
    return [tuple(row[1:]) for row in _generators(inequalities(code, syndrome))]


def cone_inequalities(code):
    return [row for row in inequalities(code) if row[0] == 0]


@cache
def rays(code):
    return [tuple(row[1:]) for row in _generators(cone_inequalities(code)) if row[0] == 0]
