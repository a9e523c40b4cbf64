"""The helpers that the claims in proofs/ rely on. `exactpoly prove proofs` runs the claims."""

import math
from fractions import Fraction

import pytest
from hypothesis import given, strategies as st

import exactpoly as ep


@given(st.fractions(), st.integers(0, 8))
def test_enclose_is_short_and_holds_the_value(value, places):
    lower, upper = ep.enclose(value, places).bounds()
    assert lower < value < upper
    assert (upper - lower) * 10**places == 2
    assert (lower * 10**places).denominator == 1


def test_enclose_hides_noise_around_a_round_number():
    noise = Fraction(1, 10**12)
    assert ep.enclose(Fraction(1, 2) - noise) == ep.enclose(Fraction(1, 2) + noise)


def test_enclose_takes_reals_and_infinities_but_no_other_floats():
    assert ep.enclose(ep.ln(2), 2) == ep.Enclosure(Fraction("0.68"), Fraction("0.70"))
    assert ep.enclose(ep.Enclosure(-math.inf, Fraction(3)), 0).bounds() == (-math.inf, 4)
    with pytest.raises(ep.InputError):
        ep.enclose(0.5)


def test_marginalize_agrees_with_elimination_and_keeps_the_order_given():
    joint, exact = ep.joint_distribution("small-tree"), ep.infer("small-tree")
    assert list(ep.marginalize(joint, [0, 1]).values()) == exact.factors[0]
    assert ep.marginalize(joint, [1, 0])[1, 0] == exact.factors[0][0b01]
    assert ep.marginalize(joint, []) == {(): 1}


@pytest.mark.parametrize("variable", [-1, 3])
def test_marginalize_refuses_unknown_variables(variable):
    with pytest.raises(ep.InputError, match="from 0 to 2"):
        ep.marginalize(ep.joint_distribution("small-tree"), [variable])
