"""The command `explain`."""

from typing import Annotated

from typer import Option

from exactpoly.analysis import explain as library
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
from exactpoly.formats.inputs import load_code
from exactpoly.formats.vectors import read_vector


def explain(
    code: CodeName,
    point: Point,
    snap: Annotated[
        bool, Option("--snap", help="The point is rounded: explain the vertex that it stands for.")
    ] = False,
    input_format: InputFormat = None,
    time_limit: TimeLimit = None,
    format: Format = None,
    output: Output = None,
    certificate: CertificateFile = None,
) -> None:
    """Realise a pseudocodeword in a graph cover, and find a redundant check that cuts it off."""
    destination = Destination(format, output, certificate, (code, point))
    loaded = load_code(code, input_format=input_format)
    given = read_vector(point, loaded.n)
    destination.emit(library.explain(loaded, given, snap=snap, time_limit=time_limit))
