"""Adjacency decomposition: one extreme ray per orbit, found by walking along edges.

The edges at a ray are the extreme rays of a cone with fewer rows. Where that cone is still large,
it is decomposed in turn, under the ray's stabiliser.
"""

import heapq
import math
import random
from collections.abc import Callable, Container
from dataclasses import dataclass

import numpy as np

from exactpoly.exact.integers import Integers, integers, magnitude, plus, times
from exactpoly.polytopes.adjacency import compiled
from exactpoly.polytopes.checkpoints import Checkpoint, Progress
from exactpoly.polytopes.cones import matrix, orthogonal_part, primitive, product
from exactpoly.polytopes.groups import Group
from exactpoly.polytopes.incremental import DoubleDescription
from exactpoly.polytopes.limits import Limits
from exactpoly.polytopes.sorting import first_copies

_MANY_EDGES = 1000  # at one ray; fewer are never worth a recursion
_WORTH_RECURSION = 5_000_000  # edges times the order of the stabiliser
_USEFUL_STABILIZER = 16
_MANY_ORBITS = 100  # in the queue; beyond, loading the compiled code pays
_STARTS = 6
_REMEMBERED = 2**18
_BATCH = 2**17  # rays explored together, times rows

Key = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class SymmetricCone:
    """The pointed cone ``rows @ z >= 0``, with `interior` positive on every row.

    The group permutes the entries of ``z @ into``.
    """

    rows: Integers
    interior: Integers
    into: Integers
    group: Group


