import json
import math
from concurrent.futures import Executor
from fractions import Fraction as F
from itertools import count, product

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import exactpoly as ep
from exactpoly import running
from exactpoly.decoding.channels import Channel
from exactpoly.decoding.error_rates import ErrorRate
from tests import small_codes as small
from tests.certificates import verified
from tests.clusters import dying_once, local_cluster
from tests.test_decode import optima


def counts(result):
    return [(point.frames, point.errors, point.ties) for point in result.points]


def frames_of(result, point):
    channel = result.channel
    costs, known = channel.receive(channel.quality(point.parameter), range(point.frames))
    return [
        [math.inf if sure else int(cost) for cost, sure in zip(*rows, strict=True)]
        for rows in zip(costs, known, strict=True)
    ]


@settings(max_examples=25)
@given(small.codes(), st.sampled_from(["awgn", "bsc", "bec"]), st.sampled_from([10, 260]))
def test_counts_agree_with_cddlib(code, channel, frames):
    if channel == "awgn" and not code.dimension:
        return
    result = ep.simulate(code, channel, "0.3", frames=frames, keep=2, digits=0)
    llrs = list(map(tuple, frames_of(result, result.points[0])))
    solved = {frame: optima(code, frame) for frame in set(llrs)}
    errors = sum(solved[frame][0] < 0 for frame in llrs)
    ties = sum(solved[frame][0] == 0 and len(solved[frame][1]) > 1 for frame in llrs)
    assert counts(result) == [(frames, errors, ties)]


@pytest.mark.parametrize(("channel", "parameter"), [("awgn", 2), ("bsc", "0.08"), ("bec", "0.47")])
def test_shortcuts_agree_with_decoding_every_frame(channel, parameter):
    result = ep.simulate("tanner-155", channel, parameter, frames=150, keep=3)
    (point,) = result.points
    decoded = ep.decode_frames("tanner-155", frames_of(result, point)).frames
    failing = [k for k, frame in enumerate(decoded) if frame.value or not frame.unique]
    errors = sum(frame.value < 0 for frame in decoded)
    assert counts(result) == [(150, errors, len(failing) - errors)]
    assert [failure.frame for failure in point.failures] == failing[:3]
    for failure in point.failures:
        assert ep.certify("tanner-155", failure.pseudocodeword).verdict != "outside"
        assert failure.decoding.observation.costs @ failure.pseudocodeword == failure.decoding.value
        assert (failure.kind == "tie") == (decoded[failure.frame].value == 0)
    assert "frames: 3" in verified(result)


def tail(n, least, p):
    return sum(math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(least, n + 1))


@pytest.mark.parametrize(
    ("channel", "parameter", "errors", "ties"),
    [
        ("awgn", 1, math.erfc(10**0.05) / 2, 0),  # as without coding
        ("bsc", "0.2", tail(4, 3, 0.2), 6 * 0.2**2 * 0.8**2),
        ("bec", "0.6", 0, 0.6**4),
    ],
)
def test_a_repetition_code_has_its_textbook_rates(channel, parameter, errors, ties):
    code, frames = ep.Code(4, [[0, 1], [1, 2], [2, 3]]), 20000 if channel != "bsc" else 2000
    (point,) = ep.simulate(code, channel, parameter, frames=frames, keep=0).points
    for found, rate in ((point.errors, errors), (point.ties, ties)):
        assert abs(found - rate * frames) <= 4 * math.sqrt(rate * frames) + 1


def test_punctured_bits_are_unknown_and_raise_the_rate():
    code = ep.Code(4, [[0, 1], [1, 2], [2, 3]])
    result = ep.simulate(code, "awgn", 1, frames=20000, keep=1, punctured=[1, 2])
    assert result.channel.rate == F(1, 2)
    assert result.points[0].failures[0].decoding.observation.costs[1:3] == [0, 0]
    assert result.points[0].error_rate == pytest.approx(math.erfc(10**0.05) / 2, rel=0.1)


def test_a_frame_depends_on_its_number_alone():
    channel = Channel(ep.as_code("hamming-7-4"), "awgn", 3, 4, ())
    whole, part = (channel.receive(2.0, frames)[0] for frames in (range(50), range(41, 44)))
    assert np.array_equal(whole[41:44], part)
    assert len(np.unique(whole)) > 340


@pytest.mark.parametrize(("bad", "frames"), [(0, 20), (3, 20), (20, 20)])
def test_intervals_leave_the_stated_tails(bad, frames):
    lower, upper = ErrorRate(F(1), frames, bad, 0, ()).interval
    assert tail(frames, bad, lower) == pytest.approx(0.025 if bad else 1)
    assert 1 - tail(frames, bad + 1, upper) == pytest.approx(0.025 if bad < frames else 1)


class Unlucky(Executor):
    """The first task to start takes its worker with it."""

    def __init__(self, workers, marker):
        self.workers, self.marker = workers, marker

    def submit(self, function, *arguments):
        return self.workers.submit(dying_once, self.marker, function, *arguments)


