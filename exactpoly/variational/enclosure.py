"""Proving that exactly one fixed point lies in a box: Krawczyk's test.

With F a sweep in the coordinates of a Chart, the map u + Y (F(u) - u) has the same fixed points,
and the derivative C = I - Y (I - J). Y = I serves where BP itself contracts. Otherwise Y is a
sparse approximation to the inverse of I - J. docs/certificates/bethe.md has the inequalities.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from flint import arb, ctx
from scipy import sparse

from exactpoly.exact.integers import Array, Floats
from exactpoly.running import NEVER, Deadline
from exactpoly.variational.blocks import BALLS, LOGS
from exactpoly.variational.jacobians import ENTRY_ERROR, Chart, Sparse
from exactpoly.variational.network import Network

BITS = 192
RADIUS = 2.0**-130
MAX_LOG = 50_000  # of a weight or a message; beyond it the numbers outgrow certificates
MAX_INVERSE_SIZE, MAX_INVERSE_ENTRIES = 12_000, 2**23
MIN_SERIES_SIZE, MAX_SERIES_WORK, _SERIES_SCALE = 200, 2**30, 2.0**7
ROOM = 1 + 2.0**-20  # covers the rounding of any sum of fewer than 2^30 nonnegative floats


@dataclass(frozen=True, eq=False)
class Box:
    """The messages whose coordinates are within RADIUS * shape / max(shape) of the centre's."""

    chart: Chart
    centre: Array  # exact balls, 1 at the references
    shape: Floats  # whole numbers
    inverse: Sparse | None  # Y
    residual: float  # bounds F(u) - u at the centre

    @cached_property
    def jacobian(self) -> Sparse:
        with ctx.workprec(BITS):
            return self.chart.jacobian(BALLS, self.centre)

    def isolates(self, radius: float) -> bool:
        """Whether the box of this radius is proved to hold exactly one fixed point."""
        radii = self.shape * (radius / self.shape.max(initial=1))
        reach = self.chart.reach(radii)
        errors = self.residual + 8 * reach**2 + ENTRY_ERROR * reach
        if self.inverse is not None:  # forming Y (I - J) rounds sums of at most `size` terms
            rounding = (self.chart.size + 3) * 2.0**-52 * (radii + reach)
            errors = abs(self.inverse) @ (errors + rounding)
        image = abs(_defect(self.inverse, self.jacobian)) @ radii + errors
        return bool(reach.max(initial=0) < 0.25 and (image * ROOM < radii).all())

    def holds(self, lower: Array, upper: Array) -> bool:
        """Whether no other fixed point has the logarithms of its messages between these bounds."""
        free, references = self.chart.free, self.chart.references[self.chart.free]
        with ctx.workprec(BITS):
            centre = np.array([ratio.log() for ratio in self.centre[free]], dtype=object)
            below = centre - lower[free] + upper[references]
            above = centre - upper[free] + lower[references]
            gaps = [float(gap.abs_upper()) for gap in [*below, *above]]
        shares = np.tile(self.shape / self.shape.max(initial=1), 2)
        radius = ROOM * (gaps / shares).max(initial=0)
        return bool(radius < 1) and self.isolates(max(RADIUS, radius))  # max alone would drop a NaN

    def balls(self, centre: Array | None = None, radius: float | arb = RADIUS) -> Array:
        """The messages of the fixed point."""
        balls = (self.centre if centre is None else centre).copy()
        balls[self.chart.free] *= arb(1, 2 * radius)
        return balls

    def sharpened(self, bits: int) -> Array:
        """Messages that are probably right to `bits` bits."""
        with ctx.workprec(bits + 64):
            defect = _defect(self.inverse, self.jacobian)
            centre, _ = _refined(
                self.chart, self.centre, self.inverse, defect, arb(2) ** -(bits + 32)
            )
            return self.balls(centre, arb(2) ** -bits)


def enclose(network: Network, logs: Floats, deadline: Deadline = NEVER) -> Box | None:
    """A box around the fixed point near these messages, if the proof succeeds."""
    support = logs > -np.inf
    if logs[support].min(initial=0) < -MAX_LOG or not np.array_equal(
        network.reached(support), support
    ):
        return None
    chart = Chart(network, logs)
    jacobian = chart.jacobian(LOGS, logs)
    for inverse in _inverses(jacobian, deadline):
        defect = _defect(inverse, jacobian)
        if (
            shape := dominant_shape(abs(defect), 500 + chart.size if inverse is None else 30)
        ) is None:
            continue
        gain = 1 if inverse is None else abs(inverse).sum(axis=1).max()
        with ctx.workprec(BITS):
            centre = np.where(support, BALLS.one, BALLS.zero)
            centre[chart.free] = [arb(u).exp().mid() for u in chart.coordinates(logs).tolist()]
            goal = arb(RADIUS / (4 * gain * shape.max(initial=1)))
            centre, residual = _refined(chart, centre, inverse, defect, goal)
        # The floor is what the checker allows for its own rounding.
        box = Box(chart, centre, shape, inverse, float(residual) + 1e-59)
        if box.isolates(RADIUS):
            return box
    return None


