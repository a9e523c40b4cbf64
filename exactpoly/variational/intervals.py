"""Shrinking many boxes at once, in floats, without losing a fixed point.

A box bounds the logarithms of the cavities' ratios. Cutting those, and not the messages that they
are sums of, is what makes an update nearly linear. Each message entry is a difference of two
functions ln(sum of exp(linear)). It is monotone in each cavity entry, so its range is attained at
corners. Both functions are convex, so they lie above their tangents, and furthest at corners.

Nothing here trusts libm: only +, -, * and tables from Arb are used. Instead of rounding each
operation outward, every result is widened by a bound on all its errors.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, reduce
from itertools import product

import numpy as np
from flint import arb, arb_series, ctx

from exactpoly.errors import LimitError
from exactpoly.exact.integers import Array, Floats, Indices
from exactpoly.variational.blocks import BALLS
from exactpoly.variational.jacobians import Chart

MAX_CORNER_WORK = 2**18

_STEPS, _END = 32, 28
# Taylor polynomials of degree 4 within 1/64 of a node, for functions with fifth derivatives
# below 1, err by 64^-5 / 120 < 2^-36.9. Beyond _END the functions are below 2^-40.
TABLE_ERROR = 2.0**-36


@cache
def _taylor(function: Callable[[arb_series], arb_series]) -> Floats:
    with ctx.workprec(64):
        nodes = (
            arb_series([-arb(k) / _STEPS, -arb(1) / _STEPS], 5) for k in range(_STEPS * _END + 1)
        )
        return np.array([function(node).coeffs() for node in nodes], dtype=float).T.copy()


def _tabulated(function: Callable[[arb_series], arb_series], depth: Floats) -> Floats:
    """``function(-depth)``, for depths of at least -1/64."""
    offset = np.minimum(depth, _END) * _STEPS
    nearest = np.rint(offset)
    offset -= nearest
    *lower, top = _taylor(function)
    nodes = nearest.astype(np.intp)
    value: Floats = top.take(nodes)
    for coefficients in reversed(lower):
        value *= offset
        value += coefficients.take(nodes)
    return value


def _softplus(x: arb_series) -> arb_series:
    return (1 + x.exp()).log()


def log_add(left: Floats, right: Floats) -> Floats:
    """ln(e^left + e^right), within TABLE_ERROR and the rounding of the arguments' size."""
    return np.maximum(left, right) + _tabulated(_softplus, np.abs(left - right))


@dataclass(frozen=True)
class _Group:
    """Edges whose updates have one form. The last axis of each array is the edge."""

    uses: Floats  # for each term of the sums, which cavity entries it is multiplied by
    corners: Floats  # rows of signs, and a last row of zeros for the centre
    weights: Floats  # logarithms, by state (the reference first) and term
    inputs: Indices  # sides of the boxes
    outputs: Indices  # coordinates of the Chart

    def terms(self, centres: Floats, radii: Floats, points: slice) -> Floats:
        """By term, point, state, edge and box."""
        moves = np.tensordot(self.uses[:, None] * self.corners[points], radii[self.inputs], 1)
        moves += np.tensordot(self.uses, centres[self.inputs], 1)[:, None]
        terms: Floats = moves[:, :, None] + self.weights.swapaxes(0, 1)[:, None, :, :, None]
        return terms


