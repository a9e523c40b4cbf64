"""The two max-product algorithms. Each ends with a reparameterisation, slot by slot."""

import math
import operator
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from exactpoly.exact.integers import Array, Indices, Mask, magnitude, starts_of
from exactpoly.exact.logsums import Energy
from exactpoly.models.graphs import Assignment
from exactpoly.relaxations.layout import Layout
from exactpoly.relaxations.numbers import Numbers
from exactpoly.relaxations.passing import batches, fields_of
from exactpoly.relaxations.program import LocalProgram
from exactpoly.running import progress

_STALLED = 1e-12  # a relative change of the messages
_TIED = 1e-9
_GRID = 720720 * 2**16  # rounding to it recovers the small denominators that optima mostly have


@dataclass(frozen=True, eq=False)
class Run:
    status: str
    sweeps: int
    period: int | None
    beliefs: Array  # by node coordinate; exact for the plain algorithm
    best: Mask  # where they are least
    incoming: Array  # from the variables to the factors
    messages: Array  # finite, in the form of `numbers`
    numbers: Numbers


def plain(program: LocalProgram, most: int) -> Run:
    """All messages at once, from zero, in exact arithmetic."""
    layout, numbers = program.layout, Numbers(program)
    groups, fields = batches(layout, numbers, object), fields_of(layout, numbers, object)
    edges = starts_of([s for f in layout.graph.factors if len(f.scope) > 1 for s in f.shape])
    messages = kept = np.full(layout.slots, numbers(Fraction(0)), object)
    status, sweeps, period, kept_at = "unsettled", 0, None, 0
    with progress("sweeps", most) as advance:
        while sweeps < most and not program.deadline.expired:
            incoming, replies = _sums(layout, fields, messages, numbers)[1], messages.copy()
            for batch in groups:
                replies[batch.slots] = batch.replies(incoming[batch.slots])
            replies = normalized(replies, edges)
            if all(map(operator.eq, replies, messages)):
                status, period = "fixed point", 1
                break
            messages, sweeps = replies, sweeps + 1
            if all(map(operator.eq, messages, kept)):
                status, period = "cycle", sweeps - kept_at
                break
            if sweeps > 2 * kept_at:  # Brent's method finds any cycle with one saved state
                kept, kept_at = messages, sweeps
            advance(1)
    beliefs, incoming = _sums(layout, fields, messages, numbers)
    # Each variable hands its belief to the factor towards a root: on a forest this proves MAP.
    chosen = -messages
    for *_, slots in _discoveries(layout):
        chosen[slots] = incoming[slots]
    finite = np.where((chosen == math.inf) | (chosen == -math.inf), numbers(Fraction(0)), chosen)
    beliefs = normalized(beliefs, layout.node_starts)
    best = _within(beliefs, layout, 0)
    return Run(status, sweeps, period, beliefs, best, incoming, finite, numbers)


def _within(beliefs: Array, layout: Layout, margin: float) -> Mask:
    """Where normalised beliefs are least; everywhere, for a variable with no possible state."""
    best = np.asarray(beliefs <= margin)
    return np.asarray(
        best | ~np.logical_or.reduceat(best, layout.node_starts[:-1])[layout.variable_of]
    )


def normalized(values: Array, starts: Indices) -> Array:
    """Each stretch less its minimum, unless that is infinite."""
    least = np.minimum.reduceat(values, starts[:-1])
    shifted: Array = values - np.repeat(np.where(least == math.inf, 0, least), np.diff(starts))
    return shifted


def _sums(layout: Layout, fields: Array, messages: Array, numbers: Numbers) -> tuple[Array, Array]:
    """The beliefs, and for each slot the belief without that factor's message."""
    blocked, nodes = messages == math.inf, layout.slot_nodes
    finite, totals = np.where(blocked, 0, messages), fields.copy()
    np.add.at(totals, nodes, finite)
    blocks = np.bincount(nodes[blocked], minlength=len(fields))
    others = np.where(blocks[nodes] > blocked, numbers.infinity, totals[nodes] - finite)
    return np.where(blocks > 0, numbers.infinity, totals), others


