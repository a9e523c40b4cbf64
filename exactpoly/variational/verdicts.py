"""Judging a user's equation: an identity at all stationary points, or a counterexample."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Literal

import sympy
from flint import arb, ctx
from sympy import Rational, Symbol, expand, log

from exactpoly.errors import LimitError
from exactpoly.exact.rationals import to_fmpq
from exactpoly.models.graphs import FactorGraph
from exactpoly.models.marginals import Marginals
from exactpoly.models.named_graphs import ModelLike
from exactpoly.report.table import Cell, Formula, Table
from exactpoly.results import Fields, Result, Standing
from exactpoly.running import Deadline
from exactpoly.variational.derivation import Rows, bounded_lagrangian, derived_rows
from exactpoly.variational.equations import Equation, Instance
from exactpoly.variational.lagrangian import Expression, Lagrangian, Place, solved
from exactpoly.variational.network import Edge
from exactpoly.variational.planting import planted, random_beliefs
from exactpoly.variational.solve import bethe

Values = dict[Symbol, Expression]

_UNDEFINED = (sympy.nan, sympy.zoo, sympy.oo, -sympy.oo)


@dataclass(frozen=True)
class Counterexample:
    """A stationary point of `model`, with `values` for all symbols, and where the equation fails.

    `sides` has both sides by state, for one factor, variable or edge.
    """

    model: FactorGraph
    beliefs: Marginals
    values: Mapping[Symbol, Expression]
    place: Place
    sides: Mapping[Any, tuple[Expression, Expression]]
    symbols: tuple[Symbol, ...]  # those that the sides depend on


@dataclass(frozen=True)
class EquationCheck(Result):
    """The equation is `equivalent` to the derivation's `step`; or merely `implied` by it."""

    equation: str
    verdict: Literal["equivalent", "implied", "refuted", "undecided"]
    step: str | None = None
    counterexample: Counterexample | None = None

    @property
    def holds(self) -> bool | None:
        return None if self.verdict == "undecided" else self.verdict != "refuted"

    @property
    def standing(self) -> Standing:
        return Standing.INCOMPLETE if self.holds is None else Standing.EXACT

    def fields(self) -> Fields:
        found = self.counterexample
        return {
            **vars(self),
            "counterexample": found
            and {
                "model": found.model.as_data(),
                "beliefs": found.beliefs.as_data(),
                "place": found.place,
                "values": {symbol.name: str(value) for symbol, value in found.values.items()},
                "sides": [
                    {"state": x, "left": str(a), "right": str(b)}
                    for x, (a, b) in found.sides.items()
                ],
            },
        }

    def tables(self) -> Iterator[Table]:
        facts: dict[str, Cell] = {"equation": self.equation, "verdict": self.verdict}
        yield Table.of_facts("Equation", facts | ({"step": self.step} if self.step else {}))
        if found := self.counterexample:
            kind, *indices = found.place
            letters = {"variable": "i", "factor": "a", "edge": "ai"}[kind]
            where = "".join(f"{letter}{k}" for letter, k in zip(letters, indices, strict=True))
            sides = [(x, *map(_formula, pair)) for x, pair in found.sides.items()]
            yield Table(f"Counterexample at the {kind} {where}", ["state", "left", "right"], sides)
            values = [(symbol.name, _formula(found.values[symbol])) for symbol in found.symbols]
            yield Table("At this stationary point", ["symbol", "value"], values)
            weights = [(a, f.scope, f.weights) for a, f in enumerate(found.model.factors)]
            yield Table("Of this model", ["factor", "scope", "weights"], weights)


def _formula(value: Expression) -> Cell:
    return (
        None
        if value.has(*_UNDEFINED)
        else Formula(str(value), sympy.latex(value, ln_notation=True))
    )


