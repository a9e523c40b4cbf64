"""The derivative of a BP sweep, in the logarithms of message ratios.

Each message is measured against its entry at a *reference* state, the variable's likeliest.
The derivative of the entry x of a message in the entry y of a cavity is then
P(y | x) - P(y | reference), where P is the factor's belief.
"""

from typing import Any

import numpy as np
from scipy import sparse

from exactpoly.exact.integers import Array, Floats, Indices
from exactpoly.variational.blocks import LOGS, Ring
from exactpoly.variational.network import Network

Sparse = Any

ENTRY_ERROR = 2.0**-50  # of a Jacobian from balls: two roundings and a subtraction, below 1


class Chart:
    """Coordinates around some messages, given by their logarithms: one for each `free` slot."""

    def __init__(self, network: Network, logs: Floats) -> None:
        self.network, self.support = network, logs > -np.inf
        starts = network.graph.node_starts
        variables = np.repeat(np.arange(network.graph.n), network.graph.sizes)
        likeliest = np.lexsort((-network.products(LOGS, logs), variables))[starts[:-1]]
        slots = np.arange(network.size)
        self.references: Indices = slots + likeliest[variables][network.state_of] - network.state_of
        self.free: Indices = np.flatnonzero(self.support & (slots != self.references))
        self.size = len(self.free)
        states = _incidence(network.state_of, starts[-1])
        self._slots = _incidence(self.free, network.size)
        self._ratios = self._slots - _incidence(self.references[self.free], network.size)
        # How the logarithm of each cavity entry moves with the coordinates.
        self.to_cavities = states @ (self._slots @ states).T - self._slots.T

    def coordinates(self, logs: Floats) -> Floats:
        return logs[self.free] - logs[self.references[self.free]]

    def logs(self, coordinates: Floats) -> Floats:
        logs = np.where(self.support, 0, -np.inf)
        logs[self.free] = coordinates
        return logs

    def ratios(self, messages: Array) -> Array:
        quotients: Array = messages[self.free] / messages[self.references[self.free]]
        return quotients

    def jacobian(self, ring: Ring, messages: Array) -> Sparse:
        """In floats. From BALLS, each entry is within ENTRY_ERROR of the truth."""
        rows, columns, values = conditionals(self.network, ring, messages)
        floats = np.exp(values) if ring is LOGS else narrow(values)
        given = sparse.csr_array((floats, (rows, columns)), shape=(self.network.size,) * 2)
        return (self._ratios @ given @ self.to_cavities).tocsr()

    def reach(self, radii: Floats) -> Floats:
        """For each coordinate, how far its factor's log weights move if each moves by `radii`."""
        factors = self.network.factor_of[self.network.edge_of]
        return np.bincount(factors, self.to_cavities @ radii)[factors[self.free]].astype(float)


def conditionals(network: Network, ring: Ring, messages: Array) -> tuple[Indices, Indices, Array]:
    """Slots x and y on different edges of one factor, and P(y | x) where x's message is not 0."""
    cavities = network.cavities(ring, messages)
    nothing = np.zeros(0, dtype=np.int64)
    parts = [(nothing, nothing, messages[:0])]
    sent = network.sent(ring, cavities)
    sent[sent == ring.zero] = ring.one
    for block, table in zip(network.blocks, network.tables(ring), strict=True):
        for j, k, sums in block.pairs(ring, table, [cavities[slots] for slots in block.slots]):
            first, second = np.broadcast_arrays(block.slots[j][:, None], block.slots[k])
            used = ~(sums == ring.zero)  # for balls, != asks for certainty
            first, second, sums = first[used], second[used], sums[used]
            for x, y in ((first, second), (second, first)):
                parts.append((x, y, ring.over(ring.times(sums, cavities[y]), sent[x])))
    rows, columns, values = map(np.concatenate, zip(*parts, strict=True))
    return rows, columns, values


def narrow(balls: Array) -> Floats:
    """The midpoints, if no radius is above 2^-60, and otherwise NaN, which fails every test."""
    if len(balls) and not balls.sum().rad() < 2.0**-60:
        return np.full(len(balls), np.nan)
    return balls.astype(float)


def _incidence(columns: Indices, width: int) -> Sparse:
    count = len(columns)
    return sparse.csr_array((np.ones(count), columns, np.arange(count + 1)), shape=(count, width))
