"""The command `member`."""

from typing import Annotated

from typer import Argument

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
from exactpoly.cli.polyhedra import Full
from exactpoly.formats.inputs import load_model
from exactpoly.formats.points import read_marginals
from exactpoly.marginals.membership import membership


def member(
    model: InputName,
    point: Annotated[
        str, Argument(help="A file or a list: the factor tables, perhaps after the node tables.")
    ],
    full: Full = False,
    evidence: EvidenceFile = None,
    max_sat: MaxSat = False,
    input_format: InputFormat = None,
    time_limit: TimeLimit = None,
    format: Format = None,
    output: Output = None,
    certificate: CertificateFile = None,
) -> None:
    """Decide whether a point is in a model's marginal polytope, its local one only, or neither."""
    destination = Destination(format, output, certificate, (model, point, evidence))
    graph = load_model(model, input_format=input_format, evidence=evidence, max_sat=max_sat)
    tables = read_marginals(point, graph)
    destination.emit(membership(graph, tables, reduced=not full, time_limit=time_limit))
