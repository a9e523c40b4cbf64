"""Tree reweighting: the entropy is at most a mixture of the entropies of forests."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from exactpoly.bounds.bound import Effort
from exactpoly.bounds.engine import Relaxation, maximize
from exactpoly.bounds.forests import (
    Mixture,
    appearances,
    balanced,
    decomposed,
    edges,
    greedy_forest,
    walk,
)
from exactpoly.bounds.interior import search
from exactpoly.bounds.objective import Objective
from exactpoly.bounds.regions import Order, Regions, Term, checked_share, mixed, require_mixture
from exactpoly.bounds.tables import Tables
from exactpoly.errors import InputError
from exactpoly.exact.integers import Floats
from exactpoly.exact.rationals import RationalLike, rational
from exactpoly.exact.vectors import VectorLike, vector
from exactpoly.models.factors import whole
from exactpoly.models.graphs import FactorGraph
from exactpoly.models.named_graphs import ModelLike, as_graph
from exactpoly.running import Deadline

_ROUNDS = 30
_STEP = 2**16  # shares move in multiples of its inverse


def trw(
    model: ModelLike,
    weights: RationalLike | VectorLike | None = None,
    *,
    forests: Iterable[tuple[RationalLike, Iterable[int]]] | None = None,
    optimize: bool = False,
    tolerance: float = 0,
    iterations: int | None = None,
    time_limit: float | None = None,
) -> Relaxation:
    """The tree-reweighted upper bound on ln Z.

    `weights` is one edge weight for all factors on several variables, or one for each; they must
    come from a mixture of forests. Or give that mixture, as pairs (share, indices of factors). By
    default the weights are as even as a few forests allow; `optimize` then tunes them to the model.

    >>> round(float(trw("golden-triangle", "2/3").value), 12)
    2.902901609609
    """
    graph, effort = as_graph(model), Effort.of(tolerance, iterations, time_limit)
    if weights is not None and forests is not None:
        raise InputError("give either weights or forests")
    tables = Tables(Regions.local(graph))
    if forests is not None:
        mixture = _given_forests(graph, forests)
    else:
        mixture = balanced(graph) if weights is None else _given(graph, weights, effort.deadline)
    if optimize and not tables.empty and edges(graph):
        mixture = _optimized(tables, mixture, effort)
    found = maximize("trw", tables, _orders(tables.regions, mixture), effort)
    return replace(found, weights=appearances(graph, mixture))


def independent(model: ModelLike) -> Relaxation:
    """The crude upper bound that gives each factor on several variables its largest weight."""
    regions = Regions.independent(as_graph(model))
    orders = _orders(regions, {frozenset(): Fraction(1)})
    return maximize("independent", Tables(regions), orders, Effort.of(0, None, None))


def _orders(regions: Regions, mixture: Mixture) -> list[Order]:
    """A forest with roots is an order: each factor is given the variable that leads to it."""
    homes: Any = regions.homes
    return [
        Order(
            share,
            [Term(v, None) if a is None else Term(homes[a], v) for a, v in walk(regions.graph, f)],
        )
        for f, share in mixture.items()
    ]


def _given(graph: FactorGraph, weights: Any, deadline: Deadline) -> Mixture:
    indices = edges(graph)
    if isinstance(weights, str) or not isinstance(weights, Iterable):
        weights = [rational(weights)] * len(indices)
    values = list(vector(weights))
    if not all(0 <= value <= 1 for value in values):
        raise InputError("an edge weight is a probability, between 0 and 1")
    if len(values) == len(graph.factors):
        values = [values[index] for index in indices]
    if len(values) != len(indices):
        raise InputError(
            f"expected {len(indices)} weights, one per factor on several variables, "
            f"not {len(values)}"
        )
    return decomposed(graph, dict(zip(indices, values, strict=True)), deadline)


def _given_forests(graph: FactorGraph, forests: Iterable[tuple[Any, Iterable[int]]]) -> Mixture:
    mixture: Mixture = {}
    for share, members in forests:
        listed = {whole(index, "a factor's index") for index in members}
        if max(listed, default=-1) >= len(graph.factors):
            raise InputError(f"the model has no factor {max(listed)}")
        forest = frozenset(listed.intersection(edges(graph)))
        if greedy_forest(graph, forest) != forest:
            raise InputError(f"the factors {sorted(forest)} contain a cycle")
        mixture[forest] = mixture.get(forest, 0) + checked_share(share)
    require_mixture(mixture.values())
    return mixture


def _optimized(tables: Tables, mixture: Mixture, effort: Effort) -> Mixture:
    """Frank-Wolfe steps. The bound is convex in the weights, with slopes minus the informations."""
    graph, rough = tables.regions.graph, replace(effort, tolerance=max(effort.tolerance, 1e-8))
    indices = edges(graph)

    def evaluate(mixture: Mixture) -> tuple[float, Floats]:
        found = search(Objective.of(tables, mixed(_orders(tables.regions, mixture))), rough)
        entropies = tables.totals(-found.point * np.log(found.point))
        informations = np.zeros(len(graph.factors))
        for index, home in zip(indices, range(graph.n, len(entropies)), strict=True):
            informations[index] = (
                entropies[list(graph.factors[index].scope)].sum() - entropies[home]
            )
        return found.bound, informations

    def worth(mixture: Mapping[frozenset[int], Fraction], informations: Floats) -> float:
        return sum(float(share) * informations[list(f)].sum() for f, share in mixture.items())

    bound, informations = evaluate(mixture)
    reach = 0.25
    for _ in range(_ROUNDS):
        target = greedy_forest(graph, sorted(indices, key=(-informations).__getitem__))
        # Mass comes from the worse half of the mixture, so that poor forests can leave it.
        mean = worth(mixture, informations)
        poor = {f: s for f, s in mixture.items() if informations[list(f)].sum() <= mean + 1e-12}
        moved = {f: _rounded(float(s) * reach, s) for f, s in poor.items()}
        direction = {f: -s for f, s in moved.items()}
        direction[target] = direction.get(target, 0) + sum(moved.values(), Fraction(0))
        slope = worth(direction, informations)
        if slope < 1e-9 or effort.deadline.expired:
            break
        shares = {f: mixture.get(f, 0) + direction.get(f, 0) for f in mixture | direction}
        trial = {forest: Fraction(share) for forest, share in shares.items() if share}
        trial_bound, trial_informations = evaluate(trial)
        # The secant through the two slopes suggests the next step.
        ratio = worth(direction, trial_informations) / slope
        reach = min(1, reach * min(max(1 / max(1 - ratio, 1e-9), 0.2), 2))
        if trial_bound < bound:
            mixture, bound, informations = trial, trial_bound, trial_informations
    return mixture


def _rounded(amount: float, most: Fraction) -> Fraction:
    return min(Fraction(int(np.ceil(amount * _STEP)), _STEP), most)
