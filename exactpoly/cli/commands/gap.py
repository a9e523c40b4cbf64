"""The command `gap`."""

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
from exactpoly.errors import InputError
from exactpoly.formats.inputs import load_model
from exactpoly.formats.states import read_assignment
from exactpoly.relaxations import gap as gaps
from exactpoly.relaxations.local import local_lp


def gap(
    model: InputName,
    evidence: EvidenceFile = None,
    max_sat: MaxSat = False,
    assignment: Annotated[
        str | None, Option(metavar="FILE", help="Decide whether this assignment is optimal.")
    ] = None,
    lp_only: Annotated[bool, Option("--lp-only", help="Solve just the local LP.")] = False,
    input_format: InputFormat = None,
    time_limit: TimeLimit = 60,
    format: Format = None,
    output: Output = None,
    certificate: CertificateFile = None,
) -> None:
    """The local LP, the least energy (MAP), and the gap between them."""
    destination = Destination(format, output, certificate, (model, evidence, assignment))
    if lp_only and assignment:
        raise InputError("--lp-only cannot judge an --assignment")
    graph = load_model(model, input_format=input_format, evidence=evidence, max_sat=max_sat)
    if lp_only:
        return destination.emit(local_lp(graph, time_limit=time_limit))
    candidate = None if assignment is None else read_assignment(assignment, graph)
    certify = certificate is not None
    return destination.emit(
        gaps.gap(graph, candidate=candidate, certify=certify, time_limit=time_limit)
    )
