"""Substituting a fixed point into the conditions that sympy derives."""

import math
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np
from flint import arb

from exactpoly.exact.integers import Array
from exactpoly.exact.reals import Real
from exactpoly.variational.blocks import Ring
from exactpoly.variational.lagrangian import Condition, condition
from exactpoly.variational.network import Network, normalized, pieces
from exactpoly.variational.values import logarithm

MAX_RULE_TABLE = 2**8


@dataclass
class Substitution:
    """Residuals by kind of condition, and the multipliers of the normalisations.

    The residual of a derivative is its exponential minus 1, which stays in the messages' field.
    """

    residuals: dict[str, list[Any]] = field(
        default_factory=lambda: {"factor": [], "variable": [], "consistency": []}
    )
    normalizations: dict[str, list[tuple[Any, int] | None]] = field(
        default_factory=lambda: {"factor": [], "variable": []}
    )
    identities: bool = True

    @property
    def holds(self) -> bool:
        """Exact residuals must be 0. Balls must contain 0; it is the identities that prove it."""
        residuals = (r for kind in self.residuals.values() for r in kind)
        vanish = (r.is_finite() and 0 in r if isinstance(r, arb) else r == 0 for r in residuals)
        return self.identities and all(vanish)

    def multipliers(self, kind: str) -> tuple[Real | None, ...]:
        return tuple(pair and logarithm(*pair) for pair in self.normalizations[kind])

    def add(
        self, kind: str, rule: Condition, beliefs: Array, weights: Array, cavities: list[Array]
    ) -> None:
        """One table's derivatives on its support. The first of them determines eta."""
        used = ~(beliefs == 0)
        values = beliefs[used] ** rule.log_belief * weights[used] ** rule.log_weight
        for cavity, coefficient in zip(cavities, rule.multipliers, strict=True):
            values = values * cavity[used] ** -coefficient
        scale = -rule.normalization
        self.normalizations[kind].append((values[0] ** scale, rule.constant * scale))
        self.residuals[kind] += list(values / values[0] - 1)


def factor_belief(network: Network, ring: Ring, a: int, cavities: list[Array]) -> Array:
    """Flat, from the cavities of the factor's own edges."""
    weights = np.array(network.weights(ring, network.graph.factors[a]), dtype=object)
    table = weights * reduce(np.multiply.outer, cavities, ring.full((), ring.one)).ravel()
    belief: Array = table / table.sum()
    return belief


def substitute(network: Network, ring: Ring, messages: Array) -> Substitution:
    """Take beliefs from the messages, and each multiplier as minus the logarithm of a cavity."""
    graph, found = network.graph, Substitution()
    beliefs = normalized(ring, network.products(ring, messages), graph.node_starts)
    flat = normalized(ring, network.cavities(ring, messages), network.starts)
    cavities = network.by_edge(flat)
    for i, belief in enumerate(pieces(beliefs, graph.node_starts)):
        rule = condition("variable", graph.degrees[i])
        found.identities &= rule.follows_from_bp
        found.add("variable", rule, belief, belief, [cavities[a, i] for a in graph.factors_of[i]])
    for a, factor in enumerate(graph.factors):
        rule = condition("factor", len(factor.scope))
        found.identities &= rule.follows_from_bp
        if factor.structured and factor.size > MAX_RULE_TABLE:
            found.normalizations["factor"].append(None)
            continue
        incoming = [cavities[a, i] for i in factor.scope]
        spread = [
            np.tile(cavity.repeat(math.prod(factor.shape[k + 1 :])), math.prod(factor.shape[:k]))
            for k, cavity in enumerate(incoming)
        ]
        weights = np.array(network.weights(ring, factor), dtype=object)
        found.add("factor", rule, factor_belief(network, ring, a, incoming), weights, spread)
    marginals = normalized(ring, flat * network.sent(ring, flat), network.starts)
    found.residuals["consistency"] += list(marginals - beliefs[network.state_of])
    return found
