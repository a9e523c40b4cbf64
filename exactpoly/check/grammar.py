"""The strict grammar of certificates: no floats, no duplicate keys, no unknown fields."""

import json
import math
import re
from decimal import MAX_EMAX, MIN_EMIN, ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction
from typing import Any, NoReturn

MAX_DIGITS = 100_000

_RATIONAL = re.compile(r"(0|-?[1-9][0-9]*)(?:/([1-9][0-9]*))?")


class Unreadable(Exception):
    """The text is not a certificate."""


class Rejected(Exception):
    """The certificate does not prove its claim."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Rejected(reason)


def load(text: str) -> Any:
    def no_float(token: str) -> NoReturn:
        raise Rejected("a certificate holds no floats")

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        require(len(dict(pairs)) == len(pairs), "an object repeats a key")
        return dict(pairs)

    try:
        return json.loads(
            text, parse_float=no_float, parse_constant=no_float, object_pairs_hook=unique
        )
    except RecursionError:
        raise Unreadable("the JSON is nested too deeply") from None
    except ValueError as error:
        raise Unreadable(f"this is not valid JSON: {error}") from None


def record(value: Any, *keys: str) -> list[Any]:
    """The values of an object that has exactly these keys."""
    if not isinstance(value, dict) or value.keys() != set(keys):
        raise Rejected(f"expected an object with exactly the fields: {', '.join(keys)}")
    return [value[key] for key in keys]


def tag(value: Any, key: str, *options: str) -> str:
    """The field that says which of several shapes an object has."""
    found = value.get(key) if isinstance(value, dict) else None
    require(found in options, f"the field {key} must be one of: {', '.join(options)}")
    return str(found)


def items(value: Any, length: int | None = None) -> list[Any]:
    if not isinstance(value, list) or length not in (None, len(value)):
        raise Rejected("expected a list" + ("" if length is None else f" of length {length}"))
    return value


def boolean(value: Any) -> bool:
    require(isinstance(value, bool), "expected true or false")
    return bool(value)


def index(value: Any, stop: int) -> int:
    """An integer in range(stop)."""
    if type(value) is not int or not 0 <= value < stop:
        raise Rejected(f"expected an integer from 0 to {stop - 1}")
    return value


def indices(value: Any, stop: int) -> list[int]:
    """Distinct integers in range(stop)."""
    found = [index(item, stop) for item in items(value)]
    require(len(set(found)) == len(found), "an index is repeated")
    return found


def rational(value: Any) -> Fraction:
    return Fraction(*_ratio(value))


def _ratio(value: Any) -> tuple[int, int]:
    match = _RATIONAL.fullmatch(value) if isinstance(value, str) else None
    if not match:
        raise Rejected('expected a rational, written as a string such as "-2/3"')
    top, bottom = match.groups("1")
    if len(value) < 600:  # int() refuses text beyond a limit that can be set as low as 640
        return int(top), int(bottom)
    if max(len(top), len(bottom)) > MAX_DIGITS:
        raise Rejected(f"a number has more than {MAX_DIGITS} digits")
    return int(Decimal(top)), int(Decimal(bottom))


def rationals(value: Any, length: int | None = None) -> list[Fraction]:
    tops, bottom = scaled(value, length)
    known = {top: Fraction(top, bottom) for top in set(tops)}
    return [known[top] for top in tops]


def scaled(value: Any, length: int | None = None) -> tuple[list[int], int]:
    """A list of rationals as integers over one positive denominator, which is far quicker."""
    texts = items(value, length)
    require(set(map(type, texts)) <= {str}, "expected rationals, written as strings")
    known = {text: _ratio(text) for text in set(texts)}
    bottom = math.lcm(*{q // math.gcd(p, q) for p, q in known.values()})
    tops = {text: p * bottom // q for text, (p, q) in known.items()}
    return [tops[text] for text in texts], bottom


def show(value: Fraction | int) -> str:
    """A rational as text, of any length."""
    top, bottom = Decimal(value.numerator), Decimal(value.denominator)
    return f"{top}" if bottom == 1 else f"{top}/{bottom}"


def rounded(value: Fraction, digits: int = 15, way: str = ROUND_HALF_EVEN) -> Decimal:
    """A rational of any size, to so many significant digits."""
    return Context(digits, way, MIN_EMIN, MAX_EMAX).divide(value.numerator, value.denominator)
