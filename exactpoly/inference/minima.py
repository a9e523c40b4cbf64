"""An assignment of least energy, exactly.

Energies are rounded to a grid on which floats add without error. The pass up the tree then
leaves only near ties open, and exact arithmetic settles those on the way down.
"""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, ctx, fmpz

from exactpoly.exact.integers import Array
from exactpoly.exact.logsums import Energy, LogSum
from exactpoly.exact.rationals import to_fmpq
from exactpoly.inference.buckets import Bucket, BucketTree, possible_states
from exactpoly.models.graphs import Assignment, FactorGraph, total_energy
from exactpoly.running import NEVER, Deadline

_ROOM = 2**50
_MAX_PRIMES = 8
States = tuple[int, ...]  # places within the domains


def least_energy_assignment(graph: FactorGraph, deadline: Deadline = NEVER) -> Assignment | None:
    """None if every assignment has weight 0. Raises LimitError if the model is too wide."""
    domains = possible_states(graph)
    return None if domains is None else min_sum(BucketTree(graph, domains, deadline))


def min_sum(tree: BucketTree) -> Assignment | None:
    tree.require_second_pass()
    places = [tree.positions(index) for index in range(len(tree.scopes))]
    energies = [
        [factor.energies[k] for k in at.ravel().tolist()]
        for factor, at in zip(tree.graph.factors, places, strict=True)
    ]
    rounded, error = _on_a_grid(energies)
    tables = [np.reshape(table, at.shape) for table, at in zip(rounded, places, strict=True)]
    codes = _codes(energies) if error else None
    if codes and (messages := _with_true_ties(tree, tables, codes, 2 * error)):
        error = 0
    else:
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


def _codes(tables: list[list[Energy]]) -> list[Array] | None:
    """An integer per energy, such that sums with equal codes are equal.

    Its digits are the rational part and the exponents of the primes, so there must be few primes.
    """
    digits: dict[int, list[Array]] = {}
    for index, table in enumerate(tables):
        for place, energy in enumerate(table):
            for prime, coefficient in _parts(energy):
                if prime not in digits:
                    if len(digits) == _MAX_PRIMES:
                        return None
                    digits[prime] = [np.zeros(len(other), dtype=object) for other in tables]
                digits[prime][index][place] += coefficient
    codes, radix = [np.zeros(len(table)) for table in tables], 1
    for rows in digits.values():
        scale = math.lcm(*{digit.denominator for row in rows for digit in row})
        span = int(scale * sum(row.max() - row.min() for row in rows)) + 1
        if radix * span > _ROOM:
            return None
        for code, row in zip(codes, rows, strict=True):
            code += ((row - row.min()) * (scale * radix)).astype(float)
        radix *= span
    return codes


def _parts(energy: Energy) -> Iterator[tuple[int, Fraction]]:
    """The rational part under the key 1, and the coefficient of each logarithm."""
    if not isinstance(energy, float):
        value = LogSum.of(energy)
        yield 1, value.constant
        for n, coefficient in value.terms.items():
            for prime, count in fmpz(n).factor() if n < 2**32 else [(n, 1)]:
                yield int(prime), coefficient * count


def _with_true_ties(
    tree: BucketTree, tables: list[Array], codes: list[Array], slack: int
) -> list[Array] | None:
    """The messages, if the codes show every near tie to be a true one, which needs no settling.

    Models that repeat a few weights have far too many ties to settle one by one.
    """
    doubts = []

    def eliminate(table: Array) -> Array:
        best = np.take_along_axis(table, table.real.argmin(0, keepdims=True), 0)
        near = (table.real <= best.real + slack) & np.isfinite(table.real)
        doubts.append((near & (table.imag != best.imag)).any())
        return np.asarray(best[0])

    paired = [table.ravel() + 1j * code for table, code in zip(tables, codes, strict=True)]
    messages = tree.upward(paired, np.zeros(1, dtype=complex), np.add, eliminate)
    return None if any(doubts) else [message.real for message in messages]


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
