import runpy
from pathlib import Path

import pytest

import exactpoly as ep
from tests.printing import needs_latex, typeset

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_certifying_a_pseudocodeword(cli):
    assert not runpy.run_path(EXAMPLES / "certify_pseudocodeword.py")["decoding"].integral
    run = cli("check", "pseudocodeword.json", "--against", "hamming-7-4")
    assert (run.status, "fractional" in run.out) == (0, True)


def test_analysing_a_model(capsys):
    runpy.run_path(EXAMPLES / "analyse_model.py")
    assert "Z = 98, and the only BP fixed point estimates it as 125." in capsys.readouterr().out


def test_the_claims_hold():
    assert [outcome.passed for outcome in ep.prove(EXAMPLES).outcomes] == [True, True, True, None]


@needs_latex
def test_the_report_of_the_claims_compiles(cli, tmp_path):
    assert cli("prove", EXAMPLES, "--output", ".").status == 0
    log, text = typeset(tmp_path, Path("report.tex").read_text())
    assert "Overfull" not in log
    assert "false as printed" in text


@needs_latex
def test_the_handout_compiles(tmp_path):
    runpy.run_path(EXAMPLES / "handout/generate.py")
    log, text = typeset(tmp_path, (EXAMPLES / "handout/handout.tex").read_text())
    assert "Overfull" not in log
    assert "Proof that no point costs less" in text
