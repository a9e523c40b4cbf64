"""Witness-first search: most frames are proved without an LP, and the rest get a starting basis.

A *witness* is a set of edge weights under which a codeword is a cheapest pattern of every check,
while the cost left on every bit strictly favours it. The codeword is then the only optimum.
Importing this module loads numba.
"""

import math

import numpy as np

from exactpoly.decoding import splitting
from exactpoly.decoding.parity import OddSets, ParityChecks
from exactpoly.decoding.program import Decided, DecodingProgram
from exactpoly.decoding.splitting import CERTAIN, OPEN, REFUTED, WITNESSED
from exactpoly.exact.integers import Floats, Indices, Integers, Mask, starts_of, times
from exactpoly.exact.sparse import SparseMatrix
from exactpoly.exact.vectors import Vector
from exactpoly.lp.basis import AT_LOWER, AT_UPPER, BASIC
from exactpoly.models.codes import Code
from exactpoly.running import NEVER, Deadline

_COST_BITS = 18  # of a frame's median cost, once it is scaled to integers
_MEDIAN_COST = 2.5  # as the iteration sees it, which sets its step size
_MARGIN = 0.0003  # a slight pull to the cube's centre, which makes the limit's weights strict
_EDGES_A_CALL = 2**26  # about a fifth of a second between two looks at the deadline
_SWEEPS = 20  # times the root of the length; more would cost more than the pivots that they save
_MATCHED_FROM = 200  # rows