def check_equation(
    model: ModelLike, equation: str, *, time_limit: float | None = None
) -> EquationCheck:
    """Whether an equation holds at every stationary point, for all positive weights on this graph.

    >>> wrong = "(d_i - 1) * (ln(mu_i) + 1) + eta_i - sum_a(lambda_ai) = 0"
    >>> [check_equation("two-unary", text).verdict for text in (wrong, "-" + wrong)]
    ['refuted', 'equivalent']
    """
    deadline, problem, parsed = Deadline(time_limit), bounded_lagrangian(model), Equation(equation)
    tables: dict[Place, list[Instance]] = {}
    for instance in parsed.instances(problem):
        tables.setdefault(instance.table, []).append(instance)
    pivots: dict[Place, int] = {}
    for example in _examples(problem, deadline):
        values = _stationary_values(problem, *example)
        for place, table in tables.items():
            deadline.check()
            at = [
                replace(x, left=x.left.xreplace(values), right=x.right.xreplace(values))
                for x in table
            ]
            if (pivot := _pivot(at) if parsed.proportional else None) is not None:
                pivots[place] = pivot
            if _fails(at, parsed.proportional, pivot):
                sides = {x.place[-1]: (expand(x.left), expand(x.right)) for x in at}
                used = set().union(*(x.left.free_symbols | x.right.free_symbols for x in table))
                found = Counterexample(
                    *example[:2], values, place, sides, tuple(sorted(used, key=str))
                )
                return EquationCheck(equation, "refuted", counterexample=found)
    differences = (
        d
        for place, table in tables.items()
        for d in _differences(table, parsed.proportional, pivots.get(place))
    )
    if not _vanish(problem, differences, deadline):
        return EquationCheck(equation, "undecided")
    for name, rows in derived_rows(problem, deadline).items():
        if _matches(problem, tables.values(), rows, parsed.proportional):
            return EquationCheck(equation, "equivalent", name)
    return EquationCheck(equation, "implied")


def _differences(table: list[Instance], proportional: bool, pivot: int | None) -> list[Expression]:
    """What must be 0. Without a `pivot`, a state where both sides are not 0, all of them must."""
    if not proportional:
        return [x.left - x.right for x in table]
    if pivot is None:
        return [side for x in table for side in (x.left, x.right)]
    return [x.left * table[pivot].right - table[pivot].left * x.right for x in table]


def _pivot(table: list[Instance]) -> int | None:
    both = (k for k, x in enumerate(table) if _is_nonzero(x.left) and _is_nonzero(x.right))
    return next(both, None)


def _fails(table: list[Instance], proportional: bool, pivot: int | None) -> bool:
    """Whether these numbers are proved to break the equation."""
    if proportional and pivot is None:  # the constant of proportionality may not be 0
        pairs = (pair for x in table for pair in ((x.left, x.right), (x.right, x.left)))
        return any(_is_nonzero(a) and sympy.logcombine(expand(b)) == 0 for a, b in pairs)
    return any(map(_is_nonzero, _differences(table, proportional, pivot)))


# Counterexamples


def _examples(
    p: Lagrangian, deadline: Deadline
) -> Iterator[tuple[FactorGraph, Marginals, dict[Edge, Any]]]:
    """The model itself, if it has a rational fixed point, and then others on the same graph."""
    graph = p.graph
    if graph.has_rational_weights and graph.support.all():
        with suppress(LimitError):
            point = bethe(graph, max_degree=1).fixed_points[0]
            if point.kind == "rational" and point.marginals.vector.denominator < 10**12:
                yield graph, point.marginals, point.variable_messages
    for seed, contrast in enumerate((3, 5, 20, 1000)):
        deadline.check()
        beliefs = random_beliefs(graph, seed=seed, contrast=contrast)
        model, cavities = planted(beliefs, seed)
        yield model, replace(beliefs, graph=model), cavities


