"""Frame error rates of LP decoding, with every frame decided exactly."""

import math
import numbers
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from fractions import Fraction

from exactpoly.decoding.channels import MAX_DIGITS, Channel
from exactpoly.decoding.decoder import repays_compiling
from exactpoly.decoding.error_rates import ErrorRate, FailedFrame, Simulation
from exactpoly.decoding.observations import batch_size
from exactpoly.decoding.tallies import MAX_KEPT, Ledger, Tally
from exactpoly.decoding.trials import Trials
from exactpoly.errors import InputError, TimeLimitError
from exactpoly.exact.rationals import RationalLike, rational
from exactpoly.exact.vectors import VectorLike, vector
from exactpoly.files import PathLike
from exactpoly.models.codes import CodeLike, as_code
from exactpoly.running import Deadline, progress
from exactpoly.workers import map_in_order

_MOST_BATCHES_A_TASK = 32


def simulate(
    code: CodeLike,
    channel: str,
    parameters: VectorLike | RationalLike,
    *,
    frames: int = 1000,
    errors: int | None = None,
    keep: int = 100,
    seed: int = 0,
    digits: int = 4,
    punctured: Iterable[int] = (),
    checkpoint: PathLike | None = None,
    executor: Executor | None = None,
    time_limit: float | None = None,
) -> Simulation:
    """Send the zero word over the channel ``awgn``, ``bsc`` or ``bec``, and count the failures.

    A parameter is Eb/N0 in dB or a probability. Each gets `frames` frames, or ends at the frame
    that brings errors and ties up to `errors`. The first `keep` failures are decoded in full.
    Counts are saved in the file `checkpoint`, and go on from there if it exists.
    """
    deadline, code = Deadline(time_limit), as_code(code)
    limits = _Limits(
        _whole("frames", frames, 1),
        math.inf if errors is None else _whole("errors", errors, 1),
        _whole("keep", keep, 0, MAX_KEPT),
    )
    unsent = tuple(sorted({_whole("a punctured bit", bit, 0) for bit in punctured}))
    seed, digits = _whole("the seed", seed, 0), _whole("digits", digits, 0, MAX_DIGITS)
    link = Channel(code, str(channel).lower(), seed, digits, unsent)
    qualities = {parameter: link.quality(parameter) for parameter in _parameters(parameters)}
    ledger, points = Ledger(link, checkpoint), []
    witness_first = repays_compiling(code, limits.frames * len(qualities))
    for parameter, quality in qualities.items():
        trials, tally = Trials(link, quality, witness_first, deadline), ledger[parameter]
        kept: list[FailedFrame] = []
        try:
            with progress(f"At {float(parameter):g}", frames) as advance:
                for counted in _count(trials, limits, tally, kept, executor):
                    advance(counted)
                    ledger.save_if_due()
        except TimeLimitError:
            if not any(ledger[each].frames for each in qualities):
                raise
        finally:
            ledger.save()
        points.append(ErrorRate(parameter, tally.frames, tally.errors, tally.ties, tuple(kept)))
    return Simulation(link, tuple(points), all(map(limits.met_by, points)))


@dataclass(frozen=True)
class _Limits:
    frames: int
    failures: float
    keep: int

    def met_by(self, point: ErrorRate) -> bool:
        failures = point.errors + point.ties
        counted = point.frames >= self.frames or failures >= self.failures
        return counted and len(point.failures) == min(failures, self.keep)


def _count(
    trials: Trials,
    limits: _Limits,
    tally: Tally,
    kept: list[FailedFrame],
    executor: Executor | None,
) -> Iterator[int]:
    """Extend the tally and the failures kept, in the order of the frames; yield the progress."""
    again = [(range(frame, frame + 1), 1) for frame in tally.failing[: limits.keep]]
    with closing(map_in_order(trials.run, again, executor, trials.deadline)) as results:
        for _, misses, complete in results:
            kept += (FailedFrame(miss.frame, miss.decoding) for miss in misses if miss.decoding)
            if not complete:
                return
    yield tally.frames
    tasks = _tasks(limits, tally, batch_size(trials.channel.code))
    with closing(map_in_order(trials.run, tasks, executor, trials.deadline)) as results:
        for frames, misses, complete in results:
            for frame, tie, decoding in misses:
                tally.add_failure(frame, tie=tie)
                if decoding and len(kept) < limits.keep:
                    kept.append(FailedFrame(frame, decoding))
                if tally.failures >= limits.failures:
                    return
            tally.frames = frames.stop
            yield len(frames)
            if not complete:
                raise TimeLimitError("the time limit passed before the next frame was decided")


def _tasks(limits: _Limits, tally: Tally, batch: int) -> Iterator[tuple[range, int]]:
    """Tasks grow with the count, so that few are sent and little is wasted after the last error."""
    start = tally.frames
    while start < limits.frames and tally.failures < limits.failures:
        size = batch * min(1 + start // (32 * batch), _MOST_BATCHES_A_TASK)
        stop = min(start + size, limits.frames)
        yield range(start, stop), int(min(limits.keep, limits.failures)) - tally.failures
        start = stop


def _parameters(given: VectorLike | RationalLike) -> list[Fraction]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        return [rational(given)]
    if not (parameters := list(vector(given))):
        raise InputError("give at least one parameter of the channel")
    return parameters


def _whole(name: str, value: object, least: int, most: int = 2**63) -> int:
    if not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
        top = f"to {most:,}" if most < 2**63 else "up"
        given = "so long a number" if isinstance(value, int) and abs(value) >> 99 else repr(value)
        raise InputError(f"{name} must be an integer from {least} {top}, not {given}")
    return int(value)
