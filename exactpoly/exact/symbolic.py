"""An expression of sympy at a point, as a ball at Arb's working precision."""

import math
from collections.abc import Callable
from itertools import product
from typing import Any

import sympy
from flint import arb, fmpq

_CONSTANTS: dict[Any, Callable[[], arb]] = {
    sympy.pi: arb.pi,
    sympy.E: arb.const_e,
    sympy.oo: arb.pos_inf,
    -sympy.oo: arb.neg_inf,
}
_TRIGONOMETRY = map("".join, product(("", "a"), ("sin", "cos", "tan"), ("", "h")))
_OPERATIONS: dict[Any, Callable[..., Any]] = {
    sympy.Add: lambda *terms: sum(terms),
    sympy.Mul: lambda *factors: math.prod(factors),
    sympy.Pow: pow,
    sympy.Abs: abs,
    **{
        getattr(sympy, name): getattr(arb, name)
        for name in ("exp", "log", "erf", "erfc", "gamma", *_TRIGONOMETRY)
    },
}


def ball_of(value: Any, point: dict[Any, Any]) -> Any:
    """NaN for what is not real, or not known here."""
    value = point.get(value, value)
    if value.is_Rational:
        return arb(fmpq(value.p, value.q))
    if value in _CONSTANTS:
        return _CONSTANTS[value]()
    parts = (ball_of(part, point) for part in value.args)
    if value.func in _OPERATIONS:
        return _OPERATIONS[value.func](*parts)
    return arb("nan")
