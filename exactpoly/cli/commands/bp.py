"""The command `bp`."""

from typing import Annotated, Any

from typer import Option

from exactpoly.cli.options import (
    CertificateFile,
    Destination,
    EvidenceFile,
    Format,
    InputFormat,
    InputName,
    Output,
    TimeLimit,
)
from exactpoly.formats.inputs import load_model
from exactpoly.formats.starts import read_start
from exactpoly.variational.propagation import belief_propagation


def bp(
    model: InputName,
    schedule: Annotated[
        str | None, Option(help="parallel, sequential, or forest (the default without cycles).")
    ] = None,
    damping: Annotated[str, Option(help="The share of the old message, such as 1/2.")] = "0",
    start: Annotated[
        str | None, Option(metavar="FILE", help="Initial messages, or one for all: 2,1.")
    ] = None,
    absorb_unary: Annotated[
        bool, Option("--absorb-unary", help="Unary factors send their tables from the start.")
    ] = False,
    sweeps: Annotated[int, Option(help="Stop after so many.")] = 1000,
    digits: Annotated[int | None, Option(help="Stop when a message has so many.")] = None,
    evidence: EvidenceFile = None,
    input_format: InputFormat = None,
    time_limit: TimeLimit = None,
    format: Format = None,
    output: Output = None,
    certificate: CertificateFile = None,
) -> None:
    """Run belief propagation in rational arithmetic."""
    destination = Destination(format, output, certificate, (model, evidence, start))
    graph = load_model(model, input_format=input_format, evidence=evidence)
    options: dict[str, Any] = {
        "schedule": schedule,
        "damping": damping,
        "absorb_unary": absorb_unary,
    }
    options |= {"sweeps": sweeps, "digits": digits, "time_limit": time_limit}
    first = None if start is None else read_start(start)
    destination.emit(belief_propagation(graph, start=first, **options))
