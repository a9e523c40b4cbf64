"""The manual tells the truth. (Its Python examples run as doctests.)"""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path
from pkgutil import iter_modules

import pytest

import exactpoly
from exactpoly.check import kinds
from exactpoly.cli import commands

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```console\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def text(page):
    return (ROOT / page).read_text(encoding="utf-8")


@pytest.mark.skipif(os.name == "nt", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(text(page))], ids=lambda page: page.stem
)
def test_console_examples_print_what_they_show(page, tmp_path):
    """A page's commands share one empty folder. ``...`` stands for any text."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for block in BLOCK.findall(text(page)):
        for command, shown in COMMAND.findall(block):
            run = subprocess.run(
                command.replace("scripts/run", "exactpoly"),
                shell=True,
                cwd=tmp_path,
                env=os.environ | {"PATH": path},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            loosely = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            same = doctest.OutputChecker().check_output(shown.strip(), run.stdout.strip(), loosely)
            assert same, f"$ {command}\n{run.stdout}"


def test_links_lead_somewhere():
    links = [(page, to) for page in PAGES for to in re.findall(r"\]\(([\w./-]+\.\w+)", text(page))]
    assert links and not [(page.name, to) for page, to in links if not (page.parent / to).exists()]


def modules(package):
    return [module.name.replace("_", "-") for module in iter_modules(package.__path__)]


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("docs/api.md", exactpoly.__all__),
        ("docs/commands.md", modules(commands)),
        ("docs/certificates/README.md", modules(kinds)),
    ],
)
def test_reference_pages_are_complete(page, names):
    assert not [name for name in names if not re.search(f"`{name}[` (]", text(page))]


def test_every_public_name_loads_but_only_on_demand():
    heavy = "{'sympy', 'numba', 'scipy', 'highspy'}"
    script = f"import sys, exactpoly; sys.exit(bool({heavy} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
    assert all(callable(getattr(exactpoly, name)) for name in exactpoly.__all__)
