import math
from decimal import Decimal
from fractions import Fraction

import flint
import numpy as np
import pytest
import sympy
from hypothesis import given, strategies as st

import exactpoly as ep
from exactpoly.exact.reals import decimal_bounds

sizes = st.sampled_from([0, 1, 2**31, 2**61, 2**62, 2**63, 10**30])
whole = st.builds(
    lambda size, step, sign: sign * (size + step),
    sizes,
    st.integers(-2, 2),
    st.sampled_from([1, -1]),
)
fractions = st.builds(Fraction, whole, whole.filter(bool) | st.just(1))


@pytest.mark.parametrize(
    "tenth",
    [
        "0.1",
        ".1",
        "+1E-1",
        "10e-2",
        " 2 / 20 ",
        Decimal("0.10"),
        flint.fmpq(1, 10),
        sympy.Rational(1, 10),
    ],
)
def test_spellings_of_a_rational(tenth):
    assert ep.rational(tenth) == Fraction(1, 10)


@pytest.mark.parametrize(
    "bad", ["", ".", "1 0", "1_0", "1/0", "0x1", "nan", "\N{ARABIC-INDIC DIGIT ONE}", None]
)
def test_what_is_no_rational(bad):
    with pytest.raises(ep.InputError):
        ep.rational(bad)


def test_floats_are_refused_with_the_ways_in():
    with pytest.raises(ep.InputError, match=r"binary value.*digits"):
        ep.vector(np.array([0.5]))


def test_huge_numbers():
    with pytest.raises(ep.LimitError):
        ep.rational("1e999999999")
    assert ep.vector(["9" * 5000]).texts() == ["9" * 5000]


@given(st.lists(st.tuples(fractions, fractions), max_size=5), fractions)
def test_vectors_never_overflow(pairs, scale):
    left, right = ep.vector(a for a, _ in pairs), ep.vector(b for _, b in pairs)
    assert left + right == [a + b for a, b in pairs]
    assert left - scale * right == [a - scale * b for a, b in pairs]
    assert left @ right == sum(a * b for a, b in pairs)
    assert hash(left) == hash(tuple(a for a, _ in pairs))


@given(
    st.floats(allow_nan=False, allow_infinity=False) | st.sampled_from([0.125, 2.675, 0.285]),
    st.integers(0, 20),
)
def test_floats_round_as_their_exact_values_do(x, digits):
    assert ep.from_floats(x) == Fraction(x)
    assert ep.from_floats([x, -math.inf], digits=digits) == [round(Fraction(x), digits), -math.inf]


@given(fractions)
def test_decimal_bounds_round_outward(q):
    lower, upper = decimal_bounds(ep.Enclosure(q, q), 5)
    assert Fraction(lower) <= q <= Fraction(upper)
    assert Fraction(upper) - Fraction(lower) <= abs(q) / 10**4


def test_numpy_integers_inside_fractions_do_not_overflow():
    large = np.int64(2**40)
    entries = [Fraction(large, 3), Fraction(1, large)]
    assert ep.vector(entries) == [Fraction(2**40, 3), Fraction(1, 2**40)]
    assert ep.rational(entries[0]) ** 2 == Fraction(2**80, 9)
    assert ep.vector([2**40]) * large == [2**80]


@pytest.mark.parametrize(
    "misread",
    [
        lambda: ep.vector({0: 1, 1: 1}),
        lambda: ep.decode("example9", {0: -1, 1: -1, 2: -1}),
        lambda: ep.Vector(np.array([0.5, 1.7])),
        lambda: ep.vector([1, 2, 3]) + ep.vector([1]),
        lambda: ep.vector([1, 2, 3]) @ ep.vector([1]),
        lambda: ep.from_floats([1.0, math.nan], digits=2),
    ],
)
def test_vectors_refuse_what_they_would_misread(misread):
    with pytest.raises(ep.InputError):
        misread()


def test_from_floats_leaves_exact_numbers_exact():
    assert ep.from_floats(np.array([2**60 + 1])) == [2**60 + 1]
    assert ep.from_floats([Fraction(1, 3), 0.5, 2**60 + 1]) == ep.vector(["1/3", "1/2", 2**60 + 1])


def test_vector_arithmetic_takes_what_vector_takes():
    v = ep.vector(["1/2", 1])
    assert v + [1, "1/3"] == [1, "1/3"] + v == ep.vector(["3/2", "4/3"])  # noqa: RUF005
    assert v - (1, 1) == -((1, 1) - v) == ep.vector(["-1/2", 0])
    assert v * "0.5" == v / 2 == ep.vector(["1/4", "1/2"])
    assert v @ [2, 3] == [2, 3] @ v == 4
    for wrong in (lambda: v * 0.5, lambda: v - [0.5, 1], lambda: v - [1], lambda: v + 1):
        with pytest.raises(ep.InputError):
            wrong()