def test_workers_change_nothing_even_if_one_is_lost(tmp_path):
    def run(executor):
        options = {"frames": 1500, "errors": 60, "keep": 4, "executor": executor}
        return ep.simulate("tanner-155", "bsc", ["0.06", "0.08"], **options).to_dict()

    alone = run(None)
    assert [point["errors"] + point["ties"] == 60 for point in alone["points"]] == [False, True]
    with ep.Workers(2) as workers:
        assert run(Unlucky(workers, tmp_path / "process")) == alone
    with local_cluster() as cluster, ep.Workers(scheduler=cluster.scheduler_address) as workers:
        assert run(Unlucky(workers, tmp_path / "dask")) == alone
        cluster.close()
        with pytest.raises(ep.TimeLimitError):
            run(workers)
    assert len(list(tmp_path.iterdir())) == 2


def test_a_run_that_is_stopped_and_resumed_gives_the_same(tmp_path, monkeypatch):
    def run(**options):
        return ep.simulate("hamming-7-4", "awgn", [1, 3], frames=2000, keep=3, **options)

    whole, ticks, stopped = run(), count(), set()
    monkeypatch.setattr(running.time, "monotonic", lambda: next(ticks))
    for limit in range(15, 1000, 5):
        result = run(checkpoint=tmp_path / "checkpoint.json", time_limit=limit)
        if result.complete:
            break
        assert result.standing == "incomplete"
        stopped.add(tuple(counts(result)))
    assert len(stopped) > 2
    assert result.to_dict() == whole.to_dict()


def test_a_checkpoint_of_something_else_is_refused_and_left_alone(tmp_path):
    checkpoint = tmp_path / "checkpoint.json"
    ep.simulate("hamming-7-4", "bec", "0.5", frames=20, checkpoint=checkpoint)
    saved = checkpoint.read_text()
    with pytest.raises(ep.InputError, match="different code and seed"):
        ep.simulate("example9", "bec", "0.5", seed=1, checkpoint=checkpoint)
    for damaged in ("[]", "notes", saved[:-9], saved.replace('"errors": 0', '"errors": 1')):
        checkpoint.write_text(damaged)
        with pytest.raises(ep.InputError, match="damaged"):
            ep.simulate("hamming-7-4", "bec", "0.5", checkpoint=checkpoint)
        assert checkpoint.read_text() == damaged


def test_channels_at_their_ends():
    for channel, frames in product(("bsc", "bec"), (5, 300)):
        result = ep.simulate("hamming-7-4", channel, [0, 1], frames=frames, keep=1)
        assert counts(result) == [(frames, 0, 0), (frames, 0, frames * (channel == "bec"))]


def test_command(cli, tmp_path):
    plot, proof = tmp_path / "rates.tex", tmp_path / "kept.json"
    options = ("--frames", 60, "--keep", 2, "--plot", plot, "--certificate", proof)
    fields = cli(
        "simulate", "pg-2-2", "--parameter", "-1:0.5:0,9", *options, "--format", "json"
    ).json
    assert [point["parameter"] for point in fields["points"]] == ["-1", "-1/2", "0", "9"]
    assert fields["points"][0]["errors"] > 0 == fields["points"][3]["errors"]
    assert "Frame error rate" in plot.read_text()
    assert cli("check", proof, "--against", "pg-2-2").status == 0
    failure = fields["points"][0]["failures"][0]
    again = cli("decode", "pg-2-2", ",".join(failure["llrs"]), "--format", "json").json
    assert again["frames"][0]["point"] == failure["pseudocodeword"]
    assert json.loads(proof.read_text())["kind"] == "decoding"


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("pg-2-2 --parameter 1:3:0.5", 2, "FROM:STEP:TO"),
        ("pg-2-2 --parameter 1:0:3", 2, "FROM:STEP:TO"),
        ("pg-2-2 --parameter ,", 2, "at least one"),
        ("pg-2-2 --parameter 2 --channel bsc", 2, "probability"),
        ("pg-2-2 --parameter 2 --channel fading", 2, "awgn, bsc, bec"),
        ("pg-2-2 --parameter 900", 2, "dB"),
        ("pg-2-2 --parameter 2 --frames 0", 2, "frames must"),
        ("pg-2-2 --parameter 2 --seed -1", 2, "seed must"),
        ("pg-2-2 --parameter 2 --punctured 3:7", 2, "from 0 to 6"),
        ("pg-2-2 --parameter 2 --plot rates.doc", 2, "not a format"),
        ("example9 --parameter 2", 2, "rate 0"),
        ("pg-2-2 --parameter 2 --time-limit 0", 3, "time limit"),
    ],
)
def test_bad_input(cli, arguments, status, message):
    run = cli("simulate", *arguments.split())
    assert (run.status, message in run.err, run.out) == (status, True, "")
