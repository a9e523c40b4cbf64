"""What all commands owe their users: files as they are saved, and safe outputs."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import exactpoly as ep

SUDOKU = ("sudoku",), "1...\n..1.\n.2..\n...4\n"
ROWS = ["1,0,0,0", "0,0,1,0", "0,2,0,0", "0,0,0,4"]
START = ("bp", "two-unary", "--sweeps", 0, "--start"), "1.5,1\n1,3\n"
POINT = ("member", "two-unary"), "0.25,0.75\n0.25,0.75\n"
ASSIGNMENT = ("gap", "small-tree", "--assignment"), "0,1,0\n"


@pytest.mark.parametrize(
    ("reference", "saved"),
    [
        (SUDOKU, "grid = np.array([[" + "],\n [".join(ROWS) + "]])"),
        (SUDOKU, "\n".join(row.replace(",", ".0,") + ".0" for row in ROWS)),
        (SUDOKU, "\n".join(" ".join(f"{int(x):.18e}" for x in row[::2]) for row in ROWS)),
        (SUDOKU, f"```\n{SUDOKU[1]}```\n"),
        (START, "[1.5 1; 1 3]"),
        (START, "[[1.5 1. ]\n [1.  3. ]]"),
        (START, "1,5;1\n1;3\n"),
        (POINT, "0,25;0,75\n0,25;0,75\n"),
        (ASSIGNMENT, "0.0 1.000000e+00 0"),
        (ASSIGNMENT, "sep=;\n0;1;0\n"),
    ],
)
def test_files_as_people_save_them(cli, tmp_path, reference, saved):
    (command, clean), path = reference, tmp_path / "input.txt"
    path.write_text(clean)
    expected = cli(*command, path, "--format", "json").json
    path.write_text(saved)
    assert cli(*command, path, "--format", "json").json == expected


@pytest.mark.parametrize(
    "command",
    [
        "bp small-tree --damping 1e9999",
        "simulate hamming-7-4 --parameter 2 --punctured 1e9999",
        "simulate hamming-7-4 --channel bsc --parameter 1e9999",
        "gap small-tree --assignment 0,1,1e3999",
        "bethe small-tree --max-boxes -1",
    ],
)
def test_absurd_values_are_bad_input(cli, command):
    assert cli(*command.split()).status == 2


@pytest.mark.parametrize(
    "command", ["info random-999-999-1000-1", "simulate hamming-7-4 --parameter 0:1e-6:1"]
)
def test_oversized_requests_reach_a_limit(cli, command):
    assert cli(*command.split()).status == 3


def test_an_interrupt_during_start_up_is_quiet(cli, monkeypatch):
    def interrupted(name):
        raise KeyboardInterrupt

    monkeypatch.setattr("exactpoly.cli.main.import_module", interrupted)
    run = cli("info", "example9")
    assert (run.status, run.err) == (130, "")


def test_a_closed_pipe_is_quiet_and_no_rejection():
    reader, writer = os.pipe()
    os.close(reader)
    program = [sys.executable, "-c", "from exactpoly.cli.main import main; main()"]
    with open(writer, "w") as pipe:
        run = subprocess.run([*program, "info", "example9"], stdout=pipe, stderr=subprocess.PIPE)
    assert (run.returncode, run.stderr) == (141, b"")


def test_redirected_input_is_not_overwritten(cli, tmp_path, monkeypatch):
    path = tmp_path / "h.txt"
    path.write_text("1 1 0\n0 1 1\n")
    with path.open() as file:
        monkeypatch.setattr(sys, "stdin", file)
        assert cli("info", "-", "--output", path).status == 2
    assert path.read_text() == "1 1 0\n0 1 1\n"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_device_is_named(cli):
    run = cli("info", "example9", "--output", "/dev/full")
    assert (run.status, run.err) == (2, "error: /dev/full: No space left on device\n")


def test_plant_writes_the_format_asked_for(cli):
    assert cli("plant", "small-tree", "--format", "uai").out.startswith("MARKOV")


def test_the_name_of_a_code_serves_as_a_model():
    assert ep.infer("hamming-7-4").z == 16
