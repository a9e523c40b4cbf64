"""Whether the Bethe problem is convex, and its nearest convex relative."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from exactpoly.bounds.allocation import Allocation, demand, fairest, overloaded, touched
from exactpoly.bounds.bound import Effort
from exactpoly.bounds.curvature import bethe_curvature, negative_curvature
from exactpoly.bounds.engine import Relaxation, maximize
from exactpoly.bounds.regions import Regions, Term
from exactpoly.bounds.tables import Tables
from exactpoly.errors import InputError, TimeLimitError
from exactpoly.exact.vectors import Vector, vector
from exactpoly.models.graphs import FactorGraph
from exactpoly.models.marginals import Marginals
from exactpoly.models.named_graphs import ModelLike, as_graph
from exactpoly.report.table import Cell, Table, or_undecided
from exactpoly.results import Certificate, Fields, Result, Standing
from exactpoly.running import Deadline


@dataclass(frozen=True)
class Convexity(Result):
    """The outcome of the allocation game, and perhaps a direction of negative curvature.

    `allocation` proves convexity with `variable_counts`, which are Bethe's 1 - d if the game is
    won, and otherwise the nearest that win it. Then the `overloaded` variables show why it is lost.
    """

    graph: FactorGraph = field(repr=False)
    allocation: Allocation
    variable_counts: Vector
    overloaded: tuple[int, ...]
    point: Marginals | None = field(default=None, repr=False)
    direction: Marginals | None = field(default=None, repr=False)
    curvature: Fraction | None = None

    @property
    def allocated(self) -> bool:
        return not self.overloaded

    @property
    def convex(self) -> bool | None:
        """None if the game is lost but no negative curvature was found."""
        return True if self.allocated else False if self.point else None

    @property
    def overloaded_factors(self) -> tuple[int, ...]:
        return tuple(sorted(touched(self.graph, self.overloaded)))

    @property
    def standing(self) -> Standing:
        return Standing.INCOMPLETE if self.convex is None else Standing.CERTIFIED

    def _claim(self) -> Fields:
        names = ("convex", "variable_counts", "overloaded", "curvature")
        return {name: getattr(self, name) for name in names}

    def _evidence(self) -> Fields:
        return {
            "allocation": [[*edge, share] for edge, share in self.allocation.items()],
            "point": self.point and self.point.as_data(),
            "direction": self.direction and self.direction.as_data(),
        }

    def fields(self) -> Fields:
        game = {"allocated": self.allocated, "overloaded_factors": self.overloaded_factors}
        return {**self._claim(), **game, **self._evidence()}

    def certificate(self) -> Certificate:
        return Certificate("bethe-convexity", self.graph.as_data(), self._claim(), self._evidence())

    def tables(self) -> Iterator[Table]:
        graph = self.graph
        facts: dict[str, Cell] = {
            "convex": or_undecided(self.convex),
            "allocation succeeds": self.allocated,
        }
        if self.overloaded:
            facts["overloaded variables"] = ", ".join(graph.names[v] for v in self.overloaded)
            facts["their entropies"] = sum(demand(graph, v) for v in self.overloaded)
            facts["their factors"] = len(self.overloaded_factors)
        if self.curvature is not None:
            facts["second derivative"] = self.curvature
        yield Table.of_facts("Convexity of the Bethe problem", facts)
        rows = []
        for v, (name, around) in enumerate(zip(graph.names, graph.factors_of, strict=True)):
            shares = [(a, self.allocation[a, v]) for a in around if (a, v) in self.allocation]
            takers = ", ".join(f"{share} to f{a}" for a, share in shares)
            rows.append((name, 1 - len(around), self.variable_counts[v], takers))
        yield Table("Counting numbers", ["variable", "Bethe", "convex", "allocation"], rows)
        if self.point and self.direction:
            names = [*graph.names, *(f"f{a}" for a in range(len(graph.factors)))]
            columns = [tables.nodes + tables.factors for tables in (self.point, self.direction)]
            listed = list(zip(names, *columns, strict=True))
            yield Table("Negative curvature", ["table", "point", "direction"], listed)


def bethe_convexity(
    model: ModelLike,
    point: Marginals | None = None,
    direction: Marginals | None = None,
    *,
    time_limit: float | None = None,
) -> Convexity:
    """Play the allocation game. If it is lost, look for negative curvature, or take the given one.

    >>> bethe_convexity("golden-triangle").convex, bethe_convexity("k4-rational").convex
    (True, False)
    """
    graph, deadline = as_graph(model), Deadline(time_limit)
    allocation, crowded = fairest(graph), tuple(overloaded(graph, range(graph.n)))
    game = graph, allocation, _counts(graph, allocation), crowded
    if (point is None) != (direction is None) or (point and point.graph != graph):
        raise InputError("give both a point and a direction of this model, or neither")
    if crowded and point is None:
        with suppress(TimeLimitError):
            point, direction = negative_curvature(graph, deadline) or (None, None)
    if point is None or direction is None:
        return Convexity(*game)
    if (curvature := bethe_curvature(point, direction)) >= 0:
        raise InputError(f"the second derivative along this direction is {curvature}, not negative")
    return Convexity(*game, point, direction, curvature)


def _counts(graph: FactorGraph, allocation: Allocation) -> Vector:
    counts = [Fraction(not degree) for degree in graph.degrees]
    for (_, v), share in allocation.items():
        counts[v] -= share
    return vector(counts)


def convex_bethe(
    model: ModelLike,
    *,
    tolerance: float = 0,
    iterations: int | None = None,
    time_limit: float | None = None,
) -> Relaxation:
    """The Bethe problem with the counting numbers of `bethe_convexity`: an estimate of ln Z.

    Its optimiser is a fixed point of BP reweighted with those numbers.
    """
    graph, effort = as_graph(model), Effort.of(tolerance, iterations, time_limit)
    tables = Tables(Regions.local(graph))
    homes: Any = tables.regions.homes
    weights = {Term(v, None): Fraction(not degree) for v, degree in enumerate(graph.degrees)}
    for term in (Term(home, None) for home in homes if home is not None):
        weights[term] = weights.get(term, Fraction(0)) + 1
    for (index, v), share in fairest(graph).items():
        weights[Term(homes[index], None)] -= share
        if homes[index] != v:  # a factor on v alone has no entropy given v
            weights[Term(homes[index], v)] = share
    return maximize("convex-bethe", tables, weights, effort)
