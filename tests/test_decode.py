import math
from fractions import Fraction as F
from itertools import count

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import exactpoly as ep
from exactpoly import running
from exactpoly.decoding.parity import ParityChecks
from exactpoly.decoding.program import DecodingProgram
from tests import small_codes as small
from tests.certificates import accepts, altered, document, mutants, verified

HAMMING = ep.as_code("hamming-7-4")
TINY = F(1, 10**12)
LLRS = st.one_of(
    st.sampled_from([1, -1]),
    st.sampled_from([0, 1, -1, 2, -2, math.inf, -math.inf]),
    st.sampled_from([1 + TINY, TINY - 1, -1 - TINY, F(-1, 10**400), 10**400, F(-7, 3)]),
)


def optima(code, llrs, syndrome=None):
    """The least cost and the vertices that have it, from cddlib's list."""
    known = {i: int(llr < 0) for i, llr in enumerate(llrs) if isinstance(llr, float)}
    costs = {
        vertex: sum(llrs[i] * x for i, x in enumerate(vertex) if i not in known)
        for vertex in small.vertices(code, syndrome)
        if all(vertex[i] == bit for i, bit in known.items())
    }
    least = min(costs.values(), default=None)
    return least, [vertex for vertex, cost in costs.items() if cost == least]


def assert_right(code, llrs, syndrome=None):
    result = ep.decode(code, llrs, syndrome=syndrome)
    least, best = optima(code, llrs, syndrome)
    assert (result.value, result.unique) == (least, len(best) == 1)
    assert result.point in best if best else result.status == "infeasible"
    assert result.success == (len(best) == 1 and set(best[0]) <= {0, 1})
    assert verified(result)
    return result


@settings(max_examples=300)
@given(small.codes(), st.data())
def test_decoding_agrees_with_cddlib(code, data):
    syndromes = st.none() | st.tuples(*[st.integers(0, 1)] * len(code.checks))
    assert_right(code, [data.draw(LLRS) for _ in range(code.n)], data.draw(syndromes))


@pytest.mark.parametrize("noise", [0, TINY])
def test_every_hard_decision_of_the_hamming_code(noise):
    rng = np.random.default_rng(0)
    words = ([1 - 2 * (word >> bit & 1) for bit in range(7)] for word in range(128))
    frames = ([llr + noise * int(rng.integers(-9, 9)) for llr in word] for word in words)
    outcomes = {assert_right(HAMMING, llrs).outcome for llrs in frames}
    assert outcomes >= {"success", "fractional" if noise else "tie"}


def test_example_9():
    results = ep.decode_frames("example9", [[1, 1, 1], [-1, -1, -1], [1, 1, -2], ["-inf", 0, 0]])
    assert [(frame.outcome, frame.value) for frame in results.frames] == [
        ("success", 0),
        ("fractional", -2),
        ("tie", 0),
        ("infeasible", None),
    ]
    assert "frames: 4" in verified(results)


def test_equal_columns_with_a_syndrome_tie():
    matrix = [[1, 1, 0, 0], [1, 1, 0, 0], [0, 0, 1, 1], [0, 0, 1, 1], [1, 1, 1, 0]]
    result = assert_right(ep.as_code(matrix), [1] * 4, (1,) * 5)
    assert (result.value, result.outcome) == (2, "tie")


def test_a_check_of_degree_64():
    llrs = [-(bit + 1) for bit in range(63)] + [100]
    result = ep.decode([[1] * 64], llrs)
    assert (result.success, result.point) == (True, [0] + [1] * 62 + [0])
    assert verified(result)


@pytest.mark.parametrize("channel", ["awgn", "bsc", "bec"])
def test_noisy_frames_of_a_real_code_are_certified(channel):
    code, rng = ep.as_code("tanner-155"), np.random.default_rng(3)
    signs = 1 - 2 * code.encode(rng.integers(0, 2, (20, code.dimension))).astype(int)
    received = {
        "awgn": signs + rng.normal(0, 0.95, signs.shape),
        "bsc": np.where(rng.random(signs.shape) < 0.09, -signs, signs),
        "bec": np.where(rng.random(signs.shape) < 0.48, 0, signs * math.inf),
    }[channel]
    results = ep.decode_frames(code, ep.from_floats(received, digits=4))
    assert {frame.success for frame in results.frames} == {True, False}
    assert verified(results)


def test_dropping_slack_cuts_changes_no_value(monkeypatch):
    frames = ep.from_floats(np.random.default_rng(0).normal(1, 1, (10, 155)), digits=2)
    kept = ep.decode_frames("tanner-155", frames)
    monkeypatch.setattr("exactpoly.decoding.program._CROWDED", 0)
    dropped = ep.decode_frames("tanner-155", frames)
    assert [frame.value for frame in dropped.frames] == [frame.value for frame in kept.frames]
    assert verified(dropped)


