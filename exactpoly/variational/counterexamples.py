"""Rational stationary points, at which a user's equation may be seen to fail."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from flint import ctx
from sympy import Rational

from exactpoly.errors import LimitError
from exactpoly.exact.symbolic import ball_of
from exactpoly.models.graphs import FactorGraph
from exactpoly.models.marginals import Marginals
from exactpoly.running import Deadline
from exactpoly.variational.lagrangian import (
    UNDEFINED,
    Expression,
    Lagrangian,
    Values,
    definitions,
    root,
)
from exactpoly.variational.network import Edge
from exactpoly.variational.planting import planted, random_beliefs
from exactpoly.variational.solve import bethe


def examples(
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


def stationary_values(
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
    values |= {symbol: value.xreplace(values) for symbol, value in definitions(p).items()}
    totals = [(p.factor_multiplier(a), p.factor_belief(a, xs[0])) for a, xs in enumerate(p.entries)]
    totals += [(p.variable_multiplier(i), p.belief(i, 0)) for i in range(p.graph.n)]
    for total, belief in totals:
        values[total] = root(p.derivative(belief).xreplace(values), total)
    return values


def is_nonzero(value: Expression) -> bool:
    """Proved, by a ball; or undefined, as after a division by d_i - 1 at a leaf."""
    with ctx.workprec(256):
        return value.has(*UNDEFINED) or bool(abs(ball_of(value, {})) > 0)
