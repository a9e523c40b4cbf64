"""The messages of a small model's local LP, written out as a proof of its bound."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from exactpoly.exact.logsums import LogSum
from exactpoly.models.graphs import FactorGraph
from exactpoly.relaxations.proofs import Messages
from exactpoly.report.table import Cell, Formula, Table

SHORT_PROOF = 80  # table entries

_NOTE = (
    "Each factor gains numbers for the states of its variables, and those variables lose the same "
    "numbers. So the terms still add up to the energy, and no point of the local polytope has "
    "less energy than the sum of their least entries."
)


def is_short(graph: FactorGraph) -> bool:
    return sum(graph.sizes) + sum(factor.size for factor in graph.factors) <= SHORT_PROOF


def bound_proof(graph: FactorGraph, messages: Messages) -> Iterator[Table]:
    """For a small model whose local LP is feasible: the energy, split into shifted terms."""
    nodes: list[list[Any]] = [[0] * size for size in graph.sizes]
    terms: list[tuple[str, list[Any]]] = []
    for a, factor in enumerate(graph.factors):
        if len(factor.scope) == 1:
            for state, energy in enumerate(factor.energies):
                nodes[factor.scope[0]][state] += energy
            continue
        rows: list[list[Any]] = messages.get(a) or [[0] * size for size in factor.shape]
        for i, row in zip(factor.scope, rows, strict=True):
            nodes[i] = [energy - shift for energy, shift in zip(nodes[i], row, strict=True)]
        shifts = zip(factor.energies, product(*rows), strict=True)
        names = ", ".join(graph.names[i] for i in factor.scope)
        terms.append((f"factor {a} on {names}", [sum(row, energy) for energy, row in shifts]))
    terms += zip(graph.names, nodes, strict=True)
    lines: list[list[Cell]] = [[name, list(map(_exact, t)), _exact(min(t))] for name, t in terms]
    lines.append(["sum", "", _exact(sum(min(table) for _, table in terms))])
    yield Table("Proof of the LP bound", ("term", "shifted energies", "least"), lines, _NOTE)


def _exact(value: Any) -> Cell:
    """Without the decimals that would follow each logarithm."""
    if isinstance(value, LogSum) and (text := value.expression()):
        return Formula(text, value.latex() or text)
    cell: Cell = value
    return cell
