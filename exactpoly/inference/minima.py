"""An assignment of least energy, exactly.

Energies are rounded to a grid on which floats add without error. The pass up the tree then
leaves only near ties open, and exact arithmetic settles those on the way down.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, ctx

from exactpoly.exact.logsums import Energy, LogSum
from exactpoly.exact.rationals import to_fmpq
from exactpoly.inference.buckets import MAX_KEPT, Array, Bucket, BucketTree, possible_states
from exactpoly.models.graphs import Assignment, FactorGraph, total_energy
from exactpoly.running import NEVER, Deadline

_ROOM = 2**50
States = tuple[int, ...]  # places within the domains


def least_energy_assignment(graph: FactorGraph, deadline: Deadline = NEVER) -> Assignment | None:
    """None if every assignment has weight 0. Raises LimitError if the model is too wide."""
    domains = possible_states(graph)
    return None if domains is None else min_sum(BucketTree(graph, domains, deadline))


def min_sum(tree: BucketTree) -> Assignment | None:
    tree.require(MAX_KEPT, "; Z alone needs less")
    places = [tree.positions(index) for index in range(len(tree.scopes))]
    energies = [
        _without_constant([factor.energies[k] for k in at.ravel().tolist()])
        for factor, at in zip(tree.graph.factors, places, strict=True)
    ]
    rounded, error = _on_a_grid(energies)
    tables = [np.reshape(table, at.shape) for table, at in zip(rounded, places, strict=True)]
    messages = tree.upward(tables, np.zeros(1), np.add, lambda table: np.asarray(table.min(0)))
    if messages[-1] == math.inf:
        return None
    exact = [np.array(e, object).reshape(at.shape) for e, at in zip(energies, places, strict=True)]
    options = _near_optima(tree, tables, messages, 2 * error)
    _settle(tree, exact, options)
    chosen: dict[int, int] = {}
    for bucket, open_ in zip(tree.buckets[-2::-1], options[-2::-1], strict=True):
        chosen[bucket.variables[0]] = open_[tuple(chosen[v] for v in bucket.separator)][0]
    return tuple(int(states[chosen.get(v, 0)]) for v, states in enumerate(tree.domains))


def _without_constant(table: list[Energy]) -> list[Energy]:
    """A table that only allows and forbids needs no rounding, and so causes no near ties."""
    first, *others = [e for e in table if not isinstance(e, float)] or [Fraction(0)]
    if any(energy != first for energy in others):
        return table
    return [e if isinstance(e, float) else Fraction(0) for e in table]


def _on_a_grid(tables: list[list[Energy]]) -> tuple[list[list[float]], int]:
    """Whole multiples of one unit, and a bound in units on the error of any assignment's sum."""
    finite = [[e for e in table if not isinstance(e, float)] for table in tables]
    rationals = [[e for e in table if isinstance(e, Fraction)] for table in finite]
    if list(map(len, rationals)) == list(map(len, finite)):
        scale = math.lcm(*{e.denominator for table in rationals for e in table})
        if scale * sum(max(map(abs, table), default=0) for table in rationals) < _ROOM:
            return [[e if isinstance(e, float) else float(e * scale) for e in t] for t in tables], 0
    with ctx.workprec(128):
        balls = [[_ball(energy) for energy in table] for table in tables]
        total = arb(1)
        for table in balls:
            total += max((ball.abs_upper() for ball in table if ball.is_finite()), default=0)
        # A ball's radius is far below one unit, so its midpoint's floor errs by under 2.
        per_unit = (_ROOM / total).mid()
        units = [
            [float((ball * per_unit).mid().floor()) if ball.is_finite() else math.inf for ball in t]
            for t in balls
        ]
    return units, 2 * len(tables)


def _ball(energy: Energy) -> arb:
    if isinstance(energy, LogSum):
        return energy.ball()
    return arb(energy if isinstance(energy, float) else to_fmpq(energy))


def _sections(
    tree: BucketTree, bucket: Bucket, states: States
) -> tuple[list[tuple[int, Any]], list[tuple[int, Any]]]:
    """For each factor and child of a bucket, the states of its variables after the first."""
    at = dict(zip(bucket.separator, states, strict=True))
    factors = [(a, tuple(at[v] for v in tree.scopes[a][1:])) for a in bucket.factors]
    return factors, [
        (c, tuple(at[v] for v in tree.buckets[c].variables[2:])) for c in bucket.children
    ]


def _near_optima(
    tree: BucketTree, tables: Sequence[Array], messages: Sequence[Array], slack: int
) -> list[dict[States, list[int]]]:
    """For each bucket and each state of its separator that can arise, the states worth trying."""
    options: list[dict[States, list[int]]] = [{} if b.separator else {(): []} for b in tree.buckets]
    for bucket, open_ in zip(tree.buckets[-2::-1], options[-2::-1], strict=True):
        for states in open_:
            tree.deadline.check()
            factors, children = _sections(tree, bucket, states)
            lines = [tables[a][:, *rest] for a, rest in factors]
            lines += [messages[c][:, *rest] for c, rest in children]
            costs = sum(lines, np.zeros(tree.sizes[bucket.variables[0]]))
            near = np.flatnonzero(costs <= costs.min() + slack).tolist()
            open_[states] = near if slack and lines else near[:1]
            for child, rest in children:
                options[child].update({(state, *rest): [] for state in open_[states]})
    return options


def _settle(
    tree: BucketTree, energies: Sequence[Array], options: list[dict[States, list[int]]]
) -> None:
    """Cut each list of options down to its exact best."""
    contested = [any(len(states) > 1 for states in open_.values()) for open_ in options]
    for index in reversed(range(len(options))):  # a contest needs the energies of all below it
        for child in tree.buckets[index].children:
            contested[child] |= contested[index]
    best: dict[int, dict[States, Energy]] = {}
    for index, bucket in enumerate(tree.buckets):
        if not contested[index]:
            continue
        below = {child: best.pop(child) for child in bucket.children}
        best[index] = {}
        for states, candidates in options[index].items():
            tree.deadline.check()
            factors, children = _sections(tree, bucket, states)
            totals = {
                s: total_energy(
                    [energies[a][s, *rest] for a, rest in factors]
                    + [below[c][s, *rest] for c, rest in children]
                )
                for s in candidates
            }
            candidates[:] = [min(totals, key=totals.__getitem__)]
            best[index][states] = totals[candidates[0]]
