import json
import math
import os
import subprocess
import sys
from fractions import Fraction
from textwrap import dedent

import numpy as np
import pytest
import sympy
from hypothesis import given, strategies as st

import exactpoly as ep
from exactpoly.claims.evidence import expect, refute

HEADER = 'import exactpoly as ep\nfrom exactpoly import expect, refute\nnotes = ep.Notes("N")\n'
DECORATORS = {
    "proved": 'proved("a", "S", by="B")',
    "verified": 'verified("a", "S", on="O")',
    "false": 'false_as_printed("a", "S", correction="C")',
    "needs": 'needs_hypothesis("a", "S", hypothesis="H")',
}
TINY = sympy.Rational(1, 10**60)
GOOD, COUNTER = 'yield expect("x", 1) == 1', 'yield refute("x", 1) == 2'
POINT = 'ep.certify(ep.load_code("example9"), ["2/3"] * 3)'


def write(folder, body, kind="verified", name="claims.py"):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(f"{HEADER}@notes.{DECORATORS[kind]}\ndef _():\n    {body}\n")
    return folder


@pytest.mark.parametrize(
    ("kind", "body", "problem"),
    [
        ("proved", GOOD, None),
        ("verified", 'return expect("x", 1) < 2', None),
        ("verified", f'return [{POINT}, expect("x", 1) < 2]', None),
        ("false", f"{COUNTER}; {GOOD}", None),
        ("needs", f"{GOOD}; {COUNTER}", None),
        ("proved", "pass", "no comparison"),
        ("proved", "return []", "no comparison"),
        ("proved", f"yield {POINT}", "no comparison"),
        ("proved", "return True", "True is not evidence"),
        ("proved", 'yield expect("x", True)', "compared with nothing"),
        ("proved", 'yield expect("x", 1) == 2', "x: 1 = 2 is false"),
        ("proved", f'expect("y", 1) == 2; {GOOD}', "y was never yielded"),
        ("proved", 'yield 2 < expect("x", 1) < 3', "do not assert, chain"),
        ("proved", f"{GOOD}; 1 / 0", "claims.py, line 6: ZeroDivisionError"),
        ("proved", f"{GOOD}; raise SystemExit(0)", "SystemExit"),
        ("false", GOOD, "no counterexample"),
        ("false", COUNTER, "does not verify"),
        ("false", f"{GOOD}; {COUNTER}", "after the counterexample"),
        ("false", f'yield refute("x", 1) == 1; {GOOD}', "so it is no counterexample"),
        ("needs", COUNTER, "does not verify"),
        ("proved", f"c = {POINT}.certificate(); c.claim.clear(); yield c; {GOOD}", "rejects"),
    ],
)
def test_evidence_must_support_the_verdict(tmp_path, kind, body, problem):
    (outcome,) = ep.prove(write(tmp_path, body, kind)).outcomes
    assert outcome.passed is (problem is None)
    assert (problem or "") in " ".join(outcome.problems)


