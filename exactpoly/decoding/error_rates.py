"""The result of a simulation: exact counts, and statistical intervals around them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal, cast

from exactpoly.decoding.channels import CHANNELS, Channel
from exactpoly.decoding.outcomes import Decoding, Decodings
from exactpoly.decoding.pseudoweights import Pseudoweights, pseudoweights
from exactpoly.exact.vectors import Vector
from exactpoly.report.table import Cell, Table
from exactpoly.results import Certificate, Fields, Result, Standing

_TAIL = 0.025  # on each side of an interval
_LIGHTEST = 5  # failures shown for each parameter


@dataclass(frozen=True)
class FailedFrame:
    """A simulated frame that was not decoded to the zero word alone."""

    frame: int
    decoding: Decoding

    @property
    def pseudocodeword(self) -> Vector:
        """An optimum of the frame's LP other than the zero word."""
        optima = (self.decoding.point, self.decoding.other)
        return next(point for point in optima if point and point.numerators.any())

    @property
    def kind(self) -> Literal["fractional", "codeword", "tie"]:
        """A `codeword` is more likely than the word sent, so every ML decoder fails too."""
        if not self.decoding.value:
            return "tie"
        return "codeword" if self.pseudocodeword.integral else "fractional"

    @cached_property
    def pseudoweights(self) -> Pseudoweights:
        return pseudoweights(self.pseudocodeword)

    def fields(self) -> Fields:
        return {
            "frame": self.frame,
            "kind": self.kind,
            "value": self.decoding.value,
            "pseudocodeword": self.pseudocodeword,
            "pseudoweights": vars(self.pseudoweights),
            "llrs": self.decoding.observation.texts(),
        }


@dataclass(frozen=True)
class ErrorRate:
    """`errors` have an optimum below 0, and `ties` an optimum of 0 that is not unique."""

    parameter: Fraction
    frames: int
    errors: int
    ties: int
    failures: Sequence[FailedFrame]  # the first few

    @property
    def error_rate(self) -> Fraction | None:
        return Fraction(self.errors + self.ties, self.frames) if self.frames else None

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% Clopper-Pearson interval for the probability of an error or a tie."""
        from scipy.special import betaincinv

        bad = self.errors + self.ties
        good = self.frames - bad
        lower = float(betaincinv(bad, good + 1, _TAIL)) if bad else 0.0
        return lower, float(betaincinv(bad + 1, good, 1 - _TAIL)) if good else 1.0

    def fields(self) -> Fields:
        names = ("parameter", "frames", "errors", "ties", "error_rate", "interval")
        failures = [failure.fields() for failure in self.failures]
        return {name: getattr(self, name) for name in names} | {"failures": failures}


@dataclass(frozen=True)
class Simulation(Result):
    """If not `complete`, the time limit came first; the counts hold for the frames counted."""

    channel: Channel
    points: Sequence[ErrorRate]
    complete: bool

    @property
    def standing(self) -> Standing:
        return Standing.EXACT if self.complete else Standing.INCOMPLETE

    def tables(self) -> Iterator[Table]:
        channel, parameter = self.channel, CHANNELS[self.channel.name]
        yield Table(
            f"LP decoding on the {channel.name.upper()} channel",
            (parameter, "Frames", "Errors", "Ties", "Error rate", "At least", "At most"),
            list(map(_row, self.points)),
            f"95% confidence; seed {channel.seed}; LLRs to {channel.digits} decimals"
            + ("" if self.complete else "; stopped early"),
        )
        if rows := [row for point in self.points for row in self._lightest(point)]:
            weight = f"{channel.name.upper()} pseudoweight"
            columns = (parameter, "Frame", "Kind", weight, "Nonzero bits")
            yield Table("The lightest pseudocodewords kept", columns, rows)

    def _lightest(self, point: ErrorRate) -> Iterator[Sequence[Cell]]:
        def weight(failure: FailedFrame) -> Fraction:
            return cast(Fraction, getattr(failure.pseudoweights, self.channel.name))

        for failure in sorted(point.failures, key=weight)[:_LIGHTEST]:
            sizes = float(weight(failure)), failure.pseudoweights.bec
            yield float(point.parameter), failure.frame, failure.kind, *sizes

    def fields(self) -> Fields:
        channel = self.channel
        return {
            "channel": channel.name,
            "seed": channel.seed,
            "digits": channel.digits,
            "punctured": channel.punctured,
            "points": (point.fields() for point in self.points),
            "complete": self.complete,
        }

    def certificate(self) -> Certificate | None:
        """Of the failures that were kept. The counts have none."""
        kept = [failure.decoding for point in self.points for failure in point.failures]
        return Decodings(self.channel.code, kept).certificate() if kept else None


def _row(point: ErrorRate) -> Sequence[Cell]:
    rate = None if point.error_rate is None else float(point.error_rate)
    return float(point.parameter), point.frames, point.errors, point.ties, rate, *point.interval
