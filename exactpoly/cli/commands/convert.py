"""The command `convert`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from exactpoly.cli.options import (
    EvidenceFile,
    InputFormat,
    InputName,
    MaxSat,
    Output,
    TimeLimit,
    protect,
    send,
)
from exactpoly.errors import InputError
from exactpoly.formats.inputs import chunks, load, save
from exactpoly.models.codes import Code


def convert(
    input: InputName,
    target: Annotated[
        Path | None, Argument(help="The file to write. Default: standard output.")
    ] = None,
    to: Annotated[
        str | None,
        Option("--to", "--format", metavar="NAME", help="Default: by the ending of the target."),
    ] = None,
    output: Output = None,
    transpose: Annotated[
        bool, Option("--transpose", help="Exchange the rows and columns of a code's matrix.")
    ] = False,
    digits: Annotated[
        int | None, Option(help="Round a model's weights to this many significant digits.")
    ] = None,
    evidence: EvidenceFile = None,
    max_sat: MaxSat = False,
    input_format: InputFormat = None,
    time_limit: TimeLimit = None,
) -> None:
    """Write a code, a model or a polyhedron in another file format."""
    if target and output:
        raise InputError("name the file to write once, with or without --output")
    path = None if str(target or output) == "-" else target or output
    protect((path,), (input, evidence))
    item = load(input, input_format=input_format, evidence=evidence, max_sat=max_sat)
    if transpose:
        if not isinstance(item, Code):
            raise InputError("--transpose applies to codes only")
        item = Code(len(item.checks), item.columns)
    if path:
        save(item, path, format=to, digits=digits, time_limit=time_limit)
    elif to:
        send(chunks(item, to, digits=digits, time_limit=time_limit))
    else:
        raise InputError("name a file to write, or a format with --to")
