"""Section 7.6: Sudoku. Coordinate 4c + d is the share of digit d in cell c of a 4 by 4 grid."""

from fractions import Fraction
from functools import cache
from itertools import product

from lectures import normalised, pfister

import exactpoly as ep

BLANK = ep.Sudoku("." * 16).graph()
UNITS = [factor.scope for factor in BLANK.factors]
HALVES = ["24", "14", "23", "13", "3", "12", "4", "12", "1", "23", "23", "4", "24", "34", "1", "23"]
FRACTIONAL = [normalised([int(digit in cell) for digit in "1234"]) for cell in HALVES]
UNIFORM = ep.vector(["1/4"] * 64)


def sums(units):
    """The sets of coordinates that (7.7) to (7.10) make sum to 1."""
    cells = [[4 * cell + digit for digit in range(4)] for cell in sorted(set().union(*units))]
    return cells + [[4 * cell + digit for cell in unit] for unit in units for digit in range(4)]


def polytope(groups, n):
    """The nonnegative points at which every group of coordinates sums to 1."""
    signs = [[-int(i == j) for j in range(n)] for i in range(n)]
    rows = [[int(j in group) for j in range(n)] for group in groups]
    return ep.Polyhedron.from_inequalities(signs, [0] * n, equations=rows, values=[1] * len(rows))


BASIC_LP, ONE_UNIT = polytope(sums(UNITS), 64), polytope(sums(UNITS[:1]), 16)


@cache
def grids():
    return ep.valid_assignments(BLANK)


def indicators(grid):
    return tuple(int(state == digit) for state in grid for digit in range(4))


@cache
def projected_unit():
    """The reduced L of one all-different factor, on the cells' coordinates."""
    unit = ep.FactorGraph([4] * 4, [ep.AllDifferent(range(4))])
    return ep.local_polytope(unit).project(range(16))


def is_vertex(point):
    """No other feasible point has the same zeros."""
    zeros = ep.Polyhedron.from_inequalities(equations=[[int(not q) for q in point]], values=[0])
    return point in BASIC_LP and (BASIC_LP & zeros).dimension == 0


@pfister.verified(
    "sudoku-ilp",
    "The count equations have one 0/1 solution for each finished grid, and no more.",
    "(7.7) to (7.11); Remark 17",
    on="the blank 4 by 4 puzzle, exhaustively",
)
def integer_program():
    exactly_one = [int(sum(bits) == 1) for bits in product([0, 1], repeat=4)]
    program = ep.FactorGraph([2] * 64, [ep.WeightTable(s, exactly_one) for s in sums(UNITS)])
    solutions = set(ep.valid_assignments(program))
    yield ep.expect("0/1 solutions, and grids", [len(solutions), len(grids())]).each == 288
    common = len(solutions & {*map(indicators, grids())})
    yield ep.expect("grids among the solutions", common) == 288


@pfister.verified(
    "sudoku-counts",
    "Tables consistent with a row, column or block give each digit a total share of 1 there.",
    "Section 7.6.1",
    on="a unit of four cells",
)
def counts():
    yield ep.expect("projected L, against the count equations", projected_unit()) <= ONE_UNIT


@pfister.verified(
    "eq-7.11",
    "A clue may equally be stated by giving its digit 1, or by giving all other digits 0.",
    "(7.11)",
    on="a cell with nine digits",
)
def clues():
    cell, clue = polytope([range(9)], 9), [1] + [0] * 8
    for label, row, value in (("digit at 1", clue, 1), ("others at 0", [0] + [1] * 8, 0)):
        fixed = cell & ep.Polyhedron.from_inequalities(equations=[row], values=[value])
        yield ep.expect(label, fixed.vertices) == [clue]


@pfister.needs_hypothesis(
    "rem-17-local-polytope",
    "The basic Sudoku LP describes the local polytope.",
    "Remark 17",
    hypothesis="Each unit is one all-different factor, and L is reduced and "
    "projected to the cells.",
)
def local_polytope():
    """Section 7.6.1 has these factors in mind. A factor for each pair of cells gives a larger L."""
    pairs = ep.pairwise(ep.complete(4), [[int(i != j) for j in range(4)] for i in range(4)])
    point = ep.Marginals.of(pairs, factors=[[0, "1/2", 0, 0, "1/2"] + [0] * 11] * 6)
    allowed = point.vector in ep.local_polytope(pairs)
    yield ep.expect("pairs allow half a 1 and half a 2 everywhere", allowed).is_true()
    yield ep.refute("total share of the digit 1 there", sum(cell[0] for cell in point.nodes)) == 1
    yield ep.expect("one factor for the unit, against the counts", projected_unit()) == ONE_UNIT


@pfister.proved(
    "rem-17-pseudo-solutions",
    "The basic LP can have feasible points that are no grid.",
    "Remark 17",
    by="an example: a half-integral vertex for the blank 4 by 4 puzzle",
)
def pseudo_solutions():
    point = ep.vector([share for cell in FRACTIONAL for share in cell])
    yield ep.expect("entries", set(point)) == {0, "1/2", 1}
    yield ep.expect("it is a vertex", is_vertex(point)).is_true()


@pfister.verified(
    "rem-18-uniform",
    "For a blank puzzle, equal shares for all digits satisfy the basic LP.",
    "Remark 18",
    on="the 4 by 4 grid",
)
def uniform():
    yield ep.expect("shares of 1/4", UNIFORM).is_in(BASIC_LP)


@pfister.needs_hypothesis(
    "rem-18-analogy",
    "The point of equal shares is to Sudoku what a pseudocodeword is to a code.",
    "Remark 18",
    hypothesis="The word is taken loosely, for any fractional feasible point.",
)
def analogy():
    """Unlike the pseudocodeword of Proposition 11, this point is an average of true solutions."""
    yield ep.refute("it is a vertex, on the 4 by 4 grid", is_vertex(UNIFORM)).is_true()
    mean = {Fraction(sum(c), len(c)) for c in zip(*map(indicators, grids()), strict=True)}
    yield ep.expect("entries of the average grid", mean) == set(UNIFORM)
    yield ep.expect("it is feasible", UNIFORM in BASIC_LP).is_true()


@pfister.proved(
    "rem-18-unique-with-pseudo",
    "A puzzle can have exactly one solution and still a fractional point in its LP.",
    "Remark 18",
    by="an example: a 9 by 9 puzzle with 68 clues",
)
def unique_but_loose():
    verdict = ep.solve_sudoku(
        "175369284 694812573 382457691 ...23814. 82.145.36 413976852 2...8431. .41.23.68 738691425"
    )
    yield verdict
    yield ep.expect("solutions", verdict.solutions) == 1
    yield ep.expect("the LP has", verdict.lp) == "fractional vertex"


@pfister.proved(
    "ex-19",
    "Sudoku has points of L that no distribution on finished grids explains.",
    "Example 19",
    by="an example, set against all 288 grids of size 4",
)
def globally_impossible():
    def fits(cells, digits):
        return all(FRACTIONAL[cell][digit] for cell, digit in zip(cells, digits, strict=True))

    tables = [
        normalised([f.weight(x) * fits(f.scope, x) for x in f.states()]) for f in BLANK.factors
    ]
    point = ep.Marginals.of(BLANK, nodes=FRACTIONAL, factors=tables)
    yield ep.expect("the half-integral vertex lifts to L", point.is_consistent).is_true()
    yield ep.expect("grids that it could mix", sum(fits(range(16), grid) for grid in grids())) == 0
