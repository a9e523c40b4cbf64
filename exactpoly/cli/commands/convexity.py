"""The command `convexity`."""

from exactpoly.bounds.convexity import bethe_convexity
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


def convexity(
    model: InputName,
    evidence: EvidenceFile = None,
    max_sat: MaxSat = False,
    input_format: InputFormat = None,
    time_limit: TimeLimit = None,
    format: Format = None,
    output: Output = None,
    certificate: CertificateFile = None,
) -> None:
    """Decide whether the Bethe problem is convex, and convexify its counting numbers."""
    destination = Destination(format, output, certificate, (model, evidence))
    graph = load_model(model, input_format=input_format, evidence=evidence, max_sat=max_sat)
    destination.emit(bethe_convexity(graph, time_limit=time_limit))
