"""Decoding beyond the LP: with redundant checks, and by maximum likelihood."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np

from exactpoly.analysis.branching import Node, Search
from exactpoly.analysis.cuts import Combination, Cut, CutTable
from exactpoly.analysis.program import CuttingProgram
from exactpoly.analysis.redundancy import redundant_cuts
from exactpoly.decoding.decoder import decode, decode_observation
from exactpoly.decoding.observations import LLRs, Observation, batches
from exactpoly.decoding.outcomes import Decoding
from exactpoly.decoding.parity import ParityChecks
from exactpoly.errors import TimeLimitError
from exactpoly.exact.vectors import VectorLike, vector
from exactpoly.models.codes import Code, CodeLike
from exactpoly.report.table import Cell, Table
from exactpoly.results import Fields, Standing
from exactpoly.running import NEVER, Deadline
from exactpoly.workers import map_in_order

_ROUNDS = 100  # of the search for redundant checks
_ATTEMPTS = 3


@dataclass(frozen=True)
class CutDecoding(Decoding):
    """LP decoding after adding the `redundant` checks, each given as the checks that it sums."""

    kind: ClassVar[str] = "cut-decoding"
    title: ClassVar[str] = "LP decoding with redundant checks"

    redundant: tuple[tuple[int, ...], ...] = ()

    @classmethod
    def of(cls, lp: Decoding, deadline: Deadline = NEVER) -> Self:
        if lp.success:
            return cls(**vars(lp))
        checks, given, found = lp.observation.checks(lp.code), lp.observation, lp
        sums: dict[tuple[int, ...], tuple[int, ...]] = {}  # the bits of each, by the checks summed
        # Floats may stop at a codeword that only ties with a pseudocodeword, so look again.
        for attempt in range(_ATTEMPTS):
            points = [p.floats() for p in (found.point, found.other) if p and not p.integral]
            if not (cuts := [c for p in points for c in redundant_cuts(checks, p, deadline)]):
                break
            if not attempt:
                cuts = _cut_in_floats(checks, given, cuts, deadline)
            sums |= {c.checks: c.plus + c.minus for c in cuts if c.checks and len(c.checks) > 1}
            found = _decode_extended(checks, given, sums, deadline)
        return cls(**vars(replace(found, code=lp.code, observation=given)), redundant=(*sums,))

    def facts(self) -> dict[str, Cell]:
        return {"Added checks": len(self.redundant), **super().facts()}

    def tables(self) -> Iterator[Table]:
        yield next(super().tables())

    def answer(self) -> Fields:
        return {**super().answer(), "redundant": self.redundant}


@dataclass(frozen=True, kw_only=True)
class MLDecoding(Decoding):
    """A most likely codeword; if the search is not `finished`, the best one met, if any."""

    kind: ClassVar[str] = "ml-decoding"
    title: ClassVar[str] = "ML decoding"

    lp: Decoding
    tree: Sequence[Node] | None = field(default=None, repr=False)  # None if the LP decides
    finished: bool = True

    @classmethod
    def of(cls, lp: Decoding, deadline: Deadline = NEVER) -> Self:
        if lp.success or lp.point is None:
            return cls(**vars(lp), lp=lp)
        search, tree = Search(lp.observation.checks(lp.code), lp.observation, deadline), None
        with suppress(TimeLimitError):
            tree = search.tree()
        value, other = None if search.best is None else search.value, search.other if tree else None
        given = lp.code, lp.observation, lp.weights
        return cls(*given, search.best, value, other, lp=lp, tree=tree, finished=bool(tree))

    @property
    def status(self) -> Any:
        return super().status if self.finished else "unfinished"

    @property
    def unique(self) -> bool:
        return self.finished and super().unique

    @property
    def outcome(self) -> Any:
        return super().outcome if self.finished else "unfinished"

    @property
    def standing(self) -> Standing:
        return Standing.CERTIFIED if self.finished else Standing.BRACKET

    @property
    def gap(self) -> Fraction | None:
        """The ML value less the LP value; None if there is no ML value."""
        if not self.finished or self.value is None or self.lp.value is None:
            return None
        return self.value - self.lp.value

    def facts(self) -> dict[str, Cell]:
        found = {"Outcome": self.outcome, "Value": self.value, "LP outcome": self.lp.outcome}
        return {**found, "LP value": self.lp.value, "Gap": self.gap, "Point": self.point}

    def tables(self) -> Iterator[Table]:
        yield next(super().tables())

    def answer(self) -> Fields:
        return {**super().answer(), "gap": self.gap, "lp": self.lp.answer()}

    def evidence(self) -> Fields:
        table = CutTable()
        nodes = [table.proof(n) if isinstance(n, Combination) else n for n in self.tree or ()]
        proof = {"cuts": table.as_data(), "tree": nodes or None, "other": self.other}
        return {"lp": self.lp.evidence(), **proof}


def decode_ml(
    code: CodeLike,
    llrs: LLRs,
    *,
    syndrome: VectorLike | None = None,
    time_limit: float | None = None,
) -> MLDecoding:
    """Find a codeword of least cost, and decide if it is the only one. The input is `decode`'s.

    >>> found = decode_ml("example9", [-1, -1, -1])
    >>> found.point, found.gap
    (Vector(0, 0, 0), Fraction(2, 1))
    """
    deadline = Deadline(time_limit)
    return MLDecoding.of(decode(code, llrs, syndrome=syndrome, time_limit=time_limit), deadline)


def decode_with_cuts(
    code: CodeLike,
    llrs: LLRs,
    *,
    syndrome: VectorLike | None = None,
    time_limit: float | None = None,
) -> CutDecoding:
    """As `decode`, but add redundant checks for as long as some cut off the optimum.

    >>> decode_with_cuts("example9", [-1, -1, -1]).success
    True
    """
    deadline = Deadline(time_limit)
    return CutDecoding.of(decode(code, llrs, syndrome=syndrome, time_limit=time_limit), deadline)


def improved(
    frames: Iterable[Decoding],
    kind: type[CutDecoding | MLDecoding],
    code: Code,
    executor: Executor | None = None,
    deadline: Deadline = NEVER,
) -> Iterator[Decoding]:
    """Carry LP decodings further. Only the frames that failed go to the workers."""
    for batch in batches(code, frames):
        failed = (frame for frame in batch if not frame.success)
        solved = map_in_order(partial(kind.of, deadline=deadline), failed, executor, deadline)
        for frame in batch:
            yield (found := kind.of(frame) if frame.success else next(solved))
            if found.standing != Standing.CERTIFIED:
                raise TimeLimitError("the time limit passed during this frame")


def _cut_in_floats(
    checks: ParityChecks, given: Observation, cuts: list[Cut], deadline: Deadline
) -> list[Cut]:
    """The cuts that the last of many optima rests on."""
    program = CuttingProgram(checks, deadline)
    program.set_costs(given.costs)
    program.set_box(*given.bounds)
    for _ in range(_ROUNDS):
        program.add(cuts)
        if (point := program.propose()) is None:
            break
        program.remove(program.slack())
        if not (cuts := redundant_cuts(checks, point, deadline)):
            break
    return program.cuts


def _decode_extended(
    checks: ParityChecks,
    given: Observation,
    sums: dict[tuple[int, ...], tuple[int, ...]],
    deadline: Deadline,
) -> Decoding:
    code = Code(checks.code.n, [*checks.code.checks, *sums.values()])
    parities = [checks.syndrome[list(rows)].sum() % 2 for rows in sums]
    extended = replace(given, syndrome=vector(np.append(checks.syndrome, parities)))
    return decode_observation(code, extended, deadline, witness_first=False)
