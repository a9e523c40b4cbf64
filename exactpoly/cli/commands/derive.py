"""The command `derive`."""

from typing import Annotated

from typer import Exit, Option

from exactpoly.cli.options import (
    CertificateFile,
    Destination,
    Format,
    InputFormat,
    InputName,
    Output,
    TimeLimit,
)
from exactpoly.formats.inputs import load_model

REFUTED = 1


def derive(
    model: InputName,
    symbolic: Annotated[bool, Option("--symbolic", help="Keep the weights as symbols.")] = False,
    equation: Annotated[
        str | None, Option(help='Judge this equation instead, such as "mu_i ~ prod_a(mhat_ai)".')
    ] = None,
    input_format: InputFormat = None,
    time_limit: TimeLimit = None,
    format: Format = None,
    output: Output = None,
    certificate: CertificateFile = None,
) -> None:
    """Derive the BP equations from the Bethe free energy, or judge your own equation."""
    from exactpoly.variational import derivation, verdicts

    destination = Destination(format, output, certificate, (model,))
    graph = load_model(model, input_format=input_format)
    if equation is None:
        destination.emit(derivation.derive(graph, symbolic=symbolic, time_limit=time_limit))
        return
    judged = verdicts.check_equation(graph, equation, time_limit=time_limit)
    destination.emit(judged)
    if judged.holds is False:
        raise Exit(REFUTED)
