"""The decoding LP of one frame, and what edge weights prove about it.

Weights split the cost into one term per check and one per bit. The minima of the terms add up to
a lower bound, and a point that attains the bound minimises every term.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from typing import Any, NamedTuple

from .codes import Checks, Point, cheapest_pattern, determines, in_polytope, read_point
from .grammar import items, require


class Frame(NamedTuple):
    checks: Checks
    syndrome: list[int]
    costs: Point
    known: dict[int, int]  # the bits that are fixed, and their values


def read_frame(n: int, checks: Checks, llrs: Any, syndrome: Any) -> Frame:
    given = list(enumerate(items(llrs, n)))
    known = {bit: int(llr == "-inf") for bit, llr in given if llr in ("inf", "-inf")}
    costs = read_point(["0" if bit in known else llr for bit, llr in given], n)
    parities = ["0"] * len(checks) if syndrome is None else items(syndrome, len(checks))
    require(all(parity in ("0", "1") for parity in parities), "a syndrome is zeros and ones")
    return Frame(checks, list(map(int, parities)), costs, known)


def cost(frame: Frame, point: Point) -> Fraction | float:
    """Infinite for an infeasible point."""
    agrees = all(point.tops[bit] == value * point.one for bit, value in frame.known.items())
    if not (agrees and in_polytope(frame.checks, point, frame.syndrome)):
        return math.inf
    total = sum(c * x for c, x in zip(frame.costs.tops, point.tops, strict=True))
    return Fraction(total, frame.costs.one * point.one)


def lower_bound(frame: Frame, weights: Point) -> Fraction | float:
    total = 0
    for bits, parity, local in _by_check(frame, weights):
        if bits:
            total += cheapest_pattern(local, parity)[0] * frame.costs.one
        elif parity:
            return math.inf
    for bit, left in enumerate(_left_on_bits(frame, weights)):
        total += left * frame.known.get(bit, left < 0)
    return Fraction(total, frame.costs.one * weights.one)


def is_only_optimum(frame: Frame, weights: Point) -> bool:
    """Whether at most one point minimises every term."""
    left = _left_on_bits(frame, weights)
    unknown = {bit for bit, cost in enumerate(left) if cost == 0} - frame.known.keys()
    equations = []
    for bits, parity, local in _by_check(frame, weights):
        # Cheapest patterns follow the weights' signs, but for bits of weight 0. If there are none
        # and the parity is wrong, they flip one of the lightest bits.
        wrong = sum(weight < 0 for weight in local) % 2 != parity
        lightest = min(map(abs, local)) if wrong else 0
        loose = [(b, w) for b, w in zip(bits, local, strict=True) if abs(w) == lightest]
        unknown.difference_update(b for b, w in zip(bits, local, strict=True) if abs(w) > lightest)
        if lightest:
            equations.append({bit: weight // lightest for bit, weight in loose})
        elif len(loose) <= 2:  # one bit follows from the parity; two are equal or opposite
            equations.append(
                dict(zip((b for b, _ in loose), (1, 1 if wrong else -1), strict=False))
            )
    return determines(equations, unknown)


def _by_check(frame: Frame, weights: Point) -> Iterator[tuple[list[int], int, list[int]]]:
    remaining = iter(weights.tops)
    for bits, parity in zip(frame.checks, frame.syndrome, strict=True):
        yield bits, parity, list(islice(remaining, len(bits)))


def _left_on_bits(frame: Frame, weights: Point) -> list[int]:
    """Each bit's cost less its edges' weights, over the product of the two denominators."""
    left = [top * weights.one for top in frame.costs.tops]
    for bits, _, local in _by_check(frame, weights):
        for bit, weight in zip(bits, local, strict=True):
            left[bit] -= weight * frame.costs.one
    return left