class Contractor:
    """For boxes within `extent` of 0. Bounds are arrays with one column for each box."""

    def __init__(self, chart: Chart, extent: float) -> None:
        updates = _edge_updates(chart)
        slots = np.unique(np.concatenate([inputs for _, _, inputs, _ in updates]))
        self.links, self.size = chart.to_cavities[slots], len(slots)  # from messages to cavities
        # The sides whose own message has a coordinate, by state, and where each state begins.
        sides = np.flatnonzero(np.isin(slots, chart.free))
        self._sides = sides[np.argsort(chart.network.state_of[slots[sides]])]
        self._own = np.searchsorted(chart.free, slots[self._sides])
        states = chart.network.state_of[slots[self._sides]]
        _, self._firsts, self._states = np.unique(states, return_index=True, return_inverse=True)
        summands = chart.reach(np.ones(chart.size)).max(initial=0) + 8
        # Bounds every logarithm. A weight of 0 becomes one that is too small to matter.
        heaviest = max(np.abs(logs[logs > -np.inf]).max() for _, logs, *_ in updates)
        largest = heaviest + summands * extent + _END
        self.error = 4 * TABLE_ERROR + 2.0**-48 * largest * summands
        forms = defaultdict(list)
        for uses, logs, inputs, outputs in updates:
            edge = uses, logs.clip(-3 * largest), np.searchsorted(slots, inputs), outputs
            forms[uses.shape, uses.tobytes(), logs.shape].append(edge)
        self.groups = []
        for edges in forms.values():
            uses, *rest = (np.stack(parts, -1) for parts in zip(*edges, strict=True))
            count = uses.shape[1]
            corners = np.array([*product((-1.0, 1.0), repeat=count), (0.0,) * count])
            self.groups.append(_Group(uses[..., 0], corners, *rest))
        self.work = sum(len(g.corners) * g.weights.size for g in self.groups) + self.size**2

    def _ranges(self, sums: Iterable[Floats], count: int) -> Floats:
        bounds = np.empty((2, self.links.shape[1], count))
        for group, at_corners in zip(self.groups, sums, strict=True):
            images, slack = at_corners[:, 1:] - at_corners[:, :1], len(group.uses) * self.error
            bounds[:, group.outputs] = images.min(axis=0) - slack, images.max(axis=0) + slack
        return bounds

    def messages(self, lower: Floats, upper: Floats) -> Floats:
        """Lower and upper bounds on the Chart's coordinates that these cavities lead to."""
        terms = (g.terms((lower + upper) / 2, (upper - lower) / 2, slice(-1)) for g in self.groups)
        return self._ranges((reduce(log_add, t) for t in terms), lower.shape[1])

    def _cut(self, messages: Floats, lower: Floats, upper: Floats) -> None:
        np.maximum(lower, self.links @ messages[0], out=lower)
        np.minimum(upper, self.links @ messages[1], out=upper)
        # A cavity times its own message is the belief, which all edges of a variable share.
        sides, (least, most) = self._sides, messages[:, self._own]
        below = np.maximum.reduceat(lower[sides] + least, self._firsts)[self._states]
        above = np.minimum.reduceat(upper[sides] + most, self._firsts)[self._states]
        lower[sides] = np.maximum(lower[sides], below - most)
        upper[sides] = np.minimum(upper[sides], above - least)

    def sweep(self, lower: Floats, upper: Floats) -> None:
        """Intersect each box with its image, in place. One without a fixed point may get empty."""
        self._cut(self.messages(lower, upper), lower, upper)

    def solve(self, lower: Floats, upper: Floats) -> Floats:
        """As `sweep`, and solve the linearised equations. Returns how much each side bends."""
        links, count = self.links.toarray(), lower.shape[1]
        centre, radius = (lower + upper) / 2, (upper - lower) / 2 + self.error
        # In the box, the messages are within `noise` of value + jacobian (cavities - centre).
        value, noise = np.empty((2, links.shape[1], count))
        jacobian, found = np.zeros((count, *links.T.shape)), []
        blame: Floats = np.zeros_like(centre)
        for group in self.groups:
            terms = group.terms(centre, radius, slice(None))
            found.append(sums := reduce(log_add, terms))
            shares = _tabulated(arb_series.exp, (sums[-1] - terms[:, -1]).clip(0))
            slopes, moves = np.tensordot(group.uses.T, shares, 1), radius[group.inputs]
            tangents = np.tensordot(group.corners, slopes * moves[:, None], 1)
            bends = (sums - sums[-1] - tangents).max(axis=0)
            slack = (len(group.uses) + 1) ** 2 * self.error * (1 + moves.sum(axis=0))
            value[group.outputs] = sums[-1, 1:] - sums[-1, 0] + (bends[1:] - bends[0]) / 2
            noise[group.outputs] = (bends[1:] + bends[0]) / 2 + slack
            for slope, sides in zip(slopes[:, 1:] - slopes[:, :1], group.inputs, strict=True):
                jacobian[:, group.outputs, sides] = slope.transpose(2, 0, 1)
            np.add.at(
                blame, group.inputs, noise[group.outputs].sum(axis=0) * moves / moves.sum(axis=0)
            )
        self._cut(self._ranges(found, count), lower, upper)
        alive = np.flatnonzero((lower <= upper).all(axis=0))
        with suppress(np.linalg.LinAlgError):
            vectors = (x.T[alive, :, None] for x in (self.links @ value - centre, noise, radius))
            step, width = _krawczyk(np.eye(self.size) - links @ jacobian[alive], links, *vectors)
            middle = centre[:, alive] + step
            lower[:, alive] = np.fmax(lower[:, alive], middle - width - self.error)
            upper[:, alive] = np.fmin(upper[:, alive], middle + width + self.error)
        blame /= radius
        return blame


