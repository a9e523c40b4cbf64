"""Finding fixed points, proving them, and making them exact."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import numpy as np

from exactpoly.errors import InputError, LimitError, TimeLimitError
from exactpoly.exact.integers import Floats, Mask
from exactpoly.exact.reals import Enclosure
from exactpoly.models.factors import whole
from exactpoly.models.named_graphs import ModelLike, as_graph
from exactpoly.running import Deadline
from exactpoly.variational.blocks import LOGS
from exactpoly.variational.enclosure import MAX_LOG, enclose
from exactpoly.variational.jacobians import Chart
from exactpoly.variational.network import Network
from exactpoly.variational.points import FixedPoint
from exactpoly.variational.recognition import propagated, recognized, rounded
from exactpoly.variational.search import candidates, has_beliefs, newton
from exactpoly.variational.solution import BetheSolution, Range
from exactpoly.variational.starts import Start, float_start
from exactpoly.variational.subdivision import Cover, cover

MAX_DEGREE = 32
_NO_BELIEFS = "Z = 0: no point of the local polytope avoids the zero weights."
_SAMPLES = 60
_NEARBY, _TRIES, _FAILURES = 0.05, 3, 30  # near one leaf that resists proof, and in all


def bethe(
    model: ModelLike,
    *,
    all: bool = False,
    start: Start | None = None,
    max_degree: int = 8,
    max_boxes: int = 10**6,
    time_limit: float | None = None,
) -> BetheSolution:
    """A proved BP fixed point, or with `all` every positive one.

    Messages are given exactly if they are rational, or algebraic of degree up to `max_degree`,
    and are not too long. Otherwise they are enclosed.

    >>> [point.z for point in bethe("k4-rational", all=True).fixed_points]
    [Fraction(140625, 1), Fraction(140625, 1), Fraction(531441, 4)]
    """
    graph, deadline = as_graph(model), Deadline(time_limit)
    if not 1 <= whole(max_degree, "a degree") <= MAX_DEGREE:
        raise InputError(f"the largest degree must be from 1 to {MAX_DEGREE}")
    network = Network(graph)
    logs = None if start is None else float_start(network, start)
    nothing = BetheSolution(graph, (), True, _NO_BELIEFS, deadline=deadline)
    if network.contradicts(network.support):
        return nothing
    finder = Finder(network, max_degree, deadline)
    chart = Chart(network, np.where(network.support, 0, -np.inf))
    if graph.is_forest or not chart.size:
        cause = "The graph has no cycle" if graph.is_forest else "The zeros fix every message"
        point = finder.first(None)
        solution = BetheSolution(graph, (point,), True, f"{cause}, so there is no other.", all)
    elif all:
        solution = finder.every(chart, logs, whole(max_boxes, "a number of boxes"))
    else:
        reason = "Other fixed points were not searched for."
        try:
            solution = BetheSolution(graph, (finder.first(logs),), False, reason)
        except LimitError:
            if deadline.expired or has_beliefs(network, deadline):
                raise
            return nothing
    solution = replace(solution, deadline=deadline)
    if time_limit is not None:  # what heeds the limit cannot wait until it is asked for
        _ = [point.inertia for point in solution.fixed_points], solution.truth
    return solution


class Finder:
    """With `max_degree` 0, fixed points are only enclosed."""

    def __init__(self, network: Network, max_degree: int, deadline: Deadline) -> None:
        self.network, self.deadline = network, deadline
        self.max_degree = max_degree if network.rational else 0
        if any(np.abs(t[t > -np.inf]).max(initial=0) > MAX_LOG for t in network.tables(LOGS)):
            raise LimitError(f"an energy is beyond {MAX_LOG:,}, or a weight beyond e to that power")

    def first(self, start: Floats | None) -> FixedPoint:
        network, failed = self.network, list[Floats]()
        if self.max_degree and network.graph.is_forest:
            if (exact := propagated(network, network.support, self.deadline)) is not None:
                return FixedPoint(network, exact, None, self.deadline)
            return Finder(network, 0, self.deadline).first(None)
        for logs in candidates(network, start, self.deadline):
            if not any(np.allclose(logs, other, atol=1e-7) for other in failed):
                if point := self.proved(logs):
                    return point
                failed.append(logs)
        if failed:
            raise LimitError(
                f"messages converge, with ln Z_Bethe about {network.partition(LOGS, failed[0]):.6g}"
                ", but no fixed point could be proved: it is singular or nearly so, or the model "
                "is too large for an inverse of the Jacobian; try another start"
            )
        raise LimitError("no method converged to a fixed point with beliefs; try another start")

    def proved(self, logs: Floats) -> FixedPoint | None:
        network, deadline = self.network, self.deadline
        box, exact = enclose(network, logs, deadline), None
        if self.max_degree:
            with suppress(TimeLimitError):
                exact = (
                    recognized(box, self.max_degree, deadline) if box else rounded(network, logs)
                )
        return None if box is None and exact is None else FixedPoint(network, exact, box, deadline)

    def every(self, chart: Chart, start: Floats | None, max_boxes: int) -> BetheSolution:
        # A fifth of the time is kept for proving what the search has found.
        found = cover(chart, max_boxes, Deadline(0.8 * self.deadline.remaining))
        points: list[FixedPoint] = []
        open_leaves = self._settle(chart, found.leaves, points)
        boxes = np.concatenate([found.unfinished, found.leaves[..., open_leaves]], axis=2)
        complete = found.bounded and not boxes.size
        if not complete:
            with suppress(LimitError):
                _add(points, self.first(start))
                self._sample(chart, found.unfinished, points)
        points.sort(key=_rank)
        reason, ranges = (
            _reason(found, boxes.shape[2]),
            () if complete else _hull(chart, boxes, found),
        )
        return BetheSolution(self.network.graph, tuple(points), complete, reason, True, ranges)

    def _sample(self, chart: Chart, boxes: Floats, points: list[FixedPoint]) -> None:
        """Add the fixed points that Newton's method finds from some of the boxes."""
        tried = [chart.coordinates(point.logs) for point in points]
        for centre in boxes.mean(axis=0).T[:: boxes.shape[2] // _SAMPLES + 1]:
            logs = newton(self.network, chart.logs(centre), self.deadline)
            if logs is not None and len(tried) < _FAILURES:
                end = chart.coordinates(logs)
                if not any(np.allclose(end, other, atol=1e-6) for other in tried):
                    tried.append(end)
                    _add(points, self.proved(logs))

    def _settle(self, chart: Chart, leaves: Floats, points: list[FixedPoint]) -> Mask:
        """Add the fixed points in the leaves. Returns which leaves may hold others."""
        centres = leaves.mean(axis=0)
        undecided, misses = np.ones(leaves.shape[2], dtype=bool), np.zeros(leaves.shape[2])
        failures = 0
        for k, centre in enumerate(centres.T):
            if failures >= _FAILURES or self.deadline.expired:
                break
            if misses[k] >= _TRIES:
                continue
            lower, upper = map(chart.logs, leaves[..., k])
            undecided[k] = not _settles(points, lower, upper)
            if undecided[k]:
                with suppress(TimeLimitError):
                    logs = newton(self.network, chart.logs(centre), self.deadline)
                    _add(points, self.proved(chart.logs(centre) if logs is None else logs))
                undecided[k] = not _settles(points, lower, upper)
            if undecided[k]:
                failures += 1
                misses += np.abs(centres - centre[:, None]).max(axis=0) < _NEARBY
        return undecided


def _add(points: list[FixedPoint], point: FixedPoint | None) -> None:
    if point and not point.on_boundary and all(map(point.differs_from, points)):
        points.append(point)


def _rank(point: FixedPoint) -> list[float]:
    values = [point.log_z, *(belief for row in point.beliefs for belief in row)]
    return [-round(float(value), 9) for value in values]


def _settles(points: list[FixedPoint], lower: Floats, upper: Floats) -> bool:
    """Whether no fixed point but one of these lies between the bounds."""
    for point in points:
        if box := point.box:
            distances = box.chart.coordinates(lower) - box.chart.coordinates(point.logs)
            if np.abs(distances).max() < _NEARBY and box.holds(lower, upper):
                return True
    return False


def _hull(chart: Chart, boxes: Floats, found: Cover) -> tuple[Range, ...]:
    network, ranges = chart.network, []
    if not found.bounded:  # beyond the part that was searched, nothing is known
        boxes = np.concatenate([boxes, found.first[..., None]], axis=2)
    for slot, lower, upper in zip(
        chart.free, boxes[0].min(axis=1), boxes[1].max(axis=1), strict=True
    ):
        edge = network.edge_of[slot]
        a, i = network.edges[edge]
        state, reference = (int(s - network.starts[edge]) for s in (slot, chart.references[slot]))
        ends = [end if np.isinf(end) else Fraction(end) for end in (float(lower), float(upper))]
        ranges.append(Range(a, i, state, reference, Enclosure(*ends)))
    return tuple(ranges)


def _reason(found: Cover, undecided: int) -> str:
    if found.unfinished.size:
        return f"The search stopped early. Boxes: {found.examined:,} seen, {undecided:,} undecided."
    if undecided:
        return f"A fixed point may be singular. Small boxes undecided near it: {undecided:,}."
    if not found.bounded:
        return (
            "The zero weights leave messages unbounded; only ratios of moderate size were searched."
        )
    return (
        f"No other positive fixed point exists (boxes examined: {found.examined:,}). "
        "That is computed rigorously, but is not in the certificate."
    )
