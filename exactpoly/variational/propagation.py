"""Belief propagation in rational arithmetic."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from typing import Literal

import numpy as np

from exactpoly.errors import InputError
from exactpoly.exact.integers import Array
from exactpoly.exact.rationals import RationalLike, rational, to_fmpq
from exactpoly.exact.vectors import Vector, vector
from exactpoly.models.factors import whole
from exactpoly.models.named_graphs import ModelLike, as_graph
from exactpoly.report.table import Cell, Table
from exactpoly.results import Fields, Result, Standing
from exactpoly.running import NEVER, Deadline
from exactpoly.variational.blocks import EXACT, others
from exactpoly.variational.network import Edge, Network, normalized, pieces
from exactpoly.variational.starts import Start, exact_start
from exactpoly.variational.values import shortened

Schedule = Literal["parallel", "sequential", "forest"]

LOOPY_DIGITS, FOREST_DIGITS = 1000, 50_000


class Outcome(StrEnum):
    FIXED_POINT = "fixed-point"
    CYCLE = "cycle"
    VANISHED = "vanished"
    DIGIT_LIMIT = "digit-limit"
    SWEEP_LIMIT = "sweep-limit"
    TIME_LIMIT = "time-limit"


@dataclass(frozen=True)
class Propagation(Result):
    """A run of BP. On a cycle, `sweeps` is where it begins and `period` is its length."""

    outcome: Outcome
    sweeps: int
    period: int | None
    reason: str
    network: Network = field(repr=False)
    states: tuple[Array, ...] = field(repr=False, compare=False)  # before and after each sweep

    def messages_at(self, sweep: int) -> dict[Edge, Vector]:
        """The message from each factor to each of its variables, by (factor, variable)."""
        return {edge: vector(m) for edge, m in self.network.by_edge(self.states[sweep]).items()}

    def beliefs_at(self, sweep: int) -> tuple[Vector | None, ...]:
        """Each variable's belief; None where it is 0/0."""
        starts = self.network.graph.node_starts
        beliefs = normalized(EXACT, self.network.products(EXACT, self.states[sweep]), starts)
        return tuple(vector(belief) if belief.any() else None for belief in pieces(beliefs, starts))

    @cached_property
    def messages(self) -> dict[Edge, Vector]:
        return self.messages_at(-1)

    @cached_property
    def beliefs(self) -> tuple[Vector | None, ...]:
        return self.beliefs_at(-1)

    @cached_property
    def z(self) -> Fraction | None:
        """The Bethe partition function at a fixed point; on a forest, Z itself."""
        if self.outcome != Outcome.FIXED_POINT or None in self.beliefs:
            return None
        return rational(self.network.partition(EXACT, self.states[-1]))

    @property
    def standing(self) -> Standing:
        return Standing.INCOMPLETE if self.outcome.endswith("limit") else Standing.EXACT

    def fields(self) -> Fields:
        messages = self.messages.items()
        return {
            **{
                name: getattr(self, name) for name in ("outcome", "reason", "sweeps", "period", "z")
            },
            "beliefs": iter(self.beliefs),
            "messages": ({"factor": a, "variable": i, "message": m} for (a, i), m in messages),
            "history": map(self.beliefs_at, range(len(self.states))),
        }

    def tables(self) -> Iterator[Table]:
        facts: dict[str, Cell] = {"outcome": self.outcome, "reason": self.reason}
        yield Table.of_facts("Belief propagation", facts | {"Z_Bethe": _short(self.z)})
        names = self.network.graph.names
        shown = range(self.sweeps, self.sweeps + self.period) if self.period else [-1]
        columns = [f"after sweep {k % len(self.states)}" for k in shown]
        beliefs = [list(map(_short, self.beliefs_at(k))) for k in shown]
        note = "Decimals stand for fractions too long to print; --format json has them in full."
        rows = list(zip(names, *beliefs, strict=True))
        long = any(isinstance(belief, tuple) for column in beliefs for belief in column)
        yield Table("Beliefs", ["variable", *columns], rows, note * long)


def _short(value: Vector | Fraction | None) -> Cell:
    if isinstance(value, Vector) and value.denominator >= 10**30:
        return tuple(map(shortened, value))
    return shortened(value) if isinstance(value, Fraction) else value


def belief_propagation(
    model: ModelLike,
    *,
    schedule: Schedule | None = None,
    damping: RationalLike = 0,
    start: Start | None = None,
    absorb_unary: bool = False,
    sweeps: int = 1000,
    digits: int | None = None,
    time_limit: float | None = None,
) -> Propagation:
    """Run sum-product exactly, until a fixed point, a cycle, a vanishing message or a limit.

    By default a forest takes one sweep, to the roots and back, and other graphs take parallel
    sweeps. `damping` is the share of the old message. With `absorb_unary`, a unary factor's
    message is its table from the start.

    >>> run = belief_propagation("small-tree")
    >>> run.z, run.beliefs[0]
    (Fraction(37, 1), Vector(18/37, 19/37))
    """
    graph, deadline, share = as_graph(model), Deadline(time_limit), rational(damping)
    if not 0 <= share < 1:
        raise InputError("damping must be at least 0 and below 1")
    schedule = schedule or ("forest" if graph.is_forest and not share else "parallel")
    if schedule not in ("parallel", "sequential", "forest"):
        raise InputError(f"the schedule is parallel, sequential or forest, not {schedule!r}")
    if schedule == "forest" and (share or not graph.is_forest):
        raise InputError("the forest schedule needs a model without cycles, and no damping")
    network = Network(graph)
    given = [1] * network.size if start is None else exact_start(network, start)
    messages = np.array([to_fmpq(value) for value in given], dtype=object)
    for block, table in zip(network.blocks, network.tables(EXACT), strict=True):
        if absorb_unary and len(block.slots) == 1:
            messages[block.slots[0]] = table
    if digits is None:
        digits = FOREST_DIGITS if graph.is_forest and not share else LOOPY_DIGITS
    limits = whole(sweeps, "a number of sweeps"), whole(digits, "a number of digits")
    return propagate(network, messages, schedule, *limits, share, deadline)


