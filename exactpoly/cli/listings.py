"""What `vertices` and `facets` share: their options, and cdd output."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Option

from exactpoly.cli.options import (
    CertificateFile,
    Destination,
    EvidenceFile,
    Format,
    InputFormat,
    Output,
    TimeLimit,
    protect,
)
from exactpoly.cli.polyhedra import (
    AsCone,
    CountOnly,
    Full,
    Input,
    Marginal,
    Projected,
    load_polyhedron,
)
from exactpoly.errors import InputError
from exactpoly.formats.cdd import write_listing
from exactpoly.polytopes.engine import Engine
from exactpoly.polytopes.listings import Listing

MemoryLimit = Annotated[
    float | None,
    Option(metavar="MB", help="Stop before working arrays outgrow this. Default: half of memory."),
]
CheckpointFile = Annotated[
    Path | None, Option(metavar="FILE", help="Save the search by orbits here, and resume from it.")
]
Orbits = Annotated[
    bool, Option("--orbits", help="List one entry per orbit of the symmetries, with its size.")
]
EngineName = Annotated[
    Engine | None, Option(help="Default: cdd for tiny inputs if it is installed, else native.")
]
NoSymmetry = Annotated[bool, Option("--no-symmetry", help="Enumerate without using symmetries.")]


def listing_command(listed: Callable[..., Listing], ending: str, text: str) -> Callable[..., None]:
    """The command for `listed`, whose cdd files have this ending, with `text` as its help."""

    def command(
        name: Input,
        cone: AsCone = False,
        marginal: Marginal = False,
        full: Full = False,
        projected: Projected = False,
        evidence: EvidenceFile = None,
        count: CountOnly = False,
        orbits: Orbits = False,
        engine: EngineName = None,
        no_symmetry: NoSymmetry = False,
        input_format: InputFormat = None,
        time_limit: TimeLimit = None,
        memory_limit: MemoryLimit = None,
        checkpoint: CheckpointFile = None,
        format: Format = None,
        output: Output = None,
        certificate: CertificateFile = None,
    ) -> None:
        destination = Destination(format, output, certificate, (name, evidence))
        protect((checkpoint,), (name, evidence, output, certificate))
        as_cdd = _wants_cdd(destination, ending, whole=not (count or orbits))
        meaning = {"cone": cone, "marginal": marginal, "full": full, "projected": projected}
        result = listed(
            load_polyhedron(name, input_format, evidence=evidence, **meaning),
            count_only=count,
            orbits=orbits,
            engine=engine,
            symmetry=not no_symmetry,
            time_limit=time_limit,
            memory_limit=memory_limit,
            checkpoint=checkpoint,
            keep_on_interrupt=True,
        )
        if not result.complete:  # a spreadsheet or a cdd file has no place for the standing
            shown = " One entry of each orbit is listed." * (result.by_orbits and not count)
            print(result.found.warning + shown, file=sys.stderr)
        destination.emit(result, write_listing(result) if as_cdd else None)

    command.__name__ = listed.__name__
    command.__doc__ = (
        f"{text}\n\nA code means its fundamental polytope, and a model its reduced local polytope."
        f"\nAn --output that ends in {ending} is written for cdd and lrs."
    )
    return command


def _wants_cdd(destination: Destination, ending: str, *, whole: bool) -> bool:
    output = destination.output
    if destination.format or not output or output.suffix.lower() not in (".ine", ".ext"):
        return False
    if output.suffix.lower() != ending:
        raise InputError(f"{output}: `vertices` writes .ext files, and `facets` writes .ine files")
    if not whole:
        raise InputError(f"{output}: this file holds the whole list, so omit --count and --orbits")
    return True
