"""The Bethe free energy along a line of the local polytope."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from exactpoly.errors import InputError
from exactpoly.exact.integers import Floats
from exactpoly.exact.logsums import LogSum
from exactpoly.exact.reals import Real
from exactpoly.figures.charts import Series, chart
from exactpoly.figures.figure import Figure
from exactpoly.figures.polytopes import name_cell
from exactpoly.models.graphs import FactorGraph
from exactpoly.models.marginals import Marginals
from exactpoly.relaxations.local import local_lp
from exactpoly.report.table import Cell, Formula, Phrase
from exactpoly.variational.solution import BetheSolution

_SAMPLES = 240
_INVISIBLE = 1e-9  # a distance between beliefs that no picture shows
_LONGEST_LABEL = 24


@dataclass(frozen=True)
class _Segment:
    """The beliefs start + t * step, for t from 0 to 1, in floats."""

    graph: FactorGraph
    start: Floats
    step: Floats

    def _terms(self, t: float) -> tuple[Floats, Floats, Floats]:
        graph, nodes = self.graph, sum(self.graph.sizes)
        counts, energies = np.ones(len(self.start)), np.zeros(len(self.start))
        counts[:nodes] = np.repeat(1 - np.array(graph.degrees), graph.sizes)
        energies[nodes:] = np.where(graph.support, graph.float_energies, 0)
        beliefs = np.maximum(self.start + t * self.step, 0)
        return beliefs, energies, counts * np.log(np.maximum(beliefs, 1e-300))

    def free_energy(self, t: float) -> float:
        beliefs, energies, logs = self._terms(t)
        return float(beliefs @ (energies + logs))

    def slope(self, t: float) -> float:
        _, energies, logs = self._terms(t)
        return float(self.step @ (energies + logs))

    def turns(self, grid: Floats) -> Iterator[float]:
        """Where the slope changes its sign."""
        from scipy.optimize import brentq

        sloping = [(t, slope) for t in grid[1:-1] if abs(slope := self.slope(t)) > _INVISIBLE]
        for (left, before), (right, after) in pairwise(sloping):
            if before * after < 0:
                yield brentq(self.slope, left, right)

    def position(self, beliefs: Floats) -> float | None:
        t = float((beliefs - self.start) @ self.step / (self.step @ self.step))
        on_line = np.abs(self.start + t * self.step - beliefs).max() < _INVISIBLE
        return t if on_line and -_INVISIBLE < t < 1 + _INVISIBLE else None


def bethe_figure(
    solution: BetheSolution,
    start: Marginals | None = None,
    end: Marginals | None = None,
    *,
    title: Cell = "",
) -> Figure:
    """From `start` to `end`, or else right across the polytope through the two best fixed points.

    With one fixed point, the line runs through it and the optimum of the local LP. The fixed
    points of `solution` that lie on the line are marked. The curve itself is drawn in floats.
    """
    graph = solution.graph
    fixed = [(p, _floats([*p.beliefs, *p.factor_beliefs])) for p in solution.fixed_points]
    if start is None and end is None:
        segment = _across(graph, [beliefs for _, beliefs in fixed[:2]])
    else:
        first, last = _checked(graph, start), _checked(graph, end)
        segment = _Segment(graph, first, last - first)
    if np.abs(segment.step).max(initial=0) < _INVISIBLE:
        raise InputError("the two ends of the line are the same point")
    offset, scale, x_label = _abscissa(segment)

    def spot(t: float) -> tuple[float, float]:
        return offset + scale * t, segment.free_energy(t)

    grid = (1 - np.cos(np.linspace(0, np.pi, _SAMPLES))) / 2  # dense at the steep ends
    marked = [(t, p) for p, beliefs in fixed if (t := segment.position(beliefs)) is not None]
    turns = [t for t in segment.turns(grid) if all(abs(t - known) > 1e-6 for known, _ in marked)]
    values = [_value(point.log_z) for _, point in marked]
    series = [
        Series("", list(map(spot, grid)), style="line"),
        Series("BP fixed point", [spot(t) for t, _ in marked], style="points", labels=values),
        Series("stationary along the line", list(map(spot, turns)), style="points"),
    ]
    if (truth := solution.truth) and np.isfinite(level := -float(truth.log_z)):
        ends = [(offset, level), (offset + scale, level)]
        series.append(Series(Formula("-ln Z", r"-\ln Z"), ends, style="dashed"))
    return chart(series, x_label=x_label, y_label="Bethe free energy", title=title)


def _floats(tables: Sequence[Sequence[Any]]) -> Floats:
    return np.array([float(entry) for table in tables for entry in table])


def _checked(graph: FactorGraph, point: Marginals | None) -> Floats:
    if not isinstance(point, Marginals) or point.graph != graph:
        raise InputError("a line needs both of its ends, as marginals of the same model")
    if not point.is_consistent or point.energy() == np.inf:
        raise InputError("the ends of a line must be locally consistent, and of finite energy")
    return point.vector.floats()


def _across(graph: FactorGraph, points: list[Floats]) -> _Segment:
    if len(points) == 1:
        points.append(local_lp(graph).marginals.vector.floats())
    if len(points) < 2 or np.abs(points[1] - points[0]).max(initial=0) < _INVISIBLE:
        raise InputError("the fixed points of this model give no line: name its two ends")
    through, step = points[0], points[1] - points[0]
    moving = np.abs(step) > _INVISIBLE * np.abs(step).max()
    exits = -through[moving] / step[moving]
    low, high = exits[step[moving] > 0].max(), exits[step[moving] < 0].min()
    return _Segment(graph, through + low * step, (high - low) * step)


def _abscissa(segment: _Segment) -> tuple[float, float, Cell]:
    """The belief that changes most along the line; if none does, the parameter."""
    graph = segment.graph
    changes = np.abs(segment.step[: sum(graph.sizes)]).round(9)
    changes[graph.node_starts[:-1]] = 0  # for a bit, state 1 is the one to show
    if changes.max() < 1e-6:
        return 0, 1, "position along the line"
    entry = int(changes.argmax())
    i = int(np.searchsorted(graph.node_starts, entry, side="right")) - 1
    state = graph.state_names(i)[entry - graph.node_starts[i]]
    label = Phrase("belief that", name_cell(graph.names[i]), "=", state)
    return float(segment.start[entry]), float(segment.step[entry]), label


def _value(log_z: Real) -> Cell:
    """Minus ln Z_Bethe, exactly if that is short."""
    if isinstance(log_z, LogSum) and len(text := (-log_z).expression() or "") in range(
        1, _LONGEST_LABEL
    ):
        return Formula(text, (-log_z).latex() or text)
    digits = f"{-float(log_z):.5g}"
    return Phrase("\N{ALMOST EQUAL TO}", float(digits))
