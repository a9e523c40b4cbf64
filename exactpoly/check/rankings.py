"""Lower bounds on pseudoweights: from LPs on the cone, and from a quadratic form."""

import operator
from fractions import Fraction
from itertools import product
from typing import Any

from .codes import Checks, Point
from .cuts import Cut, bound
from .faces import Moves, closure
from .grammar import index, indices, items, rational, record, require

MAX_FORM = 1100


def ranking_bound(n: int, moves: Moves, cuts: list[Cut], tree: Any) -> tuple[Fraction, Fraction]:
    """A slope s and a w such that each x of the cone has an entry t with sum(x) >= s E + w t.

    E is the sum of the amounts by which entries exceed t.
    """
    given, branches, leaves = record(tree, "slope", "branches", "leaves")
    slope, bounds, rankings = rational(given), [], []
    conic = [cut if cut.bound == 0 else Cut((), (), 0) for cut in cuts]
    for leaf in items(leaves):
        ranking, proof = record(leaf, "bits", "proof")
        require(indices(ranking, n), "a ranking is empty")
        *larger, last = ranking
        costs, box = [slope.denominator] * n, list[Any]([(0, 1)] * n)
        for bit in larger:
            costs[bit], box[bit] = slope.denominator - slope.numerator, (1, None)
        box[last] = (1, 1)
        least = bound(Point(costs, slope.denominator), box, conic, proof)
        bounds.append(least + slope * len(larger))
        rankings.append((*sorted(larger), last))
    tops = [tuple(sorted(indices(branch, n))) for branch in items(branches)]
    require(n and () in tops and max(map(len, tops)) < n, "the rankings have no start or no end")
    branched, ranked = closure(tops, moves), closure(rankings, moves, marked=1)
    for top, bit in product(tops, range(n)):
        covered = bit in top or (*top, bit) in ranked or tuple(sorted((*top, bit))) in branched
        require(covered, "a ranking is left out")
    return slope, min(bounds)


def verify_form(n: int, checks: Checks, proof: Any, goal: Fraction) -> None:
    """Require that sum(x)^2 >= goal sum(x^2) on the cone.

    The difference must be a multiple of each check's sum^2 - 2 sum of squares, plus squares, plus a
    form whose diagonal outweighs its negative entries. None of those is negative on the cone.
    """
    given, factor, divisor = record(proof, "multiplier", "factor", "scale")
    multiplier, square = rational(given), index(divisor, 2**64) ** 2
    rows = [items(row) for row in items(factor, n)]
    require(all(type(entry) is int for row in rows for entry in row), "a factor holds integers")
    require(n <= MAX_FORM and multiplier >= 0 and square, "the quadratic form is out of range")
    one = goal.denominator * multiplier.denominator
    step, columns = int(multiplier * one), [0] * n
    for number, bits in enumerate(checks):
        for bit in bits:
            columns[bit] |= 1 << number
    for bit, (column, row) in enumerate(zip(columns, rows, strict=True)):
        entries = [
            (one - step * (column & shared).bit_count()) * square
            - one * sum(map(operator.mul, row, other))
            for shared, other in zip(columns, rows, strict=True)
        ]
        diagonal = entries.pop(bit) + (2 * step * column.bit_count() - goal * one) * square
        require(
            diagonal + sum(e for e in entries if e < 0) >= 0, "the quadratic form is not proved"
        )
