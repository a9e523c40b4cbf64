"""From the Lagrangian to the BP equations and back, with every step computed by sympy."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import sympy
from sympy import Add, Eq, Rational, Symbol, exp, expand, log

from exactpoly.errors import InputError, LimitError
from exactpoly.models.named_graphs import ModelLike, as_graph
from exactpoly.report.table import Formula, Table
from exactpoly.results import Fields, Result, Standing
from exactpoly.running import Deadline
from exactpoly.variational.lagrangian import Expression, Lagrangian, Place, solved, stateless

MAX_SYMBOLS = 5000

Rows = list[tuple[Place | None, Expression, Expression]]

_TITLES = {
    "lagrangian": "The Lagrangian is the sum of these parts",
    "stationarity": "Its derivatives in the beliefs vanish",
    "constraints": "Its derivatives in the multipliers vanish",
    "multiplicative": "Multiplicative form",
    "messages": "Multipliers as messages",
    "beliefs": "Beliefs in terms of messages",
    "bp": "The BP equations",
}


@dataclass(frozen=True)
class Step:
    """One stage of the derivation, as sympy equations."""

    name: str
    equations: tuple[Eq, ...]
    latex_names: Mapping[Symbol, str] = field(repr=False, compare=False)

    @property
    def title(self) -> str:
        return _TITLES[self.name]

    def formulas(self) -> Iterator[Formula]:
        for equation in self.equations:
            typeset = sympy.latex(
                equation, symbol_names=self.latex_names, ln_notation=True, long_frac_ratio=4
            )
            # TeX breaks no line between \left and \right.
            typeset = typeset.replace(r"\left(", "(").replace(r"\right)", ")")
            yield Formula(f"{equation.lhs} = {equation.rhs}".replace("**", "^"), typeset)

    def latex(self) -> str:
        lines = " \\\\\n".join(f.latex.replace(" = ", " &= ", 1) for f in self.formulas())
        return f"\\begin{{align*}}\n{lines}\n\\end{{align*}}"

    _repr_latex_ = latex

    def __str__(self) -> str:
        return "\n".join(formula.text for formula in self.formulas())


@dataclass(frozen=True)
class Derivation(Result):
    """`forward`: stationary points give BP fixed points. `reverse`: the converse.

    Both are verified as identities on this graph, for all positive weights on the support.
    """

    steps: Mapping[str, Step]
    forward: bool
    reverse: bool

    @property
    def lagrangian(self) -> Expression:
        return Add(*(equation.rhs for equation in self.steps["lagrangian"].equations))

    @property
    def standing(self) -> Standing:
        return Standing.EXACT

    def fields(self) -> Fields:
        steps = (
            {"name": step.name, "title": step.title, "equations": list(map(vars, step.formulas()))}
            for step in self.steps.values()
        )
        return {"forward": self.forward, "reverse": self.reverse, "steps": steps}

    def tables(self) -> Iterator[Table]:
        for step in self.steps.values():
            yield Table(step.title, ["equation"], [[formula] for formula in step.formulas()])
        facts = {
            "stationary points give BP fixed points": self.forward,
            "BP fixed points give stationary points": self.reverse,
        }
        yield Table.of_facts("Verified as identities on this graph", facts)


def derive(
    model: ModelLike, *, symbolic: bool = False, time_limit: float | None = None
) -> Derivation:
    """Derive the BP equations from the Bethe problem. With `symbolic`, the weights stay symbols.

    >>> print(derive("two-unary").steps["stationarity"].equations[-1].rhs)
    eta_i0 - lambda_a0i0(1) - lambda_a1i0(1) - log(mu_i0(1)) - 1
    """
    deadline = Deadline(time_limit)
    problem = bounded_lagrangian(model, full=symbolic)
    rows = derived_rows(problem, deadline)
    weights: dict[Symbol, Any] = {}
    for a, factor in enumerate(() if symbolic else problem.graph.factors):
        for x in problem.entries[a]:
            weight = factor.weight(x)
            exact = exp(-Rational(factor.energy(x))) if weight is None else Rational(weight)
            weights[problem.weight(a, x)] = exact
    steps = {}
    for name, found in rows.items():
        deadline.check()
        equations = (
            Eq(left, sympy.S(right).xreplace(weights), evaluate=False) for _, left, right in found
        )
        steps[name] = Step(name, tuple(equations), problem.latex_names)
    return Derivation(steps, _forward(problem, rows, deadline), _reverse(problem, rows, deadline))


def bounded_lagrangian(model: ModelLike, *, full: bool = True) -> Lagrangian:
    graph = as_graph(model)
    if sum(graph.sizes) + sum(factor.size for factor in graph.factors) > MAX_SYMBOLS:
        raise LimitError(f"a symbolic derivation takes at most {MAX_SYMBOLS:,} table entries")
    problem = Lagrangian(graph, full=full)
    if not all(problem.states) or not all(problem.entries):
        raise InputError("Z = 0, so no beliefs have finite free energy; try symbolic weights")
    return problem


def derived_rows(p: Lagrangian, deadline: Deadline) -> dict[str, Rows]:
    """Each step's equations, and the place that each is about."""
    rows: dict[str, Rows] = {name: [] for name in _TITLES}
    rows["lagrangian"] += [(None, name, part) for name, part in p.parts.items()]
    beliefs = {
        ("factor", a, x): p.factor_belief(a, x) for a, xs in enumerate(p.entries) for x in xs
    }
    slots = [(a, i, s) for a, i in p.edges for s in p.states[i]]
    variables = {("variable", i, s): p.belief(i, s) for i, ss in enumerate(p.states) for s in ss}
    slopes, forms = {}, {}
    for place, belief in [*beliefs.items(), *variables.items()]:
        deadline.check()
        slopes[belief] = p.derivative(belief)
        power, forms[belief] = solved(slopes[belief], belief)
        rows["stationarity"].append((place, 0, slopes[belief]))
        rows["multiplicative"].append((place, belief**power, forms[belief]))
    totals = [
        *map(p.factor_multiplier, range(len(p.entries))),
        *map(p.variable_multiplier, range(p.graph.n)),
    ]
    rows["constraints"] += [(None, 0, p.derivative(total)) for total in totals]

    # A cavity is whatever the multiplier contributes to its factor's belief. The message is the
    # rest of the variable's belief.
    by_cavities, by_messages = {}, {}
    for a, i, s in slots:
        multiplier, cavity = p.multiplier(a, i, s), p.cavity(a, i, s)
        form = expand(forms[p.factor_belief(a, p.fibre(a, i, s)[0])])
        share = form.as_independent(multiplier, as_Add=False)[1]
        by_cavities[multiplier] = log(cavity) / log(share).coeff(multiplier)
        by_messages[cavity] = p.belief(i, s) / p.message(a, i, s)
        rows["messages"].append((("edge", a, i, s), cavity, share))
        rows["messages"].append((("edge", a, i, s), p.message(a, i, s), p.belief(i, s) / cavity))
    for place, belief in [*beliefs.items(), *variables.items()]:
        deadline.check()
        slope = slopes[belief].xreplace(by_cavities)
        power, forms[belief] = solved(
            slope if place in beliefs else slope.xreplace(by_messages), belief
        )
        rows["beliefs"].append((place, belief**power, forms[belief]))
    for a, i, s in slots:
        deadline.check()
        edge, belief = ("edge", a, i, s), p.belief(i, s)
        cavity, message = p.cavity(a, i, s), p.message(a, i, s)
        constraint = p.derivative(p.multiplier(a, i, s))
        marginal = -constraint.xreplace({belief: 0}) / constraint.coeff(belief)
        update = Add(*(term / cavity for term in Add.make_args(marginal.xreplace(forms))))
        rows["constraints"].append((edge, belief, marginal))
        rows["bp"] += [
            (edge, message, sympy.factor_terms(update)),
            (edge, cavity, forms[belief] / message),
        ]
    return rows


