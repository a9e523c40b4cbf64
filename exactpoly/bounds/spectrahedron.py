"""The float search of the log-determinant relaxation: a primal-dual interior-point method.

It maximises <costs, X> + 1/2 ln det(X + noise) over semidefinite X with a unit diagonal and
``offsets + rows @ (entries above the diagonal) >= 0``. Nothing here is trusted.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from exactpoly.bounds.interior import step_length
from exactpoly.exact.integers import Floats


@dataclass(frozen=True, eq=False)
class Program:
    noise: Floats
    costs: Floats  # of the entries above the diagonal
    rows: Any  # a sparse matrix
    offsets: Floats


@dataclass(frozen=True, eq=False)
class Iterate:
    """X, and the multipliers of X + noise, of X and of the rows."""

    moments: Floats
    gaussian: Floats
    cone: Floats
    multipliers: Floats
    value: float
    bound: float


def iterates(program: Program) -> Iterator[Iterate]:
    """Ends when the barrier vanishes, or rounding errors stop the progress."""
    size, scale = len(program.noise), 1 + np.abs(program.costs).max(initial=0)
    upper = np.triu_indices(size, 1)
    x, duals = np.eye(size), [scale * np.eye(size)] * 2
    z = np.full(len(program.offsets), 4 * scale)
    with suppress(np.linalg.LinAlgError):
        while True:
            both, smoothed = duals[0] + duals[1], x + program.noise
            bound = np.trace(both) + np.vdot(duals[0], program.noise) + program.offsets @ z
            bound += np.abs(program.costs + 2 * both[upper] + program.rows.T @ z).sum()
            bound -= _half_log_det(2 * duals[0]) + size / 2
            value = float(program.costs @ x[upper]) + _half_log_det(smoothed)
            if not np.isfinite(bound):
                return
            yield Iterate(x, duals[0], duals[1], z, value, bound)
            x, duals, z = _advance(program, x, duals, z)


def _half_log_det(matrix: Floats) -> float:
    return float(np.log(np.diag(np.linalg.cholesky(matrix))).sum())


def _inverse_root(matrix: Floats) -> Any:
    return np.linalg.inv(np.linalg.cholesky(matrix))


def _matrix_step(matrix: Floats, change: Floats) -> float:
    root = _inverse_root(matrix)
    return step_length(np.ones(1), np.linalg.eigvalsh(root @ change @ root.T)[:1])


def _advance(
    program: Program, x: Floats, duals: list[Floats], z: Floats
) -> tuple[Floats, list[Floats], Floats]:
    """A predictor and a corrector towards (X + noise) Y = (1/2 + mu) I, X Z = mu I and p z = mu."""
    from scipy.linalg.lapack import dgetrf, dgetrs

    rows, (i, j) = program.rows, np.triu_indices(len(x), 1)
    primals, p = [x + program.noise, x], program.offsets + rows @ x[i, j]
    if np.any(p <= 0) or not len(i):
        raise np.linalg.LinAlgError
    inverses = [root.T @ root for root in map(_inverse_root, primals)]
    system = (rows.T @ (rows * (z / p)[:, None])).toarray()
    for a, b in zip(inverses, duals, strict=True):
        for left, right in ((a[i], b[j]), (a[j], b[i])):
            system += left[:, i] * right[:, j] + left[:, j] * right[:, i]
    *factors, _ = dgetrf(system.T, overwrite_a=True)

    def direction(
        targets: list[Floats], target: Floats
    ) -> tuple[Floats, list[Floats], Floats, float]:
        goals = [a @ t for a, t in zip(inverses, targets, strict=True)]
        both = goals[0] + goals[1]
        wanted = program.costs + (both + both.T)[i, j] + rows.T @ (target / p)
        dx = np.zeros_like(x)
        dx[i, j] = dx[j, i] = dgetrs(*factors, wanted, trans=1)[0]
        news = [g - a @ dx @ w for g, a, w in zip(goals, inverses, duals, strict=True)]
        changes = [(new + new.T) / 2 - w for new, w in zip(news, duals, strict=True)]
        dp = rows @ dx[i, j]
        dz = (target - z * dp) / p - z
        steps = [_matrix_step(x, dx), *map(_matrix_step, duals, changes)]
        return dx, changes, dz, min(1, 0.95 * min(*steps, step_length(p, dp), step_length(z, dz)))

    eye = np.eye(len(x))
    dx, changes, dz, step = direction([eye / 2, 0 * eye], 0 * z)
    mu = (np.vdot(x, duals[1]) + p @ z) / (len(x) + len(p)) * max((1 - step) ** 2, 0.05)
    targets = [(base + mu) * eye - step * dx @ c for base, c in zip((0.5, 0), changes, strict=True)]
    dx, changes, dz, step = direction(targets, mu - step * dz * (rows @ dx[i, j]))
    return x + step * dx, [w + step * c for w, c in zip(duals, changes, strict=True)], z + step * dz
