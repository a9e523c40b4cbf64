"""The results of LP decoding, for one frame and for many."""

import pickle
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, islice
from tempfile import TemporaryFile
from typing import IO, ClassVar, Literal
from weakref import finalize

from exactpoly.decoding.explanation import bound_proof
from exactpoly.decoding.observations import Observation, batches
from exactpoly.errors import TimeLimitError
from exactpoly.exact.vectors import Vector
from exactpoly.models.codes import Code
from exactpoly.report.table import Cell, Table
from exactpoly.results import Certificate, Fields, Result, Standing


@dataclass(frozen=True)
class Decoding(Result):
    """One frame's LP optimum. `point` and `value` are None if no point is feasible."""

    kind: ClassVar[str] = "decoding"  # of certificate
    title: ClassVar[str] = "LP decoding"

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
        yield Table.of_facts(self.title, self.facts() | tie)
        if self.point is not None:
            yield from bound_proof(self.code, self.observation, self.weights)

    def answer(self) -> Fields:
        names = ("status", "value", "point", "integral", "unique")
        return {name: getattr(self, name) for name in names}

    def fields(self) -> Fields:
        return {**self.answer(), "success": self.success, "other": self.other}

    def certificate(self) -> Certificate:
        return Decodings(self.code, (self,), frame_type=type(self)).certificate()

    def claim(self) -> Fields:
        given = self.observation
        return {"llrs": given.texts(), "syndrome": given.syndrome, **self.answer()}

    def evidence(self) -> Fields:
        return {"weights": self.weights, "other": self.other}


class _Listing(Result):
    """Frames in the order given; if not `complete`, the time limit left later ones undecoded.

    A stream knows that only at its end, so whatever depends on it is passed on as a callable.
    """

    code: Code
    complete: bool
    frame_type: type[Decoding]

    @abstractmethod
    def __iter__(self) -> Iterator[Decoding]: ...

    @property
    def standing(self) -> Standing:
        return Standing.CERTIFIED if self.complete else Standing.INCOMPLETE

    def tables(self) -> Iterator[Table]:
        frames, counts = iter(self), Counter[str]()
        head = list(islice(frames, 2))
        if len(head) == 1 and self.complete:
            yield from head[0].tables()
            return

        def rows() -> Iterator[Sequence[Cell]]:
            for number, frame in enumerate(chain(head, frames)):
                counts[frame.outcome] += 1
                yield number, *frame.facts().values()

        def note() -> str:
            totals = ", ".join(f"{outcome}: {count}" for outcome, count in counts.most_common())
            return totals + ("" if self.complete else "; stopped before the remaining frames")

        columns = ("Frame", *(head[0].facts() if head else ()))
        yield Table(self.frame_type.title, columns, rows(), note)

    def fields(self) -> Fields:
        return {"frames": (frame.fields() for frame in self), "complete": lambda: self.complete}

    def certificate(self) -> Certificate:
        claim = {"frames": lambda: (frame.claim() for frame in self)}
        evidence = {"frames": lambda: (frame.evidence() for frame in self)}
        return Certificate(self.frame_type.kind, self.code.as_data(), claim, evidence)


@dataclass(frozen=True)
class Decodings(_Listing):
    """Frames in the order given; if not `complete`, the time limit left later ones undecoded."""

    code: Code
    frames: Sequence[Decoding]
    complete: bool = True
    frame_type: type[Decoding] = Decoding

    def __iter__(self) -> Iterator[Decoding]:
        return iter(self.frames)


class DecodingStream(_Listing):
    """Frames that are decoded as they are written, once, so that memory does not grow.

    A certificate needs several passes. Asking for it first puts the frames in a temporary file.
    """

    def __init__(
        self, code: Code, frames: Iterator[Decoding], frame_type: type[Decoding] = Decoding
    ) -> None:
        self.code, self.complete, self.frame_type = code, True, frame_type
        head = list(islice(frames, 1))  # with no frame at all, the time limit is an error
        self._frames = self._until_the_limit(chain(head, frames))
        self._spool: IO[bytes] | None = None

    def _until_the_limit(self, frames: Iterator[Decoding]) -> Iterator[Decoding]:
        try:
            yield from frames
        except TimeLimitError:
            self.complete = False

    def __iter__(self) -> Iterator[Decoding]:
        if self._spool is None:
            yield from self._frames
            return
        self._spool.seek(0)
        while batch := pickle.load(self._spool):
            yield from batch

    def certificate(self) -> Certificate:
        if self._spool is None:
            self._spool = TemporaryFile()  # noqa: SIM115
            finalize(self, self._spool.close)
            for batch in chain(batches(self.code, self._frames), [None]):
                pickle.dump(batch, self._spool)
        return super().certificate()
