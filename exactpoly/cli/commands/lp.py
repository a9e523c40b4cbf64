"""The command `lp`."""

from typing import Annotated

from typer import Option

from exactpoly.cli.options import (
    CertificateFile,
    Destination,
    Format,
    InputFormat,
    Output,
    TimeLimit,
)
from exactpoly.cli.polyhedra import Input, load_polyhedron
from exactpoly.errors import InputError
from exactpoly.polytopes.optimization import optimize

Costs = Annotated[
    str | None,
    Option(metavar="COSTS", help="One per coordinate, as 1,-2/3,0. Replaces the file's objective."),
]


def lp(
    name: Input,
    minimize: Costs = None,
    maximize: Costs = None,
    input_format: InputFormat = None,
    time_limit: TimeLimit = None,
    format: Format = None,
    output: Output = None,
    certificate: CertificateFile = None,
) -> None:
    """Solve the linear program in a cdd or lrs file: optimal, infeasible or unbounded."""
    destination = Destination(format, output, certificate, (name,))
    polyhedron = load_polyhedron(name, input_format)
    least, most = (
        None if costs is None else costs.replace(",", " ").split() for costs in (minimize, maximize)
    )
    if least is None and most is None and not polyhedron.objective:
        raise InputError(f"{name}: there is no objective; give --minimize or --maximize")
    destination.emit(optimize(polyhedron, minimize=least, maximize=most, time_limit=time_limit))
