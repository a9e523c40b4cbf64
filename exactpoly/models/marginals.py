"""Rational node and factor tables of a model: marginals, beliefs, or any point near them."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, Self

import numpy as np

from exactpoly.errors import InputError
from exactpoly.exact.integers import Integers, holding, integers, magnitude
from exactpoly.exact.logsums import Energy
from exactpoly.exact.vectors import Vector, VectorLike, vector
from exactpoly.models.graphs import Assignment, AssignmentLike, FactorGraph, total_energy
from exactpoly.report.table import Table

Joint = Mapping[Any, Any] | VectorLike  # assignments with their masses, or a mass for each


@dataclass(frozen=True)
class Marginals:
    """A flat table per variable and per factor. They need not agree: see `is_consistent`."""

    graph: FactorGraph
    nodes: tuple[Vector, ...]
    factors: tuple[Vector, ...]

    def __post_init__(self) -> None:
        sizes = [factor.size for factor in self.graph.factors]
        for what, tables, lengths in (
            ("variable", self.nodes, self.graph.sizes),
            ("factor", self.factors, sizes),
        ):
            if len(tables) != len(lengths):
                raise InputError(f"expected {len(lengths)} {what} tables, not {len(tables)}")
            for index, (table, length) in enumerate(zip(tables, lengths, strict=True)):
                if len(table) != length:
                    raise InputError(f"{what} {index} needs {length} entries, not {len(table)}")

    @classmethod
    def of(
        cls,
        graph: FactorGraph,
        *,
        nodes: Iterable[VectorLike] | None = None,
        factors: Iterable[VectorLike] | None = None,
    ) -> Self:
        """From lists of tables. Either kind may be left out.

        A missing node table is read off the variable's first factor (uniform if it has none).
        Missing factor tables are products of the node tables. With neither, all is uniform.
        """
        uniform = {size: Vector(np.ones(size, dtype=np.int64), size) for size in set(graph.sizes)}
        given = tuple(
            map(uniform.__getitem__, graph.sizes) if nodes is None else map(vector, nodes)
        )
        if factors is None:
            cls(FactorGraph(graph.sizes), given, ())  # checks the lengths
            _ = graph.factor_starts  # refuses tables that are too large
            return cls(graph, given, tuple(_outer(given, f.scope) for f in graph.factors))
        point = cls(graph, given, tuple(map(vector, factors)))
        if nodes is not None:
            return point
        read = [point.summed(a[0], v) if a else given[v] for v, a in enumerate(graph.factors_of)]
        return cls(graph, tuple(read), point.factors)

    @classmethod
    def of_vector(cls, graph: FactorGraph, values: VectorLike) -> Self:
        """The inverse of `vector`."""
        flat = vector(values)
        ends = [*graph.node_starts.tolist(), *(graph.factor_starts[1:] + sum(graph.sizes)).tolist()]
        if len(flat) != ends[-1]:
            raise InputError(f"expected {ends[-1]} coordinates, not {len(flat)}")
        tops = flat.numerators.tolist()
        rows = [tuple(tops[start:end]) for start, end in pairwise(ends)]
        built = {row: Vector(integers(row), flat.denominator) for row in set(rows)}
        tables = tuple(built[row] for row in rows)
        return cls(graph, tables[: graph.n], tables[graph.n :])

    @classmethod
    def of_assignment(cls, graph: FactorGraph, assignment: AssignmentLike) -> Self:
        """The 0/1 tables of one assignment."""
        return cls.of_joint(graph, {graph.assignment(assignment): 1})

    @classmethod
    def of_joint(cls, graph: FactorGraph, joint: Joint) -> Self:
        """The marginals of a distribution: a dict of assignments, or a list over all of them."""
        masses = distribution(graph, joint)
        shares = vector(masses.values())
        nodes, factors = graph.node_starts.tolist(), graph.factor_starts.tolist()
        tops = [0] * (nodes[-1] + factors[-1])
        for x, share in zip(masses, shares.numerators.tolist(), strict=True):
            for start, state in zip(nodes, x, strict=False):
                tops[start + state] += share
            for start, factor in zip(factors, graph.factors, strict=False):
                tops[nodes[-1] + start + factor.position([x[v] for v in factor.scope])] += share
        return cls.of_vector(graph, Vector(integers(tops), shares.denominator))

    @cached_property
    def vector(self) -> Vector:
        """All node tables and then all factor tables, end to end."""
        tables = self.nodes + self.factors
        common = math.lcm(*{table.denominator for table in tables})
        rows = ((t.numerators.tolist(), common // t.denominator) for t in tables)
        return Vector(integers(top * scale for row, scale in rows for top in row), common)

    @property
    def integral(self) -> bool:
        return all(table.integral for table in self.nodes + self.factors)

    def summed(self, factor: int, variable: int) -> Vector:
        """A factor's table, summed over all its variables but this one."""
        table, of = self.factors[factor], self.graph.factors[factor]
        axis = of.scope.index(variable)
        tops = holding(table.numerators, magnitude(table.numerators) * len(table))
        blocks = tops.reshape(math.prod(of.shape[:axis]), of.shape[axis], -1)
        return Vector(blocks.sum(axis=(0, 2)), table.denominator)

    @cached_property
    def is_consistent(self) -> bool:
        """Whether the point is in the local polytope: distributions that agree on each edge."""
        rows = ((t.numerators.tolist(), t.denominator) for t in self.nodes + self.factors)
        return all(min(row) >= 0 and sum(row) == total for row, total in rows) and all(
            self.summed(index, variable) == self.nodes[variable]
            for index, factor in enumerate(self.graph.factors)
            for variable in factor.scope
        )

    def energy(self) -> Energy:
        """The average energy, exactly, with 0 times infinity = 0."""
        return total_energy(self.graph.energies, chain.from_iterable(self.factors))

    def as_data(self) -> dict[str, Any]:
        return {
            "nodes": [table.texts() for table in self.nodes],
            "factors": [table.texts() for table in self.factors],
        }

    def tables(self) -> list[Table]:
        names = self.graph.names
        scopes = [", ".join(names[v] for v in factor.scope) for factor in self.graph.factors]
        rows = list(zip(range(len(scopes)), scopes, self.factors, strict=True))
        return [
            Table("Node tables", ["variable", "table"], list(zip(names, self.nodes, strict=True))),
            Table("Factor tables", ["factor", "scope", "table"], rows),
        ]


def distribution(graph: FactorGraph, joint: Joint) -> dict[Assignment, Fraction]:
    """The assignments of positive probability, from a dict or from a list over all of them."""
    listed = isinstance(joint, Mapping)
    masses = vector(joint.values() if isinstance(joint, Mapping) else joint)
    if not listed and len(masses) != math.prod(graph.sizes):
        raise InputError(f"expected one probability per assignment, not {len(masses)} of them")
    tops = masses.numerators.tolist()
    if sum(tops) != masses.denominator or min(tops) < 0:
        raise InputError("probabilities must sum to 1, and none may be negative")
    keys: Iterable[Any] = joint if listed else graph.assignments()
    found: dict[Assignment, Fraction] = {}
    for key, mass in zip(keys, masses, strict=True):
        if mass:
            x = graph.assignment(key) if listed else key
            found[x] = found.get(x, 0) + mass
    return found


def _outer(nodes: tuple[Vector, ...], scope: tuple[int, ...]) -> Vector:
    tops: Integers = np.ones(1, dtype=object)
    for variable in scope:
        tops = np.outer(tops, nodes[variable].numerators.astype(object)).ravel()
    return Vector(tops, math.prod(nodes[variable].denominator for variable in scope))
