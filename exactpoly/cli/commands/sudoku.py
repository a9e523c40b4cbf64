"""The command `sudoku`."""

from typing import Annotated

from typer import Argument

from exactpoly.cli.options import CertificateFile, Destination, Format, Output, TimeLimit
from exactpoly.formats.sudoku import load_sudokus
from exactpoly.relaxations.sudoku import solve_sudokus


def sudoku(
    file: Annotated[str, Argument(help="A file of puzzles, - for standard input, or one puzzle.")],
    time_limit: TimeLimit = None,
    format: Format = None,
    output: Output = None,
    certificate: CertificateFile = None,
) -> None:
    """Count each puzzle's solutions up to two, and decide whether the basic LP solves it."""
    destination = Destination(format, output, certificate, (file,))
    destination.emit(solve_sudokus(load_sudokus(file), time_limit=time_limit))
