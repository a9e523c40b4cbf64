"""Models that have a chosen point of the local polytope as a BP fixed point."""

import math
import random
from dataclasses import replace
from fractions import Fraction

from exactpoly.errors import InputError
from exactpoly.exact.vectors import Vector, vector
from exactpoly.models.factors import WeightTable
from exactpoly.models.graphs import FactorGraph
from exactpoly.models.marginals import Marginals
from exactpoly.models.named_graphs import ModelLike, as_graph
from exactpoly.variational.network import Edge


def plant(beliefs: Marginals, *, seed: int | None = None) -> FactorGraph:
    """Positive integer weights on the same graph, with a fixed point that has these beliefs.

    The model's distribution is determined by the beliefs. `seed` only shifts weight between
    neighbouring factors, which hides the answer. A variable in no factor gets a unary one,
    unless its belief is uniform.
    """
    return planted(beliefs, seed)[0]


def planted(beliefs: Marginals, seed: int | None) -> tuple[FactorGraph, dict[Edge, list[Fraction]]]:
    """Also gives the fixed point's cavities."""
    if not isinstance(beliefs, Marginals) or not beliefs.is_consistent:
        raise InputError("expected beliefs in the local polytope, as Marginals")
    if 0 in beliefs.vector.numerators:
        raise InputError("every belief must be positive")
    graph, rng = beliefs.graph, random.Random(seed)
    cavities, extra = {}, []
    for i, (belief, around) in enumerate(zip(beliefs.nodes, graph.factors_of, strict=True)):
        if not around and len(set(belief)) > 1:
            extra.append(WeightTable([i], belief.primitive(), len(belief)))
        rest = list(belief)
        for a in around:  # any messages whose product is the belief
            message = [Fraction(1 if seed is None else rng.randint(1, 3)) for _ in belief]
            message = rest if a == around[-1] else message
            rest = [left / part for left, part in zip(rest, message, strict=True)]
            cavities[a, i] = [whole / part for whole, part in zip(belief, message, strict=True)]
    factors = []
    for a, (factor, table) in enumerate(zip(graph.factors, beliefs.factors, strict=True)):
        weights = (
            mass / math.prod(cavities[a, i][s] for i, s in zip(factor.scope, x, strict=True))
            for x, mass in zip(factor.states(), table, strict=True)
        )
        factors.append(WeightTable(factor.scope, vector(weights).primitive(), factor.shape))
    return replace(graph, factors=(*factors, *extra)), cavities


def random_beliefs(model: ModelLike, *, seed: int, contrast: int = 4) -> Marginals:
    """An interior point: the marginals of a mixture of two product distributions.

    Their odds are up to `contrast`. Large ones make strong correlations, and unstable points.
    """
    if contrast < 1:
        raise InputError("the contrast must be at least 1")
    graph, rng = as_graph(model), random.Random(seed)

    def table(size: int, degree: int) -> Vector:
        odds = vector(
            rng.choice([1, rng.randint(1, contrast)]) if degree else 1 for _ in range(size)
        )
        return odds * (1 / sum(odds, Fraction()))

    first, second = (
        Marginals.of(graph, nodes=map(table, graph.sizes, graph.degrees)) for _ in "12"
    )
    return Marginals.of_vector(graph, (first.vector + second.vector) * Fraction(1, 2))
