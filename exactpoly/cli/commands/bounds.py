"""The command `bounds`."""

from contextlib import suppress
from fractions import Fraction
from typing import Annotated

from typer import Option

from exactpoly.bounds.forests import edges
from exactpoly.bounds.overview import METHODS, log_z_bounds
from exactpoly.cli.options import (
    CertificateFile,
    Destination,
    EvidenceFile,
    Format,
    InputFormat,
    InputName,
    MaxSat,
    Output,
    TimeLimit,
)
from exactpoly.errors import InputError
from exactpoly.exact.rationals import rational
from exactpoly.exact.vectors import Vector
from exactpoly.formats.inputs import load_model
from exactpoly.formats.vectors import read_vector


def bounds(
    model: InputName,
    method: Annotated[
        list[str] | None,
        Option(metavar="NAME", help=f"Run only these, even if slow: {', '.join(METHODS)}."),
    ] = None,
    weights: Annotated[
        str | None,
        Option(metavar="LIST", help="TRW's edge weights: one for all, a list, or a file."),
    ] = None,
    optimize: Annotated[
        bool, Option("--optimize", help="Tune TRW's edge weights to the model.")
    ] = False,
    iterations: Annotated[
        int | None, Option(metavar="N", min=0, help="Cut each search off; the bounds still hold.")
    ] = None,
    evidence: EvidenceFile = None,
    max_sat: MaxSat = False,
    input_format: InputFormat = None,
    time_limit: TimeLimit = None,
    format: Format = None,
    output: Output = None,
    certificate: CertificateFile = None,
) -> None:
    """Bound ln Z from both sides: mean field, TRW, conditional entropies and log-det."""
    destination = Destination(format, output, certificate, (model, evidence, weights))
    graph = load_model(model, input_format=input_format, evidence=evidence, max_sat=max_sat)
    names = method and [name.strip().lower() for listed in method for name in listed.split(",")]
    result = log_z_bounds(
        graph,
        names or None,
        weights=None if weights is None else _weights(weights, len(edges(graph))),
        optimize=optimize,
        iterations=iterations,
        time_limit=time_limit,
    )
    destination.emit(result)


def _weights(text: str, count: int) -> Fraction | Vector:
    with suppress(InputError):
        return rational(text)
    return read_vector(text, count)
