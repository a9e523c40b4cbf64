"""Every command and its API call, on a small input and on one ten times the usual size.

Usage: python -m benchmarks.breadth [--seed N] [COMMAND...]. Without a seed it draws a fresh one.
"""

import argparse
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import exactpoly as ep
from benchmarks.harness import EXACTPOLY, Process, run, show, timed
from exactpoly import check


@dataclass(frozen=True)
class Case:
    """A command with its input and further arguments, and the same as a call."""

    command: str
    input: str
    call: Callable
    more: tuple[str, ...] = ()
    load: Callable = ep.load


def code_cases(large: bool, seed: int, folder: Path) -> Iterator[Case]:
    name = f"random-3-6-{1008 if large else 48}-{seed}"
    code, rng = ep.load_code(name), np.random.default_rng(seed)
    frames, llrs, point = 300 if large else 3, folder / "llrs.txt", folder / "point.txt"
    np.savetxt(llrs, rng.normal(3.3, 2.57, (frames, code.n)), fmt="%.4f")  # 2.2 dB
    noisy = (ep.from_floats(rng.normal(2, 2, code.n), digits=4) for _ in range(1000))
    vertex = next(d.point for d in (ep.decode(code, x) for x in noisy) if not d.integral)
    point.write_text(" ".join(vertex.texts()))
    long = f"random-3-6-{20_000 if large else 48}-{seed}"
    yield Case("info", long, ep.info)
    yield Case("convert", long, lambda c: ep.save(c, folder / "h.alist"), (f"{folder}/h.alist",))
    yield Case("certify", name, lambda c: ep.certify(c, vertex), (str(point),))
    yield Case("explain", name, lambda c: ep.explain(c, vertex), (str(point),))
    yield Case(
        "decode", name, lambda c: ep.decode_frames(c, ep.read_frames(llrs, c.n)), (str(llrs),)
    )
    yield Case(
        "simulate",
        name,
        lambda c: ep.simulate(c, "awgn", ["2.5"], frames=3 * frames),
        ("--parameter", "2.5", "--frames", str(3 * frames)),
    )
    yield Case("distance", f"random-3-6-{192 if large else 24}-{seed}", ep.distance)
    short = f"random-3-4-{12 if large else 8}-{seed}"
    yield Case("spectrum", short, ep.spectrum)
    yield Case("vertices", short, lambda c: ep.vertices(ep.fundamental_polytope(c)))


def model_cases(large: bool, seed: int, folder: Path) -> Iterator[Case]:
    def ising(small: str, big: str) -> str:
        return f"ising-{big if large else small}-seed-{seed}"

    grid, narrow, lecture = ising("3x3", "20x20"), ising("3x3", "10x10"), ising("2x2", "3x3")
    yield Case("infer", narrow, ep.infer)
    yield Case("gap", grid, ep.gap)
    yield Case("tighten", narrow, ep.tighten)
    yield Case("max-product", narrow, ep.max_product)
    yield Case("bethe", grid, ep.bethe)
    yield Case("anneal", ising("2x2", "5x5"), ep.anneal)
    yield Case("bounds", grid, ep.log_z_bounds)
    yield Case("convexity", grid, ep.bethe_convexity)
    yield Case("derive", lecture, ep.derive)
    yield Case("plant", narrow, lambda m: ep.plant(ep.random_beliefs(m, seed=0)))
    yield Case("plot graph", narrow, lambda m: ep.graph_figure(m).render("tikz"))
    clique = ising("complete-3", "complete-5")
    yield Case("compare", clique, ep.compare_polytopes)
    yield Case("facets", clique, lambda m: ep.facets(ep.marginal_polytope(m)), ("--marginal",))
    beliefs, point = ep.random_beliefs(ep.load(lecture), seed=seed), folder / "beliefs.txt"
    point.write_text(" ".join(beliefs.vector.texts()))
    yield Case("member", lecture, lambda m: ep.membership(m, beliefs), (str(point),))
    forest = folder / "forest.json"
    size = 1000 if large else 5
    ep.save(ep.random_model(size, size, seed=seed, forest=True), forest)
    yield Case("bp", str(forest), ep.belief_propagation)


def file_cases(large: bool, seed: int, folder: Path) -> Iterator[Case]:
    rng, width = random.Random(seed), 60 if large else 4
    rows = [[99, *(rng.randint(-9, 9) for _ in range(width))] for _ in range(5 * width)]
    costs, *lines = (" ".join(map(str, row)) for row in rows)
    program, proof = folder / "program.ine", folder / "program.json"
    header = ["begin", f"{len(lines)} {width + 1} integer"]
    program.write_text("\n".join([*header, *lines, "end", "minimize", costs]))
    yield Case("lp", str(program), ep.optimize)
    solution = ep.optimize(ep.load(program))
    solution.certificate().save(proof)
    yield Case("vipr", str(proof), lambda _: ep.save_vipr(solution, folder / "p.vipr"), load=str)
    cells = [(3 * row + row // 3 + column) % 9 + 1 for row in range(9) for column in range(9)]
    puzzles = folder / "puzzles.txt"
    clues = ([d * (rng.random() < 0.45) for d in cells] for _ in range(100 if large else 1))
    puzzles.write_text("\n".join("".join(map(str, grid)) for grid in clues))
    yield Case("sudoku", str(puzzles), ep.solve_sudokus, load=ep.load_sudokus)
    yield Case("prove", "proofs" if large else "examples/lecture_claims.py", ep.prove, load=str)


def measure(case: Case, process: Process) -> list:
    loaded = case.load(case.input)
    seconds, result = timed(lambda: _shown(case.call(loaded)))
    checking = None
    certified = isinstance(result, ep.Result) and result.standing != ep.Standing.EXACT
    if certified and (certificate := result.certificate()):
        text = certificate.to_json()
        checking, _ = timed(lambda: check.verify(check.read(text)))
    name = Path(case.input).name
    return [case.command, name, process.seconds, process.megabytes, seconds, checking]


def _shown(result):
    """Parts of a result are computed only when it is rendered."""
    if isinstance(result, ep.Result):
        result.render()
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs="*")
    parser.add_argument("--seed", type=int, default=random.randrange(10**4))
    options = parser.parse_args()
    with TemporaryDirectory() as small, TemporaryDirectory() as large:
        cases = [
            case
            for folder in (small, large)
            for family in (code_cases, model_cases, file_cases)
            for case in family(folder == large, options.seed, Path(folder))
            if case.command.split()[0] in options.commands or not options.commands
        ]
        cases.sort(key=lambda case: case.command)
        # Commands first, since a child's peak memory is at least this process's size.
        processes = [run(EXACTPOLY, *c.command.split(), c.input, *c.more) for c in cases]
        columns = ("Command", "Input", "Command, s", "Peak MB", "API, s", "Checker, s")
        show(f"Seed {options.seed}", columns, map(measure, cases, processes))


if __name__ == "__main__":
    main()
