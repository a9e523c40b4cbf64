"""The command `infer`."""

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
from exactpoly.inference import infer as inference


def infer(
    model: InputName,
    evidence: EvidenceFile = None,
    marginals: Annotated[bool, Option(help="Compute the marginals.")] = True,
    map: Annotated[bool, Option(help="Find a most probable assignment.")] = True,
    exact: Annotated[
        bool, Option("--exact", help="Use fractions even where that is slow.")
    ] = False,
    max_sat: MaxSat = False,
    input_format: InputFormat = None,
    time_limit: TimeLimit = None,
    format: Format = None,
    output: Output = None,
    certificate: CertificateFile = None,
) -> None:
    """Compute Z, the marginals and a most probable assignment by variable elimination."""
    destination = Destination(format, output, certificate, (model, evidence))
    graph = load_model(model, input_format=input_format, evidence=evidence, max_sat=max_sat)
    destination.emit(
        inference.infer(
            graph, marginals=marginals, assignment=map, exact=exact or None, time_limit=time_limit
        )
    )
