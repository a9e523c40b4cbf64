"""The command `decode`."""

from typing import Annotated

from typer import Argument, Option

from exactpoly.cli.options import (
    CertificateFile,
    Destination,
    Format,
    InputFormat,
    Output,
    TimeLimit,
)
from exactpoly.decoding.decoder import decode_frames
from exactpoly.errors import InputError
from exactpoly.exact.vectors import Vector
from exactpoly.formats.inputs import load_code
from exactpoly.formats.vectors import read_frames


def decode(
    code: Annotated[str, Argument(help="A parity-check matrix: a file, -, or a built-in name.")],
    llrs: Annotated[
        str, Argument(help="A file with one frame per line, -, or one frame such as 1.5,-2,inf.")
    ],
    syndrome: Annotated[
        str | None,
        Option(metavar="FILE", help="The checks' parities: one line for all frames, or one each."),
    ] = None,
    input_format: InputFormat = None,
    time_limit: TimeLimit = None,
    format: Format = None,
    output: Output = None,
    certificate: CertificateFile = None,
) -> None:
    """Decode frames exactly by linear programming. A positive LLR favours 0."""
    destination = Destination(format, output, certificate, (code, llrs, syndrome))
    loaded = load_code(code, input_format=input_format)
    parities = [] if syndrome is None else _syndromes(syndrome, len(loaded.checks))
    result = decode_frames(
        loaded,
        read_frames(llrs, loaded.n),
        syndrome=parities[0] if len(parities) == 1 else None,
        syndromes=parities if len(parities) > 1 else None,
        time_limit=time_limit,
    )
    destination.emit(result)


def _syndromes(argument: str, length: int) -> list[Vector]:
    syndromes: list[Vector] = []
    for row in read_frames(argument, length):
        if not isinstance(row, Vector) or not set(row) <= {0, 1}:
            raise InputError(f"{argument}: syndrome {len(syndromes)} is not all zeros and ones")
        syndromes.append(row)
    return syndromes
