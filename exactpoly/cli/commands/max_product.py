"""The command `max-product`."""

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
from exactpoly.relaxations import maxproduct


def max_product(
    model: InputName,
    reweighted: Annotated[
        bool, Option("--reweighted", help="Run the convergent algorithm, MPLP.")
    ] = False,
    sweeps: Annotated[int | None, Option(min=0, help="Stop after this many sweeps.")] = None,
    evidence: EvidenceFile = None,
    max_sat: MaxSat = False,
    input_format: InputFormat = None,
    time_limit: TimeLimit = 60,
    format: Format = None,
    output: Output = None,
    certificate: CertificateFile = None,
) -> None:
    """Run max-product, and compare the bound that its messages prove with the local LP."""
    destination = Destination(format, output, certificate, (model, evidence))
    graph = load_model(model, input_format=input_format, evidence=evidence, max_sat=max_sat)
    destination.emit(
        maxproduct.max_product(graph, reweighted=reweighted, sweeps=sweeps, time_limit=time_limit)
    )
