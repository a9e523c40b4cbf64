"""The polyhedron that an input means."""

from typing import Annotated

from typer import Argument, Option

from exactpoly.decoding.polytope import fundamental_cone, fundamental_polytope
from exactpoly.errors import InputError
from exactpoly.formats.inputs import load
from exactpoly.marginals.polytopes import local_polytope, marginal_polytope
from exactpoly.models.codes import Code
from exactpoly.polytopes.polyhedron import Polyhedron

Input = Annotated[
    str, Argument(metavar="INPUT", help="An .ine or .ext file, a code, a model, a name, or -.")
]
AsCone = Annotated[bool, Option("--cone", help="For a code: its fundamental cone.")]
CountOnly = Annotated[bool, Option("--count", help="Print the counts without the lists.")]
Marginal = Annotated[
    bool, Option("--marginal", help="For a model: its marginal polytope, not its local one.")
]
Full = Annotated[bool, Option("--full", help="For a model: keep the states of weight 0.")]
Projected = Annotated[
    bool, Option("--projected", help="For a model: keep only the variables' probabilities.")
]


def load_polyhedron(
    name: str,
    input_format: str | None,
    *,
    cone: bool = False,
    marginal: bool = False,
    full: bool = False,
    projected: bool = False,
    evidence: str | None = None,
) -> Polyhedron:
    """With an option that is meant for models, a code stands for its factor graph."""
    model = load(name, input_format=input_format, evidence=evidence)
    as_model = marginal or full or projected
    if isinstance(model, Code) and not as_model:
        return fundamental_cone(model) if cone else fundamental_polytope(model)
    if cone:
        raise InputError(f"{name}: --cone needs a parity-check matrix, and no option for models")
    if not isinstance(model, Polyhedron):
        polytope = marginal_polytope if marginal else local_polytope
        return polytope(model, reduced=not full, projected=projected)
    if as_model:
        raise InputError(f"{name}: --marginal, --full and --projected need a model or a code")
    return model
