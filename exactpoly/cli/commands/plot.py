"""The command `plot`. Each kind of figure imports what it needs, so that the others stay quick."""

import sys
from collections.abc import Callable, Sequence
from enum import StrEnum
from inspect import signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from exactpoly.cli.options import EvidenceFile, InputFormat, InputName, TimeLimit, protect
from exactpoly.decoding.polytope import fundamental_polytope
from exactpoly.errors import InputError
from exactpoly.figures.figure import FORMATS, Figure, figure_format
from exactpoly.formats.inputs import load, load_code, load_model
from exactpoly.marginals.polytopes import local_polytope, marginal_polytope
from exactpoly.models.codes import Code
from exactpoly.polytopes.polyhedron import Polyhedron
from exactpoly.running import Deadline


class Kind(StrEnum):
    POLYTOPE = "polytope"
    CHECKS = "checks"
    GRAPH = "graph"
    BETHE = "bethe"
    BOUNDS = "bounds"
    SUDOKU = "sudoku"


def _text(metavar: str, help: str) -> Any:
    return Option(metavar=metavar, help=help)


def plot(
    kind: Annotated[Kind, Argument(case_sensitive=False, help="The kind of figure.")],
    input: InputName,
    output: Annotated[Path | None, _text("FILE", "A .tex (TikZ), .svg, .pdf or .png file.")] = None,
    format: Annotated[str | None, _text("NAME", f"One of {', '.join(FORMATS)}.")] = None,
    title: Annotated[str, _text("TEXT", "A title above the figure.")] = "",
    labels: Annotated[str | None, _text("LIST", "Names for axes or variables: x1,x2,x3.")] = None,
    coordinates: Annotated[str | None, _text("LIST", "polytope: project onto these.")] = None,
    marginal: Annotated[
        bool, Option("--marginal", help="polytope: the marginal one, not the local one.")
    ] = False,
    point: Annotated[str | None, _text("FILE", "graph: a value for each variable.")] = None,
    support: Annotated[
        bool, Option("--support", help="graph: leave out the variables whose value is 0.")
    ] = False,
    start: Annotated[str | None, _text("FILE", "bethe: the marginals at one end.")] = None,
    end: Annotated[str | None, _text("FILE", "bethe: the marginals at the other end.")] = None,
    puzzle: Annotated[int | None, _text("N", "sudoku: which puzzle, counting from 1.")] = None,
    evidence: EvidenceFile = None,
    input_format: InputFormat = None,
    time_limit: TimeLimit = None,
) -> None:
    """Draw a polytope, a graph, the Bethe free energy, bounds on ln Z, or a Sudoku.

    Without --output, TikZ goes to standard output.
    """
    options = {
        "labels": None if labels is None else [label.strip() for label in labels.split(",")],
        "coordinates": coordinates,
        "marginal": marginal or None,
        "point": point,
        "support": support or None,
        "start": start,
        "end": end,
        "puzzle": puzzle,
        "evidence": evidence,
        "input_format": input_format,
        "time_limit": time_limit,
    }
    given = {name: value for name, value in options.items() if value is not None}
    for name in sorted(given.keys() - signature(_DRAW[kind]).parameters.keys()):
        raise InputError(f"--{name.replace('_', '-')} does not go with `plot {kind}`")
    format = figure_format(output, format)
    protect((output,), (input, point, start, end, evidence))
    if output is None and format in ("pdf", "png") and sys.stdout.isatty():
        raise InputError(f"name a file for the {format.upper()} with --output")
    figure = _DRAW[kind](input, **given).titled(title)
    if output:
        figure.save(output, format)
    else:
        sys.stdout.buffer.write(figure.render(format))
        sys.stdout.flush()


def _polytope(
    name: str,
    labels: Sequence[str] = (),
    coordinates: str | None = None,
    marginal: bool = False,
    evidence: str | None = None,
    input_format: str | None = None,
    time_limit: float | None = None,
) -> Figure:
    from exactpoly.figures.polytopes import polytope_figure, require_drawable

    deadline = Deadline(time_limit)
    polytope = load(name, input_format=input_format, evidence=evidence)
    if marginal or not isinstance(polytope, Code | Polyhedron):
        if isinstance(polytope, Polyhedron):
            raise InputError(f"{name}: --marginal needs a model or a code")
        polytope = (marginal_polytope if marginal else local_polytope)(polytope, projected=True)
    elif isinstance(polytope, Code):
        polytope = fundamental_polytope(polytope)
    if coordinates is not None:
        chosen = [word.strip() for word in coordinates.split(",")]
        polytope = polytope.project(int(word) if word.isdecimal() else word for word in chosen)
    require_drawable([polytope])
    polytope.v_description(deadline)
    return polytope_figure(polytope, labels=labels)


def _checks(name: str, labels: Sequence[str] = (), input_format: str | None = None) -> Figure:
    from exactpoly.figures.polytopes import check_polytopes_figure

    return check_polytopes_figure(load_code(name, input_format=input_format), labels=labels)


def _graph(
    name: str,
    labels: Sequence[str] = (),
    point: str | None = None,
    support: bool = False,
    input_format: str | None = None,
) -> Figure:
    from exactpoly.figures.graphs import graph_figure
    from exactpoly.formats.vectors import read_vector

    model = load(name, input_format=input_format)
    if isinstance(model, Polyhedron):
        raise InputError(f"{name}: this is a polyhedron, not a code or a model")
    values = None if point is None else read_vector(point, model.n)
    return graph_figure(model, values, labels=labels, support=support)


def _bethe(
    name: str,
    start: str | None = None,
    end: str | None = None,
    evidence: str | None = None,
    input_format: str | None = None,
    time_limit: float = 30,
) -> Figure:
    from exactpoly.figures.bethe import bethe_figure
    from exactpoly.formats.points import read_marginals
    from exactpoly.variational.solve import bethe

    graph = load_model(name, input_format=input_format, evidence=evidence)
    ends = [None if file is None else read_marginals(file, graph) for file in (start, end)]
    return bethe_figure(bethe(graph, all=True, time_limit=time_limit), *ends)


def _bounds(
    name: str,
    evidence: str | None = None,
    input_format: str | None = None,
    time_limit: float | None = None,
) -> Figure:
    from exactpoly.bounds.overview import log_z_bounds
    from exactpoly.figures.ladder import bounds_figure

    graph = load_model(name, input_format=input_format, evidence=evidence)
    return bounds_figure(log_z_bounds(graph, time_limit=time_limit))


def _sudoku(name: str, puzzle: int | None = None, time_limit: float | None = None) -> Figure:
    from exactpoly.figures.sudoku import sudoku_figure
    from exactpoly.formats.sudoku import load_sudokus
    from exactpoly.relaxations.sudoku import solve_sudoku

    puzzles = load_sudokus(name)
    if puzzle is None and len(puzzles) == 1:
        puzzle = 1
    if puzzle is None or not 1 <= puzzle <= len(puzzles):
        raise InputError(f"{name}: choose a puzzle from 1 to {len(puzzles)} with --puzzle")
    return sudoku_figure(solve_sudoku(puzzles[puzzle - 1], time_limit=time_limit))


_DRAW: dict[Kind, Callable[..., Figure]] = {
    Kind.POLYTOPE: _polytope,
    Kind.CHECKS: _checks,
    Kind.GRAPH: _graph,
    Kind.BETHE: _bethe,
    Kind.BOUNDS: _bounds,
    Kind.SUDOKU: _sudoku,
}
