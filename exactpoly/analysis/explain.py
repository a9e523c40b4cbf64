"""Why a pseudocodeword exists, and how to be rid of it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from exactpoly.analysis.covers import Cover
from exactpoly.analysis.cuts import Cut
from exactpoly.analysis.redundancy import Reduction, doubts
from exactpoly.decoding.certify import as_point, certify
from exactpoly.decoding.geometry import violated_inequality
from exactpoly.decoding.parity import Inequality, ParityChecks
from exactpoly.errors import InputError, LimitError
from exactpoly.exact.rationals import rational_text
from exactpoly.exact.vectors import Vector, VectorLike
from exactpoly.models.codes import CodeLike, as_code
from exactpoly.report.table import Cell, Table
from exactpoly.results import Certificate, Fields, Result, Standing
from exactpoly.running import Deadline

_ORDERS = 20  # of elimination, tried for a redundant check
_SHOWN = 200  # entries of a table in text


@dataclass(frozen=True)
class RedundantCheck:
    """The sum of `checks`. The point exceeds the bound of its `inequality` by `violation`."""

    checks: tuple[int, ...]
    inequality: Inequality
    violation: Fraction

    @property
    def bits(self) -> tuple[int, ...]:
        return tuple(sorted(self.inequality.plus + self.inequality.minus))

    def as_data(self) -> Fields:
        named = {"checks": self.checks, "bits": self.bits, "odd_set": self.inequality.plus}
        return named | {"violation": self.violation}


@dataclass(frozen=True)
class Explanation(Result):
    """A cover of least degree that realises a point, and a check that cuts it off, if found."""

    cover: Cover
    redundant_check: RedundantCheck | None

    @property
    def standing(self) -> Standing:
        return Standing.CERTIFIED

    def tables(self) -> Iterator[Table]:
        cover, cut = self.cover, self.redundant_check
        facts: dict[str, Cell] = {"Point": cover.point, "Least degree of a cover": cover.degree}
        note = (
            "" if cut or cover.point.integral else "No redundant check that cuts it off was found."
        )
        if cut:
            facts |= {
                "Cut off by the sum of checks": cut.checks,
                "which requires": str(cut.inequality),
            }
            facts["Violated by"] = cut.violation
        yield Table.of_facts("Pseudocodeword", facts, note)
        rows = [
            (check, copies, word or "none")
            for check, words in enumerate(cover.local_codewords)
            if any(words)
            for word, copies in words.items()
        ]
        if rows:
            note = f"{len(rows) - _SHOWN} more rows are in the JSON output." * (len(rows) > _SHOWN)
            yield Table("Local codewords", ("Check", "Copies", "Bits at 1"), rows[:_SHOWN], note)
        if 1 < cover.degree <= _SHOWN / max(len(cover.base.edge_bits), 1):
            edges = ((check, bit) for check, bits in enumerate(cover.base.checks) for bit in bits)
            joined = [(*e, p) for e, p in zip(edges, cover.permutations, strict=True)]
            note = "In the codeword, the first copies of each bit are 1."
            yield Table("The cover", ("Check", "Bit", "Copies of the bit, in order"), joined, note)

    def fields(self) -> Fields:
        return {**self._claim(), **self.cover.as_data(), **self.cover.local_data()}

    def certificate(self) -> Certificate:
        model = self.cover.base.as_data()
        return Certificate("explanation", model, self._claim(), self.cover.as_data())

    def _claim(self) -> Fields:
        return {
            "point": self.cover.point,
            "degree": rational_text(self.cover.degree),
            "redundant_check": self.redundant_check and self.redundant_check.as_data(),
        }


def explain(
    code: CodeLike,
    point: VectorLike | Iterable[float],
    *,
    snap: bool = False,
    time_limit: float | None = None,
) -> Explanation:
    """Realise a point of the fundamental polytope in a graph cover, and try to cut it off.

    `snap` is as for `certify`. The time limit ends the search for a redundant check.

    >>> explain("example9", ["2/3"] * 3).cover.degree
    3
    """
    deadline, code = Deadline(time_limit), as_code(code)
    given: Any = certify(code, point, snap=True, time_limit=time_limit).point if snap else point
    checks, exact = ParityChecks(code), as_point(code, given)
    if violated := violated_inequality(checks, exact):
        raise InputError(
            f"the point is outside the fundamental polytope, so no cover has it: it violates "
            f"{violated}. Scale it down if it counts copies, or use --snap if it was rounded"
        )
    return Explanation(Cover.of(code, exact), _redundant_check(checks, exact, deadline))


def _redundant_check(
    checks: ParityChecks, point: Vector, deadline: Deadline
) -> RedundantCheck | None:
    """The one of least degree among those met."""
    fractional = np.flatnonzero([0 < entry < 1 for entry in point])
    sizes, random = doubts(point.floats())[fractional], np.random.default_rng(0)
    cuts: list[Cut] = []
    with suppress(LimitError):
        for noise in np.linspace(0, 1, _ORDERS if len(fractional) else 0):
            order = np.argsort(-sizes * (1 + noise * random.random(len(sizes))), kind="stable")
            if cuts := Reduction.of(checks, fractional[order], deadline).cuts(point):
                break
    if not cuts:
        return None
    rows, plus, minus, bound = min(cuts, key=lambda cut: len(cut.plus + cut.minus))
    inequality = Inequality(None, plus, minus, bound)
    return RedundantCheck(rows or (), inequality, inequality.left_side(point) - bound)
