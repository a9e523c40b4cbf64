"""Reading a user's version of an equation, for every factor, variable or edge of a graph."""

import ast
import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sympy import Add, Integer, Mul, Rational, exp, log

from exactpoly.errors import InputError
from exactpoly.exact.rationals import rational
from exactpoly.variational.lagrangian import Expression, Lagrangian, Place

MAX_LENGTH, MAX_POWER = 1000, 64

_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_NAME = re.compile(r"(mu|eta|f|E)_[ab]|(mu|eta|d)_[ij]|(lambda|u|mhat)_[ab][ij]|m_[ij][ab]")
_HELP = (
    "use mu_i, mu_a, f_a, E_a, d_i, eta_i, eta_a, lambda_ai, u_ai, m_ia, mhat_ai; ln, exp, "
    "marginal; and sum_ or prod_ followed by a, b, i or j"
)

Scope = dict[Any, Any]  # the letters a, b, i, j to indices, and variables to their states


@dataclass(frozen=True)
class Instance:
    """Both sides at one place. Instances that share `table` differ only in their states."""

    place: Place
    left: Expression
    right: Expression

    @property
    def table(self) -> Place:
        return self.place[:-1]


class Equation:
    """Two sides joined by ``=``, or by ``~`` for "proportional over the states"."""

    def __init__(self, text: str) -> None:
        plain = text.translate({0x221D: "~", 0x2212: "-", ord("^"): "**"}).replace("==", "=")
        sides = re.split("[=~]", plain)
        if len(sides) != 2 or len(text) > MAX_LENGTH:
            raise InputError(f"an equation has one = or one ~, and at most {MAX_LENGTH} characters")
        self.proportional = "~" in plain
        try:
            self._sides = [_parsed(" ".join(side.split())) for side in sides]
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise InputError(f"cannot read the equation {text!r}; write products with *") from None

    def instances(self, problem: Lagrangian) -> list[Instance]:
        """Over the first kind of place that binds all the indices."""
        for scopes in _scopes(problem):
            try:
                found = [
                    Instance(place, *(_value(side, scope, problem) for side in self._sides))
                    for place, scope in scopes
                ]
            except KeyError:
                continue
            if found:
                return found
        raise InputError(
            "no place in this graph fits the equation: b and j need a sum or a product, "
            "and a needs a factor"
        )


def _parsed(text: str) -> ast.expr:
    """Numbers are kept as text, since Python would round them to floats."""
    tree = ast.parse(text, mode="eval").body
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant):
            node.value = ast.get_source_segment(text, node)
    return tree


def _scopes(p: Lagrangian) -> Iterator[Iterator[tuple[Place, Scope]]]:
    yield ((("variable", i, s), {"i": i, i: s}) for i, ss in enumerate(p.states) for s in ss)
    yield (
        (("factor", a, x), {"a": a, **dict(p.members(a, x))})
        for a, xs in enumerate(p.entries)
        for x in xs
    )
    yield ((("edge", a, i, s), {"a": a, "i": i, i: s}) for a, i in p.edges for s in p.states[i])
    yield (
        (("edge", a, i, x), {"a": a, "i": i} | dict(p.members(a, x)))
        for a, i in p.edges
        for x in p.entries[a]
    )


def _value(node: ast.expr, scope: Scope, p: Lagrangian) -> Expression:
    match node:
        case ast.Constant(value=str() as number):
            return Rational(rational(number))
        case ast.Name(id=name):
            return _named(name, scope, p)
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
            return (-1 if isinstance(sign, ast.USub) else 1) * _value(operand, scope, p)
        case ast.BinOp(left=left, op=ast.Pow(), right=right):
            base, power = _value(left, scope, p), _value(right, scope, p)
            numbers = [*power.atoms(Rational), *base.atoms(Rational)]
            if any(max(abs(x.p), x.q) > MAX_POWER for x in numbers):
                raise InputError(f"a power may not hold a number beyond {MAX_POWER}")
            return base**power
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_value(left, scope, p), _value(right, scope, p))
        case ast.Call(func=ast.Name(id="ln" | "log" | "exp" as name), args=[inner], keywords=[]):
            return (exp if name == "exp" else log)(_value(inner, scope, p))
        case ast.Call(func=ast.Name(id=name), args=[inner], keywords=[]):
            terms = (_value(inner, scope | bound, p) for bound in _range(name, scope, p))
            return (Mul if name.startswith("prod") else Add)(*terms)
    raise InputError(f"cannot read {ast.unparse(node)!r}; {_HELP}")


def _range(name: str, scope: Scope, p: Lagrangian) -> list[Scope]:
    if name == "marginal":
        a, i = scope["a"], scope["i"]
        return [dict(p.members(a, x)) for x in p.fibre(a, i, scope[i])]
    if not re.fullmatch("(sum|prod)_[abij]", name):
        raise InputError(f"unknown function {name}; {_HELP}")
    letter = name[-1]
    indices = (
        p.graph.factors_of[scope["i"]] if letter in "ab" else p.graph.factors[scope["a"]].scope
    )
    skipped = scope[{"b": "a", "j": "i"}[letter]] if letter in "bj" else None
    return [{letter: index} for index in indices if index != skipped]


def _named(name: str, scope: Scope, p: Lagrangian) -> Expression:
    if not _NAME.fullmatch(name):
        raise InputError(f"unknown name {name}; {_HELP}")
    stem, letters = name.split("_")
    a, i = (next((scope[c] for c in letters if c in kind), None) for kind in ("ab", "ij"))
    if a is None and i is not None:
        return {
            "mu": p.belief(i, scope[i]),
            "eta": p.variable_multiplier(i),
            "d": Integer(p.graph.degrees[i]),
        }[stem]
    if a is not None and i is not None:
        if i not in p.graph.factors[a].scope:
            raise InputError(f"{name} is used where the factor does not contain the variable")
        symbol = {"m": p.cavity, "mhat": p.message}.get(stem, p.multiplier)(a, i, scope[i])
        return exp(-symbol) if stem == "u" else symbol
    a = scope[letters]
    if stem == "eta":
        return p.factor_multiplier(a)
    x = tuple(scope[i] for i in p.graph.factors[a].scope)
    return {"mu": p.factor_belief(a, x), "f": p.weight(a, x), "E": -log(p.weight(a, x))}[stem]
