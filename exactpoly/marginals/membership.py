"""Where a point lies: in the marginal polytope, in the local one only, or outside both."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from itertools import islice, pairwise
from typing import Any

import numpy as np

from exactpoly.errors import InputError
from exactpoly.exact.integers import integers
from exactpoly.exact.vectors import Vector, VectorLike, vector
from exactpoly.marginals.local import allowed, labels, local_equations
from exactpoly.marginals.mixtures import Cut, Mixture, mixture_or_cut
from exactpoly.models.graphs import FactorGraph
from exactpoly.models.marginals import Marginals
from exactpoly.models.named_graphs import ModelLike, as_graph
from exactpoly.polytopes.rows import Constraint
from exactpoly.report.table import Cell, Table
from exactpoly.results import Certificate, Fields, Result, Standing
from exactpoly.running import Deadline


class Place(StrEnum):
    MARGINAL = "marginal"
    LOCAL_ONLY = "local-only"
    OUTSIDE = "outside"


_MEANINGS = {
    Place.MARGINAL: "The point is in M: this mixture of assignments has these marginals.",
    Place.LOCAL_ONLY: "The point is in L but not in M: every assignment obeys the inequality.",
    Place.OUTSIDE: "The point is outside L: it breaks this constraint of L.",
}


@dataclass(frozen=True)
class Membership(Result):
    """A `mixture` of assignments that gives the point, or a `constraint` that it breaks."""

    point: Marginals
    reduced: bool
    verdict: Place
    mixture: Mixture | None
    constraint: Constraint | None
    _evidence: Fields

    @property
    def standing(self) -> Standing:
        return Standing.CERTIFIED

    @property
    def in_local(self) -> bool:
        return self.verdict != Place.OUTSIDE

    @property
    def in_marginal(self) -> bool:
        return self.verdict == Place.MARGINAL

    def fields(self) -> Fields:
        broken = None
        if row := self.constraint:
            used = np.flatnonzero(row.coefficients.numerators).tolist()
            broken = {
                "terms": [
                    {"coordinate": k, "label": row.labels[k], "coefficient": row.coefficients[k]}
                    for k in used
                ],
                "relation": "=" if row.equation else "<=",
                "bound": row.bound,
                "value": row.coefficients @ self.point.vector,
            }
        return {
            "verdict": self.verdict,
            "mixture": self._evidence.get("mixture"),
            "constraint": broken,
        }

    def tables(self) -> Iterator[Table]:
        facts: dict[str, Cell] = {"verdict": str(self.verdict)}
        if row := self.constraint:
            turned = (row.coefficients.signs() <= 0).all()  # as the constraint is written
            value = row.coefficients @ self.point.vector
            facts |= {"constraint": row.formula(), "left side": -value if turned else value}
        yield Table.of_facts("Membership", facts, _MEANINGS[self.verdict])
        if self.mixture:
            graph = self.point.graph
            names = list(map(graph.state_names, range(graph.n)))
            rows: list[list[Cell]] = [
                [p, *(names[v][s] for v, s in enumerate(x))] for x, p in self.mixture.items()
            ]
            yield Table("Mixture", ("probability", *graph.names), rows)

    def certificate(self) -> Certificate:
        claim = {"point": self.point.as_data(), "reduced": self.reduced, "verdict": self.verdict}
        return Certificate("membership", self.point.graph.as_data(), claim, self._evidence)


def membership(
    model: ModelLike,
    point: Marginals | Mapping[str, Any] | VectorLike,
    *,
    reduced: bool = True,
    time_limit: float | None = None,
) -> Membership:
    """Place a point. If `reduced`, mass on a state of weight 0 puts it outside.

    The point is a `Marginals`, a dict of `factors` and perhaps `nodes`, or a flat list of the
    factors' entries, perhaps after the variables'.

    >>> membership("frustrated-triangle", [0, "1/2", "1/2", 0] * 3).constraint
    f0[0,0] + f0[1,1] + f1[0,0] + f1[1,1] + f2[0,0] + f2[1,1] >= 1
    """
    deadline, marginals = Deadline(time_limit), as_marginals(as_graph(model), point)
    if broken := _broken_constraint(marginals, reduced):
        return Membership(marginals, reduced, Place.OUTSIDE, None, *broken)
    found = mixture_or_cut(marginals, deadline)
    if isinstance(found, Cut):
        negated = {coordinate: -factor for coordinate, factor in found.terms.items()}
        cut = _constraint(marginals, negated, -found.bound, equation=False)
        terms = [[coordinate, Fraction(factor)] for coordinate, factor in found.terms.items()]
        evidence = {"terms": terms, "bound": Fraction(found.bound), "order": found.order}
        return Membership(marginals, reduced, Place.LOCAL_ONLY, None, cut, evidence)
    listed = [{"assignment": x, "probability": p} for x, p in found.items()]
    return Membership(marginals, reduced, Place.MARGINAL, found, None, {"mixture": listed})


def as_marginals(
    graph: FactorGraph, point: Marginals | Mapping[str, Any] | VectorLike
) -> Marginals:
    if isinstance(point, Marginals):
        if [f.scope for f in point.graph.factors] != [f.scope for f in graph.factors]:
            raise InputError("the point belongs to a model with other factors")
        return Marginals(graph, point.nodes, point.factors)
    if isinstance(point, Mapping):
        lists = all(isinstance(tables, list | tuple) for tables in point.values())
        if not lists or point.keys() - {"nodes"} != {"factors"}:
            raise InputError('a point has a list of tables "factors", and perhaps one of "nodes"')
        return Marginals.of(graph, **point)
    flat, starts = vector(point), graph.factor_starts.tolist()
    if len(flat) == sum(graph.sizes) + starts[-1]:
        return Marginals.of_vector(graph, flat)
    if len(flat) != starts[-1]:
        raise InputError(
            f"a point needs the {starts[-1]} entries of the factor tables, perhaps after the "
            f"{sum(graph.sizes)} of the node tables; this has {len(flat)} entries"
        )
    return Marginals.of(graph, factors=(flat[start:stop] for start, stop in pairwise(starts)))


def _broken_constraint(point: Marginals, reduced: bool) -> tuple[Constraint, Fields] | None:
    signs = point.vector.signs()
    if negative := np.flatnonzero(signs < 0).tolist():
        return _constraint(point, {negative[0]: -1}, 0, equation=False), {"negative": negative[0]}
    matrix, right = local_equations(point.graph)
    if failing := np.flatnonzero((matrix @ point.vector - Vector(right)).signs()).tolist():
        row = next(islice(matrix, failing[0], None))
        return _constraint(point, row, int(right[failing[0]]), equation=True), {
            "equation": failing[0]
        }
    if reduced and (banned := np.flatnonzero(signs * ~allowed(point.graph)).tolist()):
        return _constraint(point, {banned[0]: 1}, 0, equation=True), {"forbidden": banned[0]}
    return None


def _constraint(
    point: Marginals, terms: dict[int, int], bound: int, *, equation: bool
) -> Constraint:
    row = integers(terms.get(coordinate, 0) for coordinate in range(len(point.vector)))
    return Constraint(Vector(row), Fraction(bound), equation, labels(point.graph))
