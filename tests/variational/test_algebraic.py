from fractions import Fraction

import pytest
import sympy
from hypothesis import given, strategies as st

import exactpoly as ep

SMALL = st.integers(-6, 6)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (lambda: (5 + ep.sqrt(5)) / 10, "(5 + sqrt(5))/10"),
        (lambda: 9 - ep.sqrt(80), "9 - 4*sqrt(5)"),
        (lambda: -ep.sqrt("1/2"), "-sqrt(2)/2"),
        (lambda: ep.sqrt(2) * ep.sqrt(3), "sqrt(6)"),
        (lambda: ep.sqrt(8) / ep.sqrt(18), "2/3"),
    ],
)
def test_closed_forms(value, text):
    assert value().expression() == text


@given(SMALL, SMALL, st.sampled_from([2, 3, 8]), st.sampled_from([2, 5]))
def test_sums_across_fields_agree_with_sympy(a, b, m, n):
    ours, theirs = a * ep.sqrt(m) + b * ep.sqrt(n), a * sympy.sqrt(m) + b * sympy.sqrt(n)
    polynomial = sympy.minimal_polynomial(theirs, polys=True)
    assert list(ours.minimal_polynomial) == polynomial.all_coeffs()[::-1]
    lower, upper = ours.interval
    assert lower <= theirs <= upper and polynomial.count_roots(lower, upper) == 1
    assert ours.sign() == sympy.sign(theirs)


def test_roots_are_ordered_distinct_and_hash_by_value():
    roots = ep.Algebraic.roots([-2, 4, -1, -2, 1])  # (x - 1)^2 (x^2 - 2)
    assert roots == [-ep.sqrt(2), 1, ep.sqrt(2)]
    assert {*roots, ep.sqrt(8) / 2, Fraction(1)} == set(roots)
    close = ep.Algebraic.roots([10**40 - 2, -2 * 10**40, 10**40])
    assert close[0].interval[1] <= close[1].interval[0] and close[0] < 1 < close[1]


def test_bounds_survive_cancellation():
    tiny = (ep.sqrt(2) - 1) ** 200
    lower, upper = tiny.bounds(100)
    assert 0 < lower < upper < lower * (1 + Fraction(1, 2**98))
    assert tiny * (ep.sqrt(2) + 1) ** 200 == 1


def test_refusals():
    with pytest.raises(ep.InputError):
        ep.sqrt(-1)
    with pytest.raises(ep.InputError):
        ep.Algebraic.roots([0])
    with pytest.raises(ZeroDivisionError):
        1 / (ep.sqrt(2) - ep.sqrt(2))
