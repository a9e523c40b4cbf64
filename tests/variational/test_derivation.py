import pytest
import sympy

import exactpoly as ep
from exactpoly.variational import derivation, lagrangian

# Variables of degree 1, 2, 3 and 0, one of them with three states.
MIXED = ep.FactorGraph.from_weights(
    [
        ((0, 1), [1, 2, 3, 4]),
        ((1, 2), [2, 1, 1, 3, 1, 1]),
        (2, [1, 2, 5]),
        (2, [3, 1, 1]),
        ((), [2]),
    ],
    states=[2, 2, 3, 2],
)
SMALL = ep.FactorGraph.from_weights({(0, 1): [1, 2, 3, 4], 1: [2, 1]})
NODE = "(d_i - 1) * (ln(mu_i) + 1) + eta_i - sum_a(lambda_ai) = 0"


@pytest.mark.parametrize("model", [MIXED, "example9-graph", ep.ising(ep.chain(2))])
def test_both_directions_are_identities(model):
    derived = ep.derive(model)
    assert derived.forward and derived.reverse
    assert all(step.latex().count("&=") == len(step.equations) for step in derived.steps.values())


def test_the_derivatives_are_those_of_the_whole_lagrangian():
    derived = ep.derive("two-unary", symbolic=True)
    beliefs = [x for x in derived.lagrangian.free_symbols if x.name.startswith("mu")]
    slopes = {sympy.expand(derived.lagrangian.diff(x)) for x in beliefs}
    assert slopes == {sympy.expand(e.rhs) for e in derived.steps["stationarity"].equations}


def test_a_wrong_lagrangian_fails_both_directions(monkeypatch):
    def doubled(table):
        return sympy.Add(*(-2 * p * sympy.log(p) for p in table))

    monkeypatch.setattr(lagrangian, "_entropy", doubled)
    derived = derivation.derive("two-unary")
    assert not derived.forward and not derived.reverse
    assert not lagrangian.condition.__wrapped__("variable", 3).follows_from_bp


@pytest.mark.parametrize(
    "equation",
    [
        NODE,
        "mu_i ~ prod_a(exp(lambda_ai / (d_i - 1)))",
        "mu_i ~ prod_a(exp(-lambda_ai / (d_i - 1)))",  # undefined at a leaf
        "mhat_ai ~ exp(-lambda_ai)",
        "mu_i ~ prod_a(u_ai)",
        "mu_a ~ f_a * prod_i(mhat_ai)",
        "mhat_ai ~ marginal(mu_a) / mu_i",
        "mu_i = prod_a(mhat_ai)",
        "0 ~ mu_i",
    ],
)
def test_wrong_equations_are_refuted(equation):
    judged = ep.check_equation(MIXED, equation)
    assert judged.verdict == "refuted" and judged.holds is False
    found = judged.counterexample
    assert not any(ep.bethe_residuals(found.beliefs)) and judged.to_dict() and str(judged)


def test_a_counterexample_solves_all_the_conditions():
    found = ep.check_equation(MIXED, NODE).counterexample
    steps = ep.derive(MIXED, symbolic=True).steps
    for equation in (
        e for name, step in steps.items() if name != "lagrangian" for e in step.equations
    ):
        assert abs((equation.lhs - equation.rhs).xreplace(found.values).evalf(30)) < 1e-25
    sides = ep.check_equation("two-unary", NODE).counterexample.sides
    assert sympy.simplify(sides[0][0] - sides[1][0]) == sympy.log(4)


@pytest.mark.parametrize(
    ("equation", "step"),
    [
        ("-" + NODE, "stationarity"),
        ("E_a + ln(mu_a) + 1 + eta_a + sum_i(lambda_ai) = 0", "stationarity"),
        ("mu_i^(d_i - 1) ~ prod_a(u_ai)", "stationarity"),
        ("m_ia = exp(-lambda_ai)", "messages"),
        ("mu_i ~ prod_a(mhat_ai)", "beliefs"),
        ("mhat_ai ~ marginal(f_a * prod_j(m_ja))", "bp"),
        ("m_ia ~ prod_b(mhat_bi)", "bp"),
        ("mhat_ai ~ marginal(mu_a) / m_ia", None),
        ("1 = 1", None),
    ],
)
def test_right_equations_are_confirmed(equation, step):
    judged = ep.check_equation(MIXED if "d_i" in equation else SMALL, equation)
    assert (judged.verdict, judged.step) == ("equivalent" if step else "implied", step)


@pytest.mark.parametrize(
    "equation",
    [
        "mu_i",
        "mu_i = = 1",
        "2 mu_i = 1",
        "mu = 1",
        "mu_j = 1",
        "mu_i.real = 1",
        "open(1) = 1",
        "9^9^9 = 1",
    ],
)
def test_unreadable_equations(equation):
    with pytest.raises(ep.InputError):
        ep.check_equation("two-unary", equation)
