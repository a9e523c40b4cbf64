"""Odd-set inequalities of checks and of their sums, and the bounds that their multiples prove."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from .codes import Checks, Point
from .grammar import index, indices, items, record, require, scaled


class Cut(NamedTuple):
    """The sum over `plus`, less the sum over `minus`, is at most `bound`."""

    plus: Sequence[int]
    minus: Sequence[int]
    bound: int


def summed(rows: Any, checks: Checks, syndrome: list[int]) -> tuple[list[int], int]:
    """The bits and the parity of a sum of checks, which every codeword satisfies."""
    bits, parity = set[int](), 0
    for row in indices(rows, len(checks)):
        bits.symmetric_difference_update(checks[row])
        parity ^= syndrome[row]
    return sorted(bits), parity


def odd_set(given: Any, bits: list[int], parity: int) -> Cut:
    plus = indices(given, max(bits, default=0) + 1)
    minus = sorted(set(bits).difference(plus))
    require(len(plus + minus) == len(bits) and len(plus) % 2 != parity, "a cut is no odd set")
    return Cut(plus, minus, len(plus) - 1)


def bound(
    costs: Point, box: Sequence[Any], cuts: list[Cut], proof: Any, given: Cut | None = None
) -> Fraction:
    """At most the cost of any point that satisfies the cuts, with each bit between two ends.

    An upper end of None is infinite. The proof names the `given` cut by null.
    """
    numbers, multipliers = record(proof, "cuts", "multipliers")
    tops, one = scaled(multipliers, len(items(numbers)))
    require(min(tops, default=0) >= 0, "a multiplier is negative")
    left, total = [cost * one for cost in costs.tops], 0
    for number, top in zip(numbers, tops, strict=True):
        cut = given if given and number is None else cuts[index(number, len(cuts))]
        share = top * costs.one
        total -= share * cut.bound
        for bit in cut.plus:
            left[bit] += share
        for bit in cut.minus:
            left[bit] -= share
    ends = [(cost, ends[-1] if cost < 0 else ends[0]) for cost, ends in zip(left, box, strict=True)]
    require(all(end is not None for _, end in ends), "a proof bounds nothing")
    return Fraction(total + sum(cost * end for cost, end in ends), one * costs.one)
