"""The search for pseudocodewords of low weight.

Among the points of the cone with sum 1, a low AWGN weight is a large sum of squares, and a low BSC
weight a large sum of the few largest entries. Both are convex, so maximising a tangent never does
harm, and ends on an extreme ray.
"""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from exactpoly.analysis.cuts import Cut
from exactpoly.analysis.program import CuttingProgram
from exactpoly.decoding.parity import ParityChecks
from exactpoly.decoding.pseudoweights import pseudoweights
from exactpoly.exact.integers import Floats
from exactpoly.exact.vectors import Vector
from exactpoly.lp.highs import VISIBLE
from exactpoly.running import Deadline

_STEPS = 30


def weight(kind: str, point: Vector) -> Fraction:
    """Of a nonzero point of the cone."""
    return Fraction(getattr(pseudoweights(point), kind))


def search(
    checks: ParityChecks,
    kind: str,
    seed: int,
    deadline: Deadline,
    task: tuple[Sequence[int], Fraction],
) -> Vector | None:
    """The lightest point that these numbered trials find below the given weight."""
    (trials, least), n, best = task, checks.code.n, None
    program = CuttingProgram(checks, deadline, cone=True)
    for trial in trials:
        program.restart()
        program.add([Cut(None, tuple(range(n)), (), 1)])
        rewards, reached = _start(checks, np.random.default_rng([seed, trial])), np.inf
        for _ in range(_STEPS):
            program.set_costs(Vector(np.rint(rewards / rewards.max() * -(2**30)).astype(np.int64)))
            point = program.propose()
            if point is None or point.sum() < 0.5:
                break
            previous, (reached, rewards) = reached, _tangent(kind, point / point.sum())
            if reached < least - VISIBLE and reached > previous - VISIBLE:
                exact = program.solve(Fraction(0))[1]
                if exact is not None and any(exact) and weight(kind, exact) < least:
                    best, least = exact, weight(kind, exact)
            if reached > previous - VISIBLE:
                break
    return best


def _start(checks: ParityChecks, random: np.random.Generator) -> Floats:
    """Rewards for a few bits that are close to each other in the Tanner graph."""
    code, rewards = checks.code, np.zeros(checks.code.n)
    chosen = [int(random.integers(code.n))]
    for _ in range(random.integers(1, 8)):
        if column := code.columns[random.choice(chosen)]:
            chosen.append(int(random.choice(code.checks[random.choice(column)])))
    rewards[chosen] = 1 + random.random(len(chosen))
    return rewards


def _tangent(kind: str, point: Floats) -> tuple[float, Floats]:
    """The weight of a point with sum 1, and the rewards that lead to lighter ones."""
    if kind == "awgn":
        return 1 / float(point @ point), point
    order, shares = np.argsort(-point), np.zeros(len(point))
    before = point[order].cumsum() - point[order]
    shares[order] = ((0.5 - before) / np.maximum(point[order], VISIBLE)).clip(0, 1)
    return 2 * float(shares.sum()), shares
