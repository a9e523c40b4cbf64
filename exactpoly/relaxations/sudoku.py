"""Whether the basic LP solves a Sudoku, and how many solutions it has."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from exactpoly.errors import TimeLimitError
from exactpoly.exact.vectors import Vector
from exactpoly.models.factors import EnergyTable
from exactpoly.models.sudoku import Sudoku, puzzles_data
from exactpoly.relaxations.branching import Search, Tree
from exactpoly.relaxations.local import LocalLP
from exactpoly.relaxations.program import LocalProgram
from exactpoly.relaxations.proofs import messages_data
from exactpoly.report.table import Cell, Table
from exactpoly.results import Certificate, Fields, Result, Standing
from exactpoly.running import Deadline, progress

_DRAWN = 3  # puzzles in a file for which grids are shown


@dataclass(frozen=True, eq=False)
class SudokuVerdict(Result):
    """`grids` holds all solutions, or two of them. `vertex` has each cell's distribution.

    With fewer than two solutions, there is a fractional `vertex` if and only if the LP has one.
    """

    puzzle: Sudoku
    grids: tuple[Sudoku, ...]
    vertex: tuple[Vector, ...] | None = None
    tree: Tree | None = field(default=None, repr=False)
    messages: list[object] | None = field(default=None, repr=False)

    @property
    def standing(self) -> Standing:
        return Standing.CERTIFIED

    @property
    def solutions(self) -> int:
        """0, 1, or 2 for several."""
        return len(self.grids)

    @property
    def lp_solves(self) -> bool:
        """Whether the LP is one integral point."""
        return self.solutions == 1 and self.vertex is None

    @property
    def lp(self) -> str:
        if self.vertex:
            return "fractional vertex"
        return ("infeasible", "one integral point", "two integral points")[self.solutions]

    def fields(self) -> Fields:
        return {
            "solutions": self.solutions,
            "lp_solves": self.lp_solves,
            "lp": self.lp,
            "puzzle": str(self.puzzle),
            "grids": list(map(str, self.grids)),
            "vertex": self.vertex,
        }

    def facts(self) -> dict[str, Cell]:
        count = ("0", "1", "several")[self.solutions]
        return {
            "clues": self.puzzle.clues,
            "solutions": count,
            "LP solves": self.lp_solves,
            "LP": self.lp,
        }

    def drawings(self, prefix: str = "") -> Iterator[Table]:
        def drawn(title: str, cells: list[Cell], note: str = "") -> Table:
            side = self.puzzle.side
            rows = [cells[start : start + side] for start in range(0, side**2, side)]
            return Table(prefix + title, [f"c{k + 1}" for k in range(side)], rows, note)

        for grid, title in zip(self.grids, ("Solution", "Another solution"), strict=False):
            yield drawn(title, list(grid.cells))
        if self.vertex:
            note = "Digits joined by & have equal shares; d:p gives digit d the share p."
            yield drawn("Fractional vertex", list(map(_mixture, self.vertex)), note)

    def tables(self) -> Iterator[Table]:
        yield Table.of_facts("Sudoku", self.facts())
        yield from self.drawings()

    def certificate(self) -> Certificate:
        return SudokuReport((self,), 1).certificate()


def _mixture(cell: Vector) -> str:
    shares = {digit: share for digit, share in enumerate(cell, 1) if share}
    if len(set(shares.values())) == 1:
        return "&".join(map(str, shares))
    return " ".join(f"{digit}:{share}" for digit, share in shares.items())


@dataclass(frozen=True, eq=False)
class SudokuReport(Result):
    """The verdicts on the first puzzles of `total`: all of them, unless time ran out."""

    puzzles: tuple[SudokuVerdict, ...]
    total: int

    @property
    def standing(self) -> Standing:
        return Standing.CERTIFIED if len(self.puzzles) == self.total else Standing.INCOMPLETE

    @property
    def lp_solved(self) -> int:
        return sum(verdict.lp_solves for verdict in self.puzzles)

    def fields(self) -> Fields:
        puzzles = (verdict.fields() for verdict in self.puzzles)
        return {"puzzles": puzzles, "lp_solved": self.lp_solved, "total": self.total}

    def tables(self) -> Iterator[Table]:
        if self.total == 1:
            yield from self.puzzles[0].tables()
            return
        rows = [(k, *verdict.facts().values()) for k, verdict in enumerate(self.puzzles, 1)]
        note = f"The LP solves {self.lp_solved} of {len(rows)} puzzles."
        if len(rows) < self.total:
            note += f" The time limit passed with {self.total - len(rows)} more to go."
        yield Table("Sudoku", ["puzzle", "clues", "solutions", "LP solves", "LP"], rows, note)
        failures = [pair for pair in enumerate(self.puzzles, 1) if not pair[1].lp_solves]
        for number, verdict in failures[:_DRAWN]:
            yield from verdict.drawings(f"Puzzle {number}: ")

    def certificate(self) -> Certificate:
        claims = (
            {"solutions": [g.cells for g in v.grids], "lp_solves": v.lp_solves, "vertex": v.vertex}
            for v in self.puzzles
        )
        proofs = (
            {"tree": v.tree and list(v.tree.as_data()), "messages": v.messages}
            for v in self.puzzles
        )
        model = puzzles_data(verdict.puzzle for verdict in self.puzzles)
        return Certificate("sudoku", model, {"puzzles": list(claims)}, {"puzzles": list(proofs)})


def solve_sudoku(
    puzzle: Sudoku | str | Iterable[Any], *, time_limit: float | None = None
) -> SudokuVerdict:
    """Count the solutions up to two, and decide whether the basic LP is one integral point.

    >>> verdict = solve_sudoku("1... ..2. .3.. ...4")
    >>> verdict.solutions, verdict.lp_solves, verdict.grids[0]
    (1, True, Sudoku('1243342143122134'))
    """
    puzzle, deadline = Sudoku(puzzle), Deadline(time_limit)
    graph = puzzle.graph()
    search = Search(program := LocalProgram(graph, deadline))
    found, tree = search.solutions(2)
    grids = tuple(Sudoku([state + 1 for state in solution]) for solution in found)
    if tree is None:
        return SudokuVerdict(puzzle, grids)
    # What propagation removes has no mass in the LP either.
    if len(tree.nodes) == 1 or (domains := search.propagator.start()) is None:
        return SudokuVerdict(puzzle, grids, tree=tree, messages=[])
    if found:  # look for the point furthest from the solution
        side = puzzle.side
        charges = ([int(state == digit) for state in range(side)] for digit in found[0])
        graph = graph.with_factors(*(EnergyTable([v], t, side) for v, t in enumerate(charges)))
        program = LocalProgram(graph, deadline)
    program.restrict(search.propagator.mask(domains))
    lp = LocalLP(graph, program.solve(regular=True))
    if lp.feasible and not lp.integral:
        return SudokuVerdict(puzzle, grids, lp.nodes, tree)
    return SudokuVerdict(puzzle, grids, None, tree, messages_data(graph, lp.messages))


def solve_sudokus(
    puzzles: Iterable[Sudoku | str], *, time_limit: float | None = None
) -> SudokuReport:
    """`solve_sudoku` on each in turn, as far as the time limit allows."""
    listed, deadline, verdicts = list(map(Sudoku, puzzles)), Deadline(time_limit), []
    with suppress(TimeLimitError), progress("puzzles", len(listed)) as advance:
        for puzzle in listed:
            verdicts.append(solve_sudoku(puzzle, time_limit=deadline.remaining))
            advance(1)
    if not verdicts:
        deadline.check()
    return SudokuReport(tuple(verdicts), len(listed))
