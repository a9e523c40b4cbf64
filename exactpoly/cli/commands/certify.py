"""The command `certify`."""

from typing import Annotated

from typer import Option

from exactpoly.cli.options import (
    CertificateFile,
    CodeName,
    Destination,
    Format,
    InputFormat,
    Output,
    Point,
    TimeLimit,
)
from exactpoly.decoding import certify as library
from exactpoly.formats.inputs import load_code
from exactpoly.formats.vectors import read_vector


def certify(
    code: CodeName,
    point: Point,
    snap: Annotated[
        bool, Option("--snap", help="The point is rounded: certify the vertex that it stands for.")
    ] = False,
    input_format: InputFormat = None,
    time_limit: TimeLimit = None,
    format: Format = None,
    output: Output = None,
    certificate: CertificateFile = None,
) -> None:
    """Decide if a point is a codeword, a fractional vertex, another feasible point, or none."""
    destination = Destination(format, output, certificate, (code, point))
    loaded = load_code(code, input_format=input_format)
    given = read_vector(point, loaded.n)
    destination.emit(library.certify(loaded, given, snap=snap, time_limit=time_limit))
