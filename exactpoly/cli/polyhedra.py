"""What `vertices` and `facets` share: the polyhedron that an input means, and cdd output."""

from typing import Annotated

from typer import Argument, Option

from exactpoly.cli.options import Destination
from exactpoly.decoding.polytope import fundamental_cone, fundamental_polytope
from exactpoly.errors import InputError
from exactpoly.formats.inputs import load
from exactpoly.models.codes import Code
from exactpoly.polytopes.polyhedron import Polyhedron

Input = Annotated[
    str, Argument(metavar="INPUT", help="An .ine or .ext file, a code, a built-in name, or -.")
]
AsCone = Annotated[bool, Option("--cone", help="For a code: its fundamental cone.")]
CountOnly = Annotated[bool, Option("--count", help="Print the counts without the lists.")]


def load_polyhedron(name: str, input_format: str | None, *, cone: bool = False) -> Polyhedron:
    model = load(name, input_format=input_format)
    if isinstance(model, Code):
        return fundamental_cone(model) if cone else fundamental_polytope(model)
    if cone:
        raise InputError(f"{name}: --cone needs a parity-check matrix")
    if not isinstance(model, Polyhedron):
        raise InputError(f"{name}: this is neither a polyhedron nor a parity-check matrix")
    return model


def wants_cdd(destination: Destination, ending: str, count_only: bool) -> bool:
    """Whether the output is to be a cdd file, which for this command has the given ending."""
    output = destination.output
    if destination.format or not output or output.suffix.lower() not in (".ine", ".ext"):
        return False
    if output.suffix.lower() != ending:
        raise InputError(f"{output}: `vertices` writes .ext files, and `facets` writes .ine files")
    if count_only:
        raise InputError(f"{output}: this file holds the whole list, so leave out --count")
    return True
