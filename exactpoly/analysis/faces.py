"""The fractional distance: the least weight on a face of the polytope that misses the origin.

On a face x[i] = 1 the weight is at least the least max-fractional weight, which is known by then.
The other such faces are those of the odd sets with three or more bits. They are taken by size, and
a bound that holds for all supersets of a set spares them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from exactpoly.analysis.cuts import Combination, Cut, CutTable
from exactpoly.analysis.program import CuttingProgram
from exactpoly.analysis.symmetry import (
    MAX_SETS,
    Bits,
    Permutations,
    limited,
    representatives,
    stabilizer,
)
from exactpoly.decoding.geometry import Face
from exactpoly.decoding.parity import ParityChecks
from exactpoly.exact.vectors import Vector, zeros
from exactpoly.results import Fields
from exactpoly.running import Deadline


class Region(NamedTuple):
    """The face of the odd set `bits`; with `supersets`, also those of all larger odd sets."""

    bits: Bits
    supersets: bool

    def cut(self, check: Bits) -> Cut:
        """What all of its points satisfy."""
        if not self.bits:
            return Cut(None, (), check, -2)
        others = () if self.supersets else tuple(bit for bit in check if bit not in self.bits)
        return Cut(None, others, self.bits, 1 - len(self.bits))


@dataclass
class CheckFaces:
    """Proofs that no face of one check has a weight below `least`, which `point` has, if any."""

    check: int
    least: Fraction
    point: Vector | None = None
    symmetries: Permutations = ()  # they fix the check
    proofs: dict[Region, Combination] = field(default_factory=dict)

    def as_data(self, bits: Bits, table: CutTable) -> Fields:
        regions = [
            {**region._asdict(), "proof": table.proof(proof, region.cut(bits))}
            for region, proof in self.proofs.items()
        ]
        return {"check": self.check, "symmetries": self.symmetries, "regions": regions}


def bound_checks(
    checks: ParityChecks, deadline: Deadline, task: tuple[Sequence[tuple[int, bool]], Fraction]
) -> list[CheckFaces]:
    """For checks, each with whether a symmetry fixes it: prove the goal, or find a lighter face."""
    (batch, goal), program, done = task, CuttingProgram(checks, deadline), []
    for check, symmetric in batch:
        found, bits = CheckFaces(check, goal), checks.code.checks[check]
        program.restart()
        if not _settle(program, found, Region((), True)):
            found.symmetries = stabilizer(checks.code, check) if symmetric else ()
            sets = _listed(combinations(bits, 3))
            while sets:
                remaining = set()
                for first, orbit in representatives(sets, found.symmetries):
                    if first == bits or not _settle(program, found, Region(first, True)):
                        _settle(program, found, Region(first, False))
                        remaining |= orbit
                sets = _listed(_larger(remaining, bits))
        done.append(found)
        goal = found.least
    return done


def _settle(program: CuttingProgram, found: CheckFaces, region: Region) -> bool:
    """Try for a proof. A single face always gets one, if need be of a new least weight."""
    program.add([region.cut(program.checks.code.checks[found.check])])
    proof = program.reach(found.least)
    if proof is None and not region.supersets:
        proof, point = program.solve(found.least)
        if point is not None and (weight := sum(point, Fraction(0))) < found.least:
            found.least, found.point = weight, point
    if proof is not None:
        found.proofs[region] = proof
    program.remove(np.array([cut.checks is None for cut in program.cuts]))
    return proof is not None


def _larger(sets: set[Bits], bits: Bits) -> Iterator[Bits]:
    """The sets with two more bits, all of whose subsets of the given size are among `sets`."""
    for small in sorted(sets):
        for pair in combinations(bits[bits.index(small[-1]) + 1 :], 2):
            if sets.issuperset(combinations(small + pair, len(small))):
                yield small + pair


def _listed(sets: Iterator[Bits]) -> list[Bits]:
    limited(listed := list(islice(sets, MAX_SETS + 1)))
    return listed


def lighter_vertex(checks: ParityChecks, point: Vector) -> Vector:
    """From a nonzero point of the cone, out to the polytope's boundary, then down to a vertex."""
    point = Face(checks, zeros(len(point))).segment(point.primitive()).end
    while direction := (face := Face(checks, point)).direction():
        segment = face.segment(direction)
        point = min(segment.start, segment.end, key=sum)
    return point
