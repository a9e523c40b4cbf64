"""The Lagrangian of the Bethe problem, and its derivatives. All later equations come from here."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from sympy import Add, Dummy, Mul, Symbol, exp, expand, log, nan, oo, zoo

from exactpoly.models.factors import WeightTable
from exactpoly.models.graphs import FactorGraph
from exactpoly.variational.network import Network, pieces

Expression = Any
Values = dict[Symbol, Expression]
States = tuple[int, ...]
Place = tuple[Any, ...]  # ("variable", i, s), ("factor", a, states) or ("edge", a, i, s)

UNDEFINED = (nan, zoo, oo, -oo)
_LATEX = {"mu": r"\mu", "eta": r"\eta", "lambda": r"\lambda", "mhat": r"\hat m"}


class Lagrangian:
    """Weights are symbols. Unless `full`, states that cannot have belief are left out."""

    def __init__(self, graph: FactorGraph, *, full: bool = True) -> None:
        self.graph = graph
        self.latex_names: dict[Symbol, str] = {}
        self.states = [list(range(size)) for size in graph.sizes]
        self.entries = [list(factor.states()) for factor in graph.factors]
        if not full:
            network = Network(graph)
            live = list(pieces(network.live(network.support), graph.node_starts))
            self.states = [np.flatnonzero(mask).tolist() for mask in live]
            for a, factor in enumerate(graph.factors):
                allowed = (x for x, ok in zip(self.entries[a], factor.support, strict=True) if ok)
                self.entries[a] = [
                    x for x in allowed if all(live[i][s] for i, s in self.members(a, x))
                ]
        self.edges = [(a, i) for a, factor in enumerate(graph.factors) for i in factor.scope]

    def members(self, a: int, x: States) -> list[tuple[int, int]]:
        return list(zip(self.graph.factors[a].scope, x, strict=True))

    def fibre(self, a: int, i: int, s: int) -> list[States]:
        """The entries of factor a in which variable i has the state s."""
        place = self.graph.factors[a].scope.index(i)
        return [x for x in self.entries[a] if x[place] == s]

    # Symbols. Factor k is written ak, and variable k is written ik.

    def symbol(self, stem: str, *owners: str, at: int | States | None = None) -> Symbol:
        states = "" if at is None else f"({','.join(map(str, np.atleast_1d(at)))})"
        sign = {"real" if stem in ("eta", "lambda", "L") else "positive": True}
        symbol = Symbol(f"{stem}_{''.join(owners)}{states}", **sign)
        index = r" \to ".join(f"{owner[0]}_{{{owner[1:]}}}" for owner in owners)
        self.latex_names[symbol] = f"{_LATEX.get(stem, stem)}_{{{index}}}{states}"
        return symbol

    def weight(self, a: int, x: States) -> Symbol:
        return self.symbol("f", f"a{a}", at=x)

    def factor_belief(self, a: int, x: States) -> Symbol:
        return self.symbol("mu", f"a{a}", at=x)

    def belief(self, i: int, s: int) -> Symbol:
        return self.symbol("mu", f"i{i}", at=s)

    def factor_multiplier(self, a: int) -> Symbol:
        return self.symbol("eta", f"a{a}")

    def variable_multiplier(self, i: int) -> Symbol:
        return self.symbol("eta", f"i{i}")

    def multiplier(self, a: int, i: int, s: int) -> Symbol:
        return self.symbol("lambda", f"a{a}", f"i{i}", at=s)

    def cavity(self, a: int, i: int, s: int) -> Symbol:
        return self.symbol("m", f"i{i}", f"a{a}", at=s)

    def message(self, a: int, i: int, s: int) -> Symbol:
        return self.symbol("mhat", f"a{a}", f"i{i}", at=s)

    # The definition

    @cached_property
    def parts(self) -> dict[Symbol, Expression]:
        """Average energy, minus the Bethe entropy, plus each constraint times its multiplier."""
        parts = {}
        for a, entries in enumerate(self.entries):
            table = [self.factor_belief(a, x) for x in entries]
            energy = Add(*(-self.factor_belief(a, x) * log(self.weight(a, x)) for x in entries))
            constraint = self.factor_multiplier(a) * (Add(*table) - 1)
            parts[self.symbol("L", f"a{a}")] = energy - _entropy(table) + constraint
        for i, degree in enumerate(self.graph.degrees):
            table = [self.belief(i, s) for s in self.states[i]]
            constraint = self.variable_multiplier(i) * (Add(*table) - 1)
            parts[self.symbol("L", f"i{i}")] = (degree - 1) * _entropy(table) + constraint
        for a, i in self.edges:
            terms = (
                self.multiplier(a, i, s)
                * (
                    Add(*(self.factor_belief(a, x) for x in self.fibre(a, i, s)))
                    - self.belief(i, s)
                )
                for s in self.states[i]
            )
            parts[self.symbol("L", f"a{a}", f"i{i}")] = Add(*terms)
        return parts

    @cached_property
    def _terms(self) -> dict[Symbol, list[Expression]]:
        terms = defaultdict(list)
        for part in self.parts.values():
            for term in Add.make_args(part):
                for symbol in term.free_symbols:
                    terms[symbol].append(term)
        return terms

    def derivative(self, symbol: Symbol) -> Expression:
        return Add(*(term.diff(symbol) for term in self._terms[symbol]))

    # Beliefs as BP defines them, up to their normalisers

    def factor_product(self, a: int, x: States, without: int | None = None) -> Expression:
        cavities = (self.cavity(a, i, s) for i, s in self.members(a, x) if i != without)
        return Mul(self.weight(a, x), *cavities)

    def variable_product(self, i: int, s: int, without: int | None = None) -> Expression:
        return Mul(*(self.message(a, i, s) for a in self.graph.factors_of[i] if a != without))

    def absorbed(self, place: Place) -> Expression:
        """The derivative in a belief, when beliefs and multipliers come from a BP fixed point.

        A multiplier is then minus the logarithm of a cavity. If no symbol of a state is left,
        the multiplier of the normalisation absorbs the rest, and the derivative is 0.
        """
        kind, k, x = place
        if kind == "factor":
            belief, product = self.factor_belief(k, x), self.factor_product(k, x)
            values = {
                self.multiplier(k, i, s): -log(self.cavity(k, i, s)) for i, s in self.members(k, x)
            }
        else:
            # A cavity is a multiple of the product of all messages, over the edge's own.
            belief, product = self.belief(k, x), Dummy(positive=True)
            values = {
                self.multiplier(a, k, x): -log(
                    self.symbol("c", f"i{k}", f"a{a}") * product / self.message(a, k, x)
                )
                for a in self.graph.factors_of[k]
            }
        normalizer = self.symbol("Z", f"{'a' if kind == 'factor' else 'i'}{k}")
        slope = expand(self.derivative(belief).xreplace(values | {belief: product / normalizer}))
        return (
            slope
            if kind == "factor"
            else expand(slope.xreplace({product: self.variable_product(k, x)}))
        )


def _entropy(table: list[Symbol]) -> Expression:
    return Add(*(-p * log(p) for p in table))


def root(linear: Expression, symbol: Symbol) -> Expression:
    return -linear.xreplace({symbol: 0}) / linear.diff(symbol)


def definitions(p: Lagrangian) -> Values:
    """Multipliers and messages, in terms of cavities."""
    values = {}
    for a, i in p.edges:
        for s in p.states[i]:
            values[p.multiplier(a, i, s)] = -log(p.cavity(a, i, s))
            values[p.message(a, i, s)] = p.belief(i, s) / p.cavity(a, i, s)
    return values


def stateless(expression: Expression) -> bool:
    return not any(symbol.name.endswith(")") for symbol in expression.free_symbols)


def solved(expression: Expression, symbol: Symbol) -> tuple[int, Expression]:
    """k >= 0 and r with symbol^k = r, from an expression = 0 that is linear in log(symbol)."""
    expression = expand(expression)
    power = expression.coeff(log(symbol))
    rest = expression - power * log(symbol)
    return abs(int(power)), exp(-rest if power > 0 else rest)


@dataclass(frozen=True)
class Condition:
    """A derivative in one belief: its constant, and the coefficients of its other terms."""

    constant: int
    log_belief: int
    log_weight: int
    normalization: int
    multipliers: tuple[int, ...]
    follows_from_bp: bool


@cache
def condition(kind: str, count: int) -> Condition:
    """For a "factor" on `count` variables, or a "variable" in `count` factors.

    Nothing else matters to the derivative, so it is taken on the smallest such graph.
    """
    if kind == "factor":
        local = Lagrangian(FactorGraph([1] * count, [WeightTable(range(count), [1], 1)]))
        state: Any = (0,) * count
        belief, total = local.factor_belief(0, state), local.factor_multiplier(0)
    else:
        local, state = Lagrangian(FactorGraph([1], [WeightTable([0], [1], 1)] * count)), 0
        belief, total = local.belief(0, 0), local.variable_multiplier(0)
    terms = expand(local.derivative(belief)).as_coefficients_dict()
    named = [
        int(terms.pop(term, 0)) for term in (1, log(belief), log(local.weight(0, state)), total)
    ]
    multipliers = tuple(int(terms.pop(local.multiplier(a, i, 0), 0)) for a, i in local.edges)
    follows = not terms and stateless(local.absorbed((kind, 0, state)))
    return Condition(named[0], named[1], named[2], named[3], multipliers, follows)
