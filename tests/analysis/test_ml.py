import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings

import exactpoly as ep
from exactpoly.analysis import branching
from tests.certificates import accepts, document, mutants, verified
from tests.frames import frames, most_likely


def assert_most_likely(result, least, words):
    assert result.value == least
    assert result.unique == (len(words) == 1)
    assert {tuple(word) for word in (result.point, result.other) if word} <= set(words)
    assert result.gap == (None if least is None else least - result.lp.value)
    verified(result)


@settings(max_examples=120)
@given(frames())
def test_ml_decoding_matches_brute_force(frame):
    code, llrs, syndrome = frame
    assert_most_likely(ep.decode_ml(code, llrs, syndrome=syndrome), *most_likely(*frame))


@pytest.mark.parametrize("channel", ["awgn", "bsc", "nearly tied"])
@pytest.mark.parametrize("cuts", [True, False])
def test_ml_decoding_of_the_golay_code(channel, cuts, monkeypatch):
    if not cuts:
        monkeypatch.setattr(branching, "_ROOT_ROUNDS", 0)
        monkeypatch.setattr(branching, "_ROUNDS", 0)
    code, random = ep.as_code("golay-23-12"), np.random.default_rng(1)
    words = code.encode(np.arange(4096)[:, None] >> np.arange(12) & 1).astype(np.int64)
    outcomes = set()
    for _ in range(12 if cuts else 4):
        noisy = (1 - 2 * random.choice(words)) * random.normal(1, 1, 23)
        llrs = np.rint(noisy * 10**4 if channel == "awgn" else np.sign(noisy)).astype(np.int64)
        if channel == "nearly tied":
            llrs = llrs * 10**12 + random.integers(0, 2, 23)
        costs, result = words @ llrs, ep.decode_ml(code, llrs)
        assert_most_likely(result, costs.min(), list(map(tuple, words[costs == costs.min()])))
        outcomes.add(result.lp.outcome)
    assert outcomes - {"success"}


@settings(max_examples=100)
@given(frames())
def test_cuts_lie_between_the_lp_and_ml(frame):
    code, llrs, syndrome = frame
    result, (least, words) = ep.decode_with_cuts(code, llrs, syndrome=syndrome), most_likely(*frame)
    verified(result)
    if result.point is None:
        assert least is None
    else:
        assert ep.decode(code, llrs, syndrome=syndrome).value <= result.value
        assert least is None or result.value <= least
        assert not result.success or words == [tuple(result.point)]


def test_cuts_correct_frames_that_the_lp_fails_on():
    noisy = np.random.default_rng(2).normal(1, 0.85, (12, 155))
    failed = [f for f in ep.from_floats(noisy, digits=4) if not ep.decode("tanner-155", f).success]
    results = [ep.decode_with_cuts("tanner-155", llrs) for llrs in failed]
    assert any(result.success and result.redundant for result in results)
    assert all(map(verified, results))


def true_ml_claim(certificate):
    code = ep.Code(certificate["model"]["n"], certificate["model"]["checks"])
    for claim in certificate["claim"]["frames"]:
        llrs = [float(llr) if "inf" in llr else Fraction(llr) for llr in claim["llrs"]]
        least, words = most_likely(
            code, llrs, claim["syndrome"] and list(map(int, claim["syndrome"]))
        )
        if claim["value"] != (None if least is None else str(least)):
            return False
        if claim["unique"] != (len(words) == 1):
            return False
        if words and Fraction(claim["gap"]) != least - ep.decode(code, llrs).value:
            return False
    return True


@pytest.mark.parametrize(
    ("code", "llrs", "rounds"),
    [
        ("example9", [-1, -1, -1], 5),
        ("example9", [-1, -1, -1], 0),
        ("example9", [1, 1, 1], 0),
        ("hamming-7-4", [1, 1, 1, 1, 1, 1, -1], 0),
        ("hamming-7-4", [1, 1, 1, 1, math.inf, 0, -1], 0),
    ],
)
def test_altered_ml_certificates(code, llrs, rounds, monkeypatch):
    monkeypatch.setattr(branching, "_ROOT_ROUNDS", rounds)
    monkeypatch.setattr(branching, "_ROUNDS", rounds)
    altered = list(mutants(document(ep.decode_ml(code, llrs))))
    accepted = [certificate for _, certificate in altered if accepts(certificate)]
    assert len(accepted) < len(altered) / 3
    assert all(map(true_ml_claim, accepted))


def test_a_tie_cannot_be_passed_off_as_unique():
    certificate = document(ep.decode_ml("hamming-7-4", [1, 1, 1, 1, 1, 0, -1]))
    claim, evidence = certificate["claim"]["frames"][0], certificate["evidence"]["frames"][0]
    assert not claim["unique"]
    claim["unique"], evidence["other"] = True, None
    assert not accepts(certificate)


def test_another_spelling_of_the_optimum_is_no_tie():
    certificate = document(ep.decode_ml("example9", [-1, -1, -1]))
    certificate["claim"]["frames"][0]["unique"] = False
    certificate["evidence"]["frames"][0]["other"] = ["0/2", "0", "0"]
    assert not accepts(certificate)


def test_no_codeword_is_proved_for_llrs_beyond_the_range_of_floats():
    result = ep.decode_ml(ep.Code(3, [[0, 1, 2]] * 2), [10**400] * 3, syndrome=[0, 1])
    assert result.lp.status == "optimal"
    assert "no codeword" in verified(result)


def test_altered_cut_certificates():
    for _, certificate in mutants(document(ep.decode_with_cuts("example9", [-1, -1, -1]))):
        if accepts(certificate):
            code = ep.Code(certificate["model"]["n"], certificate["model"]["checks"])
            for claim in certificate["claim"]["frames"]:
                assert most_likely(code, list(map(Fraction, claim["llrs"]))) == (0, [(0, 0, 0)])


def test_an_unfinished_search_reports_its_best_codeword():
    llrs = ep.from_floats(np.random.default_rng(0).normal(0, 1, 155), digits=4)
    result = ep.decode_ml("tanner-155", llrs, time_limit=1.5)
    assert (result.status, result.standing, result.gap) == ("unfinished", "bracket", None)
    assert result.lp.value < result.value == llrs @ result.point
    assert "unfinished" in verified(result)


@pytest.mark.parametrize("option", ["--ml", "--cuts"])
def test_the_command(cli, tmp_path, option):
    (tmp_path / "llrs").write_text("1 1 1\n-1 -1 -1\n-inf 1 1\n")
    arguments = "decode", "example9", tmp_path / "llrs", option
    found = cli(*arguments, "--format", "json", "--certificate", tmp_path / "c.json").json
    assert [frame["value"] for frame in found["frames"]] == ["0", "0", None]
    assert cli("check", tmp_path / "c.json", "--against", "example9").status == 0
    assert "success: 2" in cli(*arguments).out
    if option == "--ml":
        assert [frame["gap"] for frame in found["frames"]] == ["0", "2", None]
        assert cli(*arguments, "--jobs", 2, "--format", "json").json == found
        assert cli(*arguments, "--cuts").status == 2
