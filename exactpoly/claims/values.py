"""The values that claims compare: brought to one form, compared exactly, and shown."""

import math
import numbers
import operator
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, fmpq, fmpz

from exactpoly.errors import InputError
from exactpoly.exact.rationals import rational
from exactpoly.exact.reals import Enclosure, Real
from exactpoly.models.codes import Code
from exactpoly.models.graphs import FactorGraph
from exactpoly.models.marginals import Marginals
from exactpoly.polytopes.polyhedron import Polyhedron
from exactpoly.report.cells import approximation, cell_text
from exactpoly.report.mathematics import decimals
from exactpoly.report.table import Cell, Formula, Phrase

RELATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
SHOWN_ITEMS = 12
_LISTED_COORDINATES = 4

_SPELLED = re.compile(r"-?\d+[/.]\d+")  # not "011", which may be a word
_NUMBERS = (Fraction, float, Real)
_EXACT = (bool, str, Enum, Polyhedron, Code, FactorGraph, Marginals)


def normal(value: Any) -> Any:
    """Rationals become Fractions, sequences tuples and sets frozensets. Floats are refused."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, bool) or (isinstance(value, float) and math.isinf(value)):
        return value
    if isinstance(value, str):
        return rational(value) if _SPELLED.fullmatch(value) else value
    if isinstance(value, numbers.Real | Decimal | fmpq | fmpz):
        return rational(value)
    if isinstance(value, arb):
        return Enclosure.of(value)
    if isinstance(value, Mapping):
        return {normal(key): normal(item) for key, item in value.items()}
    if isinstance(value, Set):
        return frozenset(map(normal, value))
    if isinstance(value, Sequence | Iterator | type({}.values())):
        return tuple(map(normal, value))
    return _normal_expression(value) if _symbolic(value) else value


def _symbolic(value: object) -> bool:
    sympy = sys.modules.get("sympy")
    return sympy is not None and isinstance(value, sympy.Expr | sympy.MatrixBase)


def _normal_expression(value: Any) -> Any:
    import sympy

    if value.has(sympy.Float):
        raise InputError(f"{value} contains a float, so it cannot be compared exactly")
    if value.has(sympy.nan, sympy.zoo):
        raise InputError(f"{value} is undefined")
    if value in (sympy.oo, -sympy.oo):
        return float(value)
    return normal(value.tolist()) if isinstance(value, sympy.MatrixBase) else value


def related(left: Any, relation: str, right: Any) -> bool:
    """Decide a relation between normal values, or raise InputError. Never guess "no"."""
    if relation == "=" and right is None:
        return left is None
    if left is None:  # an undecided answer, or a forgotten `return`
        raise InputError(f"the value is None, which says nothing about {text(right)}")
    if _symbolic(left) or _symbolic(right):
        from exactpoly.claims.expressions import holds

        return holds(left, RELATIONS[relation], right)
    if isinstance(left, _NUMBERS) and isinstance(right, _NUMBERS):
        return _related_numbers(left, relation, right)
    if not (isinstance(left, type(right)) or isinstance(right, type(left))):
        raise InputError(f"{text(left)} and {text(right)} are not values of one kind")
    if isinstance(left, tuple | dict) and relation != "=":
        raise InputError(f"use .each to compare a list with {relation}")
    if isinstance(left, frozenset):
        return _related_sets(left, relation, right)
    if isinstance(left, dict):
        same_keys = _related_sets(frozenset(left), "=", frozenset(right))
        return same_keys and all(related(left[k], "=", right[k]) for k in left)
    if isinstance(left, tuple):
        pairs = zip(left, right, strict=False)
        return len(left) == len(right) and all(related(x, "=", y) for x, y in pairs)
    if not isinstance(left, _EXACT):  # its own == could rest on floats, or on identity
        raise InputError(f"a {type(left).__name__} cannot be compared exactly; compare its parts")
    if relation != "=" and not isinstance(left, Polyhedron):
        raise InputError(f"{text(left)} and {text(right)} have no order; give them as numbers")
    return bool(RELATIONS[relation](left, right))


def _related_numbers(left: Any, relation: str, right: Any) -> bool:
    compare = RELATIONS[relation]
    for bits in (128, 1024):
        (low, high), (other_low, other_high) = (
            x.bounds(bits) if isinstance(x, Real) else (x, x) for x in (left, right)
        )
        if high < other_low or other_high < low or (low == high and other_low == other_high):
            return bool(compare(low, other_low))
        if relation != "=" and compare(low, other_high) == compare(high, other_low):
            return bool(compare(low, other_high))
        kinds = {type(x) for x in (left, right) if isinstance(x, Real)}
        if len(kinds) == 1 and kinds.isdisjoint({Enclosure}):  # one exact kind decides ties itself
            return bool(compare(left, right))
    raise InputError(f"the bounds do not decide {text(left)} {relation} {text(right)}")


def _related_sets(left: frozenset[Any], relation: str, right: frozenset[Any]) -> bool:
    compare = RELATIONS[relation]
    kinds = set(_leaf_kinds(left)) | set(_leaf_kinds(right))
    if kinds <= {Fraction, float} or kinds == {str}:  # only for these do hashes tell the truth
        return bool(compare(left, right))
    below, above = (all(contains(b, x) for x in a) for a, b in ((left, right), (right, left)))
    return (below or above) and bool(compare(above, below))


def _leaf_kinds(value: Any) -> Iterator[type]:
    if isinstance(value, tuple | frozenset):
        for item in value:
            yield from _leaf_kinds(item)
    else:
        yield type(value)


def contains(container: Any, value: Any) -> bool:
    if isinstance(container, Polyhedron):
        return value in container
    if isinstance(container, Enclosure):
        return related(value, ">=", container.lower) and related(value, "<=", container.upper)
    if not isinstance(container, tuple | frozenset | dict):
        raise InputError(f"{text(container)} is not a list, a set or a polyhedron")
    return any(related(value, "=", item) for item in container)


def shown(value: Any) -> Cell:
    """A normal value as a table cell, the same on every run. Long lists are cut short."""
    if isinstance(value, Real) and (exact := value.expression()):
        # "ln(2) = 0.69..." would read badly next to a relation.
        digits, formula = approximation(value), Formula(exact, value.latex() or exact)
        low, high = value.bounds()
        return (
            formula
            if low == high
            else Phrase(formula, Formula(f"({digits})", f"({decimals(digits)})"))
        )
    if value is None or isinstance(value, (bool, str, Formula, *_NUMBERS)):
        return value
    if isinstance(value, tuple):
        rest = [f"... {len(value)} in all"] * (len(value) > SHOWN_ITEMS)
        return (*map(shown, value[:SHOWN_ITEMS]), *rest)
    if isinstance(value, frozenset):
        return shown(tuple(sorted(value, key=text)))
    if isinstance(value, dict):
        return shown(tuple(value.items()))
    if isinstance(value, Polyhedron):
        return _described(value)
    if _symbolic(value):
        import sympy

        return Formula(str(value), sympy.latex(value, ln_notation=True))
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))


def _described(polyhedron: Polyhedron) -> Cell:
    n = polyhedron.ambient_dimension
    if n > _LISTED_COORDINATES:  # where enumerating vertices could cost more than the claim
        return f"a polyhedron in {n} coordinates"
    if polyhedron.is_empty or not polyhedron.is_bounded:
        return "the empty set" if polyhedron.is_empty else "an unbounded polyhedron"
    return Phrase("the hull of", shown(normal(polyhedron.vertices)))


def text(value: Any) -> str:
    return cell_text(shown(value))
