"""Compiling LaTeX, and names that must stay text."""

import shutil
import subprocess

import pytest

NAMES = ("a_b", "5% & $x$", r"\input{x}", "a|b<i>", "=1+1", "-a--b", "[x]*", "#{}")

needs_latex = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")),
    reason="needs pdflatex and poppler",
)


def typeset(folder, document):
    """The log and the printed text."""
    (folder / "typeset.tex").write_text(document, encoding="utf-8")
    options = {"cwd": folder, "capture_output": True, "encoding": "utf-8", "errors": "replace"}
    run = subprocess.run(["pdflatex", "-interaction=nonstopmode", "typeset.tex"], **options)
    assert run.returncode == 0, run.stdout[-3000:]
    return run.stdout, subprocess.run(["pdftotext", "typeset.pdf", "-"], **options).stdout
