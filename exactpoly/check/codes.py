"""Codes, and the parity polytopes of their checks."""

from fractions import Fraction
from itertools import accumulate
from typing import Any, NamedTuple

from .grammar import index, indices, items, record, require, scaled, tag
from .linear import SparseRow, has_rank

MAX_LENGTH = 10**7

Checks = list[list[int]]


class Point(NamedTuple):
    """Integers over one positive denominator, in lowest terms."""

    tops: list[int]
    one: int


def read_code(model: Any) -> tuple[int, Checks]:
    """The length of a `code` model, and the bits of each of its checks."""
    tag(model, "type", "code")
    _, length, rows = record(model, "type", "n", "checks")
    n = index(length, MAX_LENGTH + 1)
    checks = [indices(row, n) for row in items(rows)]
    require(all(bits == sorted(bits) for bits in checks), "a check's bits must increase")
    return n, checks


def read_point(value: Any, n: int) -> Point:
    return Point(*scaled(value, n))


def cheapest_pattern(weights: list[int], parity: int) -> tuple[int, list[bool]]:
    """The least weight of a 0/1 pattern of this parity, on at least one bit, and such a pattern."""
    ones = [weight < 0 for weight in weights]
    if sum(ones) % 2 != parity:
        sizes = list(map(abs, weights))
        ones[sizes.index(min(sizes))] ^= True
    return sum(weight for weight, one in zip(weights, ones, strict=True) if one), ones


def nearest_odd_set(bits: list[int], parity: int, point: Point) -> tuple[int, SparseRow]:
    """The least slack of a check's odd-set inequalities, times `point.one`, and its gradient.

    Each says that the l1 distance to a pattern of the wrong parity is at least 1.
    """
    values = [point.tops[bit] for bit in bits]
    extra, ones = cheapest_pattern([point.one - 2 * value for value in values], 1 - parity)
    gradient = {bit: -1 if one else 1 for bit, one in zip(bits, ones, strict=True)}
    return sum(values) + extra - point.one, gradient


def in_polytope(checks: Checks, point: Point, syndrome: list[int] | None = None) -> bool:
    return all(0 <= top <= point.one for top in point.tops) and all(
        nearest_odd_set(bits, parity, point)[0] >= 0 if bits else parity == 0
        for bits, parity in zip(checks, syndrome or [0] * len(checks), strict=True)
    )


def determines(equations: list[SparseRow], unknown: set[int]) -> bool:
    """Whether the equations leave at most one choice for these bits, once the others are known."""
    rows = [{bit: entry for bit, entry in row.items() if bit in unknown} for row in equations]
    return has_rank(rows, len(unknown))


def fractional_bits(point: Point) -> set[int]:
    return {bit for bit, top in enumerate(point.tops) if 0 < top < point.one}


def is_vertex(checks: Checks, point: Point) -> bool:
    nearest = [nearest_odd_set(bits, 0, point) for bits in checks if bits]
    tight = [gradient for slack, gradient in nearest if slack == 0]
    return in_polytope(checks, point) and determines(tight, fractional_bits(point))


def in_cone(checks: Checks, tops: list[int]) -> bool:
    local = ([tops[bit] for bit in bits] for bits in checks if bits)
    return all(top >= 0 for top in tops) and all(2 * max(row) <= sum(row) for row in local)


def is_extreme_ray(checks: Checks, tops: list[int]) -> bool:
    """Whether the tight inequalities of the cone fix the whole support, given one bit of it."""
    support = {bit for bit, top in enumerate(tops) if top}
    tight = []
    for bits in filter(None, checks):
        heaviest = max(bits, key=tops.__getitem__)
        if 2 * tops[heaviest] == sum(tops[bit] for bit in bits):
            tight.append(dict.fromkeys(bits, 1) | {heaviest: -1})
    return bool(support) and in_cone(checks, tops) and determines(tight, support - {min(support)})


def pseudoweights(tops: list[int]) -> dict[str, Fraction]:
    """Of a nonzero point with no negative entry."""
    entries = sorted(filter(None, tops), reverse=True)
    total = sum(entries)
    whole = sum(2 * partial < total for partial in accumulate(entries))
    return {
        "awgn": Fraction(total**2, sum(entry**2 for entry in entries)),
        "bsc": 2 * whole + Fraction(total - 2 * sum(entries[:whole]), entries[whole]),
        "bec": Fraction(len(entries)),
        "max_fractional": Fraction(total, entries[0]),
    }