def _stationary_values(
    p: Lagrangian, model: FactorGraph, beliefs: Marginals, cavities: dict[Edge, Any]
) -> Values:
    values: Values = {}
    for a, entries in enumerate(p.entries):
        for x, mass in zip(entries, beliefs.factors[a], strict=True):
            values[p.weight(a, x)] = Rational(model.factors[a].weight(x))
            values[p.factor_belief(a, x)] = Rational(mass)
    values |= {
        p.belief(i, s): Rational(b)
        for i, row in enumerate(beliefs.nodes)
        for s, b in enumerate(row)
    }
    values |= {
        p.cavity(a, i, s): Rational(m)
        for (a, i), row in cavities.items()
        for s, m in enumerate(row)
    }
    values |= {symbol: value.xreplace(values) for symbol, value in _definitions(p).items()}
    totals = [(p.factor_multiplier(a), p.factor_belief(a, xs[0])) for a, xs in enumerate(p.entries)]
    totals += [(p.variable_multiplier(i), p.belief(i, 0)) for i in range(p.graph.n)]
    for total, belief in totals:
        values[total] = _root(p.derivative(belief).xreplace(values), total)
    return values


def _root(linear: Expression, symbol: Symbol) -> Expression:
    return -linear.xreplace({symbol: 0}) / linear.diff(symbol)


def _definitions(p: Lagrangian) -> Values:
    """Multipliers and messages, in terms of cavities."""
    values = {}
    for a, i in p.edges:
        for s in p.states[i]:
            values[p.multiplier(a, i, s)] = -log(p.cavity(a, i, s))
            values[p.message(a, i, s)] = p.belief(i, s) / p.cavity(a, i, s)
    return values


def _is_nonzero(value: Expression) -> bool:
    """Proved, by a ball; or undefined, as after a division by d_i - 1 at a leaf."""
    with ctx.workprec(256):
        return value.has(*_UNDEFINED) or bool(abs(_ball(value)) > 0)


def _ball(value: Expression) -> arb:
    if value.is_Rational:
        return arb(to_fmpq(Fraction(value.p, value.q)))
    parts = [_ball(part) for part in value.args]
    match value:
        case sympy.Add():
            return sum(parts, arb(0))
        case sympy.Mul():
            return math.prod(parts, start=arb(1))
        case sympy.Pow():
            return parts[0] ** parts[1]
        case sympy.exp() | sympy.log():
            return getattr(parts[0], value.func.__name__)()  # type: ignore[no-any-return]
    return arb(1).exp() if value is sympy.E else arb("nan")


# Identities


def _vanish(p: Lagrangian, expressions: Iterable[Expression], deadline: Deadline) -> bool:
    """On the set of all stationary points of all models, which has a rational parametrisation."""
    definitions, solutions = _definitions(p), {}
    for i, around in enumerate(p.graph.factors_of):
        for s in p.states[i]:
            slope = p.derivative(p.belief(i, s)).xreplace(definitions)
            if around:
                solutions[p.cavity(around[0], i, s)] = solved(slope, p.cavity(around[0], i, s))[1]
            else:
                solutions[p.belief(i, s)] = share = Rational(1, len(p.states[i]))
                total = p.variable_multiplier(i)
                solutions[total] = _root(slope.xreplace({p.belief(i, s): share}), total)
    weights = {
        p.weight(a, x): solved(
            p.derivative(p.factor_belief(a, x)).xreplace(definitions), p.weight(a, x)
        )[1]
        for a, entries in enumerate(p.entries)
        for x in entries
    }
    on_polytope: Values = {}
    for expression in expressions:
        deadline.check()
        rest = expand(expression.xreplace(definitions).xreplace(weights).xreplace(solutions))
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


def _matches(
    p: Lagrangian, tables: Iterable[list[Instance]], rows: Rows, proportional: bool
) -> bool:
    """Whether, table by table, the equation is a rearrangement of one in a step."""
    derived: dict[Place, list[Instance]] = {}
    for place, left, right in rows:
        if place:
            derived.setdefault(place, []).append(Instance(place, sympy.S(left), sympy.S(right)))
    multipliers = {x: value for x, value in _definitions(p).items() if not x.is_positive}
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
        if not any(x.has(*_UNDEFINED) for x in form):
            form = [expand(x - form[0]) for x in form] if proportional else form
            forms.add(
                tuple(
                    x != 0 and expand(x / x.as_ordered_terms()[0].as_coeff_Mul()[0]) for x in form
                )
            )
    return forms
