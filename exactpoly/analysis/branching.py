"""Branch and cut for the most likely codeword.

Each codeword that is met is cut off, and a part of the search ends once its bound passes the least
cost. So the finished tree also shows that no other codeword ties, unless one was met.
"""

import math
from fractions import Fraction

import numpy as np

from exactpoly.analysis.cuts import Combination, Cut
from exactpoly.analysis.program import CuttingProgram
from exactpoly.analysis.redundancy import Reduction, doubts
from exactpoly.decoding.observations import Observation
from exactpoly.decoding.parity import ParityChecks
from exactpoly.exact.integers import Floats, Indices, Mask
from exactpoly.exact.vectors import Vector
from exactpoly.lp.highs import VISIBLE
from exactpoly.running import Deadline, progress

# A bit and its value: first the words with that value, then the others. Or a leaf.
Node = tuple[int, int] | Combination

_ROOT_ROUNDS, _ROUNDS = 20, 2  # of cuts from redundant checks
_FLIPPED = 200  # the least reliable free bits, of which up to two are flipped in re-encoding


class Search:
    """Keeps the `best` codeword so far, its `value`, and an `other` of that value if one is met."""

    def __init__(self, checks: ParityChecks, given: Observation, deadline: Deadline) -> None:
        self.checks, self.given, self.deadline = checks, given, deadline
        self.program = CuttingProgram(checks, deadline)
        self.program.set_costs(costs := given.costs)
        self.best: Vector | None = None
        self.other: Vector | None = None
        self.unit = Fraction(math.gcd(*costs.numerators.tolist()) or 1, costs.denominator)
        self.value = sum((cost for cost in costs if cost > 0), self.unit)  # beyond any word's
        self._llrs = costs.floats() / (np.abs(costs.floats()).max() or 1)

    @property
    def floor(self) -> Fraction:
        """A bound above this ends a part of the search: all costs are multiples of the unit."""
        return self.value - self.unit * (self.best is None or self.other is not None)

    def offer(self, word: Mask) -> bool:
        """Whether the word is a codeword that agrees with the known bits."""
        lower, upper = self.given.bounds
        parities = self.checks.per_check(np.bitwise_xor, word[self.checks.bits])
        if (parities != self.checks.syndrome).any() or ((word < lower) | (word > upper)).any():
            return False
        point = Vector(word.astype(np.int64))
        if (value := self.given.costs @ point) < self.value:
            self.best, self.other, self.value = point, None, value
        elif value == self.value and point != self.best:
            self.other = point
        return True

    def tree(self) -> list[Node]:
        """The nodes, depth first."""
        nodes: list[Node] = []
        stack = [self.given.bounds]
        with progress("Branching") as advance:
            while stack:
                lower, upper = stack.pop()
                self.program.set_box(lower, upper)
                nodes.append(node := self._node(_ROUNDS if nodes else _ROOT_ROUNDS))
                if isinstance(node, tuple):
                    for value in (1 - node[1], node[1]):
                        stack.append((lower.copy(), upper.copy()))
                        stack[-1][0][node[0]] = stack[-1][1][node[0]] = value
                advance(1)
        return nodes

    def _node(self, rounds: int) -> Node:
        program = self.program
        while True:
            point = program.propose(self.floor)
            if point is None:
                if program.bound(proof := program.rounded()) > self.floor:
                    return proof
                proof, exact = program.solve(self.floor)
                if exact is None or program.bound(proof) > self.floor:
                    return proof
                point = exact.floats()
            if doubts(point).max() < VISIBLE and self.offer(point > 0.5):
                program.add([Cut.excluding(point > 0.5)])
                continue
            if (rounds := rounds - 1) < 0:
                return self._branch(point)
            floor, order = self.floor, self._order(point)
            reduction = Reduction.of(self.checks, order, self.deadline)
            self.offer(self._reencoded(reduction, order, point > 0.5))
            if cuts := reduction.cuts(point.clip(0, 1)):
                program.remove(program.slack())
                program.add(cuts)
            elif floor == self.floor:
                return self._branch(point)

    def _order(self, point: Floats) -> Indices:
        """The bits that are not fixed, from the least to the most reliable."""
        order = np.lexsort((self._llrs * (1 - 2 * point), -doubts(point).round(6)))
        return order[(self.program.lower < self.program.upper)[order]]

    def _branch(self, point: Floats) -> tuple[int, int]:
        scores = (doubts(point) + VISIBLE) * (np.abs(self._llrs) + 0.05)
        bit = int(np.where(self.program.lower < self.program.upper, scores, -1).argmax())
        return bit, int(point[bit] > 0.5)

    def _reencoded(self, reduction: Reduction, order: Indices, word: Mask) -> Mask:
        """Solve the checks for the pivots, after the best choice of up to two flips elsewhere."""
        matrix = reduction.matrix[: len(pivots := reduction.pivots)]
        word[pivots] ^= reduction.wrong(word)[: len(pivots)]
        free = order[~np.isin(order, pivots)][:_FLIPPED]
        changes = np.where(word, -self._llrs, self._llrs)
        columns = np.pad(matrix[:, free].astype(float), ((0, 0), (0, 1)))  # the last flips nothing
        singles = np.append(changes[free], 0) + changes[pivots] @ columns
        pairs = singles + singles[:, None] - 2 * (columns.T * changes[pivots]) @ columns
        np.fill_diagonal(pairs, 0)
        for choice in np.unravel_index(pairs.argmin(), pairs.shape):
            if choice < len(free):
                word[free[choice]] ^= True
                word[pivots] ^= columns[:, choice] > 0
        return word
