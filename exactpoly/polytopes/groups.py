"""Groups that permute the entries of integer vectors: exact orbit keys, sizes and members."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from exactpoly.errors import ExactpolyError
from exactpoly.exact.automorphisms import Graph
from exactpoly.exact.integers import Floats, Indices, Integers, holding, integers, magnitude
from exactpoly.polytopes.limits import Limits
from exactpoly.polytopes.sorting import classes, narrowed, scrambled

_BLOCK = 2**22  # entries of the images that are made at a time
_CACHED = 2**17  # entries that stay in the processor's cache


@dataclass(frozen=True, eq=False)
class _Level:
    """One step down a chain of point stabilisers.

    `moves` has one permutation from each coset of the next group. Column u of `weights` scores
    the image under move u, by weights that are equal on each orbit of the next group.
    """

    moves: Indices
    weights: Floats


@dataclass(frozen=True, eq=False)
class Group:
    """The permutations of a matrix's columns that keep their colours and permute its rows.

    The first vertices of `graph` stand for the columns.
    """

    rows: Integers
    graph: Graph
    colours: Indices
    limits: Limits

    @classmethod
    def of(cls, rows: Integers, column_colours: Indices, limits: Limits) -> Self:
        """The rows must be distinct."""
        rows, (height, width) = narrowed(_coded(rows)[1]), rows.shape
        usual = np.sort(rows, axis=1)[:, width // 2].astype(np.int64)
        # A row is joined to a column through a vertex for the pair of that column and the entry.
        row, column = np.nonzero(rows != usual[:, None])
        pairs, pair = np.unique(rows[row, column].astype(int) * width + column, return_inverse=True)
        first = width + height
        ends = np.append(width + row, pairs % width), first + np.append(pair, np.arange(len(pairs)))
        colours = np.concatenate([3 * column_colours, 3 * usual + 1, 3 * (pairs // width) + 2])
        return cls(rows, Graph(len(colours), np.column_stack(ends)), _ranks(colours), limits)

    def stabilizer(self, vector: Integers) -> "Group":
        extra = np.pad(_ranks(vector), (0, len(self.colours) - len(vector)))
        return Group(self.rows, self.graph, _ranks(self.colours * len(vector) + extra), self.limits)

    @cached_property
    def generators(self) -> Indices:
        """Each is verified, so that a fault in the graph cannot pass for a symmetry."""
        self.limits.check()
        height, width = self.rows.shape
        found = self.graph.generators(self.colours)[:, : width + height]
        for columns, rows in ((images[:width], images[width:] - width) for images in found):
            if not (
                np.array_equal(np.sort(np.append(columns, rows + width)), np.arange(width + height))
                and np.array_equal(self.colours[columns], self.colours[:width])
                and np.array_equal(self.rows[rows][:, columns], self.rows)
            ):
                raise ExactpolyError("igraph proposed a permutation that is no symmetry")
        return found[:, :width]

    @property
    def order(self) -> int:
        return _order(self._chain)

    def keys(self, vectors: Integers) -> tuple[Integers, Integers]:
        """For each vector, a member of its orbit that depends on the orbit alone, and its size."""
        (values, codes), chain = _coded(vectors), self._chain
        found = self.limits.shared(
            lambda part: self._least(values, codes[part], chain), len(codes), self._step
        )
        keys, fixing = map(np.concatenate, zip(*found, strict=True))
        return values[keys], self.order // fixing

    def sketches(self, vectors: Integers) -> Integers:
        """A member of each vector's orbit. It is far quicker than the key, and one of few."""
        (values, codes), chain = _coded(vectors), self._chain
        found = self.limits.shared(
            lambda part: _greedy(_hashed(values), codes[part], chain), len(codes), self._step
        )
        return narrowed(values).take(np.vstack(found))

    def members(self, vectors: Integers, sizes: Integers) -> Iterator[Integers]:
        """The orbits of inequivalent vectors, in blocks of bounded size."""
        values, codes = _coded(vectors)
        for block in self._members(values, codes, sizes.tolist(), self._chain):
            for piece in np.array_split(block, 1 + block.size // _CACHED):
                yield values.take(piece)

    @cached_property
    def _chain(self) -> list[_Level]:
        chain, group, width = list[_Level](), self, self.rows.shape[1]
        orbits = _orbit_labels(self.generators)
        while len(group.generators):
            point = int(np.bincount(orbits).argmax())
            moves = _transversal(point, group.generators)
            group = group.stabilizer(np.eye(1, width, point, dtype=np.int64)[0])
            orbits = _orbit_labels(group.generators)
            chain.append(_Level(moves, _hashed(orbits + len(chain) * width)[moves.argsort()].T))
        return chain

    @cached_property
    def _step(self) -> int:
        widest = max((level.moves.size for level in self._chain), default=1)
        return 1 + _BLOCK // 2 // widest

    def _least(
        self, values: Integers, codes: Integers, chain: list[_Level]
    ) -> tuple[Integers, Integers]:
        """The least image among those that score best at every level, and how often it occurs.

        Scores are the same throughout a coset, so the choice depends on the orbit alone. Poor
        hashes would cost time, but they decide nothing.
        """
        hashes, count = _hashed(values), len(codes)
        owners, copies = np.arange(count), holding(np.ones(count, np.int64), _order(chain))
        for depth, level in enumerate(chain if count else ()):
            self.limits.check(len(codes) * level.moves.size)
            scores = hashes.take(codes) @ level.weights  # whole numbers below 2**53, so exact
            best = np.maximum.reduceat(scores.max(axis=1), np.searchsorted(owners, range(count)))
            image, move = np.nonzero(scores == best[owners, None])
            codes, owners, copies = (
                codes[image[:, None], level.moves[move]],
                owners[image],
                copies[image],
            )
            if len(codes) > 64 * count:  # a large stabiliser: let equivalent images meet early
                codes = _greedy(hashes, codes, chain[depth + 1 :])
            if len(codes) > count:
                codes, owners, copies = _merged(codes, owners, copies)
        if len(codes) == count:
            return codes, copies
        order = np.lexsort([*codes.T, owners])
        least = order[np.searchsorted(owners[order], range(count))]
        return codes[least], copies[least]

    def _members(
        self, values: Integers, codes: Integers, sizes: list[int], chain: list[_Level]
    ) -> Iterator[Integers]:
        order, widest = _order(chain), max((len(level.moves) for level in chain), default=1)
        costs = [min(order, size * widest) * codes.shape[1] for size in sizes]
        if len(codes) > 1 and sum(costs) > _BLOCK:
            for half in slice(len(codes) // 2), slice(len(codes) // 2, None):
                yield from self._members(values, codes[half], sizes[half], chain)
        elif sum(costs) > _BLOCK and chain:  # split one orbit into those of the next group
            images, fixing = self._least(values, codes[0][chain[0].moves], chain[1:])
            parts = _firsts(images)
            smaller = (_order(chain[1:]) // fixing[parts]).tolist()
            yield from self._members(values, images[parts], smaller, chain[1:])
        else:
            for level in reversed(chain):
                codes = codes[:, level.moves.argsort()].reshape(-1, codes.shape[1])
                if sum(sizes) < len(sizes) * order:
                    codes = codes[_firsts(codes)]
            if len(codes) != sum(sizes):
                raise ExactpolyError("an orbit does not have the size that its stabiliser implies")
            yield codes


def _greedy(hashes: Floats, codes: Integers, chain: list[_Level]) -> Integers:
    """Some image of each vector that tends to score well."""
    for level in chain:
        moves = level.moves[(hashes.take(codes) @ level.weights).argmax(axis=1)]
        codes = codes.take(moves + np.arange(0, codes.size, codes.shape[1])[:, None])
    return codes


def _order(chain: list[_Level]) -> int:
    return math.prod(len(level.moves) for level in chain)


def _coded(vectors: Integers) -> tuple[Integers, Integers]:
    """Increasing values, and the vectors as small indices into them."""
    codes: Integers
    if (largest := magnitude(vectors)) < 2**10:
        values, codes = np.arange(-largest, largest + 1), vectors.astype(np.int16) + largest
    else:
        values, codes = np.unique(vectors, return_inverse=True)
    return integers(values), codes.astype(np.min_scalar_type(len(values))).reshape(vectors.shape)


def _ranks(values: Integers) -> Indices:
    return np.unique(values, return_inverse=True)[1]


def _hashed(values: Integers) -> Floats:
    """Whole numbers below 2**18."""
    words = (values % (2**61 - 1) + 1).astype(np.uint64)
    return (scrambled(scrambled(words)) >> np.uint64(46)).astype(float)


def _firsts(rows: Integers) -> Indices:
    order, starts = classes(rows)
    return order[starts]


def _merged(
    codes: Integers, owners: Indices, copies: Integers
) -> tuple[Integers, Indices, Integers]:
    """Each owner's distinct images, with their copies added up."""
    tags = owners.astype(np.uint32)[:, None].view(codes.dtype)
    order, starts = classes(np.hstack([tags, codes]))
    by_owner = owners[order[starts]].argsort()
    kept = order[starts][by_owner]
    return codes[kept], owners[kept], np.add.reduceat(copies[order], starts)[by_owner]


def _orbit_labels(generators: Indices) -> Indices:
    """The least point of each point's orbit."""
    labels = np.arange(generators.shape[1])
    while len(generators) and (labels > (lower := labels[generators].min(axis=0))).any():
        labels = np.minimum(labels, lower)
        labels = labels[labels]
    return labels


def _transversal(point: int, generators: Indices) -> Indices:
    """One permutation for each image of the point."""
    moves, reached = [np.arange(generators.shape[1])], {point}
    for move in moves:
        for generator, image in zip(generators, generators[:, move[point]].tolist(), strict=True):
            if image not in reached:
                reached.add(image)
                moves.append(generator[move])
    return np.array(moves)
