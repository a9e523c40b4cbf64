"""The command `convert`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from exactpoly.cli.options import InputFormat, Output, protect
from exactpoly.errors import InputError
from exactpoly.formats.inputs import chunks, load, load_code, save
from exactpoly.models.codes import Code


def convert(
    input: Annotated[str, Argument(help="A file, - for standard input, or a built-in name.")],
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
    input_format: InputFormat = None,
) -> None:
    """Write a code, a model or a polyhedron in another file format."""
    if target and output:
        raise InputError("name the file to write once, with or without --output")
    path = None if str(target or output) == "-" else target or output
    protect((path,), (input,))
    if transpose:
        code = load_code(input, input_format=input_format)
        item = Code(len(code.checks), code.columns)
    else:
        item = load(input, input_format=input_format)
    if path:
        save(item, path, format=to)
    elif to:
        sys.stdout.writelines(chunks(item, to))
        sys.stdout.flush()
    else:
        raise InputError("name a file to write, or a format with --to")
