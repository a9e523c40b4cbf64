"""The command `compare`."""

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
from exactpoly.cli.polyhedra import CountOnly, Full, Projected
from exactpoly.formats.inputs import load_model
from exactpoly.marginals.comparison import compare_polytopes


def compare(
    model: InputName,
    full: Full = False,
    projected: Projected = False,
    count: CountOnly = False,
    evidence: EvidenceFile = None,
    input_format: InputFormat = None,
    time_limit: TimeLimit = None,
    format: Format = None,
    output: Output = None,
    certificate: CertificateFile = None,
) -> None:
    """Set a model's local and marginal polytopes side by side."""
    destination = Destination(format, output, certificate, (model, evidence))
    graph = load_model(model, input_format=input_format, evidence=evidence)
    destination.emit(
        compare_polytopes(
            graph, reduced=not full, projected=projected, count_only=count, time_limit=time_limit
        )
    )
