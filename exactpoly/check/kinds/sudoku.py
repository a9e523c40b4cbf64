"""For each puzzle: its solutions up to two, and whether the basic LP is one integral point."""

import math
from fractions import Fraction
from typing import Any

from ..branching import Propagation, verify_tree
from ..grammar import boolean, index, items, record, require, tag
from ..graphs import Factor, Graph
from ..linear import has_rank
from ..relaxations import bound, costs_of, read_messages, read_point


def verify(model: Any, claim: Any, evidence: Any) -> str:
    tag(model, "type", "sudoku")
    puzzles = items(record(model, "type", "puzzles")[1])
    claims = items(record(claim, "puzzles")[0], len(puzzles))
    proofs = items(record(evidence, "puzzles")[0], len(puzzles))
    found = list(map(_verify, puzzles, claims, proofs))
    counts = [sum(count == k for count, _ in found) for k in range(3)]
    return (
        f"Of {len(found)} Sudoku puzzles, {counts[0]} have no solution, {counts[1]} have exactly "
        f"one and {counts[2]} have several. The LP solves exactly {sum(lp for _, lp in found)}."
    )


def _verify(puzzle: Any, claim: Any, evidence: Any) -> tuple[int, bool]:
    graph, side = _graph(puzzle)
    grids, lp_solves, vertex = record(claim, "solutions", "lp_solves", "vertex")
    tree, messages = record(evidence, "tree", "messages")
    solutions = [[index(d, side + 1) - 1 for d in items(grid, side**2)] for grid in items(grids)]
    require(all(graph.energy(graph.assignment(x)) == 0 for x in solutions), "a solution is wrong")
    expected = len(solutions) == 1 and vertex is None
    require(boolean(lp_solves) == expected, "the verdict on the LP does not follow")
    if len(solutions) > 1:
        require(len(solutions) == 2 and solutions[0] != solutions[1], "expected two solutions")
        require(vertex is tree is messages is None, "two solutions need no other evidence")
        return 2, False
    verify_tree(graph, tree, math.inf, solutions)
    if vertex is not None:
        require(messages is None and _is_fractional_vertex(graph, vertex), "the vertex is wrong")
        return len(solutions), False
    # Charge 1 for each digit of the solution: the LP must pay for all. With none, it must pay.
    for cell, digit in enumerate(solutions[0] if solutions else ()):
        graph.factors.append(Factor("energies", [cell], [side], _indicator(side, digit)))
    dual, domains = read_messages(graph, messages), Propagation(graph).start()
    least = math.inf if domains is None else bound(graph, costs_of(graph), dual, domains)
    require(least >= side**2 if solutions else least > 0, "the messages prove too little")
    return len(solutions), expected


def _indicator(side: int, digit: int) -> list[Fraction]:
    return [Fraction(state == digit) for state in range(side)]


def _graph(puzzle: Any) -> tuple[Graph, int]:
    """Rows, then columns, then blocks, then the clues."""
    require(len(items(puzzle)) in (4**2, 9**2, 16**2), "a puzzle has 16, 81 or 256 cells")
    side = math.isqrt(len(puzzle))
    box, cells = math.isqrt(side), range(side**2)
    units = [(c // side, c % side, c // side // box * box + c % side // box) for c in cells]
    factors = [
        Factor("all-different", [c for c in cells if units[c][kind] == k], [side] * side)
        for kind in range(3)
        for k in range(side)
    ]
    for cell, digit in enumerate(puzzle):
        if index(digit, side + 1):
            factors.append(Factor("weights", [cell], [side], _indicator(side, digit - 1)))
    return Graph([side] * side**2, factors), side


def _is_fractional_vertex(graph: Graph, vertex: Any) -> bool:
    cells = items(vertex, len(graph.sizes))
    tables = [cells[f.scope[0]] if len(f.scope) == 1 else None for f in graph.factors]
    nodes, _, energy = read_point(graph, {"nodes": cells, "factors": tables})
    side = graph.sizes[0]
    # Each fractional entry meets four equations: its cell's, and its digit's in three units.
    columns = {
        (cell, digit): {cell: 1}
        for cell, node in enumerate(nodes)
        for digit, mass in enumerate(node)
        if 0 < mass < 1
    }
    for unit, factor in enumerate(graph.factors[: 3 * side]):
        for (cell, digit), column in columns.items():
            if cell in factor.scope:
                column[(side + unit) * side + digit] = 1
    return energy == 0 and bool(columns) and has_rank(columns.values(), len(columns))
