"""Where everything in a model stands in flat arrays.

A *coordinate* is a state of a variable, an entry of a table, or the violation of a soft clause.
Other structured factors have no coordinates. A *slot* is a factor on several variables, one of
those variables, and one of its states: the place of one number of a reparameterisation.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from exactpoly.exact.integers import Indices, starts_of
from exactpoly.models.factors import Clause, Factor
from exactpoly.models.graphs import FactorGraph


def is_table(factor: Factor) -> bool:
    return not factor.structured or len(factor.scope) < 2


def is_soft(factor: Factor) -> bool:
    return isinstance(factor, Clause) and factor.cost != math.inf


@dataclass(frozen=True, eq=False)
class Group:
    """Factors of one kind and shape. Arrays have a row per factor."""

    kind: str  # "table", or the type of a structured factor
    shape: tuple[int, ...]
    factors: Indices
    scopes: Indices
    parameters: Indices  # the signs of clauses, or parities

    @cached_property
    def states(self) -> Indices:
        """A row per entry of the table."""
        entries = np.arange(math.prod(self.shape))[:, None]
        return np.asarray(entries // self.strides % np.array(self.shape, dtype=np.int64))

    @cached_property
    def strides(self) -> Indices:
        return np.array([math.prod(self.shape[k + 1 :]) for k in range(len(self.shape))], np.int64)

    @cached_property
    def slots(self) -> tuple[Indices, Indices]:
        """For each slot of one factor, the place in the scope and the state."""
        places = np.repeat(np.arange(len(self.shape)), self.shape)
        return places, np.arange(len(places)) - starts_of(self.shape)[places]


class Layout:
    def __init__(self, graph: FactorGraph) -> None:
        self.graph, self.node_starts = graph, graph.node_starts
        self.nodes = int(self.node_starts[-1])  # their coordinates come first
        self.variable_of = np.repeat(np.arange(graph.n), graph.sizes)
        self.state_of = np.arange(self.nodes) - self.node_starts[self.variable_of]
        members = defaultdict(list)
        for index, factor in enumerate(graph.factors):
            members["table" if is_table(factor) else factor.type, factor.shape].append(index)
        self.groups = []
        entries, slots = np.zeros((2, len(graph.factors)), dtype=np.int64)
        for (kind, shape), indices in members.items():
            factors = [graph.factors[index] for index in indices]
            flat = np.fromiter(chain.from_iterable([f.scope for f in factors]), np.int64)
            name = {"clause": "signs", "parity": "parity"}.get(kind)
            parameters = np.array([getattr(factor, name) for factor in factors] if name else [])
            scopes = flat.reshape(len(indices), len(shape))
            self.groups.append(Group(kind, shape, np.array(indices), scopes, parameters))
            entries[indices] = math.prod(shape) if kind == "table" else list(map(is_soft, factors))
            slots[indices] = sum(shape) * (len(shape) > 1)
        self.entry_starts, self.slot_starts = self.nodes + starts_of(entries), starts_of(slots)
        self.coordinates, self.slots = int(self.entry_starts[-1]), int(self.slot_starts[-1])

    def of_kind(self, kind: str) -> list[Group]:
        return [group for group in self.groups if group.kind == kind]

    def entries(self, group: Group) -> Indices:
        """The coordinates of a group's tables."""
        return self.entry_starts[group.factors, None] + np.arange(len(group.states))

    def slots_of(self, group: Group) -> Indices:
        return self.slot_starts[group.factors, None] + np.arange(sum(group.shape))

    def nodes_of(self, group: Group) -> Indices:
        """The node coordinate that goes with each of `slots_of`."""
        places, states = group.slots
        return self.node_starts[group.scopes[:, places]] + states

    @cached_property
    def slot_nodes(self) -> Indices:
        nodes = np.zeros(self.slots, dtype=np.int64)
        for group in self.groups:
            if len(group.shape) > 1:
                nodes[self.slots_of(group)] = self.nodes_of(group)
        return nodes
