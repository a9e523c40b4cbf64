"""The results of LP decoding, for one frame and for many."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from exactpoly.decoding.observations import Observation
from exactpoly.exact.vectors import Vector
from exactpoly.models.codes import Code
from exactpoly.report.table import Cell, Table
from exactpoly.results import Certificate, Fields, Result, Standing


@dataclass(frozen=True)
class Decoding(Result):
    """One frame's LP optimum. `point` and `value` are None if no point is feasible."""

    code: Code
    observation: Observation
    weights: Vector  # the reparameterisation that proves the result, edge by edge
    point: Vector | None = None
    value: Fraction | None = None
    other: Vector | None = None  # a second optimum, if there is one

    @property
    def status(self) -> Literal["optimal", "infeasible"]:
        return "infeasible" if self.point is None else "optimal"

    @property
    def integral(self) -> bool:
        return self.point is not None and self.point.integral

    @property
    def unique(self) -> bool:
        return self.point is not None and self.other is None

    @property
    def success(self) -> bool:
        """Whether the only optimum is integral, which makes it the only most likely word."""
        return self.integral and self.unique

    @property
    def outcome(self) -> Literal["success", "fractional", "tie", "infeasible"]:
        if self.unique:
            return "success" if self.integral else "fractional"
        return "infeasible" if self.point is None else "tie"

    @property
    def standing(self) -> Standing:
        return Standing.CERTIFIED

    def facts(self) -> dict[str, Cell]:
        return {"Outcome": self.outcome, "Value": self.value, "Point": self.point}

    def tables(self) -> Iterator[Table]:
        tie = {"Another optimum": self.other} if self.other else {}
        yield Table.of_facts("LP decoding", self.facts() | tie)

    def answer(self) -> Fields:
        names = ("status", "value", "point", "integral", "unique")
        return {name: getattr(self, name) for name in names}

    def fields(self) -> Fields:
        return {**self.answer(), "success": self.success, "other": self.other}

    def certificate(self) -> Certificate:
        return Decodings(self.code, (self,)).certificate()


@dataclass(frozen=True)
class Decodings(Result):
    """Frames in the order given; if not `complete`, the time limit left later ones undecoded."""

    code: Code
    frames: Sequence[Decoding]
    complete: bool = True

    @property
    def standing(self) -> Standing:
        return Standing.CERTIFIED if self.complete else Standing.INCOMPLETE

    def tables(self) -> Iterator[Table]:
        if len(self.frames) == 1 and self.complete:
            yield from self.frames[0].tables()
            return
        counts = Counter(frame.outcome for frame in self.frames)
        note = ", ".join(f"{outcome}: {count}" for outcome, count in counts.most_common())
        if not self.complete:
            note += "; the time limit passed before the remaining frames"
        rows = ((number, *frame.facts().values()) for number, frame in enumerate(self.frames))
        yield Table("LP decoding", ("Frame", "Outcome", "Value", "Point"), rows, note)

    def fields(self) -> Fields:
        return {"frames": (frame.fields() for frame in self.frames), "complete": self.complete}

    def certificate(self) -> Certificate:
        # Callables, so that frames are written one by one, as often as the certificate is saved.
        claim = {"frames": lambda: map(_claim, self.frames)}
        evidence = {"frames": lambda: map(_evidence, self.frames)}
        return Certificate("decoding", self.code.as_data(), claim, evidence)


def _claim(frame: Decoding) -> Fields:
    given = frame.observation
    return {"llrs": given.texts(), "syndrome": given.syndrome, **frame.answer()}


def _evidence(frame: Decoding) -> Fields:
    return {"weights": frame.weights, "other": frame.other}
