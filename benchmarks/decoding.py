"""Exact LP decoding against exact LP solvers that are given every odd-set inequality.

python -m benchmarks.decoding           time per frame, peak memory and start-up
python -m benchmarks.decoding --scale   one frame of ever longer codes
python -m benchmarks.decoding --agree   compare values with QSopt_ex's on 200 frames
"""

import sys
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from itertools import product
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

import numpy as np

import exactpoly as ep
from benchmarks.harness import EXACTPOLY, run, show, timed
from benchmarks.peers import QSOPT_EX, installed_peers
from exactpoly import check
from exactpoly.exact.sparse import SparseMatrix
from exactpoly.exact.vectors import zeros
from exactpoly.lp.program import Bounds, LinearProgram


def awgn_frames(code: ep.Code, decibels: float, count: int) -> list[ep.Vector]:
    """LLRs to four decimals when the zero word is sent at this Eb/N0."""
    centre = 4 * code.dimension / code.n * 10 ** (decibels / 10)
    llrs = np.random.default_rng(0).normal(centre, (2 * centre) ** 0.5, (count, code.n))
    return ep.from_floats(llrs, digits=4)


def bsc_frames(code: ep.Code, crossover: float, count: int, noise: int = 0) -> list[ep.Vector]:
    """LLRs of 1 and -1, each changed by up to `noise` times 1e-15."""
    rng, shape = np.random.default_rng(noise), (count, code.n)
    tops = np.where(rng.random(shape) < crossover, -(10**15), 10**15)
    return [ep.Vector(row, 10**15) for row in tops + rng.integers(-noise, noise + 1, shape)]


@cache
def _polytope(code: ep.Code) -> LinearProgram:
    rows = [
        dict(zip(bits, signs, strict=True))
        for bits in code.checks
        for signs in product((1, -1), repeat=len(bits))
        if signs.count(1) % 2
    ]
    sides = Bounds.between(None, ep.vector(list(row.values()).count(1) - 1 for row in rows))
    matrix = SparseMatrix.from_rows(rows, code.n)
    return LinearProgram(zeros(code.n), matrix, sides, Bounds.unit(code.n))


def explicit_program(code: ep.Code, llrs: ep.Vector) -> LinearProgram:
    return replace(_polytope(code), costs=llrs)


def compare(name: str, code: ep.Code, frames: list[ep.Vector]) -> list:
    ep.decode_frames(code, frames[:3])  # imports are not counted
    seconds, results = timed(lambda: ep.decode_frames(code, frames))
    theirs = []
    for peer in installed_peers():
        answers = [peer.solve(explicit_program(code, llrs)) for llrs in frames]
        for answer, ours in zip(answers, results.frames, strict=True):
            allowed = 0 if peer.prints_fractions else Fraction(1, 10**4)
            if answer.value is None or abs(answer.value - ours.value) > allowed:
                raise RuntimeError(f"{name}: {peer.name} gives {answer.value}, not {ours.value}")
        theirs.append(1000 * mean(answer.seconds for answer in answers))
    failures, each = (
        sum(not frame.success for frame in results.frames),
        1000 * seconds / len(frames),
    )
    return [
        name,
        f"{failures}/{len(frames)}",
        each,
        *theirs,
        min(theirs) / each if theirs else None,
    ]


def whole_commands(code: ep.Code, frames: list[ep.Vector]) -> None:
    with TemporaryDirectory() as name:
        matrix, llrs = Path(name, "code.alist"), Path(name, "frames.txt")
        ep.save(code, matrix)
        np.savetxt(llrs, [frame.floats() for frame in frames], fmt="%.4f")
        batch = run(EXACTPOLY, "decode", matrix, llrs, "--format", "json")
    rows = [[f"decode, {len(frames)} frames of {code.n} bits", batch.wall, batch.megabytes]]
    for title, command in {
        "certify example9 2/3,2/3,2/3": (EXACTPOLY, "certify", "example9", "2/3,2/3,2/3"),
        "import numpy, flint": (sys.executable, "-c", "import numpy, flint"),
    }.items():
        rows.append([title, median(run(*command).wall for _ in range(7)), None])
    show("Whole commands", ("Command", "Seconds", "Peak MB"), rows)


def speed() -> None:
    tanner, long = ep.as_code("tanner-155"), ep.random_regular_code(1008, 3, 6)
    whole_commands(long, awgn_frames(long, 1.8, 30))
    cases = {
        "Tanner 155, 2 dB": (tanner, awgn_frames(tanner, 2, 60)),
        "Tanner 155, BSC 0.08": (tanner, bsc_frames(tanner, 0.08, 30)),
        "(3,6) 1008, 1.8 dB": (long, awgn_frames(long, 1.8, 30)),
        "(3,6) 1008, BSC 0.06": (long, bsc_frames(long, 0.06, 6)),
    }
    peers = [peer.name for peer in installed_peers()]
    columns = ("Code, channel", "Failures", "exactpoly", *peers, "Best peer / exactpoly")
    show("Mean ms per frame", columns, [compare(name, *case) for name, case in cases.items()])


def scale() -> None:
    rows = []
    warm = ep.random_regular_code(504, 3, 6)
    ep.decode_frames(warm, awgn_frames(warm, 1, 2))  # imports are not counted
    for n, decibels in ((1008, 1.3), (2640, 1.3), (6000, 1.3), (30000, 3.0)):
        code = ep.random_regular_code(n, 3, 6)
        decoding, frame = timed(partial(ep.decode, code, *awgn_frames(code, decibels, 1)))
        certifying, _ = timed(partial(ep.certify, code, frame.point))
        checking, _ = timed(partial(check.verify, check.read(frame.certificate().to_json())))
        rows.append([n, decibels, frame.outcome, decoding, checking, certifying])
    columns = ("Bits", "dB", "Outcome", "decode", "check", "certify the optimum")
    show("Seconds for one frame of a (3,6) code", columns, rows)


def agreement() -> None:
    if not QSOPT_EX.installed:
        sys.exit("this needs QSopt_ex's esolver")
    code = ep.as_code("tanner-155")
    rows = []
    for name, frames in {
        "AWGN, 1.5 dB": awgn_frames(code, 1.5, 70),
        "BSC, 0.09": bsc_frames(code, 0.09, 65),
        "BSC, 0.09, noise up to 1e-12": bsc_frames(code, 0.09, 65, noise=1000),
    }.items():
        ours = ep.decode_frames(code, frames).frames
        theirs = [QSOPT_EX.solve(explicit_program(code, llrs)).value for llrs in frames]
        equal = sum(frame.value == value for frame, value in zip(ours, theirs, strict=True))
        rows.append([name, len(frames), sum(not frame.success for frame in ours), equal])
    show("Tanner 155 against QSopt_ex", ("Channel", "Frames", "Failures", "Equal values"), rows)
    sys.exit(any(row[1] != row[3] for row in rows))


if __name__ == "__main__":
    {"": speed, "--scale": scale, "--agree": agreement}["".join(sys.argv[1:])]()
