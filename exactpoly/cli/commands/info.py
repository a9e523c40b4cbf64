"""The command `info`."""

from exactpoly.cli.options import Destination, Format, InputFormat, InputName, Output
from exactpoly.formats import summary
from exactpoly.formats.inputs import load


def info(
    input: InputName,
    input_format: InputFormat = None,
    format: Format = None,
    output: Output = None,
) -> None:
    """Show what a code, a model or a polyhedron was read as, and how large it is."""
    destination = Destination(format, output, None, (input,))
    destination.emit(summary.info(load(input, input_format=input_format)))
