"""The command `plant`."""

from typing import Annotated

from typer import Argument, Option

from exactpoly.cli.options import InputFormat, InputName, Output, protect, send
from exactpoly.formats.inputs import chunks, load_model, save
from exactpoly.formats.points import read_marginals
from exactpoly.variational import planting


def plant(
    model: InputName,
    beliefs: Annotated[
        str | None,
        Argument(help="An interior point of the local polytope; by default a random one."),
    ] = None,
    seed: Annotated[int, Option(help="For the random point, and the spread of the weights.")] = 0,
    input_format: InputFormat = None,
    to: Annotated[
        str | None,
        Option("--to", "--format", metavar="NAME", help="Default: by the ending, otherwise json."),
    ] = None,
    output: Output = None,
) -> None:
    """Write a model on the same graph that has these beliefs as a rational BP fixed point."""
    protect((output,), (model, beliefs))
    graph = load_model(model, input_format=input_format)
    point = read_marginals(beliefs, graph) if beliefs else planting.random_beliefs(graph, seed=seed)
    planted = planting.plant(point, seed=seed)
    if output:
        save(planted, output, format=to)
    else:
        send(chunks(planted, to or "json"))
