"""Results and certificates as JSON, written piece by piece."""

import json
from collections.abc import Iterator, Mapping
from fractions import Fraction

from exactpoly.exact.rationals import rational_text
from exactpoly.exact.reals import Real, decimal_bounds
from exactpoly.exact.vectors import Vector

DIGITS = 40


class Encoded(str):
    """Items of a list that are JSON already, separated by commas and line ends."""


def real(value: Real | Fraction | float | None) -> dict[str, str] | None:
    """A field that is a real, whether or not this value happens to be rational or infinite."""
    if value is None:
        return None
    if not isinstance(value, Real):
        return dict.fromkeys(("lower", "upper", "exact"), str(extended(value)))
    lower, upper = decimal_bounds(value, DIGITS)
    exact = value.expression()
    return {"lower": lower, "upper": upper} | ({"exact": exact} if exact else {})


def extended(value: Fraction | float | None) -> str | None:
    """A field that is a rational or an infinity."""
    if value is None:
        return None
    return str(value) if isinstance(value, float) else rational_text(value)


def _plain(value: object) -> object:
    match value:
        case Fraction():
            return rational_text(value)
        case Vector():
            return value.texts()
        case Real():
            return real(value)
    raise TypeError(f"{type(value).__name__} has no JSON form")


dumps = json.JSONEncoder(default=_plain, allow_nan=False).encode


def json_chunks(value: object, indent: str = "") -> Iterator[str]:
    """Objects get a line per field, and iterators a line per item, which lets them stream.

    A callable is called when its turn comes: a total can follow the stream that it sums up.
    """
    inner = indent + "  "
    if callable(value):
        yield from json_chunks(value(), indent)
    elif isinstance(value, Mapping) and value:
        for count, (key, item) in enumerate(value.items()):
            yield f"{',' if count else '{'}\n{inner}{dumps(key)}: "
            yield from json_chunks(item, inner)
        yield f"\n{indent}}}"
    elif isinstance(value, Iterator):
        yield "["
        for count, item in enumerate(value):
            text = item.replace("\n", "\n" + inner) if isinstance(item, Encoded) else dumps(item)
            yield f"{',' if count else ''}\n{inner}{text}"
        yield f"\n{indent}]"
    else:
        yield dumps(value)
