"""Max-product, and the lower bound on the energy that its messages prove."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise

import numpy as np

from exactpoly.exact.integers import Array, Mask
from exactpoly.exact.logsums import Energy, LogSum
from exactpoly.models.factors import AllDifferent, whole
from exactpoly.models.graphs import Assignment, FactorGraph, total_energy
from exactpoly.models.named_graphs import ModelLike, as_graph
from exactpoly.relaxations import schedules
from exactpoly.relaxations.layout import Layout
from exactpoly.relaxations.local import LocalLP, local_lp, state_names, variable_table
from exactpoly.relaxations.numbers import Numbers
from exactpoly.relaxations.passing import batches, fields_of
from exactpoly.relaxations.program import LocalProgram
from exactpoly.relaxations.proofs import Messages, by_factor, messages_data, number_data
from exactpoly.relaxations.propagation import Propagator
from exactpoly.report.json import real
from exactpoly.report.table import Cell, Table
from exactpoly.results import Certificate, Fields, Result, Standing
from exactpoly.running import Deadline

PLAIN_SWEEPS, REWEIGHTED_SWEEPS = 100, 2000


@dataclass(frozen=True, eq=False, kw_only=True)
class MaxProduct(Result):
    """How a run ended, what it decodes, and the `bound` that its `messages` prove.

    `status` is "fixed point" or "cycle" (plain), "converged" (reweighted) or "unsettled".
    `beliefs` are the plain algorithm's exact min-marginals, less their minima.
    """

    relaxation: LocalLP
    reweighted: bool
    status: str
    sweeps: int
    period: int | None
    beliefs: tuple[tuple[Energy, ...], ...] | None
    assignment: Assignment
    energy: Energy
    bound: Energy
    messages: Messages = field(repr=False)

    @property
    def standing(self) -> Standing:
        return Standing.CERTIFIED

    @property
    def lp(self) -> Energy:
        return self.relaxation.value

    @property
    def ties(self) -> tuple[int, ...] | None:
        """The variables whose belief is least at several states."""
        if self.beliefs is None:
            return None
        return tuple(v for v, row in enumerate(self.beliefs) if row.count(min(row)) > 1)

    @property
    def solves_lp(self) -> bool:
        return bool(self.bound == self.lp)

    @property
    def proves_optimal(self) -> bool:
        """Whether the messages alone show that the assignment has the least energy."""
        return bool(self.bound == self.energy)

    def fields(self) -> Fields:
        values = {name: real(getattr(self, name)) for name in ("bound", "lp", "energy")}
        names = "status", "sweeps", "period", "solves_lp", "proves_optimal", "assignment", "ties"
        beliefs = self.beliefs and (list(map(real, row)) for row in self.beliefs)
        return values | {name: getattr(self, name) for name in names} | {"beliefs": beliefs}

    def tables(self) -> Iterator[Table]:
        status = self.status + (f" of period {self.period}" if self.status == "cycle" else "")
        facts: dict[str, Cell] = {"status": status, "sweeps": self.sweeps}
        facts |= {} if self.ties is None else {"tied variables": len(self.ties)}
        facts |= {"bound": self.bound, "local LP": self.lp, "decoded energy": self.energy}
        facts |= {"solves the LP": self.solves_lp, "proves optimality": self.proves_optimal}
        yield Table.of_facts("Reweighted max-product" if self.reweighted else "Max-product", facts)
        graph = self.relaxation.graph
        beliefs = {"belief": self.beliefs} if self.beliefs else {}
        yield variable_table(
            "Variables", graph, {"decoded": state_names(graph, self.assignment), **beliefs}
        )

    def certificate(self) -> Certificate:
        graph = self.relaxation.graph
        claim = {name: number_data(getattr(self, name)) for name in ("bound", "lp", "energy")}
        evidence = {
            "messages": messages_data(graph, self.messages),
            "lp": self.relaxation.evidence(),
        }
        return Certificate(
            "max-product", graph.as_data(), claim | {"assignment": self.assignment}, evidence
        )


def max_product(
    model: ModelLike,
    *,
    reweighted: bool = False,
    sweeps: int | None = None,
    time_limit: float | None = None,
) -> MaxProduct:
    """Parallel max-product in exact arithmetic, or with `reweighted` the convergent MPLP.

    The run ends after `sweeps` sweeps or at the time limit, if it has not settled by then.

    >>> run = max_product("small-tree")
    >>> run.status, run.assignment, run.bound, run.solves_lp
    ('fixed point', (0, 1, 1), -ln(12), True)
    """
    graph = as_graph(model)
    default = REWEIGHTED_SWEEPS if reweighted else PLAIN_SWEEPS
    most = default if sweeps is None else whole(sweeps, "a number of sweeps")
    program = LocalProgram(graph, Deadline(time_limit))
    layout, relaxation = program.layout, LocalLP(graph, program.solve())
    propagator = Propagator(layout, program.energies.forbidden)
    domains = propagator.start()
    live = np.zeros(layout.nodes, dtype=bool) if domains is None else propagator.mask(domains)
    run = (
        schedules.convergent(program, live, most) if reweighted else schedules.plain(program, most)
    )
    rows = [run.beliefs[start:end].tolist() for start, end in pairwise(layout.node_starts)]
    assignment = schedules.decoded(layout, run)
    bound, messages = (
        (math.inf, {}) if domains is None else _bound(layout, live, run.messages, run.numbers)
    )
    return MaxProduct(
        relaxation=relaxation,
        reweighted=reweighted,
        status=run.status,
        sweeps=run.sweeps,
        period=run.period,
        beliefs=None if reweighted else tuple(tuple(map(run.numbers.energy, row)) for row in rows),
        assignment=assignment,
        energy=graph.energy(assignment),
        bound=bound,
        messages=messages,
    )


def _bound(layout: Layout, live: Mask, slots: Array, numbers: Numbers) -> tuple[Energy, Messages]:
    """The sum of the minima over the live states, and the messages as certificates need them."""
    graph, exact, parts = layout.graph, np.array(list(map(numbers.energy, slots)), object), []
    nodes = np.array(list(map(numbers.energy, fields_of(layout, numbers, object))), object)
    for batch in batches(layout, numbers, object):
        if batch.kind == "all-different":
            for row in batch.slots:
                prices = _prices(batch.shape, exact[row], live[layout.slot_nodes[row]])
                exact[row] = [price for size in batch.shape for price in prices[:size]]
                parts += prices
        else:
            incoming = np.where(live[layout.slot_nodes], slots, numbers.infinity)[batch.slots]
            minima = (batch.replies(incoming) + incoming)[:, : batch.shape[0]].min(axis=1)
            parts += map(numbers.energy, minima)
    nodes = np.where(live, nodes, 0)
    np.subtract.at(nodes, layout.slot_nodes, exact)
    parts += [min(nodes[a:b][live[a:b]]) for a, b in pairwise(layout.node_starts)]
    parts += [factor.energy(()) for factor in graph.factors if not factor.scope]
    return total_energy(parts), by_factor(layout, tuple(exact), zeros=True)


def _prices(shape: tuple[int, ...], messages: Array, live: Mask) -> list[Energy]:
    """One number per state, at most 0, that does an all-different factor's messages' work.

    They are the duals of its assignment problem; for log sums, of a rational one near it.
    """
    near = [x.bounds(64)[0] if isinstance(x, LogSum) else x for x in messages]
    costs = np.split(np.where(live, np.array(near, object), math.inf), np.cumsum(shape)[:-1])
    graph = FactorGraph.from_energies(
        [AllDifferent(range(len(shape)), shape), *enumerate(map(list, costs))], states=shape
    )
    rows = local_lp(graph).messages.get(0, [[Fraction(0)] * size for size in shape])
    return list(rows[shape.index(max(shape))])
