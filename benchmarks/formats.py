"""Reading frames of LLRs, and the rank of a code: ``python -m benchmarks.formats``."""

from fractions import Fraction
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from flint import nmod_mat

import exactpoly as ep
from benchmarks.harness import show, timed

LENGTH, FRAMES = 1008, 300


def reading(path: Path, spelling: str) -> list[str | float]:
    np.savetxt(path, np.random.default_rng(1).normal(3, 2.5, (FRAMES, LENGTH)), spelling)
    ours, frames = timed(lambda: list(ep.read_frames(path, LENGTH)))
    lines = path.read_text().splitlines()
    exact, expected = timed(lambda: [list(map(Fraction, line.split())) for line in lines])
    floats, _ = timed(lambda: np.loadtxt(path))
    if frames != expected:
        raise RuntimeError("the two exact readers disagree")
    return [spelling, *(1000 * seconds / FRAMES for seconds in (ours, exact, floats)), exact / ours]


def rank(n: int) -> list[int | float | None]:
    code = ep.random_regular_code(n, 3, 6, seed=1)
    ours, found = timed(partial(getattr, code, "rank"))
    basis, _ = timed(lambda: sum(1 for _ in code.basis()))
    if n > 5000:
        return [n, ours, None, basis]
    peer, expected = timed(nmod_mat(code.matrix().tolist(), 2).rank)
    if found != expected:
        raise RuntimeError("the ranks disagree")
    return [n, ours, peer, basis]


def main() -> None:
    with TemporaryDirectory() as folder:
        rows = [reading(Path(folder, "frames"), spelling) for spelling in ("%.4f", "%s", "%.18e")]
    columns = ["Spelling", "read_frames", "Fraction", "numpy.loadtxt (floats)", "Fraction / ours"]
    show(f"Milliseconds per frame of {LENGTH} LLRs", columns, rows)
    columns = ["n", "rank", "flint's dense rank", "whole basis"]
    show("Seconds for a (3,6)-regular code", columns, map(rank, (1008, 4000, 64800)))


if __name__ == "__main__":
    main()
