"""The command `vertices`."""

from exactpoly.cli.options import (
    CertificateFile,
    Destination,
    EvidenceFile,
    Format,
    InputFormat,
    Output,
    TimeLimit,
)
from exactpoly.cli.polyhedra import (
    AsCone,
    CountOnly,
    Full,
    Input,
    Marginal,
    Projected,
    load_polyhedron,
    wants_cdd,
)
from exactpoly.formats.cdd import write_cdd
from exactpoly.polytopes import listings
from exactpoly.polytopes.polyhedron import Polyhedron


def vertices(
    name: Input,
    cone: AsCone = False,
    marginal: Marginal = False,
    full: Full = False,
    projected: Projected = False,
    evidence: EvidenceFile = None,
    count: CountOnly = False,
    input_format: InputFormat = None,
    time_limit: TimeLimit = None,
    format: Format = None,
    output: Output = None,
    certificate: CertificateFile = None,
) -> None:
    """List the vertices, extreme rays and lines of a polyhedron.

    A code means its fundamental polytope, and a model its reduced local polytope.
    An --output that ends in .ext is written for cdd and lrs.
    """
    destination = Destination(format, output, certificate, (name, evidence))
    as_cdd = wants_cdd(destination, ".ext", count)
    polyhedron = load_polyhedron(
        name,
        input_format,
        cone=cone,
        marginal=marginal,
        full=full,
        projected=projected,
        evidence=evidence,
    )
    result = listings.vertices(polyhedron, count_only=count, time_limit=time_limit)
    # With an objective, cdd would read the rows as the constraints of a linear program.
    listed = Polyhedron(polyhedron.v_description())
    destination.emit(result, write_cdd(listed) if as_cdd else None)