def _defect(inverse: Sparse | None, jacobian: Sparse) -> Sparse:
    if inverse is None:
        return jacobian
    identity = sparse.eye_array(jacobian.shape[0], format="csr")
    return identity - inverse @ (identity - jacobian)


def _inverses(jacobian: Sparse, deadline: Deadline) -> Iterator[Sparse | None]:
    """Ever better, and larger, approximations to the inverse of I - J."""
    yield None
    if jacobian.shape[0] > MIN_SERIES_SIZE:
        yield from _series(jacobian, deadline)
    yield from _rounded_inverses(jacobian, deadline)


def _series(jacobian: Sparse, deadline: Deadline) -> Iterator[Sparse]:
    """I + J + J^2 + ..., with twice the terms each time. It converges where BP is stable."""
    size = jacobian.shape[0]
    inverse = sparse.eye_array(size, format="csr")
    for _ in range(7):
        deadline.check()
        defect = _rounded(_defect(inverse, jacobian), _SERIES_SCALE)
        if defect.nnz * inverse.nnz > MAX_SERIES_WORK * size or not abs(defect).max() < 100:
            return
        inverse = _rounded(inverse + defect @ inverse, _SERIES_SCALE)
        if inverse.nnz > MAX_INVERSE_ENTRIES:
            return
        yield inverse


def _rounded(matrix: Sparse, scale: float) -> Sparse:
    rounded = sparse.csr_array((matrix * scale).rint() / scale)
    rounded.eliminate_zeros()
    return rounded


def _rounded_inverses(jacobian: Sparse, deadline: Deadline) -> Iterator[Sparse]:
    from scipy.sparse.linalg import splu

    size = jacobian.shape[0]
    if size > MAX_INVERSE_SIZE:
        return
    matrix = sparse.eye_array(size) - jacobian
    try:
        factors = splu(matrix.T.tocsc())
        dense = np.linalg.inv(matrix.toarray()) if 20 * factors.nnz > size**2 else None
    except (RuntimeError, np.linalg.LinAlgError):
        return
    for scale in (2.0**7, 2.0**11, 2.0**16, 2.0**28, 2.0**50):
        parts = []
        for first in range(0, size, 256):
            deadline.check()
            units = np.eye(size, min(256, size - first), -first)
            rows = factors.solve(units).T if dense is None else dense[first : first + 256]
            parts.append(sparse.csr_array(np.rint(rows * scale) / scale))
            if not np.abs(rows).max() < 1e15 or sum(p.nnz for p in parts) > MAX_INVERSE_ENTRIES:
                return
        yield sparse.vstack(parts, format="csr")


def dominant_shape(growth: Sparse, steps: int) -> Floats | None:
    """Whole numbers w with ``growth @ w + 1 <= w``, if the sum of the powers soon gives them."""
    shape = np.full(growth.shape[0], 2.0)
    for _ in range(steps):
        image = growth @ shape
        if (image + 1 <= shape).all():
            return shape
        shape = np.ceil(image + 2)
        if not shape.max() < 2**30:
            break
    return None


def _refined(
    chart: Chart, centre: Array, inverse: Sparse | None, defect: Sparse, goal: arb
) -> tuple[Array, arb]:
    """Newton steps in floats on residuals in balls. Returns the centre, and a bound on those."""
    last = arb("inf")
    while True:
        errors: Any = chart.ratios(chart.network.update(BALLS, centre)) / centre[chart.free] - 1
        size = arb(np.dot(errors, errors) + arb()).abs_upper().sqrt().upper()
        if not goal < size < last / 4 or size > 0.25:  # |ln(1 + t)| <= 2 |t| for |t| <= 1/2
            return centre, 2 * size if size < 0.25 else arb("inf")
        term = (errors / size).astype(float)
        step = term = term if inverse is None else inverse @ term
        for _ in range(2000 + chart.size):
            term = defect @ term
            step = step + term
            if not np.abs(term).max() > 1e-16:
                break
        centre, last = centre.copy(), size
        centre[chart.free] = [
            x.mid() for x in centre[chart.free] * (step.astype(object) * size + 1)
        ]
