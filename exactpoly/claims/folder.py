"""The folder of tables and certificates that `prove --output` writes."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path

from exactpoly.claims.proving import ClaimReport
from exactpoly.errors import InputError
from exactpoly.files import write_text
from exactpoly.report.render import render_tables

MANIFEST = ".exactpoly-files"  # lists what we wrote: nothing else is ever replaced or removed


def report_files(report: ClaimReport, *, compact: bool = False) -> dict[str, str]:
    """The text of each file, by its path inside the folder."""
    claims, errata = [*report.summary(), *report.claim_tables()], list(report.errata())
    brief = [table for outcome in report.outcomes for table in outcome.tables(compact=True)]
    files = {
        "claims.md": render_tables(claims, "markdown"),
        "errata.md": render_tables(errata, "markdown"),
        "evidence.md": render_tables(brief, "markdown"),
    }
    if not compact:
        evidence = [list(outcome.tables()) for outcome in report.outcomes]
        files |= {
            "claims.json": report.chunks("json"),
            "claims.csv": render_tables(report.claim_tables(), "csv"),
            "claims.tex": render_tables(claims, "latex"),
            "errata.tex": render_tables(errata, "latex"),
            "report.tex": render_tables(chain(claims, errata, *evidence), "latex-standalone"),
        }
        for name, outcome, tables in zip(_names(report), report.outcomes, evidence, strict=True):
            files[f"evidence/{name}.md"] = render_tables(tables, "markdown")
            files[f"evidence/{name}.tex"] = render_tables(tables, "latex")
            for number, (_, text) in enumerate(outcome.certificates, 1):
                files[f"certificates/{name}.{number}.json"] = iter([text])
    return {name: "".join(chunks) for name, chunks in files.items()}


def _names(report: ClaimReport) -> Iterator[str]:
    """File names that are safe for LaTeX and distinct on every file system."""
    taken = set()
    for outcome in report.outcomes:
        name = re.sub(r"[^A-Za-z0-9.-]+", "-", outcome.claim.id).strip(".-")[:100] or "claim"
        while name.lower() in taken:
            name += "-"
        taken.add(name.lower())
        yield name


def out_of_date(folder: Path, files: Mapping[str, str]) -> list[str]:
    """The files that are missing, different, or left from claims that are gone."""
    changed = [name for name, text in files.items() if _text(folder / name) != text]
    return changed + sorted(_written(folder) - files.keys())


def write_folder(folder: Path, files: Mapping[str, str]) -> None:
    ours, stale = _written(folder), out_of_date(folder, files)
    for name in stale:
        if name not in ours and (folder / name).exists():
            raise InputError(
                f"{folder / name} was not written by `prove`; move it, or write elsewhere"
            )
    folder.mkdir(parents=True, exist_ok=True)
    # Listed before they are written, so that an interrupted run can be repeated.
    write_text(folder / MANIFEST, (f"{name}\n" for name in sorted(ours | files.keys())))
    for name in stale:
        if name in files:
            (folder / name).parent.mkdir(exist_ok=True)
            write_text(folder / name, [files[name]])
        else:
            (folder / name).unlink()
    write_text(folder / MANIFEST, (f"{name}\n" for name in sorted(files)))


def _written(folder: Path) -> set[str]:
    names = (_text(folder / MANIFEST) or "").splitlines()
    possible = re.compile(r"(evidence/|certificates/)?[A-Za-z0-9.-]+")
    return {name for name in names if possible.fullmatch(name) and (folder / name).is_file()}


def _text(path: Path) -> str | None:
    return path.read_text("utf-8", errors="replace") if path.is_file() else None
