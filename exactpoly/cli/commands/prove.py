"""The command `prove`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from exactpoly.claims import proving
from exactpoly.claims.folder import out_of_date, report_files, write_folder
from exactpoly.cli.options import Destination, OutputFormat, TimeLimit
from exactpoly.errors import InputError

FAILED = 1


def prove(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Claim files, or folders.")],
    only: Annotated[
        list[str] | None, Option(metavar="ID", help="Run the claims with this id; * is a wildcard.")
    ] = None,
    output: Annotated[
        Path | None, Option(metavar="DIR", help="Write tables, errata and certificates here.")
    ] = None,
    compact: Annotated[
        bool, Option("--compact", help="Keep only three Markdown files in --output.")
    ] = False,
    check: Annotated[
        bool, Option("--check", help="Write nothing, and fail if --output is out of date.")
    ] = False,
    format: Annotated[
        OutputFormat, Option(case_sensitive=False, help="The format of the printed summary.")
    ] = OutputFormat.TEXT,
    time_limit: TimeLimit = None,
) -> None:
    """Run claims written in Python, and write their proof tables."""
    if output is None and (check or compact):
        raise InputError("--check and --compact go with --output DIR")
    if output and output.exists() and not output.is_dir():
        raise InputError(f"{output} is a file; --output takes a folder")
    with redirect_stdout(sys.stderr):  # a claim's own prints must not spoil the JSON
        report = proving.prove(*paths, only=only or (), time_limit=time_limit)
    stale = []
    output = output if report.complete else None
    if output and check:
        stale = out_of_date(output, report_files(report, compact=compact))
    elif output:
        write_folder(output, report_files(report, compact=compact))
    Destination(format, None, None, ()).emit(report)
    for name in stale:
        print(f"out of date: {output}/{name}; run again without --check", file=sys.stderr)
    if stale or not report.passed:
        raise Exit(FAILED)
