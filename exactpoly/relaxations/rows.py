"""The reduced description of the local polytope.

The columns of the LP are the states of the variables (for a binary one, state 1 alone), the
entries of tables in which two or more variables are not in state 0, and the violations of soft
clauses. They determine the other entries, whose signs are the rows. A structured factor has rows
on the states of its variables, which describe its convex hull.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from exactpoly.decoding.parity import ParityChecks
from exactpoly.exact.integers import Floats, Indices, Mask, starts_of
from exactpoly.exact.sparse import SparseMatrix
from exactpoly.exact.vectors import Vector
from exactpoly.models.codes import Code
from exactpoly.relaxations.layout import Group, Layout

Entries = tuple[Indices, Indices, Indices | int]  # rows, columns and values, which broadcast

_FLOAT_VIOLATION = 1e-7


@dataclass(frozen=True, eq=False)
class Rows:
    """``matrix @ coordinates >= right``, or ``==`` where `equal`.

    `slots` repeats the node coefficients of a structured factor's row, in that factor's slots.
    """

    matrix: SparseMatrix
    right: Indices
    equal: Mask
    slots: SparseMatrix

    @classmethod
    def of(
        cls,
        layout: Layout,
        right: Indices,
        *,
        coordinates: list[Entries] | None = None,
        slots: Entries | None = None,
        equal: Mask | bool = False,
    ) -> "Rows":
        nodes = [(slots[0], layout.slot_nodes[slots[1]], slots[2])] if slots else []
        return cls(
            sparse(nodes + (coordinates or []), len(right), layout.coordinates),
            right,
            np.broadcast_to(equal, len(right)),
            sparse([slots] if slots else [], len(right), layout.slots),
        )

    def stacked(self, below: "Rows") -> "Rows":
        return Rows(
            self.matrix.stacked(below.matrix),
            np.append(self.right, below.right),
            np.append(self.equal, below.equal),
            self.slots.stacked(below.slots),
        )


def sparse(blocks: list[Entries], height: int, width: int) -> SparseMatrix:
    parts = [np.array(np.broadcast_arrays(*block)).reshape(3, -1) for block in blocks]
    rows, columns, values = np.concatenate([np.zeros((3, 0), dtype=np.int64), *parts], axis=1)
    return SparseMatrix.from_entries(rows, columns, values, (height, width))


def product(left: SparseMatrix, right: SparseMatrix) -> SparseMatrix:
    """For matrices of small integers."""
    lengths = np.diff(right.starts)[left.columns]
    sources = np.repeat(np.arange(len(lengths)), lengths)
    places = (
        np.arange(len(sources)) + (right.starts[left.columns] - starts_of(lengths)[:-1])[sources]
    )
    keys = left.rows[sources] * right.width + right.columns[places]
    order = np.argsort(keys, kind="stable")
    firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    sums = np.add.reduceat((left.values[sources] * right.values[places])[order], firsts)
    rows, columns = np.divmod(keys[order[firsts[sums != 0]]], max(right.width, 1))
    return SparseMatrix.from_entries(rows, columns, sums[sums != 0], (left.height, right.width))


class Embedding:
    """The coordinates are ``offset + matrix @ columns``. Column j is coordinate ``own[j]``."""

    def __init__(self, layout: Layout) -> None:
        binary = np.diff(layout.node_starts)[layout.variable_of] == 2
        self.zeros = np.flatnonzero(binary & (layout.state_of == 0))
        free = np.ones(layout.coordinates, dtype=bool)
        free[self.zeros] = False
        tables = layout.of_kind("table")
        for group in tables:
            free[layout.entries(group)] = np.count_nonzero(group.states, axis=1) > 1
        self.own, column = np.flatnonzero(free), np.cumsum(free) - 1
        self.offset = np.zeros(layout.coordinates, dtype=np.int64)
        self.offset[self.zeros] = 1
        blocks: list[Entries] = [
            (self.own, column[self.own], 1),
            (self.zeros, column[self.zeros + 1], -1),
        ]
        for group in tables:
            self.offset[layout.entry_starts[group.factors]] = 1
            blocks += _dependent_entries(layout, group, column)
        self.matrix = sparse(blocks, layout.coordinates, len(self.own))

    def __call__(self, columns: Vector) -> Vector:
        return self.matrix @ columns + Vector(self.offset)


def _dependent_entries(layout: Layout, group: Group, column: Indices) -> Iterator[Entries]:
    if not group.shape:
        return
    first = layout.entry_starts[group.factors, None]
    places, states = group.slots
    nodes = column[layout.nodes_of(group)[:, states > 0]]
    yield first + (states * group.strides[places])[states > 0], nodes, 1
    yield first, nodes, -1
    counts = np.count_nonzero(group.states, axis=1)
    inner = np.flatnonzero(counts > 1)
    yield first, column[first + inner], counts[inner] - 1
    entries, places = np.nonzero(group.states[inner])
    on_axis = group.states[inner[entries], places] * group.strides[places]
    yield first + on_axis, column[first + inner[entries]], -1


def differences(layout: Layout) -> SparseMatrix:
    """For the slot of state s in a table: its entry with s and otherwise 0s, less its first."""
    blocks: list[Entries] = []
    for group in layout.of_kind("table"):
        if len(group.shape) > 1:
            (places, states), first = group.slots, layout.entry_starts[group.factors, None]
            slots = layout.slots_of(group)[:, states > 0]
            blocks.append((slots, first + (states * group.strides[places])[states > 0], 1))
            blocks.append((slots, first, -1))
    return sparse(blocks, layout.slots, layout.coordinates)


def fixed_rows(layout: Layout, forbidden: Mask) -> Iterator[Rows]:
    """All rows but those of parity factors."""
    wide = np.diff(layout.node_starts) != 2
    nodes = np.flatnonzero(wide[layout.variable_of])
    sums: Entries = ((np.cumsum(wide) - 1)[layout.variable_of[nodes]], nodes, 1)
    yield Rows.of(layout, np.ones(wide.sum(), dtype=np.int64), coordinates=[sums], equal=True)
    for group in layout.groups:
        count = np.arange(len(group.factors))
        if group.kind == "table" and len(group.shape) > 1:
            entries = layout.entries(group)[:, np.count_nonzero(group.states, axis=1) < 2].ravel()
            signs: Entries = (np.arange(len(entries)), entries, 1)
            yield Rows.of(layout, 0 * entries, coordinates=[signs], equal=forbidden[entries])
        elif group.kind == "clause":
            literals = layout.slots_of(group)[:, ::2] + group.parameters
            soft = np.flatnonzero(np.diff(layout.entry_starts)[group.factors])
            violations: Entries = (soft, layout.entry_starts[group.factors[soft]], 1)
            true: Entries = (count[:, None], literals, 1)
            yield Rows.of(layout, np.ones_like(count), coordinates=[violations], slots=true)
        elif group.kind == "all-different":
            values = max(group.shape)
            once: Entries = (count[:, None] * values + group.slots[1], layout.slots_of(group), -1)
            yield Rows.of(layout, np.full(len(count) * values, -1), slots=once)


class ParityCuts:
    """A parity factor's odd-set inequalities, of which only the violated ones become rows."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        groups = layout.of_kind("parity")
        code = Code(layout.graph.n, (scope for g in groups for scope in g.scopes.tolist()))
        self.checks = ParityChecks(code, np.concatenate([group.parameters for group in groups]))
        ones = (
            np.take_along_axis(layout.slots_of(g)[:, 1::2], g.scopes.argsort(axis=1), axis=1)
            for g in groups
        )
        self.slots = np.concatenate([slots.ravel() for slots in ones])  # of state 1, by edge

    def __call__(self, point: Vector | Floats) -> Rows | None:
        """Exact for a Vector. The point may be just the node coordinates."""
        sets = self.checks.nearest(point[self.layout.node_starts[1:] - 1])
        violated = sets.slacks < (0 if isinstance(point, Vector) else -_FLOAT_VIOLATION)
        if not violated.any():
            return None
        edges = violated[self.checks.owners]
        rows = (np.cumsum(violated) - 1)[self.checks.owners[edges]]
        # Some variable differs from the forbidden pattern.
        differ: Entries = (rows, (self.slots - sets.ones)[edges], 1)
        return Rows.of(self.layout, np.ones(violated.sum(), dtype=np.int64), slots=differ)
