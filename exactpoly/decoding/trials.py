"""Simulated frames, each decided exactly: does LP decoding return the zero word, and it alone?

That seldom needs the optimum. A witness proves a success, any point of the fundamental cone with
a negative cost proves an error, and on the erasure channel peeling decides.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from exactpoly.decoding.channels import Channel
from exactpoly.decoding.decoder import decode_observation
from exactpoly.decoding.observations import Observation, batch_size
from exactpoly.decoding.outcomes import Decoding
from exactpoly.decoding.parity import ParityChecks
from exactpoly.errors import TimeLimitError
from exactpoly.exact.integers import Indices, Mask
from exactpoly.exact.vectors import Vector
from exactpoly.running import Deadline


class Miss(NamedTuple):
    frame: int
    tie: bool  # otherwise the optimum is below 0
    decoding: Decoding | None


@dataclass(frozen=True)
class Trials:
    channel: Channel
    quality: float
    witness_first: bool
    deadline: Deadline

    def run(self, task: tuple[range, int]) -> tuple[range, list[Miss], bool]:
        """For some frames, and the number of misses to decode in full: the frames that the time
        limit allowed, their misses, and whether those were all the frames.
        """
        (frames, wanted), misses, done = task, list[Miss](), 0
        size = batch_size(self.channel.code)
        with suppress(TimeLimitError):
            while batch := frames[done : done + size]:
                for miss in self._misses(batch, wanted - len(misses)):
                    misses.append(miss)
                    done = miss.frame + 1 - frames.start
                done = batch.stop - frames.start
        return frames[:done], misses, done == len(frames)

    def _misses(self, frames: range, wanted: int) -> Iterator[Miss]:
        self.deadline.check()
        code = self.channel.code
        costs, certainties = self.channel.receive(self.quality, frames)
        successes, errors, ties = self._settled(costs, certainties)
        for row in np.flatnonzero(~successes).tolist():
            if wanted <= 0 and (errors[row] or ties[row]):
                yield Miss(frames[row], bool(ties[row]), None)
                continue
            llrs = Vector(costs[row], 10**self.channel.digits)
            given = Observation(llrs, Vector(certainties[row]), None)
            found = decode_observation(code, given, self.deadline, witness_first=self.witness_first)
            if found.value or not found.unique:
                yield Miss(frames[row], not found.value, found if wanted > 0 else None)
                wanted -= 1

    def _settled(self, costs: Indices, certainties: Indices) -> tuple[Mask, Mask, Mask]:
        """The frames proved to be successes, errors and ties without an LP."""
        code, none = self.channel.code, np.zeros(len(costs), dtype=bool)
        if not costs.any():
            stuck = np.any(_stopping_sets(ParityChecks(code), certainties == 0, self.deadline), 1)
            return ~stuck, none, stuck
        if not (self.witness_first and len(code.edge_bits)):
            return np.all(costs + certainties > 0, axis=1), none, none
        from exactpoly.decoding.witnesses import Search

        search = Search(code, costs, certainties, deadline=self.deadline, refuting=True)
        wrong = search.witnessed & search.words.any(axis=1)
        return search.witnessed & ~wrong, search.refuted | wrong, none


def _stopping_sets(checks: ParityChecks, erased: Mask, deadline: Deadline) -> Mask:
    """The erased bits that peeling leaves. Half of their indicator is feasible, and costs 0."""
    starts = checks.starts[:-1][checks.degrees > 0]
    rows = np.arange(len(erased) if len(starts) else 0)
    while len(rows):
        deadline.check()
        # Each erased bit adds 1 to a check's count, and its number to the digits above the count.
        sums = np.add.reduceat(erased[rows][:, checks.bits] * (checks.bits << 20 | 1), starts, 1)
        row, check = np.nonzero(sums & (1 << 20) - 1 == 1)
        erased[rows[row], sums[row, check] >> 20] = False
        rows = rows[np.unique(row)]
    return erased
