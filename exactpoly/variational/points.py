"""One proved BP fixed point, and all that follows from it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, cached_property, wraps
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np
from flint import arb, ctx

from exactpoly.errors import InputError, LimitError
from exactpoly.exact.algebraic import Algebraic
from exactpoly.exact.integers import Array, Floats
from exactpoly.exact.reals import Enclosure, Real
from exactpoly.models.marginals import Marginals
from exactpoly.running import NEVER, Deadline
from exactpoly.variational import curvature
from exactpoly.variational.blocks import BALLS, EXACT, Ring
from exactpoly.variational.enclosure import BITS, RADIUS, Box
from exactpoly.variational.jacobians import Chart
from exactpoly.variational.network import Edge, Network, normalized, pieces, sums
from exactpoly.variational.tangents import MAX_ENTRIES, Inertia, bethe_inertia
from exactpoly.variational.values import Number, as_balls, logarithm, number

if TYPE_CHECKING:
    from exactpoly.variational.stationarity import Substitution

T = TypeVar("T")
Numbers = tuple[Number, ...]


def _computed(method: Callable[["FixedPoint"], T]) -> "cached_property[T]":
    """On first use, and at the working precision of enclosures."""

    @wraps(method)
    def precise(self: "FixedPoint") -> T:
        with ctx.workprec(BITS):
            return method(self)

    return cached_property(precise)


@dataclass(frozen=True, eq=False, repr=False)
class FixedPoint:
    """Numbers are Fractions, Algebraics or Enclosures, according to `kind`."""

    network: Network
    exact: Array | None
    box: Box | None
    deadline: Deadline = field(default=NEVER)

    def __repr__(self) -> str:
        return f"<{self.kind} fixed point with ln Z_Bethe about {float(self.log_z):.12g}>"

    @cached_property
    def kind(self) -> Literal["rational", "algebraic", "enclosed"]:
        if self.exact is None:
            return "enclosed"
        return "algebraic" if any(isinstance(x, Algebraic) for x in self.exact) else "rational"

    @property
    def _ring(self) -> Ring:
        return BALLS if self.exact is None else EXACT

    @_computed
    def _values(self) -> Any:
        return self.box.balls() if self.box and self.exact is None else self.exact

    @_computed
    def balls(self) -> Array:
        """The normalised messages, slot by slot."""
        return normalized(BALLS, as_balls(self._values), self.network.starts)

    @_computed
    def logs(self) -> Floats:
        return np.array([-np.inf if ball == 0 else float(ball.log()) for ball in self.balls])

    def _by_edge(self, values: Array) -> dict[Edge, Numbers]:
        shares = normalized(self._ring, values, self.network.starts)
        return self.network.by_edge(tuple(map(number, shares)))

    @_computed
    def messages(self) -> dict[Edge, Numbers]:
        """From factors to variables, by (factor, variable). Each sums to 1."""
        return self._by_edge(self._values)

    @_computed
    def variable_messages(self) -> dict[Edge, Numbers]:
        """From variables to factors, also by (factor, variable)."""
        return self._by_edge(self.network.cavities(self._ring, self._values))

    def _beliefs(self, ring: Ring, messages: Array) -> Array:
        starts = self.network.graph.node_starts
        return normalized(ring, self.network.products(ring, messages), starts)

    @property
    def _spread(self) -> float:
        """More than the checker allows for the box, in ln Z_Bethe and relatively in beliefs."""
        graph = self.network.graph
        total = sum(q * (d + 1) ** 2 for q, d in zip(graph.sizes, graph.degrees, strict=True))
        return 8 * RADIUS * (total + 1)

    @_computed
    def belief_bounds(self) -> tuple[tuple[Enclosure, ...], ...]:
        """As an enclosure's certificate states them."""
        graph, balls = self.network.graph, self._beliefs(BALLS, as_balls(self._values))
        balls *= arb(1, self._spread)
        live = ~(balls == 0)
        balls[live & (np.repeat(sums(EXACT, live * 1, graph.node_starts), graph.sizes) == 1)] = arb(
            1
        )
        return tuple(pieces(tuple(map(Enclosure.of, balls)), graph.node_starts))

    @cached_property
    def beliefs(self) -> tuple[Numbers, ...]:
        """For each variable and state."""
        if self.exact is None:
            rows = self.belief_bounds
            return tuple(
                tuple(Fraction(b.lower) if b.lower == b.upper else b for b in row) for row in rows
            )
        flat = tuple(map(number, self._beliefs(EXACT, self.exact)))
        return tuple(pieces(flat, self.network.graph.node_starts))

    @_computed
    def factor_beliefs(self) -> tuple[Numbers, ...]:
        """Flat tables, with the last variable fastest."""
        from exactpoly.variational.stationarity import factor_belief

        network, ring = self.network, self._ring
        _ = network.graph.factor_starts  # refuses tables that are too large
        cavities = network.by_edge(network.cavities(ring, self._values))
        return tuple(
            tuple(map(number, factor_belief(network, ring, a, [cavities[a, i] for i in f.scope])))
            for a, f in enumerate(network.graph.factors)
        )

    @property
    def marginals(self) -> Marginals:
        """A rational fixed point's beliefs, as a point of the local polytope."""
        if self.kind != "rational":
            raise InputError(f"this fixed point is {self.kind}; use beliefs and factor_beliefs")
        tables: Any = {"nodes": self.beliefs, "factors": self.factor_beliefs}
        return Marginals.of(self.network.graph, **tables)

    @_computed
    def _z(self) -> Any:
        return self.network.partition(self._ring, self._values)

    @cached_property
    def z(self) -> Number:
        """The Bethe partition function: e to the minus Bethe free energy."""
        return number(self._z)

    @_computed
    def log_z_bounds(self) -> Enclosure:
        """As an enclosure's certificate states them."""
        return Enclosure.of(as_balls([self._z])[0].log() + arb(0, self._spread))

    @cached_property
    def log_z(self) -> Real:
        return self.log_z_bounds if self.exact is None else logarithm(self._z)

    # The Lagrangian

    @_computed
    def multipliers(self) -> dict[Edge, tuple[Real | None, ...]]:
        """Lambda, by (factor, variable) and state. None where the belief is 0."""
        network = self.network
        shares = normalized(self._ring, network.cavities(self._ring, self._values), network.starts)
        live = network.live(self.logs > -np.inf)[network.state_of]
        log = logarithm if self.exact is None else cache(logarithm)
        found = (log(1 / x) if used else None for x, used in zip(shares, live, strict=True))
        return network.by_edge(tuple(found))

    @_computed
    def _substitution(self) -> "Substitution":
        from exactpoly.variational.stationarity import substitute

        return substitute(self.network, self._ring, self._values)

    @_computed
    def normalization_multipliers(self) -> dict[str, tuple[Real | None, ...]]:
        """Eta, for each "factor" and each "variable"."""
        return {kind: self._substitution.multipliers(kind) for kind in ("factor", "variable")}

    @cached_property
    def residuals(self) -> dict[str, Numbers]:
        """Of the "factor", "variable" and "consistency" conditions, on the support."""
        return {kind: tuple(map(number, r)) for kind, r in self._substitution.residuals.items()}

    @cached_property
    def on_boundary(self) -> bool:
        """Whether beliefs are 0 that the zero weights alone do not force to be."""
        live = self.network.live
        return not np.array_equal(live(self.logs > -np.inf), live(self.network.support))

    @cached_property
    def stationary(self) -> bool | None:
        """None on the boundary, where the conditions hold on the support but not all exist."""
        return self._substitution.holds and (None if self.on_boundary else True)

    # Second order

    @cached_property
    def _chart(self) -> Chart:
        return self.box.chart if self.box else Chart(self.network, self.logs)

    @_computed
    def stable(self) -> bool | None:
        """Whether parallel BP returns after small changes on the support; None if undecided."""
        if self.network.graph.is_forest:
            return True
        # Within a box, the Jacobian moves far less than ENTRY_ERROR leaves to spare.
        jacobian = self.box.jacobian if self.box else self._chart.jacobian(BALLS, self.balls)
        return curvature.stability(self._chart, jacobian, self.deadline)

    @_computed
    def inertia(self) -> Inertia | None:
        """Of the Hessian on the face of L that the beliefs are inside; None if undecided."""
        graph, stable = self.network.graph, self.stable
        if self.deadline.expired and not stable:
            return None
        found = curvature.inertia(self._chart, self.balls, stable)
        small = sum(factor.size for factor in graph.factors) <= MAX_ENTRIES
        if found is None and small and self.kind == "rational":
            with suppress(LimitError):
                return bethe_inertia(self.marginals)
        return found

    @property
    def nature(self) -> Literal["minimum", "saddle", "maximum", "degenerate"] | None:
        """What the inertia says about the Bethe free energy nearby."""
        if self.inertia is None:
            return None
        positive, negative, zero = self.inertia
        if positive and negative:
            return "saddle"
        return "degenerate" if zero else "maximum" if negative else "minimum"

    def differs_from(self, other: "FixedPoint") -> bool:
        return not all(map(arb.overlaps, self.balls, other.balls))
