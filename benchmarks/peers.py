"""Other exact LP solvers, each run as a process at its best settings.

GLPK is in Debian's glpk-utils, QSopt_ex in Debian's qsopt-ex, and SoPlex in conda-forge's soplex.
"""

import re
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import run
from exactpoly.files import write_text
from exactpoly.lp.program import Bounds, LinearProgram

Side = Fraction | None

_RELATIONS = {"E": "=", "G": ">=", "L": "<="}


def _intervals(bounds: Bounds) -> Iterator[tuple[Side, Side]]:
    for lower, upper, below, above in zip(
        bounds.lower, bounds.upper, bounds.has_lower, bounds.has_upper, strict=True
    ):
        yield (lower if below else None), (upper if above else None)


def _constraints(program: LinearProgram) -> Iterator[tuple[dict[int, int], str, int]]:
    """One-sided rows and equations in integers, since GLPK reads no fractions."""
    for row, (lower, upper) in zip(program.matrix, _intervals(program.row_bounds), strict=True):
        for sense, side in {"E": lower}.items() if lower == upper else (("G", lower), ("L", upper)):
            if side is not None:
                yield {j: a * side.denominator for j, a in row.items()}, sense, side.numerator


def lp_text(program: LinearProgram) -> Iterator[str]:
    """CPLEX's LP format. The costs are multiplied by their common denominator."""

    def terms(row: dict[int, int]) -> str:
        parts = [f" {'-' if a < 0 else '+'} {abs(a)} x{j}" for j, a in (row or {0: 0}).items()]
        return "\n".join("".join(parts[k : k + 8]) for k in range(0, len(parts), 8))

    yield f"Minimize\n cost:{terms(dict(enumerate(program.costs.numerators.tolist())))}\n"
    yield "Subject To\n"
    for number, (row, sense, side) in enumerate(_constraints(program)):
        yield f" r{number}:{terms(row)} {_RELATIONS[sense]} {side}\n"
    yield "Bounds\n"
    for j, (lower, upper) in enumerate(_intervals(program.column_bounds)):
        low, high = "-inf" if lower is None else lower, "+inf" if upper is None else upper
        yield f" {low} <= x{j} <= {high}\n"
    yield "End\n"


def mps_text(program: LinearProgram) -> Iterator[str]:
    """Free MPS, with the costs scaled as in `lp_text`."""
    constraints = list(_constraints(program))
    columns = [[("cost", cost)] for cost in program.costs.numerators.tolist()]
    yield "NAME          program\nROWS\n N  cost\n"
    for number, (row, sense, _) in enumerate(constraints):
        yield f" {sense}  r{number}\n"
        for j, entry in row.items():
            columns[j].append((f"r{number}", entry))
    yield "COLUMNS\n"
    for j, column in enumerate(columns):
        yield from (f"    x{j:<7}  {name:<8}  {entry}\n" for name, entry in column)
    yield "RHS\n"
    yield from (f"    rhs       r{k:<7}  {row[2]}\n" for k, row in enumerate(constraints) if row[2])
    yield "BOUNDS\n"
    for j, (lower, upper) in enumerate(_intervals(program.column_bounds)):
        if lower != 0:
            yield f" MI bound     x{j}\n" if lower is None else f" LO bound     x{j:<7}  {lower}\n"
        if upper is not None:
            yield f" UP bound     x{j:<7}  {upper}\n"
    yield "ENDATA\n"


@dataclass(frozen=True)
class Answer:
    seconds: float  # CPU time of the whole process; writing its input is not counted
    value: Fraction | None  # None without an optimum; exact only if the peer `prints_fractions`


@dataclass(frozen=True)
class Peer:
    name: str
    command: str
    write: Callable[[LinearProgram], Iterator[str]]
    value_pattern: str
    prints_fractions: bool = False

    @property
    def installed(self) -> bool:
        return shutil.which(self.command.split()[0]) is not None

    def solve(self, program: LinearProgram) -> Answer:
        """For rational costs. GLPK also needs the bounds of the columns to be integers."""
        command = self.command.split()
        with TemporaryDirectory() as name:
            write_text(Path(name, command[-1]), self.write(program))
            process, solution = run(*command, cwd=Path(name)), Path(name, "out.sol")
            report = process.output + (solution.read_text() if solution.exists() else "")
        found = re.search(self.value_pattern, report, re.DOTALL)
        return Answer(process.seconds, found and Fraction(found[1]) / program.costs.denominator)


GLPK = Peer(
    "GLPK",
    "glpsol --dual --nopresol --xcheck --lp in.lp",
    lp_text,
    r".*\b(?:objval|obj) =\s*(\S+)[^\n]*\nOPTIMAL (?:LP )?SOLUTION FOUND",
)
QSOPT_EX = Peer(
    "QSopt_ex", "esolver -L -d 7 -O out.sol in.lp", lp_text, r"OPTIMAL\s+Value = (\S+)", True
)
SOPLEX = Peer(
    "SoPlex",
    "soplex --readmode=1 --solvemode=2 -f0 -o0 -s0 -g0 in.mps",
    mps_text,
    r"\[optimal\].*Objective value\s*: (\S+)",
)


def installed_peers() -> list[Peer]:
    return [peer for peer in (GLPK, QSOPT_EX, SOPLEX) if peer.installed]
