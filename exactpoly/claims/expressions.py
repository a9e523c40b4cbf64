"""Comparing sympy expressions: sympy does the algebra, and Arb decides the signs of constants.

sympy's own signs come from floats. It finds acos(1 - 10^-60) <= 0, for one.
"""

from collections.abc import Callable, Iterator
from typing import Any

import sympy
from flint import ctx

from exactpoly.errors import InputError
from exactpoly.exact.logsums import LogSum
from exactpoly.exact.reals import Real
from exactpoly.exact.symbolic import ball_of

_SAMPLES = sympy.sympify("2, 3, 5, 4, 1/3, 2/7, 11/5, -2, -3, -1/3, 1, 0")


def holds(left: Any, compare: Callable[[Any, Any], Any], right: Any) -> bool:
    """Whether the relation holds for all values of the symbols. InputError if that is undecided."""
    rest = _expression(left) - _expression(right)
    # Samples come first, since sympy may take a tiny constant for 0 and simplify it away.
    signs = [sign for point in _points(rest) if (sign := _sign(rest, point))]
    if not all(compare(sign, 0) for sign in signs):
        return False
    if signs and rest.is_number:
        return True
    rest = sympy.simplify(sympy.expand(rest))
    answer = compare(_with_proved_signs(sympy.factor(rest)), sympy.S.Zero)
    if answer is True or answer is sympy.true:
        return True
    if not signs and (rest.is_Rational or answer is sympy.false):
        return False
    raise InputError(f"sympy and Arb do not decide the sign of {rest}")


def _expression(value: Any) -> Any:
    if isinstance(value, LogSum):
        return sympy.Add(value.constant, *(q * sympy.log(n) for n, q in value.terms.items()))
    if isinstance(value, Real | bool | str | tuple | frozenset | dict) or value is None:
        raise InputError(f"{value!r} cannot be compared with a sympy expression")
    return sympy.sympify(value, strict=True)


def _points(value: Any) -> Iterator[dict[Any, Any]]:
    """Some values for the symbols, within their assumptions."""
    allowed = {
        symbol: [
            x
            for x in _SAMPLES
            if all(getattr(x, f"is_{fact}") == truth for fact, truth in symbol.assumptions0.items())
        ]
        for symbol in sorted(value.free_symbols, key=str)
    }
    if all(allowed.values()):
        for turn in range(len(_SAMPLES) if allowed else 1):
            yield {s: xs[(turn + k) % len(xs)] for k, (s, xs) in enumerate(allowed.items())}


def _with_proved_signs(value: Any) -> Any:
    """Each irrational constant becomes a symbol, of which only its sign is known."""
    if value.is_Rational or value in (sympy.oo, -sympy.oo):
        return value
    if value.is_number:
        sign = _sign(value, {})
        return sign * sympy.Dummy(positive=True) if sign else sympy.Dummy()
    if value.is_Add:
        constant, rest = value.as_independent(*value.free_symbols)
        return sympy.Add(*map(_with_proved_signs, (constant, *sympy.Add.make_args(rest))))
    if value.is_Mul or value.is_Pow or isinstance(value, sympy.exp | sympy.log | sympy.Abs):
        return value.func(*map(_with_proved_signs, value.args))
    return value


def _sign(value: Any, point: dict[Any, Any]) -> int:
    """1 or -1 where a ball proves it, and otherwise 0."""
    for bits in (128, 1024, 8192):
        with ctx.workprec(bits):
            ball = ball_of(value, point)
        if ball > 0 or ball < 0:
            return 1 if ball > 0 else -1
    return 0