def _discoveries(layout: Layout) -> Iterator[tuple[int, int | None, slice]]:
    """Variables breadth first, with the factor that leads to each (None: a root) and its slots."""
    graph, seen = layout.graph, set()
    for component in graph.components:
        seen.add(component[0])
        yield component[0], None, slice(0)
        for variable in (queue := [component[0]]):
            for index in graph.factors_of[variable]:
                factor, start = graph.factors[index], layout.slot_starts[index]
                for other, size in zip(factor.scope, factor.shape, strict=True):
                    if other not in seen:
                        seen.add(other)
                        queue.append(other)
                        yield other, index, slice(start, start + size)
                    start += size


def decoded(layout: Layout, run: Run) -> Assignment:
    """A best state for each variable. Ties follow the earlier choices, as forests need."""
    allowed, numbers, chosen = run.best.copy(), run.numbers, [0] * layout.graph.n
    alone = {}
    if allowed.sum() > layout.graph.n:
        groups = batches(layout, numbers, object)
        alone = {int(b.slots[k, 0]): b.row(k) for b in groups for k in range(len(b.slots))}
    for variable, index, slots in _discoveries(layout):
        states = allowed[layout.node_starts[variable] : layout.node_starts[variable + 1]]
        options = np.flatnonzero(states).tolist()
        if len(options) > 1 and index is not None:
            batch = alone[first := int(layout.slot_starts[index])]
            live = allowed[layout.slot_nodes[batch.slots]]
            incoming = np.where(live, run.incoming[batch.slots], numbers.infinity)
            costs = (batch.replies(incoming) + incoming)[0, slots.start - first :]
            options.sort(key=costs.__getitem__)
        chosen[variable] = options[0]
        states[options[1:]] = False
    return tuple(chosen)


def convergent(program: LocalProgram, live: Mask, most: int) -> Run:
    """MPLP in floats: each factor in turn shares its min-marginals equally among its variables.

    No step lowers the bound. Only the `live` states take part.
    """
    layout, energies, nodes = program.layout, program.energies, program.layout.slot_nodes
    largest = max(magnitude(energies.rational.numerators), 1)
    unit = Fraction(largest, energies.rational.denominator)  # keeps any size within floats
    unit = max(unit, Fraction(1)) if energies.logarithmic else unit

    def number(energy: Energy) -> float:
        return energy if isinstance(energy, float) else float(energy / unit)

    groups = batches(layout, number, float, disjoint=True)
    beliefs, messages = (
        np.where(live, fields_of(layout, number, float), np.inf),
        np.zeros(layout.slots),
    )
    status, sweeps = "unsettled", 0
    with progress("sweeps", most) as advance:
        while sweeps < most and status == "unsettled" and not program.deadline.expired:
            before, sweeps = messages.copy(), sweeps + 1
            for batch in groups:
                at = nodes[batch.slots]
                incoming = beliefs[at] + messages[batch.slots]
                shares = np.minimum(batch.replies(incoming) + incoming, 1e9) / len(batch.shape)
                messages[batch.slots] = np.where(live[at], incoming - shares, 0)
                beliefs[at] = np.where(live[at], shares, np.inf)
            if np.abs(messages - before).max(initial=0) <= _STALLED:
                status = "converged"
            advance(1)
    # Handing part of each belief back breaks the factors' ties, so that rounding can cost nothing.
    beliefs = normalized(beliefs, layout.node_starts)
    messages += np.where(live, beliefs, 0)[nodes] / (
        np.bincount(nodes, minlength=len(live))[nodes] + 1
    )
    numbers = Numbers(program, _GRID)
    steps = [round(Fraction(x) * unit * numbers.scale) for x in messages.tolist()]
    rounded = np.array([numbers(Fraction(step, numbers.scale)) for step in steps], object)
    return Run(
        status, sweeps, None, beliefs, _within(beliefs, layout, _TIED), rounded, rounded, numbers
    )
