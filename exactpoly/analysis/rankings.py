"""Lower bounds on pseudoweights from LPs over the cone, one for each choice of the largest bits.

A *ranking* lists the largest entries of a point x. If t is the last of them, and the others exceed
it by E in all, its LP finds the largest w with ``sum(x) >= slope * E + w * t``. For rankings of one
bit that is the max-fractional weight. docs/certificates/distances.md derives the other bounds.
"""

from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import numpy as np

from exactpoly.analysis.cuts import Combination, CutTable
from exactpoly.analysis.program import CuttingProgram, batches
from exactpoly.analysis.symmetry import Bits, Permutations, limited, orbit
from exactpoly.decoding.parity import ParityChecks
from exactpoly.errors import LimitError
from exactpoly.exact.vectors import Vector
from exactpoly.results import Fields
from exactpoly.running import Deadline, progress
from exactpoly.workers import map_in_order

_UNBOUNDED = 2**20  # stands for no upper bound; a proof that leans on it is discarded


@dataclass(frozen=True)
class Ranked:
    bits: Bits
    bound: Fraction
    proof: Combination
    point: Vector | None = None  # that attains the bound


@dataclass(frozen=True)
class RankingTree:
    """Up to symmetry, each of the `branches` with any further bit is a branch or a leaf."""

    slope: Fraction
    branches: Sequence[Bits]
    leaves: Sequence[Ranked]

    @property
    def bound(self) -> Fraction:
        return min(leaf.bound for leaf in self.leaves)

    def as_data(self, table: CutTable) -> Fields:
        leaves = [{"bits": leaf.bits, "proof": table.proof(leaf.proof)} for leaf in self.leaves]
        return {"slope": self.slope, "branches": self.branches, "leaves": leaves}


def bound_bits(
    checks: ParityChecks, deadline: Deadline, task: tuple[Sequence[int], Fraction]
) -> list[Ranked]:
    """For each bit as the largest: prove the goal, or find a lower max-fractional weight."""
    (bits, goal), program, done = task, CuttingProgram(checks, deadline, cone=True), []
    for bit in bits:
        program.restart()
        _pose(program, (bit,), Fraction(0))
        proof, point = program.reach(goal), None
        if proof is None:
            proof, point = program.solve(goal)
        done.append(Ranked((bit,), program.bound(proof), proof, point))
        goal = min(goal, done[-1].bound)
    return done


def refined(
    checks: ParityChecks,
    moves: Permutations,
    slope: Fraction,
    goal: Fraction,
    budget: int,
    executor: Executor | None,
    deadline: Deadline,
) -> RankingTree | None:
    """Lengthen the weakest ranking, until the goal is reached or `budget` LPs are solved."""
    solve = partial(_bound_rankings, checks, slope, goal, deadline)
    leaves: list[Ranked] = []
    branches: list[Bits] = [()]
    best, branched, ranked = None, set[Bits](), set[Bits]()
    with suppress(LimitError), progress("Bounding", budget) as advance:
        while len(top := branches[-1]) < checks.code.n:
            branched |= orbit(top, moves)
            fresh = []
            for ranking in ((*top, bit) for bit in range(checks.code.n) if bit not in top):
                if ranking not in ranked and tuple(sorted(ranking)) not in branched:
                    fresh.append(ranking)
                    ranked |= orbit(ranking, moves, marked=1)
                    limited(ranked)
            if (budget := budget - len(fresh)) < 0:
                break
            for batch in map_in_order(solve, batches(fresh, 64), executor, deadline):
                if batch is None:
                    return best
                leaves += batch
                advance(len(batch))
            leaves = [leaf for leaf in leaves if tuple(sorted(leaf.bits)) not in branched]
            weakest = min(leaves, key=lambda leaf: leaf.bound)
            if best is None or weakest.bound > best.bound:
                best = RankingTree(slope, tuple(branches), tuple(leaves))
            if best.bound >= goal:
                break
            branches.append(tuple(sorted(weakest.bits)))
    return best


def _bound_rankings(
    checks: ParityChecks, slope: Fraction, goal: Fraction, deadline: Deadline, batch: Sequence[Bits]
) -> list[Ranked] | None:
    """None if one of them has no bound."""
    program, done = CuttingProgram(checks, deadline, cone=True), []
    for bits in batch:
        _pose(program, bits, slope)
        constant = slope * (len(bits) - 1)
        below = program.propose(goal - constant) is not None
        proof = program.rounded()
        if _leans(program, proof) or not (below or program.bound(proof) >= goal - constant):
            proof = program.solve(goal - constant)[0]
            if _leans(program, proof):
                return None
        done.append(Ranked(bits, program.bound(proof) + constant, proof))
    return done


def _pose(program: CuttingProgram, ranking: Bits, slope: Fraction) -> None:
    """Scale the point so that the last bit of the ranking is 1."""
    lower, larger = np.zeros((2, len(program.costs)), dtype=np.int64)
    lower[list(ranking)], larger[list(ranking[:-1])] = 1, 1
    program.set_costs(Vector(slope.denominator - slope.numerator * larger, slope.denominator))
    program.set_box(lower, np.where(larger, _UNBOUNDED, 1))


def _leans(program: CuttingProgram, proof: Combination) -> bool:
    return bool((proof.reduced(program.costs)[0].numerators[program.upper > 1] < 0).any())
