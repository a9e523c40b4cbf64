"""The command `tighten`."""

import re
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
from exactpoly.relaxations import tightening


def tighten(
    model: InputName,
    size: Annotated[
        int | None, Option(min=2, help="Add all subsets of up to this many variables.")
    ] = None,
    cluster: Annotated[
        list[str] | None, Option(metavar="A,B,C", help="Add these variables as a cluster.")
    ] = None,
    cycles: Annotated[
        bool | None, Option(help="Add cycle inequalities. Default: if nothing else is added.")
    ] = None,
    per_round: Annotated[
        int | None, Option(min=1, help="Add at most this many cycles at a time.")
    ] = None,
    evidence: EvidenceFile = None,
    max_sat: MaxSat = False,
    input_format: InputFormat = None,
    time_limit: TimeLimit = 60,
    format: Format = None,
    output: Output = None,
    certificate: CertificateFile = None,
) -> None:
    """Tighten the local LP by cycle inequalities or clusters, and show each level's value."""
    destination = Destination(format, output, certificate, (model, evidence))
    graph = load_model(model, input_format=input_format, evidence=evidence, max_sat=max_sat)
    clusters = [
        [
            int(word) if re.fullmatch("[0-9]{1,18}", word) and word not in graph.names else word
            for word in map(str.strip, text.split(","))
        ]
        for text in cluster or ()
    ]
    destination.emit(
        tightening.tighten(
            graph,
            size=size,
            clusters=clusters,
            cycles=cycles,
            per_round=per_round,
            time_limit=time_limit,
        )
    )