def _krawczyk(
    matrix: Floats, links: Floats, offset: Floats, noise: Floats, radius: Floats
) -> tuple[Floats, Floats]:
    """Centres and radii of the d within `radius` for which matrix d = offset + links (±noise)."""
    identity = np.eye(len(links))
    inverse = np.linalg.inv(matrix + 2.0**-43 * identity)
    rounding = (sum(links.shape) + 8) * 2.0**-51
    sizes = np.abs(offset) + np.abs(matrix) @ radius + links @ noise
    width = np.abs(inverse @ links) @ noise + np.abs(identity - inverse @ matrix) @ radius
    width += rounding * (np.abs(inverse) @ sizes + width)
    return (inverse @ offset)[..., 0].T, width[..., 0].T


def _edge_updates(chart: Chart) -> list[tuple[Floats, Floats, Indices, Indices]]:
    """The fields of a _Group but `corners`, for each edge that has coordinates."""
    network, found = chart.network, []
    coordinate = np.full(network.size, -1)
    coordinate[chart.free] = np.arange(chart.size)
    heard = network.cavities(BALLS, np.where(chart.support, BALLS.one, BALLS.zero)) != 0
    moving = heard & (np.arange(network.size) != chart.references)
    for a, factor in enumerate(network.graph.factors):
        if factor.size > MAX_CORNER_WORK:
            raise LimitError(f"factor {a} is too large for the search for all fixed points")
        starts = network.starts[network.first_edges[a] : network.first_edges[a + 1]]
        places = [start + np.arange(size) for start, size in zip(starts, factor.shape, strict=True)]
        logs = _logarithms(network.weights(BALLS, factor)).reshape(factor.shape)
        for k, own in enumerate(places):
            if not len(free := own[coordinate[own] >= 0]):
                continue
            rest = places[:k] + places[k + 1 :]
            inputs = np.array([slot for slots in rest for slot in slots if moving[slot]], dtype=int)
            if 2 ** len(inputs) * math.prod(factor.shape) > MAX_CORNER_WORK:
                raise LimitError(f"factor {a} is too large for the search for all fixed points")
            terms = np.array(list(product(*rest)), dtype=int)
            kept = heard[terms].all(axis=1)
            states = np.array([chart.references[own[0]], *free]) - own[0]
            weights = np.moveaxis(logs, k, 0).reshape(len(own), -1)[states][:, kept]
            uses = (terms[kept, :, None] == inputs).any(axis=1).astype(float)
            found.append((uses, weights, inputs, coordinate[free]))
    return found


def _logarithms(weights: list[arb] | Array) -> Floats:
    return np.array([-np.inf if weight == 0 else float(weight.log()) for weight in weights])
