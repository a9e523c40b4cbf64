"""Distributions over whole assignments: the model's own, glued ones, and the lifted LP."""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction

import numpy as np

from exactpoly.errors import InputError, LimitError
from exactpoly.exact.integers import Indices
from exactpoly.exact.logsums import LogSum
from exactpoly.exact.rationals import rational
from exactpoly.lp.problem import LPProblem
from exactpoly.models.factors import Constraint, Factor, WeightTable
from exactpoly.models.graphs import Assignment, FactorGraph
from exactpoly.models.marginals import Marginals
from exactpoly.models.named_graphs import ModelLike, as_graph

MAX_ENTRIES = 5_000_000  # in a list of assignments, vertices or constraints


def assignment_matrix(graph: FactorGraph, *, reduced: bool) -> Indices:
    """One row per assignment, last variable fastest; if `reduced`, per one of positive weight."""
    completed: list[list[Factor]] = [[] for _ in range(graph.n + 1)]
    for factor in graph.factors if reduced else ():
        completed[max(factor.scope, default=-1) + 1].append(factor)
    rows = np.zeros((1, 0), dtype=np.int64)
    for length, factors in enumerate(completed):
        if length:
            size = graph.sizes[length - 1]
            if len(rows) * size * length > MAX_ENTRIES:
                raise LimitError(f"listing the assignments takes more than {MAX_ENTRIES:,} entries")
            rows = np.column_stack([rows.repeat(size, axis=0), np.tile(np.arange(size), len(rows))])
        for factor in factors:
            rows = rows[np.broadcast_to(_allows(factor, rows), len(rows))]
    return rows


def entries_of(factor: Factor, assignments: Indices) -> Indices:
    """Where each assignment falls in the factor's table."""
    strides = [math.prod(factor.shape[axis + 1 :]) for axis in range(len(factor.shape))]
    return assignments[:, list(factor.scope)] @ np.array(strides, dtype=np.int64)


def _allows(factor: Factor, assignments: Indices) -> np.ndarray:
    if isinstance(factor, Constraint):
        holds = factor.holds([assignments[:, v] for v in factor.scope])
        return np.asarray(holds | isinstance(factor.cost, Fraction))
    return factor.support[entries_of(factor, assignments)]


def valid_assignments(model: ModelLike) -> list[Assignment]:
    """The assignments of positive weight, with the last variable fastest."""
    return list(map(tuple, assignment_matrix(as_graph(model), reduced=True).tolist()))


def joint_distribution(model: ModelLike) -> dict[Assignment, Fraction]:
    """Weight over Z for each valid assignment. `Marginals.of_joint` maps it to its marginals."""
    graph = as_graph(model)
    weights = {x: graph.weight(x) for x in valid_assignments(graph)}
    if not (z := sum(weights.values())):
        raise InputError("Z = 0, so the model defines no distribution")
    return {x: weight / z for x, weight in weights.items()}


def marginalize(
    joint: Mapping[Assignment, Fraction], variables: Iterable[int]
) -> dict[Assignment, Fraction]:
    """The distribution of some variables, in the order given, under a dict of assignments.

    >>> marginalize(joint_distribution("small-tree"), [2])
    {(0,): Fraction(11, 37), (1,): Fraction(26, 37)}
    """
    kept = list(variables)
    found: dict[Assignment, Fraction] = {}
    for x, mass in joint.items():
        if not all(0 <= v < len(x) for v in kept):
            raise InputError(f"the variables are numbered from 0 to {len(x) - 1}")
        states = tuple(x[v] for v in kept)
        found[states] = found.get(states, 0) + rational(mass)
    return found


def glue(point: Marginals) -> dict[Assignment, Fraction]:
    """The distribution with these marginals that is Markov on the forest.

    It is the product of the factor tables over that of the node tables, each to the power of its
    degree less 1. Assignments that meet a zero have probability 0, and are left out.
    """
    graph = point.graph
    if not graph.is_forest:
        raise InputError("gluing needs a forest; `membership` handles graphs with cycles")
    if not point.is_consistent:
        raise InputError("the tables are not locally consistent; `membership` says where")
    factors = [
        WeightTable(factor.scope, table, factor.shape)
        for factor, table in zip(graph.factors, point.factors, strict=True)
    ]
    factors += [
        WeightTable([v], [p and p ** (1 - graph.degrees[v]) for p in table], len(table))
        for v, table in enumerate(point.nodes)
    ]
    return joint_distribution(FactorGraph(graph.sizes, factors))


def lifted_lp(model: ModelLike) -> LPProblem:
    """Minimise the average energy over all distributions on `valid_assignments(model)`."""
    graph = as_graph(model)
    energies = [graph.energy(x) for x in valid_assignments(graph)]
    costs = [energy for energy in energies if isinstance(energy, LogSum | Fraction)]
    return LPProblem.of(costs, [([1] * len(costs), "=", 1)], nonnegative=True)
