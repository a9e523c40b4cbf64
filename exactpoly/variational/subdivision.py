"""Where the positive fixed points can be: contraction and bisection of boxes."""

from dataclasses import dataclass

import numpy as np
from flint import arb, ctx

from exactpoly.exact.integers import Floats, Indices, Mask
from exactpoly.running import Deadline, progress
from exactpoly.variational.blocks import BALLS
from exactpoly.variational.enclosure import BITS
from exactpoly.variational.intervals import Contractor
from exactpoly.variational.jacobians import Chart

MAX_SPLIT_SIZE = 128  # above it, boxes are only contracted
MAX_LEAVES = 20_000
UNBOUNDED_EXTENT = 12.0
LEAF_WIDTH = 2.0**-16
_BATCH_WORK = 2**17


@dataclass(frozen=True)
class Cover:
    """Messages by bound, coordinate and box. If `bounded`, every fixed point is in some box."""

    first: Floats  # around all of them
    leaves: Floats  # tiny
    unfinished: Floats
    examined: int

    @property
    def bounded(self) -> bool:
        return bool(np.isfinite(self.first).all())


def cover(chart: Chart, max_boxes: int, deadline: Deadline) -> Cover:
    with ctx.workprec(BITS):
        first = _first_box(chart)
        extent = np.abs(first[np.isfinite(first)]).max(initial=0)
        extent += 0 if np.isfinite(first).all() else UNBOUNDED_EXTENT
        contractor = Contractor(chart, extent)
    batch, examined = max(16, _BATCH_WORK // contractor.work), 0
    lower, upper = (contractor.links @ side for side in first.clip(-extent, extent))
    stack = np.array([lower - contractor.error, upper + contractor.error])[..., None]
    leaves = stuck = stack[..., :0]
    with progress("boxes") as advance:
        while stack.shape[2] and examined < max_boxes and leaves.shape[2] < MAX_LEAVES:
            if deadline.expired:
                break
            boxes, stack = stack[..., -batch:].copy(), stack[..., :-batch]
            examined += boxes.shape[2]
            advance(boxes.shape[2])
            boxes, shrunk, scores = _contracted(contractor, boxes)
            tiny = ~shrunk & ((boxes[1] - boxes[0]).max(axis=0, initial=0) < LEAF_WIDTH)
            leaves = np.concatenate([leaves, boxes[..., tiny]], axis=2)
            wide, parts = ~shrunk & ~tiny, [stack, boxes[..., shrunk]]
            if contractor.size > MAX_SPLIT_SIZE:
                stuck = boxes[..., wide]
            elif wide.any():
                parts += _halves(boxes[..., wide], scores[:, wide].argmax(axis=0))
            stack = np.concatenate(parts, axis=2)
    unfinished = np.concatenate([stuck, stack], axis=2)
    return Cover(first, contractor.messages(*leaves), contractor.messages(*unfinished), examined)


def _contracted(contractor: Contractor, boxes: Floats) -> tuple[Floats, Mask, Floats]:
    """The boxes that are left, whether each shrank well, and what a cut in each side gains."""
    before = (boxes[1] - boxes[0]).sum(axis=0)
    small = contractor.size <= MAX_SPLIT_SIZE
    bends = np.ones_like(boxes[0])
    for turn in range(3 if small else 30):
        if small and turn == 2:
            bends = contractor.solve(*boxes)
        else:
            contractor.sweep(*boxes)
        alive = (boxes[0] <= boxes[1]).all(axis=0)
        boxes, before, bends = boxes[..., alive], before[alive], bends[:, alive]
    widths = boxes[1] - boxes[0]
    shrunk = widths.sum(axis=0) < (0.7 if small else 0.99) * before
    return boxes, shrunk, widths * (bends + 0.01)


def _halves(boxes: Floats, sides: Indices) -> tuple[Floats, Floats]:
    """Cut off centre, since symmetric models have fixed points there."""
    columns = np.arange(boxes.shape[2])
    lower, upper = boxes[:, sides, columns]
    left, right = boxes.copy(), boxes.copy()
    left[1, sides, columns] = right[0, sides, columns] = lower + 0.49 * (upper - lower)
    return left, right


def _first_box(chart: Chart) -> Floats:
    """Bounds on all positive fixed points; infinite where zero weights leave them open.

    A ratio of two sums over the same terms lies between the extreme ratios of the terms. With
    zeros, the ratio of one sum's largest value to the other's least may then do better.
    """
    network = chart.network
    lower, upper = np.full(network.size, -np.inf), np.full(network.size, np.inf)
    live = network.cavities(BALLS, np.where(chart.support, BALLS.one, BALLS.zero)) != 0
    tables = [np.vectorize(_log, otypes=[float])(table) for table in network.tables(BALLS)]
    for block, table in zip(network.blocks, tables, strict=True):
        if table.ndim <= len(block.slots):
            continue  # a long rule
        for k, slots in enumerate(block.slots):
            rows = np.moveaxis(table, k, 0).reshape(len(slots), -1, len(block.members))
            reference = np.take_along_axis(
                rows, (chart.references[slots[0]] - slots[0])[None, None], 0
            )
            unused = np.isinf(rows) & np.isinf(reference)
            with np.errstate(invalid="ignore"):
                gaps, slack = (
                    rows - reference,
                    1e-9 * (1 + np.abs(rows[rows > -np.inf]).max(initial=0)),
                )
            lower[slots] = np.where(unused, np.inf, gaps).min(axis=1) - slack
            upper[slots] = np.where(unused, -np.inf, gaps).max(axis=1) + slack
    box = np.array([lower[chart.free], upper[chart.free]])
    known = -1
    while known < (known := np.isfinite(box).sum()) < box.size:
        ends = []
        for side in box:
            cavities = chart.to_cavities @ side
            balls = [arb() if x == -np.inf else arb(x).exp() for x in cavities.tolist()]
            ends.append(
                network.sent(BALLS, np.where(live, np.array(balls, dtype=object), BALLS.zero))
            )
        references = chart.references[chart.free]
        least = np.array([_log(x) for x in ends[0][chart.free] / ends[1][references]])
        most = np.array([_log(x) for x in ends[1][chart.free] / ends[0][references]])
        box = np.array(
            [
                np.fmax(box[0], least - 1 - abs(least) / 1024),
                np.fmin(box[1], most + 1 + abs(most) / 1024),
            ]
        )
    return box


def _log(ball: arb) -> float:
    """NaN, which bounds nothing, unless the ball is 0 or narrow."""
    if ball == 0:
        return -np.inf
    return float(ball.log()) if ball.is_finite() and ball.rel_accuracy_bits() > 60 else np.nan
