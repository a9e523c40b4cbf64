"""The local LP on grids, against other exact solvers: ``python -m benchmarks.relaxations``."""

import math
import sys
from fractions import Fraction

import numpy as np

import exactpoly as ep
from benchmarks.harness import EXACTPOLY, run, show, timed
from benchmarks.peers import installed_peers
from exactpoly.exact.sparse import SparseMatrix
from exactpoly.exact.vectors import Vector, zeros
from exactpoly.lp.program import Bounds, LinearProgram
from exactpoly.models.named_graphs import as_graph
from exactpoly.relaxations.program import LocalProgram

GRIDS = ("ising-30x30", "potts-4-20x20")
SEEDS = (1, 2, 3)
REPEATS = 3


def standard_program(graph: ep.FactorGraph) -> LinearProgram:
    """A column for each state and each entry of an edge's table, and equations between them."""
    starts = graph.node_starts.tolist()
    costs = [Fraction(0)] * starts[-1]
    rows = [dict.fromkeys(range(starts[v], starts[v + 1]), 1) for v in range(graph.n)]
    for factor in graph.factors:
        if len(factor.scope) == 1:
            for state, energy in enumerate(factor.energies):
                costs[starts[factor.scope[0]] + state] += energy
            continue
        entries = list(enumerate(factor.states(), len(costs)))
        costs += factor.energies
        for place, variable in enumerate(factor.scope):
            for state in range(graph.sizes[variable]):
                row = {column: 1 for column, states in entries if states[place] == state}
                rows.append(row | {starts[variable] + state: -1})
    right = Vector((np.arange(len(rows)) < graph.n).astype(np.int64))
    matrix, signs = SparseMatrix.from_rows(rows, len(costs)), zeros(len(costs))
    return LinearProgram(
        ep.vector(costs), matrix, Bounds.between(right, right), Bounds.between(signs, None)
    )


def with_weights(graph: ep.FactorGraph) -> ep.FactorGraph:
    """Nearly the same model, by weights with six decimals, so that costs are logarithms."""
    tables = [
        (f.scope, [f"{math.exp(-energy):.6f}" for energy in f.energies]) for f in graph.factors
    ]
    return ep.FactorGraph.from_weights(tables, states=graph.sizes)


def ours(graph: ep.FactorGraph) -> float:
    return min(timed(lambda: ep.local_lp(graph).value)[0] for _ in range(REPEATS))


def measured(name: str) -> list[float]:
    """Seconds: ours, ours with logarithms, then each peer on the standard and the reduced LP."""
    graph = as_graph(name)
    value, program = ep.local_lp(graph).value, LocalProgram(graph)
    constant = program.energies @ Vector(program.embedding.offset)
    seconds = [ours(graph), ours(with_weights(graph))]
    for linear, optimum in ((standard_program(graph), value), (program.linear, value - constant)):
        for peer in installed_peers():
            answer = peer.solve(linear)
            if answer.value is None or not math.isclose(answer.value, optimum, rel_tol=1e-6):
                sys.exit(f"{peer.name} finds {answer.value} on {name}, not {optimum}")
            seconds.append(answer.seconds)
    return seconds


def main() -> None:
    large = run(
        EXACTPOLY, "gap", "ising-100x100", "--lp-only"
    )  # first, while this process is small
    peers, rows = [peer.name for peer in installed_peers()], []
    for grid in GRIDS:
        times = (1000 * np.mean([measured(f"{grid}-seed-{s}") for s in SEEDS], axis=0)).tolist()
        rational, logarithmic, *others = times
        for form, theirs in (("standard", others[: len(peers)]), ("reduced", others[len(peers) :])):
            ratio = min(theirs) / rational if theirs else None
            rows.append([grid, form, *theirs, rational, ratio, logarithmic, logarithmic / rational])
    columns = ["grid", "peers' LP", *peers, "exactpoly", "speed-up", "with logarithms", "ratio"]
    show("The local LP (ms)", columns, rows)
    show("ising-100x100, whole command", ["seconds", "MB"], [[large.seconds, large.megabytes]])


if __name__ == "__main__":
    main()
