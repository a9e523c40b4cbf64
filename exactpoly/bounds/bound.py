"""What all bounds on ln Z share."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

from flint import arb

from exactpoly.bounds.tables import log_weight_range
from exactpoly.errors import InputError
from exactpoly.exact.integers import Floats
from exactpoly.exact.logsums import Energy, LogSum
from exactpoly.exact.reals import Enclosure, Extended, Real
from exactpoly.models.factors import whole
from exactpoly.models.graphs import FactorGraph
from exactpoly.report.json import extended, real
from exactpoly.report.table import Cell, Table
from exactpoly.results import Certificate, Fields, Result, Standing
from exactpoly.running import Deadline

PRECISION = 128  # bits
_GRID = 10**18
_ITERATIONS = 100

Side = Literal["lower", "upper"]


def above(ball: arb) -> Fraction:
    """A decimal above the ball, with room for a checker that rounds differently."""
    return Fraction(math.ceil(Enclosure.of(ball).upper * _GRID) + 1, _GRID)


def below(ball: arb) -> Fraction:
    return -above(-ball)


def sharpened(graph: FactorGraph, upper: Fraction) -> Extended:
    """An upper bound on ln Z, or -inf if it is below the log of every positive weight."""
    floor = sum((log_weight_range(factor)[0] for factor in graph.factors), arb())
    return -math.inf if upper < below(floor) else upper


def shown(value: Energy | Real) -> Real | float:
    """A bound as a table cell: in decimals, even if it is rational."""
    return Enclosure(value, value) if isinstance(value, Fraction) else value


def as_data(value: Energy) -> Any:
    return value.as_data() if isinstance(value, LogSum) else extended(value)


@dataclass(frozen=True)
class Effort:
    """When a search stops: at this gap, after so many iterations, or at the deadline."""

    tolerance: float
    iterations: int
    deadline: Deadline

    @classmethod
    def of(cls, tolerance: float, iterations: int | None, time_limit: float | None) -> "Effort":
        if not tolerance >= 0:
            raise InputError(f"a tolerance must be at least 0, not {tolerance}")
        count = _ITERATIONS if iterations is None else whole(iterations, "the number of iterations")
        return cls(tolerance, count, Deadline(time_limit))

    def reached(self, gap: float, value: float) -> bool:
        """Whether a search that ends with this gap counts as converged."""
        return bool(gap <= self.tolerance + 1e-7 * (1 + abs(value)))


@dataclass(frozen=True, eq=False)
class Bound(Result):
    """`value` is proved to lie on this `side` of ln Z. Without a side it is only an estimate.

    `beliefs` approximates each variable's marginal in floats, and claims nothing.
    """

    graph: FactorGraph = field(repr=False)
    method: str
    side: Side | None
    value: Energy
    beliefs: Sequence[Floats] | None = field(repr=False)
    converged: bool

    @abstractmethod
    def proof(self, *, complete: bool) -> tuple[Fields, Fields]:
        """The method's own claims, and the evidence; if not `complete`, only for `value`."""

    def details(self) -> dict[str, Cell]:
        """Further facts for the table."""
        return {}

    @property
    def standing(self) -> Standing:
        if not self.converged:
            return Standing.INCOMPLETE
        return Standing.CERTIFIED if self.side else Standing.BRACKET

    def summary(self) -> Fields:
        return {"method": self.method, "side": self.side, "value": real(shown(self.value))}

    def fields(self) -> Fields:
        beliefs = self.beliefs and [table.tolist() for table in self.beliefs]
        return {**self.summary(), "converged": self.converged, "beliefs": beliefs}

    def tables(self) -> list[Table]:
        role = {"lower": "ln Z is at least", "upper": "ln Z is at most", None: "estimate of ln Z"}
        facts = {"method": self.method, role[self.side]: shown(self.value), **self.details()}
        return [Table.of_facts("Bound on ln Z" if self.side else "Relaxation", facts)]

    def certificate(self) -> Certificate | None:
        return certificate_of(self.graph, [self], complete=True) if self.side else None


def certificate_of(graph: FactorGraph, bounds: Sequence[Bound], *, complete: bool) -> Certificate:
    proofs = [bound.proof(complete=complete) for bound in bounds]
    claims = [
        {"method": bound.method, "side": bound.side, "value": as_data(bound.value), **claim}
        for bound, (claim, _) in zip(bounds, proofs, strict=True)
    ]
    evidence = [evidence for _, evidence in proofs]
    return Certificate("log-z-bounds", graph.as_data(), {"bounds": claims}, {"bounds": evidence})
