"""Single rationals: the ways in from users' values, and the ways out to text and flint."""

import numbers
import re
import reprlib
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpz

from exactpoly.errors import InputError, LimitError

MAX_DIGITS = 100_000
MAX_EXPONENT = 10_000

RationalLike = int | Fraction | Decimal | str | fmpq | fmpz | numbers.Rational

_RATIO = re.compile(r"([+-]?)(\d+)\s*/\s*(\d+)", re.ASCII)
_DECIMAL = re.compile(r"([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?", re.ASCII)


def rational(value: object) -> Fraction:
    """The value as a Fraction. A float is refused, since it rarely is the number meant.

    >>> rational("0.1"), rational("-2/6")
    (Fraction(1, 10), Fraction(-1, 3))
    """
    # A Fraction made of numpy integers keeps them, and its arithmetic would overflow.
    if isinstance(value, Fraction) and type(value.numerator) is type(value.denominator) is int:
        return value
    if isinstance(value, int):
        return Fraction(value)
    if isinstance(value, str | Decimal):
        return _parse(str(value))
    if isinstance(value, numbers.Rational | fmpq | fmpz):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, numbers.Real):
        raise InputError(
            f"the float {value} is not exact input: use exactpoly.from_floats(x) for its exact "
            "binary value, or exactpoly.from_floats(x, digits=4) to round it"
        )
    raise InputError(f"{_quote(repr(value))} is not a rational number")


def in_order(values: object) -> Iterable[Any]:
    """The entries of a vector. Iterating over a dict or a set would give the wrong numbers."""
    if isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable):
        raise InputError(f"expected a sequence of numbers, not {reprlib.repr(values)}")
    return values


def _parse(text: str) -> Fraction:
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    if len(text) > 2 * MAX_DIGITS:
        raise LimitError(f"{_quote(text)} has more than {MAX_DIGITS:,} digits")
    if match := _DECIMAL.fullmatch(text):
        sign, whole, decimals, exponent = match.groups("")
        if exponent and abs(fmpz(exponent.lstrip("+"))) > MAX_EXPONENT:
            raise LimitError(f"the exponent of {_quote(text)} is beyond {MAX_EXPONENT:,}")
        shift = int(exponent or 0) - len(decimals)
        top, bottom = int(fmpz(whole + decimals)) * 10 ** max(shift, 0), 10 ** max(-shift, 0)
    elif match := _RATIO.fullmatch(text):
        sign, top, bottom = match[1], int(fmpz(match[2])), int(fmpz(match[3]))
        if not bottom:
            raise InputError(f"{_quote(text)} divides by zero")
    else:
        raise InputError(f"{_quote(text)} is not a number")
    return Fraction(-top if sign == "-" else top, bottom)


def _quote(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:37] + "...")


def to_fmpq(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def rational_text(value: Fraction | int) -> str:
    """``p/q`` or ``p``. Goes through flint because ``str`` refuses more than 4300 digits."""
    return str(to_fmpq(value))