def test_a_program_can_be_solved_again_with_other_costs():
    rng = np.random.default_rng(5)
    for known in rng.choice([-1, 0, 1], (40, 7), p=[0.2, 0.6, 0.2]):
        bounds = (known < 0) * 1, (known <= 0) * 1
        program = DecodingProgram(ParityChecks(HAMMING), ep.vector([1] * 7), bounds)
        for costs in rng.integers(-3, 4, (3, 7)):
            program.set_costs(ep.vector(costs * (known == 0)))
            llrs = [float(k * math.inf) if k else int(c) for c, k in zip(costs, known, strict=True)]
            least, best = optima(HAMMING, llrs)
            found, again = program.decide(), program.optimum()
            assert getattr(found, "value", None) == getattr(again, "value", None) == least
            assert not best or (found.other is None) == (len(best) == 1)


@pytest.mark.parametrize(
    ("llrs", "syndrome"),
    [
        ([1, 2, -1], None),
        ([-1] * 3, None),
        ([1, 1, -2], None),
        (["-inf", 0, 1], None),
        ([1, "inf", 1], (1, 0, 1)),
    ],
)
def test_altered_certificates_are_rejected_or_true(llrs, syndrome):
    original = document(ep.decode("example9", llrs, syndrome=syndrome))
    for path, mutant in mutants(original):
        if accepts(mutant):
            code = ep.Code(mutant["model"]["n"], mutant["model"]["checks"])
            (claim,) = mutant["claim"]["frames"]
            given = [float(llr) if "inf" in llr else F(llr) for llr in claim["llrs"]]
            least, best = optima(code, given, tuple(map(int, claim["syndrome"] or ())) or None)
            assert least == (claim["value"] and F(claim["value"])), path
            assert claim["unique"] == (len(best) == 1), path
            assert path[0] != "claim" or path[3] in ("llrs", "syndrome"), path


@settings(max_examples=200)
@given(small.codes(), st.data())
def test_no_weights_prove_a_tie_unique(code, data):
    """Costs are made from the weights, so that the bound is often attained and often tied."""
    weights = [data.draw(st.integers(-1, 1)) for _ in code.edge_bits]
    llrs = ParityChecks(code).per_bit(np.array(weights, dtype=np.int64)).tolist()
    forged = document(ep.decode(code, llrs))
    forged = altered(forged, ("claim", "frames", 0, "unique"), True)
    proof = {"weights": list(map(str, weights)), "other": None}
    forged = altered(forged, ("evidence", "frames", 0), proof)
    assert len(optima(code, llrs)[1]) == 1 or not accepts(forged)


def test_the_time_limit_keeps_the_frames_decoded_so_far(monkeypatch):
    ticks = count()
    monkeypatch.setattr(running.time, "monotonic", lambda: next(ticks))
    results = ep.decode_frames("example9", [[1, 1, 1]] * 50, time_limit=10)
    assert 0 < len(results.frames) < 50
    assert results.standing == "incomplete"
    with pytest.raises(ep.TimeLimitError):
        ep.decode_frames("example9", [[1, 1, 1]], time_limit=0)


@pytest.mark.parametrize(
    ("frames", "options", "message"),
    [
        ([[1, 1]], {}, "2 LLRs"),
        ([[0.5, 1, 1]], {}, "from_floats"),
        (np.ones((1, 3)), {}, "from_floats"),
        ([1, 1, 1], {}, "a frame of 3"),
        ([[1, 1, 1]], {"syndrome": [0, 1]}, "3 checks"),
        ([[1, 1, 1]], {"syndrome": [0, 1, 2]}, "zeros and ones"),
        ([[1, 1, 1]], {"syndromes": [[0, 0, 0]] * 2}, "more syndromes"),
        ([[1, 1, 1]] * 2, {"syndromes": [[0, 0, 0]]}, "more frames"),
    ],
)
def test_bad_input(frames, options, message):
    with pytest.raises(ep.InputError, match=message):
        ep.decode_frames("example9", frames, **options)


def test_command(cli, tmp_path):
    frames, saved = tmp_path / "frames.txt", tmp_path / "frames.json"
    frames.write_text("0.5 1/3 inf\n-1 -1 -1\n")
    fields = cli("decode", "example9", frames, "--format", "json", "--certificate", saved).json
    assert [(f["value"], f["integral"], f["unique"]) for f in fields["frames"]] == [
        ("0", True, True),
        ("-2", False, True),
    ]
    assert cli("check", saved, "--against", "example9").status == 0
    assert "success: 1" in cli("decode", "example9", frames).out
    assert "tie" in cli("decode", "example9", "1,1,-2").out
    shifted = cli("decode", "example9", "1,1,1", "--syndrome", "1,1,0", "--format", "json").json
    assert shifted["frames"][0]["point"] == ["1", "0", "0"]
