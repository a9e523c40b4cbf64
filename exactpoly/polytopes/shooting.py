"""Floating-point guesses at a point inside each facet. A good one saves a linear program."""

from collections.abc import Iterator

import numpy as np

from exactpoly.exact.integers import Floats, Integers

_NEWTON_STEPS = 50
_CORRECTIONS = 20


def facet_guesses(inequalities: Integers, interior: Integers) -> Iterator[Integers]:
    """For each row, an x that may be near 0 on it and positive on all the others."""
    rows = _shrunk(inequalities)
    with np.errstate(all="ignore"):
        centre, inverse_hessian = _analytic_centre(rows, _shrunk(interior[None])[0])
        rows /= (rows @ centre)[:, None]
        normals = rows @ inverse_hessian
    for row in range(len(rows)):
        with np.errstate(all="ignore"):
            guess = _on_facet(rows, normals, centre, row)
            guess = np.nan_to_num(guess / np.abs(guess).max())
        yield np.rint(guess * 2**20).astype(np.int64)


def _analytic_centre(rows: Floats, point: Floats) -> tuple[Floats, Floats]:
    """Newton's method on ``total.x - sum(log(rows @ x))``, from a point inside."""
    total, inverse = rows.sum(axis=0), np.eye(len(point))
    point = point * len(rows) / (total @ point)
    for _ in range(_NEWTON_STEPS):
        scaled = rows / (rows @ point)[:, None]
        hessian, gradient = scaled.T @ scaled, total - scaled.sum(axis=0)
        if not np.isfinite(hessian).all():
            break
        inverse = np.linalg.pinv(hessian)
        if not gradient @ inverse @ gradient > 1e-4:
            break
        trials = point - np.outer(0.5 ** np.arange(20), inverse @ gradient)
        barrier = trials @ total - np.log(trials @ rows.T).sum(axis=1)
        point = trials[np.nan_to_num(barrier, nan=np.inf).argmin()]
    return point, inverse


def _on_facet(rows: Floats, normals: Floats, centre: Floats, row: int) -> Floats:
    """Go straight to the facet's plane, then slide within it away from the rows in the way."""
    unit = normals[row] / (rows[row] @ normals[row])
    point: Floats = centre - unit
    for _ in range(_CORRECTIONS):
        slack = rows @ point
        slack[row] = np.inf
        worst = slack.argmin()
        if not slack[worst] < 0.01:
            break
        slide = normals[worst] - unit * (rows[row] @ normals[worst])
        point += slide * (0.2 - slack[worst]) / (rows[worst] @ slide)
    return point


def _shrunk(rows: Integers) -> Floats:
    return np.asarray(rows / np.abs(rows).max(axis=1, keepdims=True), dtype=float)
