"""The partition function and the marginals, exactly or within proved bounds."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq

from exactpoly.errors import InputError
from exactpoly.exact.integers import Array, Indices
from exactpoly.exact.logsums import LogSum, ln
from exactpoly.exact.rationals import rational
from exactpoly.exact.reals import Enclosure
from exactpoly.exact.vectors import Vector
from exactpoly.inference.arithmetic import Arithmetic, Balls, Doubles, Integers, WideDoubles
from exactpoly.inference.buckets import BucketTree, Scope
from exactpoly.models.factors import Factor, WeightTable

_EXACT_WORK = 5e6  # roughly microseconds
_BALL_ENTRIES = 2**17
_MAX_OBJECTS = 2**24  # entries in all tables, where each is a Python object
_BITS = 192
_TINY = Fraction(1, 2**20_000)
_MAX_LOG = 10**6  # beyond e to this power, Z is too long to write out

Distribution = Vector | tuple[Enclosure, ...]


@dataclass(frozen=True)
class Sums:
    """`z` is None if it is too long to write; the tables, if not asked for or if Z = 0."""

    z: Fraction | Enclosure | None
    log_z: LogSum | Enclosure | float
    nodes: tuple[Distribution, ...] | None = None
    factors: tuple[Distribution, ...] | None = None


NOTHING = Sums(Fraction(0), -math.inf)


def sum_product(tree: BucketTree, *, marginals: bool, exact: bool | None = None) -> Sums:
    """Exact where the weights are rational and it is quick, unless `exact` decides."""
    if marginals:
        tree.require_second_pass()
    if exact and not tree.graph.has_rational_weights:
        raise InputError("Z is exact only for rational weights, and this model has energies")
    if exact or (exact is None and _exact_work(tree, marginals) < _EXACT_WORK):
        tree.require(_MAX_OBJECTS, " for exact arithmetic")
        return _sums(tree, Integers(), marginals)
    with ctx.workprec(_BITS + max(map(_energy_bits, tree.graph.factors), default=0)):
        for floats in (Doubles, WideDoubles) if tree.entries > _BALL_ENTRIES else ():
            with suppress(FloatingPointError), np.errstate(all="raise"):
                return _sums(tree, floats(), marginals)
        tree.require(_MAX_OBJECTS, " for weights so far apart")
        return _sums(tree, Balls(), marginals)


def _exact_work(tree: BucketTree, marginals: bool) -> float:
    if not tree.graph.has_rational_weights:
        return math.inf
    bits = len(tree.sizes) + sum(weight_bits(f) for f in tree.graph.factors if not f.structured)
    if marginals:
        outputs = sum(factor.size for factor in tree.graph.factors)
        return (
            tree.entries * (1 + math.pow(bits / 2000, 1.5))
            + min(outputs, 2**60) * (bits / 1000) ** 2
        )
    return tree.entries * (0.3 + bits / 10_000)


def weight_bits(factor: Factor) -> int:
    """Of the largest weight, once the table is scaled to integers."""
    weights = factor.weights or ()
    return math.ceil(max(weights) * math.lcm(*{w.denominator for w in weights})).bit_length()


def _energy_bits(factor: Factor) -> int:
    """e^x loses as many bits as x has before the point."""
    energies = () if isinstance(factor, WeightTable) else factor.energies
    return max((int(e).bit_length() for e in energies if isinstance(e, Fraction)), default=0)


def _sums(tree: BucketTree, numbers: Arithmetic, marginals: bool) -> Sums:
    places = [tree.positions(index) for index in range(len(tree.scopes))]
    factors = tree.graph.factors
    tables = [numbers.table(f)[at.ravel()] for f, at in zip(factors, places, strict=True)]

    def eliminate(table: Array) -> Array:
        return numbers.message(numbers.sum(table, 0))

    messages = tree.upward(tables, numbers.one, numbers.times, eliminate, keep=marginals)
    total = numbers.value(messages[-1].item())
    if total == 0:
        return NOTHING
    z, log_z = _with_logarithm(total)
    if not marginals:
        return Sums(z, log_z)
    beliefs = dict(_downward(tree, numbers, tables, messages))
    nodes = (
        _distribution(numbers, beliefs[(v,) if v in tree.sizes else ()], states, size)
        for v, (states, size) in enumerate(zip(tree.domains, tree.graph.sizes, strict=True))
    )
    joint = (
        _distribution(numbers, beliefs[scope], at, factor.size)
        for scope, at, factor in zip(tree.scopes, places, factors, strict=True)
    )
    return Sums(z, log_z, tuple(nodes), tuple(joint))


def _with_logarithm(total: fmpq | arb) -> tuple[Fraction | Enclosure | None, LogSum | Enclosure]:
    if isinstance(total, fmpq):
        return rational(total), ln(total)
    logarithm = total.log()
    return Enclosure.of(total) if abs(logarithm) < _MAX_LOG else None, Enclosure.of(logarithm)


def _downward(
    tree: BucketTree, numbers: Arithmetic, tables: Sequence[Array], messages: list[Any]
) -> Iterator[tuple[Scope, Array]]:
    """Marginals, each up to a constant, of every variable and of every factor's scope."""
    for index in reversed(range(len(tree.buckets))):
        bucket = tree.buckets[index]
        parts = tree.gathered(bucket, tables, messages)
        if bucket.separator:  # by now the message from the parent has replaced the one to it
            parts.append(messages[index].reshape(tree.shape(bucket.separator, bucket.variables)))
        messages[index] = None
        if not bucket.variables:
            yield (), numbers.one
            continue
        belief = tree.combined(bucket, parts, numbers.one, numbers.times)
        wanted = {bucket.variables[:1], *(tree.scopes[a] for a in bucket.factors)}
        separators = {tree.buckets[child].separator for child in bucket.children}
        axes = {variable: axis for axis, variable in enumerate(bucket.variables)}
        scopes = sorted(wanted | separators, key=lambda scope: [axes[v] for v in scope])
        summed = dict(_marginalized(numbers, belief, bucket.variables, scopes))
        for child in bucket.children:
            sent = messages[child]
            mine = summed[tree.buckets[child].separator].reshape(sent.shape)
            messages[child] = numbers.message(numbers.over(mine, sent))
        yield from ((scope, summed[scope]) for scope in wanted)


