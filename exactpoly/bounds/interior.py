"""The float search: a primal-dual interior-point method with sparse Newton steps.

Its iterations do not grow with the couplings, as the sweeps of message passing do, and it does not
mind entropies that are flat in some directions. Nothing here is trusted.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from exactpoly.bounds.bound import Effort
from exactpoly.bounds.newton import Solve, System
from exactpoly.bounds.objective import Objective
from exactpoly.exact.integers import Array, Floats

_PATIENCE = 4  # steps without progress, once the gap is small


@dataclass(frozen=True, eq=False)
class Iterate:
    point: Floats  # nearly feasible
    beliefs: Floats
    messages: Floats
    losses: Floats  # how far each entry's score is below its region's best
    bound: float  # like `float_logs`, up to a constant
    gap: float  # an estimate of how far that is from the optimum


def step_length(values: Floats, changes: Array) -> float:
    """The longest step, if at most 2, that keeps the values from turning negative."""
    return 1 / max(float(np.max(-changes / values, initial=0)), 0.5)


def search(objective: Objective, effort: Effort) -> Iterate:
    """The best iterate. It ends early at a bound so low that no point can be feasible."""
    floor = objective.tables.float_floor - 1
    with np.errstate(all="ignore"):
        steps = _iterates(objective)
        best, stalled = next(steps), 0
        for _ in range(effort.iterations):
            noise = 1e-15 * (abs(best.bound) + len(objective.plain))
            done = best.gap <= effort.tolerance + 4 * noise or best.bound < floor
            if done or stalled == _PATIENCE or effort.deadline.expired:
                break
            if (point := next(steps, None)) is None:
                break
            slow = best.gap < 1e7 * noise and point.gap > best.gap / 2
            stalled = stalled + 1 if slow else 0
            # The gap decides among bounds that differ by rounding errors only.
            if point.bound < best.bound + math.copysign(noise, best.gap - point.gap):
                best = point
    return best


def _iterates(objective: Objective) -> Iterator[Iterate]:
    """x is the point, y the multipliers of the equations, and z those of x >= 0."""
    tables, system = objective.tables, System(objective)
    x = beliefs = 1 / tables.counts[tables.owners]
    z = (
        (1 - objective.logs.min(initial=0))
        / 5
        / np.maximum(x * len(x) / max(len(tables.counts), 1), 1)
    )
    y, rows = np.zeros(len(system.right)), len(tables.row_targets)
    while True:
        scores, missing = objective.scores(beliefs, -y[:rows]), system.right - system.matrix @ x
        peaks = tables.maxima(scores)
        losses = peaks[tables.owners] - scores
        loss = (losses + objective.whole * np.log(x / beliefs)) @ x
        gap = loss + np.abs(missing) @ (1 + np.abs(y))
        if not (math.isfinite(gap) and np.all((beliefs > 1e-100) & (z > 1e-100) & (x + z < 1e100))):
            return
        yield Iterate(x, beliefs, -y[:rows], losses, peaks.sum(), gap)
        ascent = scores - objective.whole * (x / beliefs - 1) - system.totals @ y[rows:]
        try:
            solve = system.factorized(x, beliefs, z)
        except RuntimeError:  # a singular matrix
            return
        step, dx, dy, dz = _direction(solve, x, z, ascent, missing, loss)
        beliefs = system.moved(x, beliefs, dx, step)
        x, y, z = x + step * dx, y + step * dy, z + step * dz


def _direction(
    solve: Solve, x: Floats, z: Floats, ascent: Floats, missing: Floats, loss: float
) -> tuple[float, Floats, Floats, Floats]:
    """Mehrotra's predictor and corrector. The barrier waits while the `loss` lags behind it."""
    dx, dy = solve(ascent, missing, False)
    dz = -z - z * dx / x
    step = min(1, step_length(x, dx), step_length(z, dz))
    barrier = float(x @ z)
    shrink = float((x + step * dx) @ (z + step * dz) / (x @ z)) ** 2
    shrink = min(max(shrink, 1e-3, loss / barrier / 10 - 0.2), 0.9)
    target = shrink * barrier / len(x) - (1 - shrink) ** 2 * step * dx * dz
    dx, dy = solve(ascent + target / x, missing, True)
    dz = (target - z * dx) / x - z
    return min(1, 0.99 * step_length(x, dx), 0.99 * step_length(z, dz)), dx, dy, dz