class Search:
    """The outcome of the iteration on a batch of frames, one to a row of each array.

    `costs` are numerators, `certainties` the signs of infinite LLRs. With `refuting`, which is for
    even checks and no bit known to be 1, a frame also ends once a point beats the zero word.
    """

    def __init__(
        self,
        code: Code,
        costs: Integers,
        certainties: Indices,
        syndromes: Indices | None = None,
        deadline: Deadline = NEVER,
        *,
        refuting: bool = False,
    ) -> None:
        checks, count = ParityChecks(code), len(costs)
        self._order, self._edges, slots = _layout(checks)
        self._places = np.argsort(self._edges)
        steps = 1 / (np.bincount(checks.bits, minlength=code.n) + _MARGIN)
        bits = checks.bits[self._edges]
        graph = bits.astype(np.uint32), slots, steps.astype(np.float32)
        self._costs, self._shifts, medians = _coarse(costs, certainties)
        self._scales = (_MEDIAN_COST / medians).astype(np.float32)
        self._points = (self._costs * -self._scales[:, None]).clip(-1, 1).astype(np.float32)
        self._states = self._points.take(bits, axis=1)
        self._cuts = np.zeros((count, 2, len(self._order)), dtype=np.float32)
        self._weights = np.zeros((count, len(bits)), dtype=np.int64)
        if syndromes is None:
            syndromes = np.zeros((count, len(code.checks)), dtype=np.int64)
        parities = (1 - 2 * syndromes.take(self._order, axis=1)).astype(np.float32)
        verdicts = np.full(count, OPEN)
        sweeps, done = round(_SWEEPS * math.sqrt(code.n)), 0
        while done < sweeps and (waiting := np.count_nonzero(verdicts == OPEN)):
            deadline.check()
            start, done = done, min(sweeps, done + 1 + _EDGES_A_CALL // int(waiting * len(bits)))
            frames = self._states, self._points, self._cuts, self._weights, verdicts
            splitting.iterate(
                graph, self._costs, parities, self._scales, *frames, (start, done), refuting
            )
        impossible = syndromes[:, checks.degrees == 0].any(axis=1)
        self.words = (self._points > 0).astype(np.int64)
        self.witnessed: Mask = (verdicts == WITNESSED) & ~impossible
        self.refuted: Mask = verdicts == REFUTED

    def optimum(self, frame: int, costs: Vector) -> Decided:
        """For a witnessed frame, whose LLRs are `costs`."""
        word, shift = Vector(self.words[frame]), self._shifts[frame]
        tops = self._weights[frame].take(self._places)
        weights = Vector(
            times(tops, 1 << -shift) if shift < 0 else tops, costs.denominator << max(shift, 0)
        )
        return Decided(word, costs @ word, weights, None)

    def start(self, frame: int, program: DecodingProgram) -> None:
        """Give a new program the cuts and the basis at which the iteration on this frame ended."""
        checks, point = program.checks, (self._points[frame].astype(float) + 1) / 2
        multipliers, flipped = np.zeros((2, len(checks.degrees)))
        multipliers[self._order], flipped[self._order] = self._cuts[frame]
        slots = np.arange(len(checks.bits)) - checks.starts[checks.owners]
        ones = (self._states[frame] > 0)[self._places] ^ (slots == flipped[checks.owners])
        active, nearest = multipliers > 0, checks.nearest(point)
        # Only a pattern of the wrong parity gives a valid cut, and floats are not trusted on that.
        active &= checks.per_check(np.bitwise_xor, ones) != checks.syndrome
        ones = np.where(active[checks.owners], ones, nearest.ones)
        sets = OddSets(ones, checks.per_check(np.add, np.abs(point[checks.bits] - ones)) - 1)
        depths = np.minimum(point, 1 - point)
        touched = checks.per_check(np.maximum, depths[checks.bits]) > 1e-4
        chosen = active | touched & (sets.slacks < 0.1)
        if not chosen.any():
            return
        multipliers *= active
        shares = np.bincount(checks.bits, sets.signs * multipliers[checks.owners], len(point))
        left = self._costs[frame] * float(self._scales[frame]) - shares
        # A variable is basic if it is far from its bounds, and nonbasic if its dual is far from 0.
        scores = np.concatenate([depths - np.abs(left), (sets.slacks - multipliers)[chosen]])
        statuses = np.full(len(scores), AT_LOWER)
        statuses[: len(point)][left < 0] = AT_UPPER
        solver = program.cut(sets, chosen)
        statuses[_basic(solver.program.matrix, scores)] = BASIC
        solver.floats.set_basis(statuses)


def _basic(matrix: SparseMatrix, scores: Floats) -> Indices:
    """A column or a slack for each row, of high score.

    Simply the best ones are singular together. HiGHS mends that at the cost of several times the
    pivots, so each row of a large basis is matched with a variable that occurs in it.
    """
    if matrix.height < _MATCHED_FROM:
        return np.argsort(-scores, kind="stable")[: matrix.height]
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    own = np.arange(matrix.height)
    rows, variables = np.append(matrix.rows, own), np.append(matrix.columns, matrix.width + own)
    prices = np.rint((2 - scores.clip(-10, 1)) * 10**4)  # scipy can cycle on fractions
    graph = csr_array((prices[variables], (rows, variables)))
    matched: Indices = min_weight_full_bipartite_matching(graph)[1]
    return matched


def _layout(checks: ParityChecks) -> tuple[Indices, Indices, Indices]:
    """The nonempty checks by falling degree; their edges slot by slot; the slots' starts."""
    order = np.argsort(-checks.degrees, kind="stable")
    slots = np.arange(len(checks.bits)) - checks.starts[checks.owners]
    edges = np.lexsort((np.argsort(order)[checks.owners], slots))
    starts = starts_of(np.bincount(slots))
    return order[: starts[1]], edges, starts


def _coarse(costs: Integers, certainties: Indices) -> tuple[Indices, list[int], Indices]:
    """Each row times 2^shift, rounded down and cut off at CERTAIN; the shifts; the median sizes.

    Rounding errs by less than 1, so a strict inequality in these integers holds for the true costs.
    """
    sizes = np.sort(np.abs(costs), axis=1)
    middles = -1 - np.count_nonzero(sizes, axis=1) // 2
    medians = np.maximum(sizes[np.arange(len(sizes)), middles], 1)
    shifts = np.array([_COST_BITS - median.bit_length() for median in medians.tolist()])
    up, down = shifts.clip(min=0), (-shifts).clip(min=0).astype(costs.dtype)
    coarse = (costs >> down[:, None]).clip(-CERTAIN, CERTAIN).astype(np.int64) << up[:, None]
    coarse = np.where(certainties, certainties * CERTAIN, coarse.clip(-CERTAIN, CERTAIN))
    return coarse, shifts.tolist(), (medians >> down).astype(np.int64) << up
