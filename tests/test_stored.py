"""Files of format version 1, which every later release must open. Never regenerate them."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from pkgutil import iter_modules

import pytest

import exactpoly as ep
from exactpoly import check
from exactpoly.check import kinds
from tests.certificates import accepts, altered, mutants

STORED = Path(__file__).with_name("stored")
KINDS = [module.name.replace("_", "-") for module in iter_modules(kinds.__path__)]


@pytest.fixture(scope="module")
def copied_checker(tmp_path_factory):
    return shutil.copytree(Path(check.__file__).parent, tmp_path_factory.mktemp("alone") / "copy")


def run_alone(checker, path):
    return subprocess.run([sys.executable, "-I", "-S", checker, path], capture_output=True)


@pytest.mark.parametrize("kind", KINDS)
def test_a_copy_of_the_checker_verifies_each_kind(kind, copied_checker):
    path = STORED / f"{kind}.json"
    assert json.loads(path.read_text())["kind"] == kind
    run = run_alone(copied_checker, path)
    assert run.returncode == 0 and run.stdout.startswith(b"verified: "), run.stderr


def test_a_copy_of_the_checker_tells_false_from_unreadable(copied_checker, tmp_path):
    false = altered(json.loads((STORED / "lp.json").read_text()), ("claim", "value"), "0")
    for status, text in [(1, json.dumps(false)), (2, "[" * 100_000), (2, "{}")]:
        (tmp_path / "bad.json").write_text(text)
        run = run_alone(copied_checker, tmp_path / "bad.json")
        assert run.returncode == status and b"Traceback" not in run.stderr


@pytest.mark.parametrize("kind", KINDS)
def test_malformed_copies_are_rejected_and_never_crash_the_checker(kind):
    """Whether the well-formed copies that pass are still true is tested with each kind."""
    certificate = check.read((STORED / f"{kind}.json").read_text())
    places = {
        tuple(key if isinstance(key, str) else 0 for key in path): path
        for part in ("model", "claim", "evidence")
        for path, _ in mutants(certificate, part)
    }
    for path in places.values():
        for nonsense in (-(10**30), [[[[None]]]], {"": 0}):
            assert not accepts(altered(certificate, path, nonsense)), (path, nonsense)


def test_a_model_file_opens_whole():
    stored, model = json.loads((STORED / "model.json").read_text()), ep.load(STORED / "model.json")
    assert model.as_data() == stored["model"]
    assert model.energy([1, 0, "blue"]) == -ep.ln(6) - ep.rational("1/2")
