"""The BP equations of a model, on flat arrays of messages.

An *edge* is a factor and one of its variables, in the order of the factors and their scopes.
An array has one *slot* for each edge and state. *Messages* go from factors to variables, and
*cavities* go the other way.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from flint import ctx

from exactpoly.errors import InputError, LimitError
from exactpoly.exact.integers import Array, Floats, Indices, Mask, starts_of
from exactpoly.exact.rationals import to_fmpq
from exactpoly.models.factors import Factor
from exactpoly.models.graphs import MAX_COORDINATES, FactorGraph
from exactpoly.variational.blocks import BALLS, EXACT, LOGS, Ring, block, block_key

Edge = tuple[int, int]  # a factor and a variable

MAX_ARITY = 60  # numpy has 64 axes


class Network:
    """A model with its weights raised to the power `beta`."""

    def __init__(self, graph: FactorGraph, beta: Fraction = Fraction(1)) -> None:
        self.graph, self.beta = graph, beta
        self.edges: list[Edge] = [(a, i) for a, f in enumerate(graph.factors) for i in f.scope]
        self.factor_of, self.variable_of = np.array(self.edges, dtype=np.int64).reshape(-1, 2).T
        sizes = np.array(graph.sizes, dtype=np.int64)
        self.starts = starts_of(sizes[self.variable_of])
        self.size = int(self.starts[-1])
        self.edge_of = np.repeat(np.arange(len(self.edges)), np.diff(self.starts))
        # For each slot, the place of its state in the list of all states of all variables.
        shifts = graph.node_starts[self.variable_of] - self.starts[:-1]
        self.state_of: Indices = np.arange(self.size) + shifts[self.edge_of]
        self.first_edges = np.searchsorted(self.factor_of, np.arange(len(graph.factors) + 1))
        groups = defaultdict(list)
        for a, factor in enumerate(graph.factors):
            groups[block_key(factor)].append(a)
        self.blocks = [
            block(graph.factors, members, self.starts[self.first_edges[members]])
            for members in groups.values()
        ]
        for first in (b.cores[0] for b in self.blocks):
            first.require_table()
            if len(first.scope) > MAX_ARITY:
                raise LimitError(f"a table has more than {MAX_ARITY} variables")
        if sum(len(b.cores) * b.cores[0].size for b in self.blocks) > MAX_COORDINATES:
            raise LimitError(f"the factors' tables have more than {MAX_COORDINATES:,} entries")
        self._tables: dict[object, list[Array]] = {}

    @property
    def rational(self) -> bool:
        return self.beta == 1 and self.graph.has_rational_weights

    def stacked(self, table: Callable[[Factor], Any], dtype: type = object) -> list[Array]:
        """For each block, the tables of its factors as one array."""
        flat: list[Array] = [
            np.array(list(map(table, b.cores)), dtype).T.copy() for b in self.blocks
        ]
        return [t.reshape(*b.cores[0].shape, -1) for t, b in zip(flat, self.blocks, strict=True)]

    def tables(self, ring: Ring) -> list[Array]:
        key = ctx.prec if ring is BALLS else ring
        if key not in self._tables:
            if ring is LOGS:
                energies = self.stacked(lambda factor: factor.float_energies, float)
                self._tables[key] = [-float(self.beta) * table for table in energies]
            else:
                self._tables[key] = self.stacked(lambda factor: self.weights(ring, factor))
        return self._tables[key]

    def weights(self, ring: Ring, factor: Factor) -> list[Any]:
        if ring is EXACT:
            if factor.weights is None:
                raise InputError(
                    "a model given by energies has irrational weights, so its messages are not "
                    "rational; `bethe` encloses its fixed points"
                )
            return list(map(to_fmpq, factor.weights))
        balls = factor.ball_weights()
        return (
            balls if self.beta == 1 else [w if w == 0 else w ** to_fmpq(self.beta) for w in balls]
        )

    # The equations

    def _gathered(self, ring: Ring, messages: Array) -> tuple[Array, Indices, Array, Mask]:
        """Per state, the product of its nonzero messages, and the number of the others."""
        zero = messages == ring.zero
        nonzero = np.where(zero, ring.one, messages)
        products = ring.full(int(self.graph.node_starts[-1]), ring.one)
        ring.times.at(products, self.state_of, nonzero)
        return products, np.bincount(self.state_of[zero], minlength=len(products)), nonzero, zero

    def products(self, ring: Ring, messages: Array) -> Array:
        """The beliefs of all variables, end to end, not normalised."""
        products, zeros, *_ = self._gathered(ring, messages)
        return np.where(zeros, ring.zero, products)

    def cavities(self, ring: Ring, messages: Array) -> Array:
        """For each slot, the product of the messages from the variable's other factors."""
        products, zeros, nonzero, zero = self._gathered(ring, messages)
        quotients = ring.over(products[self.state_of], nonzero)
        cavities: Array = np.where(zeros[self.state_of] > zero, ring.zero, quotients)
        return cavities

    def sent(self, ring: Ring, cavities: Array, tables: list[Array] | None = None) -> Array:
        """The messages that the factors send, not normalised."""
        messages: Array = np.empty_like(cavities)
        for b, table in zip(self.blocks, tables or self.tables(ring), strict=True):
            sums = b.sent(ring, table, [cavities[slots] for slots in b.slots])
            for slots, values in zip(b.slots, sums, strict=True):
                messages[slots] = values
        return messages

    def update(self, ring: Ring, messages: Array) -> Array:
        """One parallel sweep, not normalised."""
        return self.sent(ring, self.cavities(ring, messages))

    def partition(self, ring: Ring, messages: Array) -> Any:
        """The Bethe partition function: the product of all Z_a over that of all Z_i^(d_i - 1)."""
        nodes = sums(ring, self.products(ring, messages), self.graph.node_starts)
        cavities = self.cavities(ring, messages)
        edges = sums(ring, ring.times(cavities, self.sent(ring, cavities)), self.starts)
        # Each Z_a meets the Z_i of its first variable at once, which keeps exact numbers short.
        firsts = np.flatnonzero(np.diff(self.factor_of, prepend=-1))
        owners = self.variable_of[firsts]
        powers = 1 + np.bincount(owners, minlength=len(nodes)) - np.array(self.graph.degrees, int)
        parts = nodes * powers if ring is LOGS else nodes ** powers.astype(object)
        ring.times.at(parts, owners, ring.over(edges[firsts], nodes[owners]))
        constants = [table for table in self.tables(ring) if table.ndim == 1]
        return ring.times.reduce(np.concatenate([parts, *constants]), initial=ring.one)

    # Zeros

    def reached(self, support: Mask) -> Mask:
        """Where one sweep is positive, if the messages are positive on `support`."""
        return self.update(LOGS, np.where(support, 0, -np.inf)) > -np.inf

    @cached_property
    def has_zeros(self) -> bool:
        return any(np.isinf(table).any() for table in self.tables(LOGS))

    @cached_property
    def support(self) -> Mask:
        """Where messages stay positive for ever, if they all start so."""
        support = np.ones(self.size, dtype=bool)
        while self.has_zeros and not np.array_equal(smaller := self.reached(support), support):
            support = smaller
        return support

    def live(self, support: Mask) -> Mask:
        """The states of positive belief."""
        return self.products(LOGS, np.where(support, 0, -np.inf)) > -np.inf

    def contradicts(self, support: Mask) -> bool:
        """Whether a belief is 0 in all its states. On `self.support`, this proves Z = 0."""
        if any(table.ndim == 1 and np.isinf(table).any() for table in self.tables(LOGS)):
            return True
        return not sums(EXACT, self.live(support).astype(int), self.graph.node_starts).all()

    def by_edge(self, values: Any) -> dict[Edge, Any]:
        return dict(zip(self.edges, pieces(values, self.starts), strict=True))


def pieces(values: Any, starts: Indices) -> Iterator[Any]:
    return (values[start:end] for start, end in pairwise(starts.tolist()))


def sums(ring: Ring, values: Array, starts: Indices) -> Array:
    found: Array = ring.plus.reduceat(values, starts[:-1])
    return found


def normalized(ring: Ring, values: Array, starts: Indices) -> Array:
    """Each piece divided by its sum. A piece of zeros stays as it is."""
    totals = sums(ring, values, starts)
    totals[totals == ring.zero] = ring.one
    quotients: Array = ring.over(values, np.repeat(totals, np.diff(starts)))
    return quotients


def levelled(logs: Floats, starts: Indices) -> Floats:
    """Logarithms shifted so that the largest of each piece is 0, unless all are -inf."""
    tops: Floats = np.maximum(np.maximum.reduceat(logs, starts[:-1]), -np.finfo(float).max)
    return logs - np.repeat(tops, np.diff(starts))