def _marginalized(
    numbers: Arithmetic, table: Array, variables: Scope, scopes: list[Scope]
) -> Iterator[tuple[Scope, Array]]:
    """The table summed down to each scope. Halving the list shares most of the work."""
    needed = set().union(*scopes)
    for axis, variable in enumerate(variables):
        if variable not in needed and table.shape[axis] > 1:
            table = numbers.sum(table, axis)
    if len(scopes) == 1:
        yield scopes[0], table
        return
    for half in scopes[: len(scopes) // 2], scopes[len(scopes) // 2 :]:
        yield from _marginalized(numbers, table, variables, half)


def _distribution(numbers: Arithmetic, belief: Array, places: Indices, size: int) -> Distribution:
    entries = belief.ravel().tolist()
    if isinstance(numbers, Integers):
        tops = np.zeros(size, dtype=object)
        tops[places.ravel()] = list(map(int, entries))
        return Vector(tops, tops.sum())
    balls = list(map(numbers.value, entries))
    total, found = sum(balls), [Enclosure(Fraction(0), Fraction(0))] * size
    alone = sum(not ball.is_zero() for ball in balls) == 1
    for place, ball in zip(places.ravel().tolist(), balls, strict=True):
        if not ball.is_zero():
            found[place] = _probability(arb(1) if alone else ball / total)
    return tuple(found)


def _probability(ball: arb) -> Enclosure:
    if ball < arb((1, -20_000)):
        return Enclosure(Fraction(0), _TINY)
    lower, upper = Enclosure.of(ball).bounds()
    return Enclosure(lower, min(upper, Fraction(1)))