def test_comparisons():
    x = sympy.Symbol("x", positive=True)
    interval = ep.Enclosure(Fraction(1), Fraction(2))
    square = ep.Polyhedron.from_generators([(0, 0), (1, 0), (0, 1), (1, 1)])
    true = [
        expect("v", ep.vector(["2/3", 1])) == ["2/3", 1],
        expect("v", np.array([[1, 2]])) == [(1, 2)],
        expect("v", {"a": Fraction(1, 4)}) == {"a": "0.25"},
        expect("v", ep.ln(6)) == ep.ln(2) + ep.ln(3),
        expect("v", ep.ln(2)) == sympy.log(2),
        expect("v", ep.ln(2)).about("0.6931"),
        expect("v", ep.ln(2)) < math.inf,
        expect("v", interval) <= 2,
        expect("v", interval) != 3,
        expect("v", (x + 1) ** 2) == x**2 + 2 * x + 1,
        expect("v", x**2 + 1) >= 2 * x,
        expect("v", [1, 2]).each < [2, 3],
        expect("v", ["1/2", 1]).is_in(square),
        expect("v", square.vertices).each.is_in(square),
        expect("v", [1, 2, 1]).same_set([2, 1]),
        expect("v", [(x + 1) ** 2]).same_set([x**2 + 2 * x + 1]),
        expect("v", {ep.ln(2)}) < {sympy.log(2), 1},
        expect("v", x + 1 - sympy.log(2)) > 0,
        expect("v", sympy.tanh(200)) < 1,
        expect("v", sympy.pi) < math.inf,
    ]
    false = [
        expect("v", [1, 2]) == [1, 2, 3],
        expect("v", ep.ln(2)).about("0.6933"),
        expect("v", ep.ln(6)) < ep.ln(2) + ep.ln(3),
        expect("v", ep.ln(10**400 + 1)) == ep.ln(10**400),
        expect("v", x**2) == x,
        expect("v", x) > 1,
        expect("v", sympy.acos(1 - TINY)) == 0,
        expect("v", x) < x,
        expect("v", [1, 2]).each < 2,
        expect("v", [2, 1]).is_in(square),
        expect("v", [1, 2]).same_set([1]),
        expect("v", sympy.acos(1 - TINY)) <= 0,
        expect("v", x * sympy.acosh(1 + TINY)) <= 0,
        expect("v", sympy.log(sympy.tanh(200))) >= 0,
        expect("v", sympy.oo) != math.inf,
        expect("v", {ep.ln(2)}) <= {ep.ln(3)},
        expect("v", {ep.ln(2)}) < {sympy.log(2)},
        expect("v", {ep.ln(2), 1}) <= {1},
        expect("v", 1) == None,  # noqa: E711
    ]
    assert [c.holds for c in true + false] == [True] * len(true) + [False] * len(false)


@pytest.mark.parametrize(
    "compare",
    [
        lambda: refute("v", 0.1) == "1/10",
        lambda: refute("v", [1]) == 1,
        lambda: refute("v", 1) == "1",
        lambda: refute("v", [1, 2]) < [2, 1],
        lambda: refute("v", ep.Enclosure(Fraction(1), Fraction(2))) == "3/2",
        lambda: refute("v", ep.Enclosure(Fraction(1), Fraction(2))) < 2,
        lambda: refute("v", sympy.Function("f")(1)) > 0,
        lambda: refute("v", None).is_true(),
        lambda: refute("v", [None]) == [3],
        lambda: expect("v", "10") < "9",
        lambda: refute("v", [(0, 1)]).same_set([("0", "1")]),
        lambda: expect("v", {ep.enclose(ep.ln(2), 1)}) == {ep.enclose(ep.ln("2.01"), 1)},
        lambda: refute("v", ep.enclose(ep.ln(2), 1)).is_in(ep.enclose(ep.ln(2), 3)),
        lambda: refute("v", 0.1j + 0.2j) == 0.3j,
        lambda: refute("v", object()) == object(),
        lambda: refute("v", sympy.nan) == 1,
        lambda: refute("v", sympy.atan(2) + sympy.atan(3)) == 3 * sympy.pi / 4,
        lambda: expect("v", []).each,
        lambda: expect("v", [1, 2]).each == [1],
    ],
)
def test_what_cannot_be_decided_is_no_counterexample(compare):
    with pytest.raises(ep.InputError):
        compare()


@given(*[st.fractions(Fraction(1, 9), 9, max_denominator=9)] * 2)
def test_logarithms_compare_as_their_arguments_do(a, b):
    for name in ("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__"):
        expected = getattr(a, name)(b) if name != "__ne__" else a != b
        assert getattr(expect("v", ep.ln(a)), name)(ep.ln(b)).holds == expected


def test_each_folder_has_its_own_helpers_and_scripts_are_not_run(tmp_path):
    for number in (1, 2):
        folder = tmp_path / str(number)
        write(folder, f'import helper; yield expect("x", helper.X) == {number}')
        (folder / "claims.py").write_text(
            (folder / "claims.py").read_text().replace('"a"', f'"a{number}"')
        )
        (folder / "helper.py").write_text(f"X = {number}")
        (folder / "script.py").write_text("import exactpoly; raise SystemExit")
    assert [outcome.passed for outcome in ep.prove(tmp_path).outcomes] == [True, True]
    (tmp_path / "2/helper.py").write_text("X = 3")
    assert [outcome.passed for outcome in ep.prove(tmp_path).outcomes] == [True, False]
    assert "helper" not in sys.modules


