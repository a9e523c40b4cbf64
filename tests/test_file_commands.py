import json
import subprocess
import sys

import pytest

from exactpoly.formats.inputs import load, load_model
from exactpoly.formats.matching import is_about

SQUARE = "H-representation\nbegin\n4 3 integer\n0 1 0\n0 0 1\n1 -1 0\n1 0 -1\nend\n"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "square.ine").write_text(SQUARE)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("tanner-155", {"kind": "code", "n": 155, "checks": 93, "rank": 91}),
        ("frustrated-triangle", {"kind": "model", "variables": 3, "factors": 3}),
        ("square.ine", {"kind": "polyhedron", "n": 2, "inequalities": 4, "equations": 0}),
    ],
)
def test_info(cli, name, expected):
    assert expected.items() <= cli("info", name, "--format", "json").json.items()
    assert expected["kind"] in cli("info", name).out.lower()


def test_an_unknown_name_lists_the_known(cli):
    run = cli("info", "tanner")
    assert (run.status, "tanner-155" in run.err) == (2, True)


def test_standard_input(cli):
    command = [sys.executable, "-c", "from exactpoly.cli.main import main; main()", "info", "-"]
    text = cli("convert", "pg-2-2", "--to", "alist").out
    run = subprocess.run([*command, "--format", "json"], input=text, capture_output=True, text=True)
    assert json.loads(run.stdout)["rank"] == 4


def test_convert_a_base_matrix_to_alist(cli):
    assert cli("convert", "tanner-155", "a.qc").status == 0
    assert cli("convert", "a.qc", "--output", "a.alist").status == 0
    assert load("a.alist") == load("tanner-155")


def test_a_transposed_matrix_is_noticed_and_mended(cli):
    cli("convert", "hamming-7-4", "t.alist", "--transpose")
    assert "transpose" in cli("info", "t.alist").out
    cli("convert", "t.alist", "h.csv", "--transpose")
    assert load("h.csv") == load("hamming-7-4")


def test_the_ending_chooses_the_description(cli, tmp_path):
    cli("convert", "square.ine", "square.ext")
    cli("convert", "example9", "code.ine")
    assert (tmp_path / "square.ext").read_text().startswith("V-representation")
    assert load("square.ext") == load("square.ine")
    assert len(load("code.ine").vertices) == 2


@pytest.mark.parametrize(
    "arguments",
    [
        ("square.ine", "square.ine"),
        ("square.ine", "a.uai"),
        ("frustrated-triangle", "a.alist"),
        ("frustrated-triangle", "a.ine"),
        ("frustrated-triangle", "a.uai"),
        ("example9", "a.xyz"),
        ("example9", "a"),
        ("example9",),
    ],
)
def test_a_refused_conversion_writes_nothing(cli, tmp_path, arguments):
    assert cli("convert", *arguments).status == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == [SQUARE]


def test_check(cli, tmp_path):
    cli("certify", "example9", "2/3,2/3,2/3", "--certificate", "c.json")
    answer = cli("check", "c.json", "--against", "example9", "--format", "json").json
    assert (answer["verified"], "vertex" in answer["claim"]) == (True, True)
    assert cli("check", "c.json", "--against", "repetition-3").status == 1
    assert cli("check", "c.json", "--against", "missing.alist").status == 2
    assert cli("check", "c.json", "--max-sat").status == 2
    path = tmp_path / "c.json"
    path.write_text(path.read_text().replace('"2/3"', '"1/3"'))
    run = cli("check", "c.json", "--format", "json")
    assert (run.status, json.loads(run.out)["verified"]) == (1, False)
    assert cli("check", "square.ine").status == 2


def test_check_against_a_polyhedron(cli, tmp_path):
    cli("vertices", "square.ine", "--certificate", "c.json")
    (tmp_path / "other.ine").write_text(SQUARE.replace("1 0 -1", "2 0 -1"))
    assert cli("check", "c.json", "--against", "square.ine").status == 0
    assert cli("check", "c.json", "--against", "other.ine").status == 1


@pytest.mark.parametrize("costs", [(), ("--minimize", "1,-1")])
def test_check_against_a_linear_program(cli, tmp_path, costs):
    (tmp_path / "lp.ine").write_text(SQUARE + "maximize\n0 1 1\n")
    (tmp_path / "other.ine").write_text(SQUARE + "maximize\n0 1 2\n")
    cli("lp", "lp.ine", *costs, "--certificate", "c.json")
    assert cli("check", "c.json", "--against", "lp.ine").status == (1 if costs else 0)
    assert cli("check", "c.json", "--against", "other.ine").status == 1
    (tmp_path / "plain.ine").write_text(SQUARE)
    assert cli("check", "c.json", "--against", "plain.ine").status == (0 if costs else 1)


def test_a_certificate_about_a_codes_factor_graph():
    plain, given = (load_model("example9", evidence=e).as_data() for e in (None, "x0=1"))
    assert is_about(plain, "example9")
    assert is_about(given, "example9", evidence="x0=1")
    assert not is_about(given, "example9")
    assert not is_about(given, "example9", evidence="x0=0")
    assert not is_about(plain, "example9", evidence="x0=1")