class _Stop(Exception):
    """Carries an outcome and its reason out of a sweep."""


def propagate(
    network: Network,
    start: Array,
    schedule: Schedule,
    sweeps: int,
    digits: int,
    damping: Fraction = Fraction(0),
    deadline: Deadline = NEVER,
) -> Propagation:
    states = [normalized(EXACT, start, network.starts)]
    seen = {tuple(states[0]): 0}
    sweep: Callable[[Array], Array] = getattr(
        _Sweeper(network, damping, digits, deadline), schedule
    )

    def ended(outcome: Outcome, reason: str, at: int, period: int | None = None) -> Propagation:
        return Propagation(outcome, at, period, reason, network, tuple(states))

    for count in range(1, sweeps + 1):
        try:
            messages = sweep(states[-1])
        except _Stop as stop:
            return ended(stop.args[0], f"in sweep {count}, {stop.args[1]}", count - 1)
        first = seen.setdefault(tuple(messages), count)
        if first == count - 1:
            return ended(Outcome.FIXED_POINT, f"sweep {count} changes no message", first)
        if first < count:
            reason = f"sweep {count} repeats the messages of sweep {first}: period {count - first}"
            return ended(Outcome.CYCLE, reason, first, count - first)
        states.append(messages)
    return ended(Outcome.SWEEP_LIMIT, f"no messages repeat within {sweeps} sweeps", sweeps)


class _Sweeper:
    """One sweep of each schedule."""

    def __init__(self, network: Network, damping: Fraction, digits: int, deadline: Deadline):
        self.network, self.digits, self.deadline = network, digits, deadline
        self.damping = to_fmpq(damping)

    def parallel(self, messages: Array) -> Array:
        sent = normalized(EXACT, self.network.update(EXACT, messages), self.network.starts)
        for edge, message in enumerate(pieces(sent, self.network.starts)):
            self._inspect(edge, message)
        return sent + self.damping * (messages - sent) if self.damping else sent

    def sequential(self, messages: Array) -> Array:
        """Each factor in turn hears from its variables, and answers them."""
        factors = self.network.graph.factors
        turns = [[*factor.scope, ~a] for a, factor in enumerate(factors)]
        return self._visited(messages, [node for turn in turns for node in turn])

    def forest(self, messages: Array) -> Array:
        graph, order = self.network.graph, []
        for root, *_ in graph.components:
            tree = [(root, root)]
            for node, parent in tree:
                near = (
                    [~a for a in graph.factors_of[node]]
                    if node >= 0
                    else graph.factors[~node].scope
                )
                tree += [(child, node) for child in near if child != parent]
            order += [node for node, _ in tree]
        return self._visited(np.ones_like(messages) * EXACT.one, order[::-1] + order)

    def _visited(self, messages: Array, order: list[int]) -> Array:
        """Variables i and factors ~a send all their messages, one node after the other."""
        network = self.network
        sent = list(pieces(messages, network.starts))
        heard = list(pieces(network.cavities(EXACT, messages), network.starts))
        around: list[list[int]] = [[] for _ in network.graph.sizes]
        for edge, (_, i) in enumerate(network.edges):
            around[i].append(edge)
        homes = {
            a: (block, table[..., k : k + 1], k)
            for block, table in zip(network.blocks, network.tables(EXACT), strict=True)
            for k, a in enumerate(block.members)
        }
        for node in order:
            if node >= 0:
                unit = EXACT.full(network.graph.sizes[node], EXACT.one)
                products = others([sent[edge] for edge in around[node]], np.multiply, unit)
                for edge, product in zip(around[node], products, strict=True):
                    heard[edge] = product
                continue
            block, table, column = homes[~node]
            edges = range(*network.first_edges[~node : ~node + 2])
            orders = [
                s[:, column] - network.starts[e] for s, e in zip(block.slots, edges, strict=True)
            ]
            incoming = [heard[e][states, None] for e, states in zip(edges, orders, strict=True)]
            answers = block.sent(EXACT, table, incoming)
            for edge, states, answer in zip(edges, orders, answers, strict=True):
                message = answer[states, 0] / (answer.sum() or 1)  # a swap undoes itself
                self._inspect(edge, message)
                sent[edge] = (
                    message + self.damping * (sent[edge] - message) if self.damping else message
                )
        return np.concatenate([messages[:0], *sent])

    def _inspect(self, edge: int, message: Array) -> None:
        bits = max(value.height_bits() if value else 0 for value in message)
        if not bits or bits * 0.30103 > self.digits:
            a, i = self.network.edges[edge]
            which = f"the message from factor {a} to {self.network.graph.names[i]}"
            if not bits:
                raise _Stop(Outcome.VANISHED, f"{which} is 0 in every state")
            advice = "`bethe` finds the fixed point that the messages may approach"
            raise _Stop(Outcome.DIGIT_LIMIT, f"{which} passes {self.digits:,} digits; {advice}")
        if self.deadline.expired:
            raise _Stop(Outcome.TIME_LIMIT, "the time limit passed")
