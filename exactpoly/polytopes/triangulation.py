"""Evidence that a list of extreme rays is complete; docs/certificates/polyhedra.md explains it.

The rays are the facets of the cone that the given rows generate. A face is the set of its rows,
held as the bits of an integer.
"""

from collections.abc import Iterator
from typing import Self

import numpy as np

from exactpoly.exact.bits import pack, to_integers
from exactpoly.exact.integers import Mask

MAX_ENTRIES = 1000  # of the list, and of the description
MAX_DIMENSION = 100
MAX_CELLS = 20_000


class _TooManyCellsError(Exception):
    pass


class Triangulation:
    """Each face is split into pyramids from its first row, over the facets that lack that row."""

    def __init__(self, incidence: Mask) -> None:
        """`incidence` has a row per ray, and a column per given row."""
        degrees = incidence.sum(axis=0)
        order = np.argsort(-degrees, kind="stable")  # rows on many facets leave few pyramids
        self._rows = order[degrees[order] < len(incidence)].tolist()  # the others are lines
        self._facets = to_integers(pack(incidence[:, self._rows]))
        *others, last = self._facets
        self._extra = any(not last & ~other for other in others)  # 1 >= 0 need not be a facet
        self._facets, self._room = others if self._extra else self._facets, MAX_CELLS
        self._pyramids: dict[int, tuple[int, list[int]]] = {}  # cells and bases, by face

    @classmethod
    def if_small(cls, incidence: Mask, dimension: int) -> Self | None:
        found = cls(incidence)
        try:
            for facet in found._facets:
                found._split(facet, dimension - 1, found._facets)
        except _TooManyCellsError:
            return None
        return found

    def cells(self) -> Iterator[list[list[int]]]:
        """For each ray, the simplices into which its facet is split."""
        yield from map(self._simplices, self._facets)
        yield from [[]] * self._extra

    def flag(self) -> list[int]:
        """Rays whose facets intersect in faces of every dimension, down to no row at all."""
        face, flag = (1 << len(self._rows)) - 1, []
        while face:
            sizes = [(face & f).bit_count() if face & ~f else -1 for f in self._facets]
            flag.append(sizes.index(max(sizes)))
            face &= self._facets[flag[-1]]
        return flag

    def _split(self, face: int, dimension: int, siblings: list[int]) -> None:
        if face.bit_count() == dimension:
            self._room -= 1
        elif face in self._pyramids:
            self._room -= self._pyramids[face][0]
        else:
            shared = {face & other for other in siblings} - {face}
            facets: list[int] = []
            for part in sorted(shared, key=int.bit_count, reverse=True):
                if part.bit_count() < dimension - 1:
                    break
                if part not in map(part.__and__, facets):
                    facets.append(part)
            before, bases = self._room, [facet for facet in facets if not facet & face & -face]
            for base in bases:
                self._split(base, dimension - 1, facets)
            self._pyramids[face] = before - self._room, bases
        if self._room < 0:
            raise _TooManyCellsError

    def _simplices(self, face: int) -> list[list[int]]:
        if face not in self._pyramids:
            return [[row for bit, row in enumerate(self._rows) if face >> bit & 1]]
        apex = self._rows[(face & -face).bit_length() - 1]
        return [[apex, *cell] for base in self._pyramids[face][1] for cell in self._simplices(base)]
