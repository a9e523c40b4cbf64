import json
import math
import signal
import subprocess
import sys
from fractions import Fraction as F
from itertools import count, islice

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import exactpoly as ep
from exactpoly.decoding import decoder, witnesses
from exactpoly.decoding.witnesses import Search
from exactpoly.formats.vectors import read_frames
from tests import small_codes as small
from tests.certificates import verified
from tests.test_decode import LLRS, optima

TANNER = ep.as_code("tanner-155")


def noisy(code, sigma, frames, seed=0):
    """Random codewords in Gaussian noise."""
    rng = np.random.default_rng(seed)
    signs = 1 - 2 * code.encode(rng.integers(0, 2, (frames, code.dimension))).astype(int)
    return signs + rng.normal(0, sigma, signs.shape)


def answers(result):
    return [(f.outcome, f.value, f.point if f.unique else None) for f in result.frames]


@settings(max_examples=150)
@given(small.codes(), st.data())
def test_batches_agree_with_cddlib(code, data):
    llrs = st.lists(LLRS | st.integers(-9, 9), min_size=code.n, max_size=code.n)
    frames = data.draw(st.lists(llrs, min_size=1, max_size=3))
    syndrome = data.draw(st.none() | st.tuples(*[st.integers(0, 1)] * len(code.checks)))
    result = ep.decode_frames(code, frames, syndrome=syndrome, witness_first=True)
    for frame, found in zip(frames, result.frames, strict=True):
        least, best = optima(code, frame, syndrome)
        assert (found.value, found.unique) == (least, len(best) == 1)
        assert not best or found.point in best
    assert verified(result)


@settings(max_examples=150)
@given(small.codes(), st.data())
def test_a_refuted_frame_has_a_negative_optimum(code, data):
    entries = st.integers(-3, 3) | st.sampled_from([10**30, -(10**30), 10**30 + 1])
    llrs = [data.draw(entries) for _ in range(code.n)]
    if len(code.edge_bits):
        costs = ep.vector(llrs).numerators[None]
        search = Search(code, costs, np.zeros(costs.shape, dtype=int), refuting=True)
        assert not search.refuted[0] or optima(code, llrs)[0] < 0


@pytest.mark.parametrize(
    "code",
    [TANNER, ep.random_regular_code(504, 3, 6), ep.as_code("golay-23-12")],
    ids=["tanner", "long", "dense"],
)
@pytest.mark.parametrize("channel", ["awgn", "exact floats", "bsc", "bec"])
def test_witnesses_and_cuts_alone_agree(code, channel):
    received = noisy(code, 0.83, 1500 // code.n + 2)
    frames = {
        "awgn": lambda: ep.from_floats(received, digits=4),
        "exact floats": lambda: ep.from_floats(received),
        "bsc": lambda: np.sign(noisy(code, 0.7, len(received))).astype(int),
        "bec": lambda: ep.from_floats(
            np.where(received * (sent := noisy(code, 0, len(received))) < 0.85, 0, sent * math.inf)
        ),
    }[channel]()
    fast = ep.decode_frames(code, frames, witness_first=True)
    assert answers(fast) == answers(ep.decode_frames(code, frames, witness_first=False))
    assert verified(fast)


def test_nearly_every_success_needs_no_lp():
    frames = ep.from_floats(noisy(TANNER, 0.8, 200), digits=4)
    costs = np.array([frame.over(10**4) for frame in frames])
    successes = sum(frame.success for frame in ep.decode_frames(TANNER, frames))
    assert 0.98 * successes <= Search(TANNER, costs, 0 * costs).witnessed.sum() <= successes < 200


@pytest.mark.parametrize(
    ("name", "value"),
    [("_SWEEPS", 0.2), ("_MARGIN", 0.9), ("_COST_BITS", 2), ("_EDGES_A_CALL", 1)],
)
def test_a_poor_iteration_costs_only_time(monkeypatch, name, value):
    frames = ep.from_floats(noisy(TANNER, 0.85, 12), digits=3)
    expected = answers(ep.decode_frames(TANNER, frames, witness_first=False))
    monkeypatch.setattr(witnesses, name, value)
    result = ep.decode_frames(TANNER, frames, witness_first=True)
    assert answers(result) == expected
    assert verified(result)


@pytest.mark.parametrize("excess", [F(-1, 10**30), 0, F(1, 10**30)])
def test_a_margin_below_the_rounding_is_left_to_the_lp(excess):
    result = ep.decode([[1, 1]], [1, excess - 1], witness_first=True)
    assert (result.value, result.unique) == (min(excess, 0), excess != 0)


def test_a_small_frame_loads_no_compiler():
    script = "import sys, exactpoly as ep; ep.decode('tanner-155', [1, -1, 1, 1, 1] * 31)"
    subprocess.run(
        [sys.executable, "-c", f"{script}; sys.exit('numba' in sys.modules)"], check=True
    )


def test_a_stream_reads_only_a_batch_ahead():
    taken = count()
    stream = ep.decode_stream("example9", ([1, 1, 1] for _ in taken))
    assert all(frame.success for frame in islice(stream, 1000))
    assert next(taken) <= 1256


@pytest.fixture
def frames_file(tmp_path):
    np.savetxt(tmp_path / "frames.txt", noisy(TANNER, 0.75, 300), fmt="%.3f")
    return tmp_path / "frames.txt"


def test_blocks_of_rows_are_read_as_rows_are(frames_file):
    lines = frames_file.read_text().splitlines()
    lines[20] = "1/3 " + lines[20].partition(" ")[2]
    lines[70] = "25e-1 " + lines[70].partition(" ")[2]
    frames_file.write_text("\n".join(lines))
    assert list(read_frames(frames_file, 155)) == [ep.vector(line.split()) for line in lines]
    moved, _, lines[41] = lines[41].partition(" ")  # the block still has the right total
    lines[40] += f" {moved}"
    frames_file.write_text("\n".join(lines))
    with pytest.raises(ep.InputError, match="line 41: expected 155 numbers, but found 156"):
        list(read_frames(frames_file, 155))


def test_the_command_prints_the_same_with_jobs_and_with_a_certificate(cli, frames_file, tmp_path):
    command = ("decode", "tanner-155", frames_file, "--format", "json")
    plain = cli(*command).json
    assert (len(plain["frames"]), plain["complete"]) == (300, True)
    assert cli(*command, "--jobs", 2, "--certificate", tmp_path / "proof.json").json == plain
    assert "frames: 300" in cli("check", tmp_path / "proof.json", "--format", "json").json["claim"]


def test_ctrl_c_keeps_what_was_decoded(cli, frames_file, tmp_path, monkeypatch):
    calls, decode = count(), decoder.decode_batch

    def interrupted(*arguments):
        if next(calls) == 1:
            signal.raise_signal(signal.SIGINT)
        return decode(*arguments)

    monkeypatch.setattr(decoder, "decode_batch", interrupted)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    run = cli("decode", "tanner-155", frames_file, "--output", tmp_path / "out.json")
    signal.signal(signal.SIGINT, previous)
    saved = json.loads((tmp_path / "out.json").read_text())
    assert (run.status, saved["complete"], saved["standing"]) == (130, False, "incomplete")
    assert 0 < len(saved["frames"]) < 300
