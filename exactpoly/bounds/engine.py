"""The recipe: maximise log weight plus a concave entropy over an outer bound of M.

Floats find beliefs and messages; ball arithmetic turns any such pair into a bound on the maximum.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

import numpy as np
from flint import arb, ctx

from exactpoly.bounds.bound import PRECISION, Bound, Effort, Side, above, below, sharpened, shown
from exactpoly.bounds.feasible import feasible_point
from exactpoly.bounds.interior import Iterate, search
from exactpoly.bounds.objective import Objective
from exactpoly.bounds.regions import Order, Scope, Term, mixed
from exactpoly.bounds.tables import Tables, balls, log_weight_range
from exactpoly.exact.integers import Indices, Integers
from exactpoly.exact.reals import Enclosure, Extended
from exactpoly.exact.vectors import Vector
from exactpoly.models.marginals import Marginals
from exactpoly.report.json import extended, real
from exactpoly.report.table import Cell
from exactpoly.results import Fields

_BELIEF_BITS, _MESSAGE_BITS = 100, 56


@dataclass(frozen=True, eq=False)
class Relaxation(Bound):
    """`value` bounds the relaxation's maximum, and also ln Z if `orders` make up the entropy.

    It is -inf if the relaxation has no point of positive weight. `weights` are those of TRW.
    """

    layout: Tables = field(repr=False)
    terms: Mapping[Term, Fraction] = field(repr=False)
    orders: Sequence[Order] | None = field(repr=False)
    iterate: Iterate | None = field(repr=False)
    objective: Objective | None = field(repr=False)
    weights: Vector | None = field(default=None, repr=False)

    @cached_property
    def _point(self) -> Vector | None:
        if self.iterate is None or self.value == -math.inf:
            return None
        return feasible_point(self.layout, self.iterate.point, self.iterate.losses)

    @cached_property
    def optimum(self) -> Enclosure:
        """A proved bracket on the maximum: from the objective at `pseudomarginals`, to `value`."""
        upper = self.value if isinstance(self.value, Fraction) else -math.inf
        if self._point is None or self.objective is None:
            return Enclosure(-math.inf, upper)
        with ctx.workprec(PRECISION):
            point = self._point.numerators.astype(object)
            total = arb((point * self.objective.scores(point)).sum()) / self._point.denominator
            return Enclosure(below(total + _left_out(self.layout)), upper)

    def _tables(self) -> list[Vector] | None:
        if self._point is None:
            return None
        full = self.layout.full(self._point.numerators)
        return _split(full, self._point.denominator, self.layout.starts)

    @cached_property
    def clusters(self) -> dict[Scope, Vector] | None:
        """The exactly consistent tables of the optimiser, by scope; None if none exist."""
        tables = self._tables()
        scopes = self.layout.regions.scopes
        return None if tables is None else dict(zip(scopes, tables, strict=True))

    @cached_property
    def pseudomarginals(self) -> Marginals | None:
        """The optimiser's node and factor tables: an exact point of the local polytope."""
        if (tables := self._tables()) is None:
            return None
        nodes, homes = tables[: self.graph.n], self.layout.regions.homes
        factors = list(Marginals.of(self.graph, nodes=nodes).factors)
        for index, (home, factor) in enumerate(zip(homes, self.graph.factors, strict=True)):
            if home is not None:
                factors[index] = self.layout.marginal(home, tables[home], factor.scope)
        return Marginals(self.graph, tuple(nodes), tuple(factors))

    def details(self) -> dict[str, Cell]:
        return {"its maximum is at least": shown(self.optimum.lower)}

    def fields(self) -> Fields:
        return {**super().fields(), "optimum": real(self.optimum), "weights": self.weights}

    def proof(self, *, complete: bool) -> tuple[Fields, Fields]:
        layout, regions = self.layout, self.layout.regions
        number = {term: index for index, term in enumerate(self.terms)}
        beliefs, messages = (
            np.zeros(len(layout.alive), object),
            np.zeros(len(layout.live_rows), object),
        )
        beliefs[layout.alive] = 1
        if self.iterate:
            beliefs[layout.alive], messages[layout.live_rows] = _rounded(self.iterate)
        point = self._tables() if complete else None
        claim = {
            "attained": None if point is None else extended(self.optimum.lower),
            "point": point,
            "regions": regions.scopes,
            "links": regions.links,
            "homes": regions.homes,
            "terms": list(number),
            "orders": [
                {"share": share, "terms": [number[term] for term in terms]}
                for share, terms in self.orders or ()
            ],
            "weights": self.weights,
        }
        return claim, {
            "excluded": layout.excluded,
            "beliefs": _split(beliefs, 1, layout.starts),
            "messages": _split(messages, 2**_MESSAGE_BITS, layout.row_starts),
        }


def _split(numerators: Integers, denominator: int, starts: Indices) -> list[Vector]:
    return [Vector(numerators[start:end], denominator) for start, end in pairwise(starts.tolist())]


def _rounded(iterate: Iterate) -> tuple[list[int], list[int]]:
    beliefs = np.ceil(np.ldexp(iterate.beliefs, _BELIEF_BITS))
    messages = np.rint(np.ldexp(iterate.messages, _MESSAGE_BITS))
    return list(map(int, beliefs.tolist())), list(map(int, messages.tolist()))


def _left_out(tables: Tables) -> arb:
    return sum((log_weight_range(factor)[1] for factor in tables.homeless), arb())


def maximize(
    method: str, tables: Tables, entropy: Sequence[Order] | Mapping[Term, Fraction], effort: Effort
) -> Relaxation:
    """A mixture of orders bounds the true entropy; mere weights of terms need not."""
    orders = None if isinstance(entropy, Mapping) else entropy
    terms = entropy if isinstance(entropy, Mapping) else mixed(entropy)
    graph, objective, iterate = tables.regions.graph, None, None
    value: Extended = -math.inf
    beliefs, converged = None, True
    with ctx.workprec(PRECISION):
        if not tables.empty and _left_out(tables).is_finite():
            floats = Objective.of(tables, terms)
            iterate, objective = search(floats, effort), floats.in_balls()
            value = _dual_bound(objective, iterate)
    if iterate and value > -math.inf:
        flat = tables.full(iterate.point / tables.totals(iterate.point)[tables.owners])
        beliefs = [flat[start:end] for start, end in pairwise(graph.node_starts.tolist())]
        converged = effort.reached(iterate.gap, iterate.bound)
    side: Side | None = "upper" if orders is not None else None
    return Relaxation(
        graph, method, side, value, beliefs, converged, tables, terms, orders, iterate, objective
    )


def _dual_bound(objective: Objective, iterate: Iterate) -> Extended:
    tables, (beliefs, messages) = objective.tables, _rounded(iterate)
    scores = objective.scores(np.array(beliefs, object), balls(messages) / 2**_MESSAGE_BITS)
    peaks = tables.maxima(np.fromiter((score.upper() for score in scores), object))
    bound = above(sum(peaks, _left_out(tables)))
    suspect = iterate.bound < tables.float_floor
    return sharpened(tables.regions.graph, bound) if suspect else bound
