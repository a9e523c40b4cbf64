"""Sparse Gaussian elimination over the rationals."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from flint import fmpq

from exactpoly.exact.sparse import SparseMatrix
from exactpoly.running import NEVER, Deadline


class Elimination:
    """An LU factorisation of a matrix of any shape and rank.

    It pivots on the shortest row, in its rarest column, so that a triangular part costs no fill.
    """

    def __init__(self, matrix: SparseMatrix, deadline: Deadline = NEVER) -> None:
        self.pivots: list[tuple[int, int]] = []
        self._steps: list[tuple[int, int, fmpq]] = []  # row -= factor * pivot row
        self._rows = [{column: fmpq(a) for column, a in row.items() if a} for row in matrix]
        self._holders: dict[int, set[int]] = defaultdict(set)
        for number, row in enumerate(self._rows):
            for column in row:
                self._holders[column].add(number)
        queue = [(len(row), number) for number, row in enumerate(self._rows)]
        heapq.heapify(queue)
        done = set()
        while queue:
            length, number = heapq.heappop(queue)
            if length and number not in done and length == len(self._rows[number]):
                deadline.check()
                done.add(number)
                for changed in self._pivot(number):
                    heapq.heappush(queue, (len(self._rows[changed]), changed))

    def _pivot(self, number: int) -> list[int]:
        row, holders = self._rows[number], self._holders
        for column in row:
            holders[column].remove(number)
        pivot = min(row, key=lambda column: len(holders[column]))
        self.pivots.append((number, pivot))
        changed = list(holders[pivot])
        for other in changed:
            target = self._rows[other]
            factor = target[pivot] / row[pivot]
            self._steps.append((other, number, factor))
            for column, value in row.items():
                if entry := target.get(column, 0) - factor * value:
                    target[column] = entry
                    holders[column].add(other)
                else:
                    del target[column]
                    holders[column].remove(other)
        return changed

    def solve(self, right: Sequence[Any]) -> list[Any]:
        """Solve a regular system; the right side may hold log sums as well as rationals."""
        values = list(right)
        for other, number, factor in self._steps:
            values[other] = values[other] - values[number] * factor
        solution = list(values)
        for number, pivot in reversed(self.pivots):
            row, total = self._rows[number], values[number]
            for column, entry in row.items():
                if column != pivot:
                    total = total - solution[column] * entry
            solution[pivot] = total / row[pivot]
        return solution
