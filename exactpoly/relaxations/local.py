"""The local LP: the least average energy over the local polytope."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import pairwise
from typing import cast

import numpy as np

from exactpoly.errors import InputError
from exactpoly.exact.logsums import Energy
from exactpoly.exact.vectors import Vector
from exactpoly.models.factors import EnergyTable, Factor
from exactpoly.models.graphs import Assignment, FactorGraph
from exactpoly.models.marginals import Marginals
from exactpoly.models.named_graphs import ModelLike, as_graph
from exactpoly.relaxations.explanation import bound_proof, is_short
from exactpoly.relaxations.layout import is_table
from exactpoly.relaxations.program import LocalProgram, Solution
from exactpoly.relaxations.proofs import Messages, by_factor, messages_data, number_data
from exactpoly.report.json import real
from exactpoly.report.table import Cell, Table
from exactpoly.results import Certificate, Fields, Result, Standing
from exactpoly.running import Deadline

LISTED = 100  # rows of a table for reading; JSON has them all


@dataclass(frozen=True, eq=False)
class LocalLP(Result):
    """An optimal vertex and its `value`, which is `math.inf` if no point has finite energy."""

    graph: FactorGraph
    solution: Solution = field(repr=False)

    @property
    def standing(self) -> Standing:
        return Standing.CERTIFIED

    @property
    def value(self) -> Energy:
        return self.solution.value

    @property
    def feasible(self) -> bool:
        return self.solution.point is not None

    @cached_property
    def nodes(self) -> tuple[Vector, ...] | None:
        """Each variable's distribution."""
        return self._tables(self.graph.node_starts.tolist())

    @cached_property
    def factors(self) -> tuple[Vector | None, ...] | None:
        """Each factor's table; None for a structured factor, whose table `marginals` has."""
        tables = self._tables(self.solution.dual.program.layout.entry_starts.tolist())
        pairs = zip(self.graph.factors, tables or (), strict=False)
        return None if tables is None else tuple(t if is_table(f) else None for f, t in pairs)

    def _tables(self, starts: list[int]) -> tuple[Vector, ...] | None:
        if (point := self.solution.point) is None:
            return None
        tops = point.numerators.tolist()
        rows = [tuple(tops[start:end]) for start, end in pairwise(starts)]
        built = {row: Vector(np.array(row, object), point.denominator) for row in set(rows)}
        return tuple(built[row] for row in rows)

    @property
    def integral(self) -> bool:
        point = self.solution.point
        return point is not None and point[: sum(self.graph.sizes)].integral

    @property
    def assignment(self) -> Assignment | None:
        """The vertex as an assignment, if it is integral."""
        if self.nodes is None or not self.integral:
            return None
        return likeliest(self.nodes)

    @cached_property
    def marginals(self) -> Marginals:
        """The optimum with a table for every factor; LimitError if one would be too large."""
        if self.nodes is None or self.factors is None:
            raise InputError("the local LP is infeasible, so it has no optimum")
        pairs = zip(self.graph.factors, self.factors, strict=True)
        tables = (_lifted(f, self.nodes) if table is None else table for f, table in pairs)
        return Marginals(self.graph, self.nodes, tuple(tables))

    @cached_property
    def messages(self) -> Messages:
        """The dual: for each factor on several variables, a row of numbers for each of them."""
        return by_factor(self.solution.dual.program.layout, self.solution.dual.messages)

    def fields(self) -> Fields:
        return {"lp": real(self.value), "integral": self.integral, "nodes": self.nodes}

    def tables(self) -> Iterator[Table]:
        facts: dict[str, Cell] = {"value": self.value, "integral": self.integral}
        note = "" if self.feasible else "No locally consistent point has finite energy, so Z = 0."
        yield Table.of_facts("Local LP", facts, note)
        if self.nodes:
            yield variable_table("Optimal vertex", self.graph, {"distribution": self.nodes})
        yield from self.explanation()

    def explanation(self) -> Iterator[Table]:
        """The proof of the bound, if it is short enough to read."""
        if self.feasible and is_short(self.graph):
            yield from bound_proof(self.graph, self.messages)

    def evidence(self) -> Fields:
        point = None if self.nodes is None else {"nodes": self.nodes, "factors": self.factors}
        return {"point": point, "messages": messages_data(self.graph, self.messages)}

    def certificate(self) -> Certificate:
        evidence = self.evidence()
        claim = {"lp": number_data(self.value), "point": evidence["point"]}
        return Certificate(
            "local-lp", self.graph.as_data(), claim, {"messages": evidence["messages"]}
        )


def variable_table(title: str, graph: FactorGraph, columns: dict[str, Sequence[Cell]]) -> Table:
    rows = list(zip(graph.names[:LISTED], *columns.values(), strict=False))
    note = f"The first {LISTED} of {graph.n} variables; --format json has all."
    return Table(title, ["variable", *columns], rows, note if graph.n > LISTED else "")


def likeliest(nodes: Sequence[Vector]) -> Assignment:
    return tuple(int(table.numerators.argmax()) for table in nodes)


def state_names(graph: FactorGraph, assignment: Assignment) -> list[str]:
    return [graph.state_names(variable)[state] for variable, state in enumerate(assignment)]


def _lifted(factor: Factor, nodes: tuple[Vector, ...]) -> Vector:
    """A table of least energy for a structured factor, with these marginals."""
    table = EnergyTable(range(len(factor.scope)), factor.energies, factor.shape)
    program = LocalProgram(FactorGraph(factor.shape, [table]))
    wanted = reduce(Vector.joined, (nodes[variable] for variable in factor.scope))
    own, bounds = program.embedding.own, program.solver.program.column_bounds
    columns = np.flatnonzero(own < len(wanted))
    program.solver.set_bounds(bounds.fixed(columns, wanted[own[columns]]))
    return cast(Vector, program.solve().point)[len(wanted) :]


def local_lp(model: ModelLike, *, time_limit: float | None = None) -> LocalLP:
    """Solve the local LP exactly. If the time limit passes first, raise TimeLimitError.

    >>> lp = local_lp("frustrated-triangle")
    >>> lp.value, lp.nodes[0], lp.factors[0]
    (Fraction(0, 1), Vector(1/2, 1/2), Vector(0, 1/2, 1/2, 0))
    """
    graph = as_graph(model)
    return LocalLP(graph, LocalProgram(graph, Deadline(time_limit)).solve())