def test_packages_use_relative_imports(tmp_path):
    write(tmp_path / "inner", 'from ..shared import X; yield expect("x", X) == 1')
    for name, text in {"__init__.py": "", "inner/__init__.py": "", "shared.py": "X = 1"}.items():
        (tmp_path / name).write_text(text)
    assert ep.prove(tmp_path).passed


def test_the_command_reports_every_verdict(cli, tmp_path):
    write(tmp_path, f"print('noise'); {GOOD}")
    with open(tmp_path / "claims.py", "a") as file:
        file.write('notes.not_checkable("b", "S", reason="R")\n')
    claims = cli("prove", tmp_path, "--format", "json").json["claims"]
    found = [(claim["id"], claim["verdict"], claim["passed"]) for claim in claims]
    assert found == [("a", "verified", True), ("b", "not-checkable", None)]
    assert len(cli("prove", tmp_path, "--only", "b*", "--format", "json").json["claims"]) == 1
    with open(tmp_path / "claims.py", "a") as file:
        file.write('notes.proved("forgot the @", "S", by="B")\n')
    run = cli("prove", tmp_path, "--format", "json")
    assert (run.status, json.loads(run.out)["claims"][2]["passed"]) == (1, False)


def test_bad_folders_get_one_message(cli, tmp_path):
    def refused(*arguments):
        run = cli("prove", *arguments)
        assert run.status == 2
        return run.err

    assert "no claims" in refused(tmp_path)
    assert "no such file" in refused(tmp_path / "absent")
    assert "no claim has an id like z" in refused(write(tmp_path, GOOD), "--only", "z")
    assert "already used" in refused(write(tmp_path, GOOD, name="more.py"))
    assert "SyntaxError" in refused(write(tmp_path, "yield (", name="more.py"))


def test_the_output_folder(cli, tmp_path):
    claims, out = (
        write(tmp_path / "c", f"{COUNTER}; yield {POINT}; {GOOD}", "false"),
        tmp_path / "o",
    )
    assert cli("prove", claims, "--output", out, "--check").status == 1
    assert not out.exists()
    assert cli("prove", claims, "--output", out).status == 0
    assert cli("prove", claims, "--output", out, "--check").status == 0
    assert cli("check", out / "certificates/a.1.json").status == 0
    assert "x: 1 = 2 is false" in (out / "errata.md").read_text()

    (out / "mine.txt").write_text("mine")
    write(claims, f"{COUNTER}; {GOOD}", "false")
    assert "a.1.json" in cli("prove", claims, "--output", out, "--check").err
    assert cli("prove", claims, "--output", out, "--compact").status == 0
    kept = {path.name for path in out.rglob("*") if path.is_file()}
    assert kept == {".exactpoly-files", "claims.md", "errata.md", "evidence.md", "mine.txt"}

    (out / "report.tex").write_text("mine")
    assert cli("prove", claims, "--output", out).status == 2
    assert (out / "report.tex").read_text() == "mine"


def test_pytest_runs_claims_and_leaves_other_files_alone(tmp_path):
    write(tmp_path / "c", 'from helper import X; yield expect("x", X) == 2')
    (tmp_path / "c/helper.py").write_text("X = 1")
    (tmp_path / "c/more.py").write_text(
        HEADER
        + dedent("""
        notes.not_checkable("b", "S", reason="R")
        @notes.proved("c", "S", by="B")
        def _(): yield expect("x", 1) == 1
        """)
    )
    (tmp_path / "other").mkdir()
    (tmp_path / "other/login.py").write_text("user.verified()")
    environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "SYSTEMROOT": os.getenv("SYSTEMROOT", "")}
    command = [sys.executable, "-m", "pytest", "-q", "-p", "exactpoly.claims.plugin"]
    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert "1 failed, 1 passed, 1 skipped in" in run.stdout
    assert "x: 1 = 2 is false" in run.stdout


def test_the_plugin_loads_nothing_heavy():
    code = (
        "import sys, exactpoly.claims.plugin; sys.exit(bool({'numpy', 'flint'} & {*sys.modules}))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_claims_beyond_the_time_limit_fail_and_leave_the_tables(tmp_path, cli):
    folder, tables = write(tmp_path / "notes", GOOD), tmp_path / "tables"
    run = cli("prove", folder, "--time-limit", 0, "--output", tables)
    assert (run.status, tables.exists()) == (1, False)
    assert "time limit" in run.out
    assert "incomplete" in run.out