class Decomposition:
    """`orbits` maps the key of each orbit found so far to its size."""

    def __init__(self, cone: SymmetricCone, limits: Limits, checkpoint: Checkpoint) -> None:
        self._cone, self._limits, self._checkpoint = cone, limits, checkpoint
        self.orbits: dict[Key, int] = {}
        self._progress = Progress([], set())
        self._queue: list[tuple[int, int, int]] = []  # tight rows, number and size of an orbit
        self._met: set[Key] = set()  # sketches of rays whose orbits are known
        self._unexplored = 0  # rays

    def run(self, advance: Callable[[int], None] = lambda _: None) -> Integers:
        """One ray of each orbit."""
        cone, progress = self._cone, self._progress
        height, d = cone.rows.shape
        # What has been explored under one group says too little under a smaller one.
        problem = cone.rows, cone.into, cone.group.rows, cone.group.colours[None]
        with self._checkpoint.following(problem, progress) as saved:
            progress.explored |= saved.explored
            if saved.rays:
                self._add(matrix(saved.rays, d))
            else:
                self._start()
            # Balinski: the graph of a polytope stays connected without fewer than d - 1 vertices.
            while self._unexplored >= (max(d - 1, 1) if progress.explored else 1):
                batch = [heapq.heappop(self._queue)]
                if compiled() or len(self._queue) > _MANY_ORBITS:
                    room = min(len(self._queue), _BATCH // height)
                    while len(batch) <= room and self._queue[0][0] <= min(batch[0][0] + 4, 64):
                        batch.append(heapq.heappop(self._queue))
                self._explore(batch)
                advance(len(batch))
        return matrix(progress.rays, d)

    def _start(self) -> None:
        """Look for a first ray that is on few rows, since the others may take very long."""
        draw = random.Random(0)
        for _ in range(_STARTS):
            self._add(_extreme_ray(self._cone, draw, self._limits))
            if self._queue[0][0] < 2 * len(self._cone.interior):
                return

    def _explore(self, batch: list[tuple[int, int, int]]) -> None:
        rows = self._cone.rows
        rays = matrix([self._progress.rays[number] for _, number, _ in batch], rows.shape[1])
        slacks = product(rays, rows.T)
        counts = np.full(len(rays), -1)
        if (len(batch) > 1 or compiled()) and rows.dtype != object:
            from exactpoly.polytopes.kernels import LIGHT_ROW, edge_directions

            if magnitude(rows) * rows.shape[1] < LIGHT_ROW:
                directions, counts = edge_directions(np.ascontiguousarray(rows), slacks == 0)
                owners = np.repeat(np.arange(len(rays)), counts.clip(0))
                self._follow(directions, rays[owners], slacks[owners])
        for k in np.argsort(counts < 0, kind="stable").tolist():
            _, number, size = batch[k]
            if counts[k] < 0:
                directions = self._directions(
                    rays[k], slacks[k] == 0, self._cone.group.order // size
                )
                step = 1 + 16 * _BATCH // len(rows)
                for start in range(0, len(directions), step):
                    self._follow(directions[start : start + step], rays[k, None], slacks[k, None])
            self._progress.explored.add(number)
            self._unexplored -= size
            self._checkpoint.tick()

    def _directions(self, ray: Integers, tight: Integers, fixing: int) -> Integers:
        """The directions of the edges at a ray; at least one from each orbit of its stabiliser."""
        cone = self._cone
        # Modulo the ray, one coordinate can be held at 0. The densest leaves the rows sparsest.
        held = int(((ray != 0) * (1 + (cone.rows[tight] != 0).sum(axis=0))).argmax())
        rows = np.delete(cone.rows[tight], held, axis=1)
        if not rows.size:
            return cone.rows[:0]
        plain = DoubleDescription(rows, self._limits)
        most = max(_MANY_EDGES, _WORTH_RECURSION // fixing)
        if plain.run(most if fixing >= _USEFUL_STABILIZER else math.inf):
            return np.insert(plain.rays, held, 0, axis=1)
        image = primitive(product(ray[None], cone.into))
        sign = 1 if ray[held] > 0 else -1
        inside = sign * plus(
            times(cone.interior, int(ray[held])), -times(ray, int(cone.interior[held]))
        )
        tangent = SymmetricCone(
            rows,
            primitive(np.delete(inside, held)[None])[0],
            orthogonal_part(np.delete(cone.into, held, axis=0), image),
            cone.group.stabilizer(image[0]),
        )
        found = Decomposition(tangent, self._limits, self._checkpoint).run()
        return np.insert(found, held, 0, axis=1)

    def _follow(self, directions: Integers, rays: Integers, slacks: Integers) -> None:
        if len(directions):
            self._add(_far_ends(self._cone.rows, directions, rays, slacks))

    def _add(self, rays: Integers) -> None:
        cone, known = self._cone, self._progress.rays
        sketches = cone.group.sketches(primitive(product(rays, cone.into)))
        if len(self._met) > _REMEMBERED:
            self._met.clear()
        fresh = _unknown(sketches, self._met)
        if not fresh:
            return
        self._met.update(fresh.values())
        rays, (keys, sizes) = rays[list(fresh)], cone.group.keys(sketches[list(fresh)])
        new = _unknown(keys, self.orbits)
        self._limits.check((len(known) + len(new)) * (300 + 16 * sum(cone.into.shape)))
        rays, sizes = rays[list(new)], sizes[list(new)].tolist()
        tight = (product(rays, cone.rows.T) == 0).sum(axis=1).tolist()
        for key, ray, size, count in zip(new.values(), rays.tolist(), sizes, tight, strict=True):
            if len(known) not in self._progress.explored:
                heapq.heappush(self._queue, (count, len(known), size))
                self._unexplored += size
            known.append(ray)
            self.orbits[key] = size


def _unknown(rows: Integers, known: Container[Key]) -> dict[int, Key]:
    """The rows that are not known, each by the index of its first copy."""
    firsts = first_copies(rows)
    pairs = zip(firsts.tolist(), map(tuple, rows[firsts].tolist()), strict=True)
    return {index: row for index, row in pairs if row not in known}


def _far_ends(rows: Integers, directions: Integers, rays: Integers, slacks: Integers) -> Integers:
    """Each direction, plus the least multiple of its ray that brings it into the cone."""
    values, largest = product(directions, rows.T), magnitude(slacks)
    divisors = np.where(slacks > 0, slacks, 1)
    if max(magnitude(values), 1) * largest**2 < 2**51:  # distinct quotients stay apart in doubles
        quotients = np.where(slacks > 0, values / divisors, np.inf)
    else:  # and so do these floors
        floors = times(values, largest**2) // divisors
        quotients = np.where(slacks > 0, floors, floors.max() + 1)
    blocking = quotients.argmin(axis=1)[:, None]
    value, slack = (
        np.take_along_axis(np.broadcast_to(table, values.shape), blocking, axis=1)
        for table in (values, slacks)
    )
    return primitive(plus(times(directions, slack), -times(rays, value)))


def _extreme_ray(cone: SymmetricCone, draw: random.Random, limits: Limits) -> Integers:
    """Walk from the interior to ever smaller faces. `span` spans the face's subspace."""
    rows, point = cone.rows, cone.interior[None]
    span = np.eye(rows.shape[1], dtype=np.int64)
    while len(span) > 1:
        limits.check()
        slacks = product(point, rows.T)
        values = product(rows[slacks[0] == 0], span.T)
        if len(binding := values[(values != 0).any(axis=1)]):
            row = integers(binding[0])
            pivot = int(np.flatnonzero(row)[-1])
            span = plus(times(span, int(row[pivot])), -times(span[pivot, None], row[:, None]))
            span = primitive(np.delete(span, pivot, axis=0))
        else:  # at most one of two independent directions is parallel to the point
            ends = _far_ends(
                rows, span[draw.sample(range(len(span)), 2)] * draw.choice((1, -1)), point, slacks
            )
            point = ends[(ends != 0).any(axis=1)][:1]
    return point
