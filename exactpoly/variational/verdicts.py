"""Judging a user's equation: an identity at all stationary points, or a counterexample."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import sympy
from sympy import Symbol, expand

from exactpoly.models.graphs import FactorGraph
from exactpoly.models.marginals import Marginals
from exactpoly.models.named_graphs import ModelLike
from exactpoly.report.table import Cell, Formula, Table
from exactpoly.results import Fields, Result, Standing
from exactpoly.running import Deadline
from exactpoly.variational.counterexamples import examples, is_nonzero, stationary_values
from exactpoly.variational.derivation import bounded_lagrangian, derived_rows
from exactpoly.variational.equations import Equation, Instance
from exactpoly.variational.identities import matches, vanish
from exactpoly.variational.lagrangian import UNDEFINED, Expression, Place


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
        None if value.has(*UNDEFINED) else Formula(str(value), sympy.latex(value, ln_notation=True))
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
    for example in examples(problem, deadline):
        values = stationary_values(problem, *example)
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
    if not vanish(problem, differences, deadline):
        return EquationCheck(equation, "undecided")
    for name, rows in derived_rows(problem, deadline).items():
        if matches(problem, tables.values(), rows, parsed.proportional):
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
    both = (k for k, x in enumerate(table) if is_nonzero(x.left) and is_nonzero(x.right))
    return next(both, None)


def _fails(table: list[Instance], proportional: bool, pivot: int | None) -> bool:
    """Whether these numbers are proved to break the equation."""
    if proportional and pivot is None:  # the constant of proportionality may not be 0
        pairs = (pair for x in table for pair in ((x.left, x.right), (x.right, x.left)))
        return any(is_nonzero(a) and sympy.logcombine(expand(b)) == 0 for a, b in pairs)
    return any(map(is_nonzero, _differences(table, proportional, pivot)))
