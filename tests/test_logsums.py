import math
import pickle
import random
from fractions import Fraction as F

import pytest
from flint import arb, ctx
from hypothesis import given, strategies as st

from exactpoly.check import Rejected, logsums as checker
from exactpoly.errors import InputError, LimitError
from exactpoly.exact.logsums import LogSum, ln

arguments = st.builds(F, st.integers(1, 40), st.integers(1, 12))
terms = st.lists(st.tuples(st.integers(-4, 4), arguments), max_size=6)


def build(pairs):
    return LogSum.combination([q for q, _ in pairs], [ln(r) for _, r in pairs])


def product(pairs):
    return math.prod((r**q for q, r in pairs), start=F(1))


@given(terms, terms)
def test_order_is_that_of_the_products(left, right):
    a, b, p, q = build(left), build(right), product(left), product(right)
    assert (a < b, a <= b, a == b, a != b, a > b) == (p < q, p <= q, p == q, p != q, p > q)
    assert a == ln(p) and hash(a) == hash(ln(p)) and a.exp() == p and bool(a) == (p != 1)
    assert checker.sign(checker.log_sum(a.as_data()) - checker.ln(q)) == (p > q) - (p < q)
    assert checker.log_sum(a.as_data()) == checker.ln(p)


@given(terms, st.fractions(-5, 5, max_denominator=9), st.integers(1, 5))
def test_expression_and_bounds_give_the_value(pairs, constant, divisor):
    import sympy

    value = constant + build(pairs) / divisor
    truth = sympy.Rational(constant) + sympy.log(sympy.Rational(product(pairs))) / divisor
    assert abs(sympy.N(sympy.sympify(value.expression()) - truth, 60)) < 1e-50
    for lower, upper in (value.bounds(100), checker.bounds(checker.log_sum(value.as_data()))):
        assert sympy.Rational(lower) <= truth <= sympy.Rational(upper)
        assert upper - lower < F(1, 2**90)


def test_rationals_and_infinities_mix_in():
    zero = ln(6) - ln(2) - ln(3)
    assert zero + F(1, 2) == F(1, 2) and hash(1 + zero) == hash(1) and zero.bounds() == (0, 0)
    assert F(1, 2) * ln(4) == ln(2) and 1 - ln(2) > 0 and F(7, 10) > ln(2) == abs(-ln(2))
    assert -math.inf < ln(2) < math.inf == ln(2) + math.inf == math.inf - ln(2)
    assert pickle.loads(pickle.dumps(ln(5) / 3)) == ln(5) / 3
    assert ln(2) != "ln(2)"


def test_floats_and_bad_arguments_are_refused():
    for operation in (lambda: ln(2) + 0.5, lambda: ln(2) * 0.5, lambda: ln(2) < 0.5):
        with pytest.raises(TypeError):
            operation()
    for argument in (0, -1, 0.5):
        with pytest.raises(InputError):
            ln(argument)
    with pytest.raises(InputError):
        LogSum.combination([1], [ln(2), ln(3)])
    with pytest.raises(LimitError):
        (ln(2) * 10**30).exp()


def test_near_ties_are_decided():
    tiny = F(1, 10**400)
    for log, sign in ((ln, LogSum.sign), (checker.ln, checker.sign)):
        assert sign(log(1 + tiny) - tiny) == -1
        assert sign(log(1 + tiny) - tiny + tiny**2) == 1
        assert sign(tiny**100 * (log(3) - log(2))) == 1


def test_long_ties_need_no_factoring():
    rng = random.Random(0)
    numbers = [rng.getrandbits(200) | 1 for _ in range(300)]
    value = LogSum.sum(ln(F(a * b, c)) for a, b, c in zip(*[iter(numbers)] * 3, strict=True))
    value -= LogSum.combination([1, 1, -1] * 100, map(ln, numbers))
    assert value == 0 and checker.log_sum(value.as_data()) == 0
    assert value + F(1, 10**90) * ln(2) > 0


@pytest.mark.parametrize(
    ("value", "text", "latex"),
    [
        (ln(1), "0", "0"),
        (ln(3564) - ln(5), "ln(3564/5)", r"\ln \frac{3564}{5}"),
        (-ln(37), "-ln(37)", r"-\ln 37"),
        (F(4, 3) * ln(2) - ln(3), "4/3*ln(2) - ln(3)", r"\frac{4}{3}\ln 2 - \ln 3"),
    ],
)
def test_written_forms(value, text, latex):
    assert (value.expression(), value.latex()) == (text, latex)


@given(st.integers(1, 2**300) | st.integers(1, 5000), st.sampled_from([20, 64, 128, 700]))
def test_the_checkers_logarithm_is_enclosed(n, bits):
    lower, upper = checker.scaled_ln(n, bits)
    with ctx.workprec(1000):
        assert lower < arb(n).log() * 2**bits < upper < lower + 2000


@pytest.mark.parametrize("logs", [[["1", "0"]], [["1", "-2"]], [["1"]], [[1, "2"]], None])
def test_the_checker_rejects_malformed_sums(logs):
    with pytest.raises(Rejected):
        checker.log_sum({"constant": "0", "logs": logs})


@pytest.mark.parametrize("digits", [20, 75, 400])
def test_the_checker_describes_tiny_numbers_by_their_own_digits(digits):
    tiny = checker.ln(2 * 10**digits + 5) - checker.ln(2 * 10**digits)
    assert checker.describe(tiny) == f"about 2.50000000000000E-{digits}"
    scaled = checker.ln(2) * F(-1, 10**digits)
    assert checker.describe(scaled) == f"about -6.93147180559945E-{digits + 1}"


@pytest.mark.parametrize(("bits", "step"), [(1, 1), (128, 1), (2**14, 341)])
def test_the_checkers_small_logarithms_keep_their_promise(bits, step):
    with ctx.workprec(bits + 64):
        for n in range(1, 1024, step):
            assert abs(arb(n).log() * 2**bits - checker._small_ln(n, bits)) < 2
