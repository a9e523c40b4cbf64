"""The result of `distance`."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from exactpoly.analysis.cuts import CutTable
from exactpoly.analysis.eigenvalues import EigenvalueBound
from exactpoly.analysis.faces import CheckFaces
from exactpoly.analysis.rankings import RankingTree
from exactpoly.analysis.symmetry import Permutations
from exactpoly.exact.reals import Enclosure, Extended
from exactpoly.exact.vectors import Vector
from exactpoly.models.codes import Code
from exactpoly.report.json import extended, real
from exactpoly.report.table import Cell, Table
from exactpoly.results import Certificate, Fields, Result, Standing

Proof = RankingTree | EigenvalueBound | Sequence[CheckFaces] | None

_NAMES = {
    "fractional_distance": "fractional distance",
    "max_fractional": "max-fractional weight",
    "awgn": "AWGN pseudoweight",
    "bsc": "BSC pseudoweight",
}


@dataclass(frozen=True)
class Minimum:
    """A least weight. It is at least `proved`, and at most `upper`, the weight of the `witness`."""

    proved: Extended
    upper: Extended
    witness: Vector | None
    method: str
    proof: Proof = field(default=None, repr=False)
    enumerated: bool = False  # no ray of the cone is lighter than the witness

    @property
    def lower(self) -> Extended:
        return self.upper if self.enumerated else self.proved

    @property
    def value(self) -> Extended | Enclosure:
        return self.upper if self.lower == self.upper else Enclosure(self.lower, self.upper)

    @property
    def standing(self) -> Standing:
        if self.proved == self.upper:
            return Standing.CERTIFIED
        return Standing.EXACT if self.enumerated else Standing.BRACKET


@dataclass(frozen=True)
class Distances(Result):
    """`minima` has ``fractional_distance``, ``max_fractional``, and the kinds asked for."""

    code: Code
    minima: Mapping[str, Minimum]
    symmetries: Permutations = field(repr=False)
    note: str = ""

    @property
    def fractional_distance(self) -> Extended | Enclosure:
        return self.minima["fractional_distance"].value

    @property
    def pseudoweights(self) -> dict[str, Extended | Enclosure]:
        return {kind: m.value for kind, m in self.minima.items() if kind != "fractional_distance"}

    @property
    def standing(self) -> Standing:
        return max((m.standing for m in self.minima.values()), key=list(Standing).index)

    def tables(self) -> Iterator[Table]:
        rows = [
            (_NAMES[kind], m.value, str(m.standing), m.method) for kind, m in self.minima.items()
        ]
        columns = "Minimum", "Value", "Standing", "Lower bound by"
        yield Table("Distances", columns, rows, self.note)
        witnesses: dict[str, Cell] = {
            _NAMES[kind]: _support(m.witness) for kind, m in self.minima.items() if m.witness
        }
        if witnesses:
            yield Table.of_facts("Witnesses (value: bits)", witnesses)

    def fields(self) -> Fields:
        distance = self.fractional_distance
        minima = {
            kind: {"lower": extended(m.lower), "upper": extended(m.upper), "witness": m.witness}
            | {"standing": m.standing, "method": m.method}
            for kind, m in self.minima.items()
        }
        return {
            "fractional_distance": None if isinstance(distance, Enclosure) else extended(distance),
            "pseudoweights": {kind: real(value) for kind, value in self.pseudoweights.items()},
            "minima": minima,
            "note": self.note or None,
        }

    def certificate(self) -> Certificate:
        table, claim, proofs = CutTable(), dict.fromkeys(_NAMES), dict.fromkeys(_NAMES)
        for kind, m in self.minima.items():
            bracket = {"lower": extended(m.proved), "upper": extended(m.upper)}
            claim[kind], proofs[kind] = bracket | {"witness": m.witness}, self._data(m.proof, table)
        evidence = {"symmetries": self.symmetries, "cuts": table.as_data(), **proofs}
        return Certificate("distance", self.code.as_data(), claim, evidence)

    def _data(self, proof: Proof, table: CutTable) -> object:
        if isinstance(proof, RankingTree):
            return proof.as_data(table)
        if isinstance(proof, EigenvalueBound):
            return proof.as_data()
        checks = self.code.checks
        return None if proof is None else [f.as_data(checks[f.check], table) for f in proof]


def _support(point: Vector) -> str:
    """The nonzero entries, grouped by value."""
    groups: dict[Fraction, list[str]] = {}
    for bit, entry in enumerate(point):
        groups.setdefault(entry, []).append(str(bit))
    groups.pop(Fraction(0), None)
    return "; ".join(f"{extended(v)}: {' '.join(groups[v])}" for v in sorted(groups, reverse=True))


NOTHING = Minimum(math.inf, math.inf, None, "the cone is the origin")