def _forward(p: Lagrangian, rows: dict[str, Rows], deadline: Deadline) -> bool:
    """The derived beliefs and updates are BP's, times constants that no state affects."""
    constants: dict[Place, Expression] = {}
    for place, left, right in rows["beliefs"]:
        kind, k, x = place or ()
        constant = right / (p.factor_product if kind == "factor" else p.variable_product)(k, x)
        if not (left.is_Symbol and stateless(constant)):
            return False
        if constants.setdefault((kind, k), constant) != constant:
            return False
    for place, left, right in rows["bp"]:
        deadline.check()
        _, a, i, s = place or ()
        if left == p.message(a, i, s):
            wanted = constants["factor", a] * _factor_update(p, a, i, s)
        else:
            wanted = constants["variable", i] * p.variable_product(i, s, a)
        if expand(right - wanted) != 0:
            return False
    return True


def _reverse(p: Lagrangian, rows: dict[str, Rows], deadline: Deadline) -> bool:
    """At a fixed point, one multiplier per table makes its derivatives 0, and the tables agree."""
    rests: dict[Place, Expression] = {}
    for place, *_ in rows["stationarity"]:
        deadline.check()
        rest = p.absorbed(place or ())
        if not stateless(rest) or rests.setdefault((place or ())[:2], rest) != rest:
            return False
    # Two distributions are equal if they are proportional, so constants can be left out.
    for place, _, marginal in rows["constraints"]:
        if place:
            _, a, i, s = place
            tables = {p.factor_belief(a, x): p.factor_product(a, x) for x in p.fibre(a, i, s)}
            summed = marginal.xreplace(tables).xreplace(
                {p.cavity(a, i, s): p.variable_product(i, s, a)}
            )
            belief = p.variable_product(i, s).xreplace(
                {p.message(a, i, s): _factor_update(p, a, i, s)}
            )
            if expand(summed - belief) != 0:
                return False
    return True


def _factor_update(p: Lagrangian, a: int, i: int, s: int) -> Expression:
    return Add(*(p.factor_product(a, x, i) for x in p.fibre(a, i, s)))
