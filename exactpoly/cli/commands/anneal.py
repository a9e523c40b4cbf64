"""The command `anneal`."""

from typing import Annotated

from typer import Option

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
from exactpoly.formats.inputs import load_model


def anneal(
    model: InputName,
    beta: Annotated[str, Option(metavar="LIST", help="Inverse temperatures.")] = "1,2,4,8,16",
    evidence: EvidenceFile = None,
    max_sat: MaxSat = False,
    input_format: InputFormat = None,
    time_limit: TimeLimit = None,
    format: Format = None,
    output: Output = None,
    certificate: CertificateFile = None,
) -> None:
    """Follow the Bethe free energy to zero temperature, beside the LP and MAP values."""
    from exactpoly.variational import cooling

    destination = Destination(format, output, certificate, (model, evidence))
    graph = load_model(model, input_format=input_format, evidence=evidence, max_sat=max_sat)
    betas = beta.replace(",", " ").replace(";", " ").split()
    destination.emit(cooling.anneal(graph, betas, time_limit=time_limit))
