"""The float search of mean field: exact inference on each tree in turn, given all the others.

No factor outside the forest meets a tree twice, so the other trees act on it as a field, and each
update is optimal. Trees that share no factor have one colour, and move together.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count

import numpy as np

from exactpoly.bounds.forests import Forest, edges, strengths, walk
from exactpoly.bounds.tables import ranges
from exactpoly.exact.integers import Floats, Indices, starts_of
from exactpoly.marginals.local import local_equations
from exactpoly.models.graphs import FactorGraph
from exactpoly.running import Deadline

FORBIDDEN = 1e150  # the energy of a zero: any mass on it outweighs all else
_LARGEST = 1e20  # energy, otherwise
_NEGLIGIBLE = 1e-10


def induced_forest(graph: FactorGraph, whole: FactorGraph) -> Forest:
    """Strong factors, such that no other factor of the `whole` model meets a tree twice."""
    trees, taken = [{v} for v in range(graph.n)], []
    touching = {id(tree): set(around) for tree, around in zip(trees, whole.factors_of, strict=True)}
    for index in sorted(edges(graph), key=(-strengths(graph)).__getitem__):
        *others, largest = sorted((trees[v] for v in graph.factors[index].scope), key=len)
        met = [a for tree in others for a in touching[id(tree)] if a != index]
        if len(set(met)) == len(met) and touching[id(largest)].isdisjoint(met):
            taken.append(index)
            touching[id(largest)].update(met)
            for v in (v for tree in others for v in tree):
                largest.add(v)
                trees[v] = largest
    return frozenset(taken)


@dataclass(frozen=True, eq=False)
class _Level:
    """The entries of factors at one depth, in groups by the state of the variable above."""

    entries: Indices
    groups: Indices
    starts: Indices
    above: Indices  # for each group, that state
    members: Indices  # places in `entries`, one for each state in `below`
    below: Indices


@dataclass(frozen=True, eq=False)
class _Colour:
    states: Indices
    roots: Indices  # states too, in groups by variable
    root_starts: Indices
    levels: list[_Level]
    entries: Indices  # of the factors outside the forest that meet this colour
    own: Indices  # for each such entry, its state of this colour
    others: Indices  # all its states, in groups
    other_starts: Indices


def _normalized(logs: Floats, starts: Indices) -> tuple[Floats, Floats]:
    """Each group as a distribution, and the log of its total."""
    sizes = np.diff(starts, append=len(logs))
    peaks = np.maximum.reduceat(logs, starts)
    weights = np.exp(logs - np.repeat(peaks, sizes))
    weights[weights < _NEGLIGIBLE] = 0
    totals = np.add.reduceat(weights, starts)
    return weights / np.repeat(totals, sizes), peaks + np.log(totals)


class Ascent:
    """`nodes` holds the variables' tables, and `conditionals` those of the forest's factors."""

    def __init__(self, graph: FactorGraph, forest: Forest) -> None:
        self.graph, self.forest = graph, forest
        matrix, offset = local_equations(graph)[0], graph.node_starts[-1]
        state_of_row = np.zeros(matrix.height, np.int64)
        state_of_row[matrix.rows[matrix.values < 0]] = matrix.columns[matrix.values < 0]
        self._states = state_of_row[matrix.transposed.columns]  # of each entry in turn
        self._starts = matrix.transposed.starts[offset:]
        self._variables = np.repeat(np.arange(graph.n), graph.sizes)
        self.nodes, self.conditionals = np.zeros(offset), np.zeros(graph.factor_starts[-1])
        self._colours = self._coloured()

    def _incidences(self, factors: Iterable[int]) -> tuple[Indices, Indices, Indices]:
        """The factors' entries, and pairs of a place among them and one of that entry's states."""
        starts, chosen = self.graph.factor_starts, np.fromiter(factors, np.int64)
        entries = ranges(starts[chosen], np.diff(starts)[chosen])
        arities = self._starts[entries + 1] - self._starts[entries]
        states = self._states[ranges(self._starts[entries], arities)]
        return entries, np.repeat(np.arange(len(entries)), arities), states

    def _coloured(self) -> list[_Colour]:
        graph, depth = self.graph, np.zeros(self.graph.n, np.int64)
        trees: list[tuple[list[int], list[tuple[int, int]]]] = []
        for index, v in walk(graph, self.forest):
            if index is None:
                trees.append(([v], []))
            else:
                below = [u for u in graph.factors[index].scope if u != v]
                depth[below] = depth[v] + 1
                trees[-1][0].extend(below)
                trees[-1][1].append((index, v))
        colour_of = [-1] * graph.n
        levels: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        for variables, factors in trees:
            taken = {colour_of[u] for v in variables for u in graph.neighbors[v]}
            colour = next(colour for colour in count() if colour not in taken)
            for v in variables:
                colour_of[v] = colour
            for index, v in factors:
                levels[colour][depth[v]].append(index)
        colours = np.array(colour_of, np.int64)
        return [self._colour(colours == c, depth, levels[c].values()) for c in set(colour_of)]

    def _colour(self, chosen: Indices, depth: Indices, levels: Iterable[list[int]]) -> _Colour:
        graph, variables = self.graph, self._variables
        met = {a for v in np.flatnonzero(chosen).tolist() for a in graph.factors_of[v]}
        entries, members, states = self._incidences(sorted(met - self.forest))
        is_root = chosen & (depth == 0)
        return _Colour(
            np.flatnonzero(chosen[variables]),
            np.flatnonzero(is_root[variables]),
            starts_of(np.diff(graph.node_starts)[is_root])[:-1],
            [self._level(factors, depth) for factors in levels],
            entries,
            states[chosen[variables[states]]],
            states,
            np.flatnonzero(np.diff(members, prepend=-1)),
        )

    def _level(self, factors: list[int], depth: Indices) -> _Level:
        entries, members, states = self._incidences(factors)
        depths = depth[self._variables[states]]
        top = depths == depths.min()
        owners = np.searchsorted(self.graph.factor_starts, entries, side="right")
        order = np.lexsort((states[top], owners))
        keys = (owners * len(self.nodes) + states[top])[order]
        _, starts, groups = np.unique(keys, return_index=True, return_inverse=True)
        places = np.argsort(order)[members[~top]]
        return _Level(
            entries[order], groups, starts, states[top][order][starts], places, states[~top]
        )

    def logs(self, penalty: float) -> Floats:
        energies = self.graph.float_energies
        return -np.where(np.isinf(energies), penalty, np.clip(energies, -_LARGEST, _LARGEST))

    def run(self, penalty: float, sweeps: int, deadline: Deadline, beta: float = 1) -> None:
        """At least one sweep, with this energy for the zeros, at the inverse temperature `beta`."""
        logs = beta * self.logs(penalty)
        for _ in range(max(sweeps, 1)):
            before = self.nodes.copy()
            for colour in self._colours:
                self._update(colour, logs)
            if np.abs(self.nodes - before).max(initial=0) < 1e-8 or deadline.expired:
                return

    def _update(self, colour: _Colour, logs: Floats) -> None:
        nodes = self.nodes
        nodes[colour.states] = 1
        masses = np.multiply.reduceat(nodes[colour.others], colour.other_starts)
        fields = np.bincount(colour.own, masses * logs[colour.entries], len(nodes)).astype(float)
        for level in reversed(colour.levels):
            scores = logs[level.entries] + np.bincount(level.members, fields[level.below])
            self.conditionals[level.entries], totals = _normalized(scores, level.starts)
            np.add.at(fields, level.above, totals)
        nodes[colour.states] = 0
        nodes[colour.roots] = _normalized(fields[colour.roots], colour.root_starts)[0]
        for level in colour.levels:
            joint = self.conditionals[level.entries] * nodes[level.above][level.groups]
            np.add.at(nodes, level.below, joint[level.members])

    def value(self) -> float:
        """About the bound, up to a constant; hugely negative if a zero has mass."""
        graph, logs, nodes = self.graph, self.logs(FORBIDDEN), self.nodes
        others = (a for a, f in enumerate(graph.factors) if f.scope and a not in self.forest)
        entries, members, states = self._incidences(others)
        masses = np.multiply.reduceat(nodes[states], np.flatnonzero(np.diff(members, prepend=-1)))
        total = masses @ logs[entries]
        for colour in self._colours:
            total -= nodes[colour.roots] @ np.log(np.maximum(nodes[colour.roots], 1e-300))
            for level in colour.levels:
                given = self.conditionals[level.entries]
                joint = given * nodes[level.above][level.groups]
                total += joint @ (logs[level.entries] - np.log(np.maximum(given, 1e-300)))
        return float(total)

    def rounded(self, unit: int) -> tuple[Indices, Indices]:
        """Node and factor tables in whole numbers that agree exactly, and have no new support."""
        nodes = np.zeros(len(self.nodes), np.int64)
        entries = np.zeros(len(self.conditionals), np.int64)
        for colour in self._colours:
            totals = np.full(len(colour.root_starts), unit)
            nodes[colour.roots] = _shared(totals, self.nodes[colour.roots], colour.root_starts)
            for level in colour.levels:
                joint = _shared(nodes[level.above], self.conditionals[level.entries], level.starts)
                entries[level.entries] = joint
                np.add.at(nodes, level.below, joint[level.members])
        return nodes, entries


def _shared(totals: Indices, shares: Floats, starts: Indices) -> Indices:
    """Each total divided among its group; the largest share takes the remainder."""
    groups = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(shares)))
    parts = np.floor(shares * totals[groups]).astype(np.int64)
    parts[np.lexsort((-shares, groups))[starts]] += totals - np.add.reduceat(parts, starts)
    return parts
