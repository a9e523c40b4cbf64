"""Entropies and free energies of rational distributions, exactly."""

import math
from collections.abc import Iterable
from fractions import Fraction

from exactpoly.errors import InputError
from exactpoly.exact.logsums import Energy, LogSum, ln
from exactpoly.exact.rationals import RationalLike, rational
from exactpoly.exact.vectors import Vector, VectorLike, vector
from exactpoly.models.factors import extended
from exactpoly.models.graphs import total_energy
from exactpoly.models.marginals import Joint, Marginals, distribution
from exactpoly.models.named_graphs import ModelLike, as_graph

Counts = RationalLike | VectorLike | None  # one number for all, or one for each
Beta = RationalLike | float  # the only float is math.inf


def entropy(probabilities: VectorLike) -> LogSum:
    """The entropy in nats.

    >>> entropy(["1/2", "1/4", "1/4", 0])
    3/2*ln(2)
    """
    return _entropy(_distribution(probabilities))


def kl_divergence(first: VectorLike, second: VectorLike) -> LogSum | float:
    """D(first || second); `math.inf` if the first has mass where the second has none.

    >>> kl_divergence(["1/2", "1/2"], ["1/4", "3/4"]) == ln("4/3") / 2
    True
    """
    p, q = _distribution(first), _distribution(second)
    if len(p) != len(q):
        raise InputError(f"the distributions have {len(p)} and {len(q)} entries")
    cross = total_energy((-ln(mass) if mass else math.inf for mass in q), p)
    return cross if isinstance(cross, float) else cross - _entropy(p)


def gibbs_free_energy(model: ModelLike, joint: Joint, *, beta: Beta = 1) -> Energy:
    """Average energy minus entropy / beta, of a dict of assignments or a list over all of them."""
    graph = as_graph(model)
    masses = distribution(graph, joint)
    energy = total_energy(map(graph.energy, masses), masses.values())
    return _free(energy, _entropy(masses.values()), beta)


def bethe_entropy(
    point: Marginals,
    *,
    factor_counts: Counts = None,
    variable_counts: Counts = None,
    anywhere: bool = False,
) -> LogSum:
    """The sum of c H over all factor and node tables of a point of the local polytope.

    The counting number c is 1 for a factor by default, and for a variable 1 minus those of its
    factors. With `anywhere`, the formula is applied to any nonnegative tables.
    """
    if not isinstance(point, Marginals):
        raise InputError("expected beliefs as Marginals; see Marginals.of")
    if not (anywhere or point.is_consistent):
        raise InputError("these beliefs are not in the local polytope")
    graph = point.graph
    factors = _counts(1 if factor_counts is None else factor_counts, len(graph.factors), "factor")
    if variable_counts is None:
        variable_counts = [1 - sum(factors[a] for a in around) for around in graph.factors_of]
    counts = _counts(variable_counts, graph.n, "variable") + factors
    return LogSum.combination(counts, map(_entropy, point.nodes + point.factors))


def bethe_free_energy(
    point: Marginals,
    *,
    beta: Beta = 1,
    factor_counts: Counts = None,
    variable_counts: Counts = None,
    anywhere: bool = False,
) -> Energy:
    """Average energy minus `bethe_entropy` / beta."""
    disorder = bethe_entropy(
        point, factor_counts=factor_counts, variable_counts=variable_counts, anywhere=anywhere
    )
    return _free(point.energy(), disorder, beta)


def _free(energy: Energy, disorder: LogSum, beta: Beta) -> Energy:
    cold = extended(beta)
    if cold <= 0:
        raise InputError(f"beta must be positive, not {cold}")
    if isinstance(energy, float) or isinstance(cold, float):
        return energy
    return energy - disorder / cold


def _entropy(masses: Iterable[Fraction]) -> LogSum:
    used = [mass for mass in masses if mass]
    return -LogSum.combination(used, map(ln, used))


def _distribution(values: VectorLike) -> Vector:
    masses = vector(values)
    if sum(masses) != 1 or min(masses) < 0:
        raise InputError("probabilities must sum to 1, and none may be negative")
    return masses


def _counts(values: Counts, length: int, what: str) -> list[Fraction]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [rational(values)] * length
    counts = list(vector(values))
    if len(counts) != length:
        raise InputError(f"expected {length} {what} counts, not {len(counts)}")
    return counts
