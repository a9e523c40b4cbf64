"""The command `bethe`."""

from itertools import islice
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
from exactpoly.formats.inputs import load_code, load_model
from exactpoly.formats.starts import read_start
from exactpoly.formats.vectors import read_frames
from exactpoly.models.graphs import FactorGraph


def bethe(
    model: InputName,
    all: Annotated[bool, Option("--all", help="Find every positive fixed point.")] = False,
    start: Annotated[
        str | None, Option(metavar="FILE", help="Initial messages or beliefs, or one message: 2,1.")
    ] = None,
    max_degree: Annotated[int, Option(help="Of the algebraic numbers to look for.")] = 8,
    max_boxes: Annotated[int, Option(min=0, help="Where --all gives up.")] = 10**6,
    llrs: Annotated[
        str | None, Option(metavar="FILE", help="For a code: one frame of LLRs, as energies.")
    ] = None,
    evidence: EvidenceFile = None,
    max_sat: MaxSat = False,
    input_format: InputFormat = None,
    time_limit: TimeLimit = None,
    format: Format = None,
    output: Output = None,
    certificate: CertificateFile = None,
) -> None:
    """Prove a BP fixed point, and that the Bethe free energy is stationary there."""
    from exactpoly.variational import solve

    destination = Destination(format, output, certificate, (model, evidence, start, llrs))
    if llrs is None:
        graph = load_model(model, input_format=input_format, evidence=evidence, max_sat=max_sat)
    else:
        code = load_code(model, input_format=input_format)
        frames = list(islice(read_frames(llrs, code.n), 2))
        if len(frames) != 1 or evidence or max_sat:
            raise InputError("--llrs takes exactly one frame, and neither --evidence nor --max-sat")
        graph = FactorGraph.from_code(code, frames[0])
    first = None if start is None else read_start(start)
    options = {"max_degree": max_degree, "max_boxes": max_boxes}
    destination.emit(solve.bethe(graph, all=all, start=first, time_limit=time_limit, **options))
