"""Frames per second of `simulate`, on one core and on two.

python -m benchmarks.simulation
"""

import time

import exactpoly as ep
from benchmarks.decoding import awgn_frames
from benchmarks.floating import float_optima
from benchmarks.harness import show, timed


def frames_a_second(*case, frames: int, executor=None) -> float:
    start = time.perf_counter()
    ep.simulate(*case, frames=frames, keep=0, executor=executor)
    return frames / (time.perf_counter() - start)


def main() -> None:
    tanner, long = ep.as_code("tanner-155"), ep.random_regular_code(1008, 3, 6)
    cases = [
        ("Tanner 155", tanner, "awgn", "3", 20000),
        ("Tanner 155", tanner, "bsc", "0.05", 20000),
        ("(3,6) 1008", long, "awgn", "2.2", 2000),
        ("(3,6) 1008", long, "awgn", "1.8", 800),
        ("(3,6) 1008", long, "bec", "0.4", 2000),
        ("(3,6) 10000", ep.random_regular_code(10000, 3, 6), "awgn", "1.5", 30),
    ]
    rows = []
    with ep.Workers(2) as workers:
        for executor in (None, workers):  # starting is not counted
            frames_a_second(tanner, "awgn", 1, frames=5000, executor=executor)
        for name, code, channel, parameter, frames in cases:
            case, floating = (code, channel, parameter), None
            ours = [frames_a_second(*case, frames=frames, executor=e) for e in (None, workers)]
            if channel == "awgn" and code.n < 2000:
                llrs = [f.floats() for f in awgn_frames(code, float(parameter), frames // 20)]
                floating = len(llrs) / timed(lambda c=code, f=llrs: list(float_optima(c, f)))[0]
            rows.append([name, f"{channel} {parameter}", *ours, floating])
    show("Frames per second", ("Code", "Channel", "One job", "Two jobs", "Float"), rows)


if __name__ == "__main__":
    main()
