"""Distances and ML decoding: ``python -m benchmarks.pseudocodewords``."""

from functools import partial

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

import exactpoly as ep
from benchmarks.harness import show, timed
from exactpoly import check
from exactpoly.report.table import Cell

CODES = ["tanner-155", "pg-2-16", "random-3-6-204-1", "random-3-6-1008-1"]
CHANNELS = [("golay-23-12", 2.0, 40), ("random-3-6-96-1", 2.5, 30), ("tanner-155", 2.5, 30)]
PEER_SECONDS = 2  # for one frame


def distance(name: str) -> list[Cell]:
    seconds, found = timed(partial(ep.distance, name))
    text = found.certificate().to_json()
    checking, _ = timed(lambda: check.verify(check.read(text)))
    return [name, float(found.fractional_distance), seconds, len(text) / 1000, checking]


def float_ml(code: ep.Code, llrs: ep.Vector) -> float | None:
    """HiGHS on the integer program H x = 2 z; None if it runs out of time."""
    m = len(code.checks)
    equations = LinearConstraint(np.hstack([code.matrix(), -2 * np.eye(m)]), 0, 0)
    found = milp(
        np.append(llrs.floats(), np.zeros(m)),
        constraints=equations,
        integrality=1,
        bounds=Bounds(0, [1] * code.n + [len(bits) // 2 for bits in code.checks]),
        options={"time_limit": PEER_SECONDS, "mip_rel_gap": 0},
    )
    return found.fun if found.status == 0 else None


def decoding(name: str, decibels: float, count: int) -> list[Cell]:
    code = ep.as_code(name)
    variance = code.n / (2 * code.dimension * 10 ** (decibels / 10))
    received = np.random.default_rng(1).normal(1, variance**0.5, (count, code.n))
    frames = ep.from_floats(2 * received / variance, digits=4)
    ours, found = timed(lambda: [ep.decode_ml(code, llrs) for llrs in frames])
    theirs, values = timed(lambda: [float_ml(code, llrs) for llrs in frames])
    if any(v is not None and abs(f.value - v) > 1e-4 for f, v in zip(found, values, strict=True)):
        raise RuntimeError("the two decoders disagree")
    failed = f"{sum(not frame.lp.success for frame in found)}/{count}"
    times = [1000 * ours / count, 1000 * theirs / count]
    return [name, decibels, failed, *times, values.count(None), theirs / ours]


if __name__ == "__main__":
    ep.distance("example9")  # imports
    columns = ["Code", "Fractional distance", "Seconds", "Certificate, kB", "Checking, seconds"]
    show("Distances", columns, map(distance, CODES))
    columns = [
        "Code",
        "Eb/N0, dB",
        "LP failures",
        "exactpoly, ms",
        "HiGHS, ms",
        "Cut short",
        "Ratio",
    ]
    show("ML decoding", columns, (decoding(*channel) for channel in CHANNELS))
