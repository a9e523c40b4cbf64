"""Shrinking many boxes of messages at once, in floats, without losing a fixed point.

A box bounds the coordinates of a Chart. Each message entry is a difference of two functions
ln(sum of exp(linear)) of the cavities. It is monotone in each cavity entry, so its range is
attained at corners. Both functions are convex, so they lie above their tangents, and furthest
above at corners.

Nothing here trusts libm: only +, -, * and tables from Arb are used. Instead of rounding each
operation outward, every result is widened by a bound on all its errors.
"""

import math
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, reduce
from itertools import product

import numpy as np
from flint import arb, arb_series, ctx

from exactpoly.errors import LimitError
from exactpoly.exact.integers import Floats, Indices
from exactpoly.variational.blocks import BALLS, Array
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
    inputs: Indices  # slots of the cavities
    outputs: Indices  # coordinates

    def terms(self, centres: Floats, radii: Floats, points: slice) -> Floats:
        """By term, point, state, edge and box."""
        moves = np.tensordot(self.uses[:, None] * self.corners[points], radii[self.inputs], 1)
        moves += np.tensordot(self.uses, centres[self.inputs], 1)[:, None]
        terms: Floats = moves[:, :, None] + self.weights.swapaxes(0, 1)[:, None, :, :, None]
        return terms


class Contractor:
    """For boxes within `extent` of 0. Bounds are arrays with one column for each box."""

    def __init__(self, chart: Chart, extent: float) -> None:
        self.chart = chart
        forms = defaultdict(list)
        for uses, *rest in _edge_updates(chart):
            forms[uses.shape, uses.tobytes(), rest[0].shape].append((uses, *rest))
        found = [
            [np.stack(parts, -1) for parts in zip(*edges, strict=True)] for edges in forms.values()
        ]
        weights = [np.abs(w[w > -np.inf]).max() for _, w, *_ in found]
        summands = chart.reach(np.ones(chart.size)).max(initial=0) + 8
        # Bounds every logarithm. A weight of 0 becomes one that is too small to matter.
        largest = max(weights, default=0) + summands * extent + _END
        self.error = 4 * TABLE_ERROR + 2.0**-48 * largest * summands
        self.groups = []
        for uses, logs, inputs, outputs in found:
            count = uses.shape[1]
            corners = np.array([*product((-1.0, 1.0), repeat=count), (0.0,) * count])
            self.groups.append(
                _Group(uses[..., 0], corners, logs.clip(-3 * largest), inputs, outputs)
            )
        self.work = sum(len(g.corners) * g.weights.size for g in self.groups) + chart.size**2

    def _cavities(self, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
        links = self.chart.to_cavities
        return links @ ((lower + upper) / 2), links @ ((upper - lower) / 2)

    def _cut(self, group: _Group, sums: Floats, lower: Floats, upper: Floats) -> None:
        images, slack = sums[:, 1:] - sums[:, :1], len(group.uses) * self.error
        lower[group.outputs] = np.maximum(lower[group.outputs], images.min(axis=0) - slack)
        upper[group.outputs] = np.minimum(upper[group.outputs], images.max(axis=0) + slack)

    def sweep(self, lower: Floats, upper: Floats) -> None:
        """Intersect each box with its image, in place. One without a fixed point may get empty."""
        cavities = self._cavities(lower, upper)
        for group in self.groups:
            self._cut(group, reduce(log_add, group.terms(*cavities, slice(-1))), lower, upper)

    def solve(self, lower: Floats, upper: Floats) -> Floats:
        """As `sweep`, and solve the linearised equations. Returns each coordinate's influence."""
        size, count = lower.shape
        centre, radius = (lower + upper) / 2, (upper - lower) / 2 + self.error
        centres, radii = self._cavities(lower, upper)
        jacobian, offset, noise = np.zeros((count, size, size)), -centre, np.zeros_like(centre)
        links = self.chart.to_cavities.toarray()
        for group in self.groups:
            terms = group.terms(centres, radii, slice(None))
            sums = reduce(log_add, terms)
            self._cut(group, sums, lower, upper)
            shares = _tabulated(arb_series.exp, (sums[-1] - terms[:, -1]).clip(0))
            slopes, moves = np.tensordot(group.uses.T, shares, 1), radii[group.inputs]
            tangents = np.tensordot(group.corners, slopes * moves[:, None], 1)
            bends = (sums - sums[-1] - tangents).max(axis=0)
            slack = (len(group.uses) + 1) ** 2 * self.error * (1 + moves.sum(axis=0))
            offset[group.outputs] += sums[-1, 1:] - sums[-1, 0] + (bends[1:] - bends[0]) / 2
            noise[group.outputs] = (bends[1:] + bends[0]) / 2 + slack
            for slope, slots in zip(slopes[:, 1:] - slopes[:, :1], group.inputs, strict=True):
                edges, columns = np.nonzero(links[slots])
                jacobian[:, group.outputs[:, edges], columns] = slope[:, edges].transpose(2, 0, 1)
        influence: Floats = np.abs(jacobian).sum(axis=1).T
        alive = np.flatnonzero((lower <= upper).all(axis=0))
        with suppress(np.linalg.LinAlgError):
            vectors = (array.T[alive, :, None] for array in (offset, noise, radius))
            step, width = _krawczyk(np.eye(size) - jacobian[alive], *vectors)
            middle = centre[:, alive] + step
            lower[:, alive] = np.fmax(lower[:, alive], middle - width - self.error)
            upper[:, alive] = np.fmin(upper[:, alive], middle + width + self.error)
        return influence


def _krawczyk(
    matrix: Floats, offset: Floats, noise: Floats, radius: Floats
) -> tuple[Floats, Floats]:
    """Centres and radii for the d with |d| <= radius and |matrix d - offset| <= noise."""
    identity = np.eye(matrix.shape[-1])
    inverse = np.linalg.inv(matrix + 2.0**-43 * identity)
    rounding = (len(identity) + 8) * 2.0**-51
    noise = noise + rounding * (np.abs(offset) + np.abs(matrix) @ radius)
    width = np.abs(inverse) @ noise + np.abs(identity - inverse @ matrix) @ radius
    return (inverse @ offset)[..., 0].T, (1 + rounding) * width[..., 0].T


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
