"""Exact LP decoding against exact LP solvers, and against HiGHS in floating point.

python -m benchmarks.decoding                  time per frame, and peak memory
python -m benchmarks.decoding CODE DB FRAMES   the same for a file or a built-in code
python -m benchmarks.decoding --scale          one frame of ever longer codes
python -m benchmarks.decoding --agree          with and without witnesses, and against QSopt_ex
"""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from itertools import product
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import numpy as np

import exactpoly as ep
from benchmarks.floating import float_optima
from benchmarks.harness import EXACTPOLY, Process, run, show, timed
from benchmarks.peers import QSOPT_EX, installed_peers
from exactpoly import check
from exactpoly.exact.sparse import SparseMatrix
from exactpoly.exact.vectors import zeros
from exactpoly.lp.program import Bounds, LinearProgram

_WIDEST_FOR_PEERS = 10  # a check of degree d has 2^(d-1) inequalities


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


def _exact_peers(code: ep.Code, decoded: Sequence[ep.Decoding]) -> list[float]:
    """Mean seconds of each peer, which is given every odd-set inequality."""
    if max(map(len, code.checks)) > _WIDEST_FOR_PEERS:
        return []
    means = []
    for peer in installed_peers():
        answers = [peer.solve(explicit_program(code, d.observation.costs)) for d in decoded]
        for answer, ours in zip(answers, decoded, strict=True):
            allowed = 0 if peer.prints_fractions else Fraction(1, 10**4)
            if answer.value is None or abs(answer.value - ours.value) > allowed:
                raise RuntimeError(f"{peer.name} gives {answer.value}, not {ours.value}")
        means.append(mean(answer.seconds for answer in answers))
    return means


def _command(code: ep.Code, frames: Iterable[ep.Vector], *options: str) -> Process:
    with TemporaryDirectory() as name:
        ep.save(code, Path(name, "code.alist"))
        np.savetxt(Path(name, "frames.txt"), [frame.floats() for frame in frames], fmt="%.4f")
        files = ("code.alist", "frames.txt", "--output", "out.json")
        return run(EXACTPOLY, "decode", *files, *options, cwd=Path(name))


def compare(name: str, code: ep.Code, frames: list[ep.Vector]) -> list:
    """Floating point gets the first eighth of the frames, and the exact peers the first few."""
    head = frames[: 1 + len(frames) // 8]
    decoded = ep.decode_frames(code, head, witness_first=True).frames  # and imports are done
    api, failures = timed(lambda: sum(not f.success for f in ep.decode_stream(code, frames)))
    command = _command(code, frames).seconds
    floats = [frame.floats() for frame in head]
    floating, values = timed(lambda: list(float_optima(code, floats)))
    if not np.allclose(values, [float(frame.value) for frame in decoded], atol=1e-4):
        raise RuntimeError(f"{name}: floating point gives other values")
    exact = _exact_peers(code, decoded[: 1 + 5000 // code.n])
    ours, floating = [api / len(frames), command / len(frames)], floating / len(head)
    times = [*ours, floating, min(exact, default=None)]
    ratios = [theirs and theirs / each for theirs in times[2:] for each in ours]
    return [name, f"{failures}/{len(frames)}", *(t and 1000 * t for t in times), *ratios]


def _show_speed(rows: Iterable[list]) -> None:
    times = ("API", "Command", "Float", "Best exact")
    ratios = [f"{theirs} / {ours}" for theirs in times[2:] for ours in times[:2]]
    show("Mean CPU ms per frame", ("Code, channel", "Failures", *times, *ratios), rows)


def speed() -> None:
    tanner, long = ep.as_code("tanner-155"), ep.random_regular_code(1008, 3, 6)
    sizes = [[k, _command(tanner, awgn_frames(tanner, 3, k)).megabytes] for k in (2000, 20000)]
    show("Peak memory of the command, Tanner 155 at 3 dB", ("Frames", "MB"), sizes)
    cases = (
        ("Tanner 155, 3 dB", tanner, awgn_frames, 3, 40000),
        ("Tanner 155, 2 dB", tanner, awgn_frames, 2, 4000),
        ("Tanner 155, BSC 0.08", tanner, bsc_frames, 0.08, 4000),
        ("(3,6) 1008, 2.2 dB", long, awgn_frames, 2.2, 3000),
        ("(3,6) 1008, 1.8 dB", long, awgn_frames, 1.8, 600),
    )
    _show_speed(compare(name, code, make(code, *rest)) for name, code, make, *rest in cases)


def speed_of(name: str, decibels: str, count: str) -> None:
    code = ep.load_code(name)
    frames = awgn_frames(code, float(decibels), int(count))
    _show_speed([compare(f"{Path(name).stem}, {decibels} dB", code, frames)])


def scale() -> None:
    rows = []
    warm = ep.random_regular_code(504, 3, 6)
    ep.decode_frames(warm, awgn_frames(warm, 1, 2), witness_first=True)  # imports are not counted
    for n, decibels in ((1008, 1.3), (2640, 1.3), (6000, 1.3), (30000, 2.0)):
        code = ep.random_regular_code(n, 3, 6)
        decoding, frame = timed(
            partial(ep.decode, code, *awgn_frames(code, decibels, 1), witness_first=True)
        )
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
        ours = ep.decode_frames(code, frames, witness_first=True).frames
        theirs = [QSOPT_EX.solve(explicit_program(code, llrs)).value for llrs in frames]
        equal = sum(frame.value == value for frame, value in zip(ours, theirs, strict=True))
        failures = sum(not frame.success for frame in ours)
        rows.append([f"{name}, against QSopt_ex", len(frames), failures, equal])
    frames = awgn_frames(code, 2.5, 8000) + bsc_frames(code, 0.07, 2000)
    both = [ep.decode_stream(code, frames, witness_first=first) for first in (True, False)]
    pairs = list(zip(*(map(_answer, decoded) for decoded in both), strict=True))
    rows.append(["Witness-first against cuts alone", len(pairs)])
    rows[-1] += [sum(a[0] != "success" for a, _ in pairs), sum(a == b for a, b in pairs)]
    show("Agreement on Tanner 155", ("Frames of", "Frames", "Failures", "Equal"), rows)
    sys.exit(any(row[1] != row[3] for row in rows))


def _answer(frame: ep.Decoding) -> tuple:
    return frame.outcome, frame.value, frame.point if frame.unique else None


if __name__ == "__main__":
    modes = {"": speed, "--scale": scale, "--agree": agreement}
    modes.get("".join(sys.argv[1:]), partial(speed_of, *sys.argv[1:]))()
