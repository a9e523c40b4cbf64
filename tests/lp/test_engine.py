import random
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from exactpoly.exact.sparse import SparseMatrix
from exactpoly.exact.systems import SingularError, SquareSystem
from exactpoly.exact.vectors import vector
from exactpoly.lp.basis import Hint
from exactpoly.lp.outcomes import Infeasible, Optimal, Unbounded
from exactpoly.lp.program import Bounds, LinearProgram
from exactpoly.lp.solver import Solver, solve_from

seeds = st.integers(0, 10**9).map(random.Random)


def program(costs, rows, row_bounds, column_bounds):
    matrix = SparseMatrix.from_rows([dict(enumerate(row)) for row in rows], len(costs))
    return LinearProgram(vector(costs), matrix, Bounds.of(row_bounds), Bounds.of(column_bounds))


def random_program(rng, exponents=(0,)):
    def number():
        return rng.randint(-2, 2) * Fraction(10) ** rng.choice(exponents)

    def interval():
        return [end if rng.random() < 0.6 else None for end in sorted([number(), number()])]

    width, height = rng.randint(0, 5), rng.randint(0, 6)
    rows = [vector(number() for _ in range(width)).numerators.tolist() for _ in range(height)]
    costs = [number() for _ in range(width)]
    return program(costs, rows, [interval() for _ in rows], [interval() for _ in costs])


def assert_proved(lp, outcome):
    """Weak duality in plain Fractions, sharing no arithmetic with the engine."""
    rows, bounds = list(lp.matrix), lp.variable_bounds
    lower = [b if there else None for b, there in zip(bounds.lower, bounds.has_lower, strict=True)]
    upper = [b if there else None for b, there in zip(bounds.upper, bounds.has_upper, strict=True)]

    def variables(x):
        return [*x, *(sum(a * x[j] for j, a in row.items()) for row in rows)]

    def cost(x):
        return sum(c * value for c, value in zip(lp.costs, x, strict=True))

    def dual_bound(costs):
        reduced = [*costs, *outcome.duals]
        for row, y in zip(rows, outcome.duals, strict=True):
            for j, a in row.items():
                reduced[j] -= y * a
        return sum(d * (lower[k] if d > 0 else upper[k]) for k, d in enumerate(reduced) if d)

    if isinstance(outcome, Infeasible):
        assert dual_bound([0] * lp.matrix.width) > 0
        return
    for low, value, high in zip(lower, variables(outcome.point), upper, strict=True):
        assert (low is None or low <= value) and (high is None or value <= high)
    if isinstance(outcome, Optimal):
        assert outcome.value == cost(outcome.point) == dual_bound(lp.costs)
        return
    assert cost(outcome.ray) < 0
    for low, rate, high in zip(lower, variables(outcome.ray), upper, strict=True):
        assert (low is None or rate >= 0) and (high is None or rate <= 0)


@settings(max_examples=200)
@given(seeds, st.sampled_from([(0,), (0, 0, -12, 9), (0, -400, 400)]), st.booleans())
def test_every_outcome_is_proved(rng, exponents, presolve):
    lp = random_program(rng, exponents)
    assert_proved(lp, Solver(lp, presolve=presolve).solve())


@settings(max_examples=150)
@given(seeds, st.sampled_from([0, 5]))
def test_nonsense_hints_do_no_harm(rng, refinements):
    lp = random_program(rng)
    width, height = lp.matrix.width, lp.matrix.height
    statuses = np.array([rng.randrange(4) for _ in range(width + height)], dtype=np.int64)
    culprit = rng.choice([None, *range(width + height)])
    hint = Hint(statuses, np.full(width, np.nan), np.ones(height), culprit)
    assert_proved(lp, solve_from(lp, hint, refinements=refinements))


def test_pivoting_leaves_beales_cycle():
    rows = [[1, -32, -4, 36], [1, -24, -1, 6], [0, 0, 1, 0]]
    sides = [(None, 0), (None, 0), (None, 1)]
    lp = program(["-3/4", 20, "-1/2", 6], rows, sides, [(0, None)] * 4)
    assert solve_from(lp, None, refinements=0).value == Fraction(-5, 4)


def test_a_changed_program_is_solved_again():
    lp = program([-1, -1], [[1, 2]], [(None, 2)], [(0, None)] * 2)
    solver = Solver(lp)
    assert solver.solve().point == (2, 0)
    solver.add_rows(SparseMatrix.from_rows([{0: 2, 1: 1}], 2), Bounds.of([(None, 2)]))
    assert solver.solve().point == (Fraction(2, 3), Fraction(2, 3))
    solver.set_bounds(Bounds.of([(1, 1), (1, 1)]))
    assert isinstance(solver.solve(), Infeasible)
    solver.set_bounds(lp.column_bounds)
    solver.delete_rows(np.array([0, 1]))
    assert isinstance(solver.solve(), Unbounded)


@pytest.mark.parametrize(("size", "largest"), [(3, 10**400), (12, 10**9), (60, 3), (200, 1)])
@pytest.mark.parametrize("transposed", [False, True])
def test_square_systems(size, largest, transposed):
    rng = random.Random(size)
    rows = [
        {j: rng.randint(-largest, largest) for j in rng.sample(range(size), 3)} | {i: 3 * largest}
        for i in range(size)
    ]
    matrix = SparseMatrix.from_rows(rows, size)
    right = vector(Fraction(rng.randint(-9, 9), 7) * 10 ** rng.choice([0, 50]) for _ in rows)
    found = SquareSystem(matrix).solve(right, transposed=transposed)
    stated = matrix.transposed if transposed else matrix
    assert [sum(a * found[j] for j, a in row.items()) for row in stated] == right


def test_ill_conditioned_and_singular_systems():
    almost = SparseMatrix.from_rows([{0: 10**20, 1: 10**20 + 1}, {0: 1, 1: 1}], 2)
    assert SquareSystem(almost).solve(vector([1, 0])) == (-1, 1)
    with pytest.raises(SingularError):
        SquareSystem(SparseMatrix.from_rows([{0: 1, 1: 1}] * 2, 2)).solve(vector([1, 0]))
