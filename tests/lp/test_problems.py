import itertools
import random
from fractions import Fraction

import pytest
from hypothesis import given, strategies as st

import exactpoly as ep
from exactpoly.exact.logsums import ln
from tests.certificates import accepts, document, mutants, verified

seeds = st.integers(0, 10**9).map(random.Random)


def solve(*arguments, **options):
    return ep.solve_lp(ep.LPProblem.of(*arguments, **options))


@given(seeds, st.booleans(), st.sampled_from([(0,), (0, 0, -400, 400)]))
def test_agrees_with_cddlib(rng, maximize, exponents):
    cdd, gmp = pytest.importorskip("cdd"), pytest.importorskip("cdd.gmp")
    width = rng.randint(1, 4)
    costs, *rows = (
        [rng.randint(-3, 3) * Fraction(10) ** rng.choice(exponents) for _ in range(width + 1)]
        for _ in range(rng.randint(2, 9))
    )
    constraints = [(row[1:], ">=", -row[0]) for row in rows]
    solution = solve(costs[1:], constraints, maximize=maximize, constant=costs[0])
    sense = cdd.LPObjType.MAX if maximize else cdd.LPObjType.MIN
    reference = gmp.linprog_from_array([*rows, costs], sense)
    gmp.linprog_solve(reference)
    optimal = reference.status == cdd.LPStatusType.OPTIMAL
    assert solution.value == (reference.obj_value if optimal else None)
    assert verified(solution)


def test_contradictory_equations_under_a_constant_objective():
    rows = [([1, 1], "=", 1), ([1, 2], "=", 0), ([1, 0], "<=", 1), ([0, 1], "<=", 1)]
    assert "infeasible" in verified(solve([0, 0], rows, nonnegative=True))


def test_what_float_tolerances_hide():
    assert solve([1], [([1], "<=", "-1e-8")], nonnegative=True).status == "infeasible"
    assert solve(["-1e-8"], [], nonnegative=True).status == "unbounded"
    scaled = solve([1, "1e9"], [([60_000_000, "1e-9"], ">=", 1)], nonnegative=True)
    assert scaled.value == Fraction(1, 60_000_000)


@pytest.mark.parametrize("noise", [10**12, 10**400])
def test_nearly_tied_assignment_costs(noise):
    rng, size = random.Random(1), 5
    costs = [rng.randint(0, 1) + Fraction(rng.randint(-99, 99), noise) for _ in range(size**2)]
    rows = [({size * i + j: 1 for j in range(size)}, "=", 1) for i in range(size)]
    rows += [({size * i + j: 1 for i in range(size)}, "=", 1) for j in range(size)]
    orders = itertools.permutations(range(size))
    best = min(sum(costs[size * i + j] for i, j in enumerate(order)) for order in orders)
    assert solve(costs, rows, nonnegative=True).value == best


@pytest.mark.parametrize("nudge", [-1, 0, 1])
def test_logarithmic_costs_are_compared_exactly(nudge):
    whole = ln(6 + Fraction(nudge, 10**60))
    rows = [([1, 0, 1], "=", 1), ([0, 1, 1], "=", 1)]
    solution = solve([ln(2), ln(3), whole], rows, nonnegative=True)
    assert solution.value == (whole if nudge < 0 else ln(6))
    assert not nudge or solution.point[2] == (nudge < 0)
    assert "minimum about 1.7917594692" in verified(solution)


@pytest.mark.parametrize(
    ("status", "objective", "rows"),
    [
        ("optimal", [1, 1], [([3, 1], ">=", 1), ([1, "-5/2"], "<=", -1)]),
        ("infeasible", [1, 1], [([1, 2], ">=", 1), ([2, 4], "<=", 1)]),
        ("unbounded", [-1, -1], [([1, -2], "=", 1)]),
    ],
)
def test_altered_certificates_are_rejected(status, objective, rows):
    solution = solve(objective, rows)
    assert solution.status == status and verified(solution)
    for part in ("claim", "evidence"):
        assert not [path for path, copy in mutants(document(solution), part) if accepts(copy)]
    for _, copy in mutants(document(solution), "model"):
        if accepts(copy):  # then the claim holds for the altered program too
            model = copy["model"]
            stated = [
                (dict(zip(c["columns"], c["coefficients"], strict=True)), c["relation"], c["right"])
                for c in model["constraints"]
            ]
            again = solve(model["objective"], stated, constant=model["constant"])
            assert (again.status, again.value) == (status, solution.value)


def test_altered_logarithmic_certificates_are_rejected():
    certificate = document(solve([ln(2), ln(3)], [([3, 1], ">=", 1), ([1, 2], ">=", 1)]))
    assert accepts(certificate)
    for part in ("claim", "evidence"):
        assert not [path for path, copy in mutants(certificate, part) if accepts(copy)]


def test_a_short_certificate_prints_as_a_proof():
    text = solve([1, 1], [([3, 0], ">=", 1), ([1, -2], "<=", 0)]).render()
    assert "x0 - 2 x1 <= 0  -1/2" in text and "x0 + x1 >= 1/2" in text


def test_floats_and_bad_rows_are_refused():
    with pytest.raises(ep.InputError, match="from_floats"):
        solve([0.1], [])
    with pytest.raises(ep.InputError, match="2 coefficients, not 1"):
        solve([1], [([1, 1], "<=", 1)])


def test_time_limit():
    with pytest.raises(ep.TimeLimitError):
        ep.solve_lp(ep.LPProblem.of([1], [([1], ">=", 0)]), time_limit=0)


@pytest.mark.parametrize(
    ("objective", "constraint", "message"),
    [
        ({0: 5, 1: 7}, ([1, 1], ">=", 1), "sequence of numbers"),
        ("57", ([1, 1], ">=", 1), "sequence of numbers"),
        ([5, 7], ({0.5: 1}, ">=", 1), "numbered from 0 to 1"),
        ([5, 7], ({"x": 1}, ">=", 1), "numbered from 0 to 1"),
        ([5, 7], ([1, 1], 1), "a constraint is"),
    ],
)
def test_a_misshapen_problem_is_not_read_as_another(objective, constraint, message):
    with pytest.raises(ep.InputError, match=message):
        solve(objective, [constraint])
