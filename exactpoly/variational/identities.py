"""Whether an equation holds at all stationary points, and whether it is a step in disguise."""

from collections.abc import Iterable
from typing import Any

import sympy
from sympy import Rational, expand, log

from exactpoly.running import Deadline
from exactpoly.variational.derivation import Rows
from exactpoly.variational.equations import Instance
from exactpoly.variational.lagrangian import (
    UNDEFINED,
    Expression,
    Lagrangian,
    Place,
    Values,
    definitions,
    root,
    solved,
)


def vanish(p: Lagrangian, expressions: Iterable[Expression], deadline: Deadline) -> bool:
    """On the set of all stationary points of all models, which has a rational parametrisation."""
    defined, solutions = definitions(p), {}
    for i, around in enumerate(p.graph.factors_of):
        for s in p.states[i]:
            slope = p.derivative(p.belief(i, s)).xreplace(defined)
            if around:
                solutions[p.cavity(around[0], i, s)] = solved(slope, p.cavity(around[0], i, s))[1]
            else:
                solutions[p.belief(i, s)] = share = Rational(1, len(p.states[i]))
                total = p.variable_multiplier(i)
                solutions[total] = root(slope.xreplace({p.belief(i, s): share}), total)
    weights = {
        p.weight(a, x): solved(
            p.derivative(p.factor_belief(a, x)).xreplace(defined), p.weight(a, x)
        )[1]
        for a, entries in enumerate(p.entries)
        for x in entries
    }
    on_polytope: Values = {}
    for expression in expressions:
        deadline.check()
        rest = expand(expression.xreplace(defined).xreplace(weights).xreplace(solutions))
        if rest != 0:
            on_polytope = on_polytope or _local_polytope(p)
            rest = expand(sympy.cancel(rest).xreplace(on_polytope))
            if rest != 0 and sympy.cancel(sympy.together(rest)) != 0:
                return False
    return True


def _local_polytope(p: Lagrangian) -> Values:
    """The beliefs that the constraints determine, in terms of the others."""
    beliefs = [p.belief(i, s) for i, states in enumerate(p.states) for s in states]
    beliefs += [p.factor_belief(a, x) for a, entries in enumerate(p.entries) for x in entries]
    multipliers = {x for part in p.parts.values() for x in part.free_symbols if not x.is_positive}
    (solution,) = sympy.linsolve([p.derivative(x) for x in multipliers], beliefs[::-1])
    return dict(zip(beliefs[::-1], solution, strict=True))


def matches(
    p: Lagrangian, tables: Iterable[list[Instance]], rows: Rows, proportional: bool
) -> bool:
    """Whether, table by table, the equation is a rearrangement of one in a step."""
    derived: dict[Place, list[Instance]] = {}
    for place, left, right in rows:
        if place:
            derived.setdefault(place, []).append(Instance(place, sympy.S(left), sympy.S(right)))
    multipliers = {x: value for x, value in definitions(p).items() if not x.is_positive}
    telling = False
    for table in tables:
        if any(x.place not in derived for x in table):
            return False
        rivals = zip(*(derived[x.place] for x in table), strict=True)
        shared = [
            form
            for rival in rivals
            for values in ({}, multipliers)
            for form in _forms(table, proportional, values) & _forms(rival, proportional, values)
        ]
        if not shared:
            return False
        telling = telling or any(map(any, shared))
    return telling


def _forms(table: Iterable[Instance], proportional: bool, values: Values) -> set[tuple[Any, ...]]:
    """The differences of the sides, and of their logarithms, each scaled to a standard size."""
    sides = [(x.left.xreplace(values), x.right.xreplace(values)) for x in table]
    plain = [expand(left - right) for left, right in sides]
    logs = [expand(log(left) - log(right)) for left, right in sides]
    forms = set()
    for form in (logs, plain) if not proportional or sides[0][0] == 0 else (logs,):
        if not any(x.has(*UNDEFINED) for x in form):
            form = [expand(x - form[0]) for x in form] if proportional else form
            forms.add(
                tuple(
                    x != 0 and expand(x / x.as_ordered_terms()[0].as_coeff_Mul()[0]) for x in form
                )
            )
    return forms
