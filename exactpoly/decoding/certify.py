"""What a point is to a code: a codeword, a fractional vertex, another feasible point, or none."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction
from typing import Any

import numpy as np

from exactpoly.decoding.cone import in_cone, splitting_direction
from exactpoly.decoding.geometry import Face, Segment, violated_inequality
from exactpoly.decoding.parity import Inequality, ParityChecks
from exactpoly.decoding.pseudoweights import Pseudoweights, pseudoweights
from exactpoly.decoding.snapping import distance, nearby_vertex
from exactpoly.errors import InputError
from exactpoly.exact.rationals import in_order
from exactpoly.exact.vectors import Vector, VectorLike, from_floats, vector
from exactpoly.models.codes import Code, CodeLike, as_code
from exactpoly.report.table import Cell, Table
from exactpoly.results import Certificate, Fields, Result, Standing
from exactpoly.running import Deadline


class PointVerdict(StrEnum):
    CODEWORD = "codeword"
    FRACTIONAL_VERTEX = "fractional-vertex"
    NON_VERTEX = "non-vertex"
    OUTSIDE = "outside"


_IN_WORDS = {
    PointVerdict.CODEWORD: "codeword",
    PointVerdict.FRACTIONAL_VERTEX: "fractional vertex",
    PointVerdict.NON_VERTEX: "in the fundamental polytope, but not a vertex",
    PointVerdict.OUTSIDE: "outside the fundamental polytope",
}


@dataclass(frozen=True)
class CertifiedPoint(Result):
    """A point's place in the fundamental polytope and cone, with the evidence."""

    code: Code
    point: Vector
    verdict: PointVerdict
    in_cone: bool
    minimal: bool  # it spans an extreme ray of the cone
    pseudoweights: Pseudoweights
    split: Vector | None  # a step within the cone, both ways, if the point is not minimal
    violated: Inequality | None = None  # outside
    segment: Segment | None = None  # non-vertex
    active: tuple[Inequality, ...] | None = None  # fractional vertex
    llrs: Vector | None = None  # under which a fractional vertex is the only optimum
    snapped_from: Vector | None = None
    suggestion: Vector | None = None  # a vertex that the point nearly is
    snap_failed: bool = False

    @property
    def standing(self) -> Standing:
        return Standing.CERTIFIED

    @property
    def distance(self) -> Fraction | None:
        """The largest change of an entry by snapping, made or suggested."""
        other = self.snapped_from or self.suggestion
        return None if other is None else distance(self.point, other)

    def tables(self) -> Iterator[Table]:
        facts: dict[str, Cell] = {"Verdict": _IN_WORDS[self.verdict], "Point": self.point}
        if self.snapped_from:
            facts["Snapping moved an entry by at most"] = float(self.distance or 0)
        facts |= self._reasons()
        facts |= {"In the fundamental cone": self.in_cone, "Minimal pseudocodeword": self.minimal}
        note = "Snapping found no vertex nearby; this is the point as given." * self.snap_failed
        if self.suggestion:
            facts["Nearby vertex"] = self.suggestion
            note = (
                f"No entry is further than about {float(self.distance or 0):.2g} from that vertex. "
                "If the point was rounded, certify the vertex with --snap (snap=True in Python)."
            )
        yield Table.of_facts("Certified point", facts, note)
        names, weights = ("AWGN", "BSC", "BEC", "max-fractional"), vars(self.pseudoweights).values()
        if all(weights):
            rows = [(name, w, float(w)) for name, w in zip(names, weights, strict=True)]
            yield Table("Pseudoweights", ("Kind", "Exact", "About"), rows)

    def _reasons(self) -> dict[str, Cell]:
        if broken := self.violated:
            where = (
                "Violated bound" if broken.check is None else f"Violated at check {broken.check}"
            )
            return {where: str(broken), "Its left side": broken.left_side(self.point)}
        if self.segment:
            ends = {"Lies between": self.segment.start, "and": self.segment.end}
            return {**ends, "Share of the first": self.segment.share}
        if self.active:
            sides = sum(entry in (0, 1) for entry in self.point)
            counts = f"{len(self.active)} odd-set inequalities and {sides} bounds"
            return {
                "Active constraints": f"{counts}, of rank {self.code.n}",
                "Only optimum for the LLRs": self.llrs,
            }
        return {}

    def fields(self) -> Fields:
        return {**self._claim(), **self._evidence()}

    def certificate(self) -> Certificate:
        return Certificate("pseudocodeword", self.code.as_data(), self._claim(), self._evidence())

    def _claim(self) -> Fields:
        return {
            "verdict": self.verdict,
            "point": self.point,
            "in_cone": self.in_cone,
            "minimal": self.minimal,
            "pseudoweights": vars(self.pseudoweights),
            "llrs": self.llrs,
            "snapped_from": self.snapped_from,
            "suggestion": self.suggestion,
            "distance": self.distance,
        }

    def _evidence(self) -> Fields:
        return {
            "violated": self.violated and vars(self.violated),
            "segment": self.segment and vars(self.segment),
            "active": self.active and [vars(inequality) for inequality in self.active],
            "split": self.split,
        }


def certify(
    code: CodeLike,
    point: VectorLike | Iterable[float],
    *,
    snap: bool = False,
    time_limit: float | None = None,
) -> CertifiedPoint:
    """Place a point in the code's fundamental polytope and cone.

    With `snap`, the point is the output of an inexact decoder and may hold floats. The vertex that
    it stands for is certified, or the point itself if no vertex is found within 1/100 of it.
    """
    deadline = Deadline(time_limit)
    checks = ParityChecks(as_code(code))
    given = as_point(checks.code, map(_exactly, in_order(point)) if snap else in_order(point))
    if snap:
        vertex = nearby_vertex(checks, given, deadline)
        if vertex and vertex != given:
            return replace(_place(checks, vertex, deadline), snapped_from=given)
    placed = _place(checks, given, deadline)
    if placed.verdict in (PointVerdict.CODEWORD, PointVerdict.FRACTIONAL_VERTEX):
        return placed
    if snap:
        return replace(placed, snap_failed=True)
    return replace(placed, suggestion=nearby_vertex(checks, given, deadline))


def as_point(code: Code, entries: VectorLike) -> Vector:
    point = vector(entries)
    if len(point) != code.n:
        raise InputError(f"the point has {len(point)} entries, but the code has {code.n} bits")
    return point


def _exactly(entry: Any) -> Any:
    """A float at its binary value. Anything else is left for `vector` to take or refuse."""
    finite = isinstance(entry, float | np.floating) and not math.isinf(entry)
    return from_floats(entry) if finite else entry


def _place(checks: ParityChecks, point: Vector, deadline: Deadline) -> CertifiedPoint:
    inside = in_cone(checks, point)
    on_ray = inside and bool(point.numerators.any())
    split = splitting_direction(checks, point, deadline) if on_ray else None
    minimal, weights = on_ray and split is None, pseudoweights(point)
    base = CertifiedPoint(
        checks.code, point, PointVerdict.CODEWORD, inside, minimal, weights, split
    )
    if violated := violated_inequality(checks, point):
        return replace(base, verdict=PointVerdict.OUTSIDE, violated=violated)
    if point.integral:
        return base
    face = Face(checks, point)
    if direction := face.direction(deadline):
        return replace(base, verdict=PointVerdict.NON_VERTEX, segment=face.segment(direction))
    llrs, _ = face.normal()
    return replace(base, verdict=PointVerdict.FRACTIONAL_VERTEX, active=face.active(), llrs=llrs)
