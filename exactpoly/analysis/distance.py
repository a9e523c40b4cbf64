"""The fractional distance and the least pseudoweights of a parity-check matrix."""

import math
from collections.abc import Iterable
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import cast

from exactpoly.analysis.eigenvalues import eigenvalue_bound
from exactpoly.analysis.faces import CheckFaces, bound_checks, lighter_vertex
from exactpoly.analysis.instantons import search, weight
from exactpoly.analysis.minima import NOTHING, Distances, Minimum
from exactpoly.analysis.program import batches
from exactpoly.analysis.rankings import Ranked, RankingTree, bound_bits, refined
from exactpoly.analysis.symmetry import representatives
from exactpoly.decoding.parity import ParityChecks
from exactpoly.errors import InputError, LimitError, TimeLimitError
from exactpoly.exact.vectors import Vector
from exactpoly.models.codes import Code, CodeLike, as_code
from exactpoly.models.symmetries import tanner_automorphisms
from exactpoly.running import Deadline, progress
from exactpoly.workers import map_in_order

KINDS = ("awgn", "bsc", "max_fractional")
TRIPLES = 50_000  # odd sets of three bits, up to symmetry; this and the next three grow with effort
_TRIALS = 64
_RANKINGS = 600  # for a code of up to 500 edges; fewer for larger ones
_ENUMERATION_SECONDS = 5
_ENUMERABLE = 32  # bits


def distance(
    code: CodeLike,
    *,
    pseudoweights: Iterable[str] | str = (),
    effort: int = 1,
    seed: int = 0,
    executor: Executor | None = None,
    time_limit: float | None = None,
) -> Distances:
    """The fractional distance, the least max-fractional weight, and the `pseudoweights` asked for.

    Those are ``"awgn"`` and ``"bsc"``. Where a number is not found exactly, it is bracketed; the
    work spent on that is proportional to `effort`.

    >>> distance("pg-2-2", pseudoweights="awgn").pseudoweights["awgn"]
    Fraction(4, 1)
    """
    deadline, kinds = Deadline(time_limit), _kinds(pseudoweights)
    if effort < 1 or seed < 0:
        raise InputError("the effort must be at least 1, and the seed at least 0")
    work = _Work(as_code(code), effort, seed, executor)
    peak = work.max_fractional(deadline)
    minima = {"fractional_distance": NOTHING, "max_fractional": peak} | dict.fromkeys(
        kinds, NOTHING
    )
    if peak.witness:
        for done, kind in enumerate(["fractional_distance", *kinds]):
            share = Deadline(deadline.remaining / (1 + len(kinds) - done))
            minima[kind] = work.pseudoweight(kind, peak, share) if done else work.faces(peak, share)
    return Distances(work.code, minima, work.moves, " ".join(dict.fromkeys(work.notes)))


def _kinds(names: Iterable[str] | str) -> list[str]:
    listed = [names] if isinstance(names, str) else names
    asked = {name.strip().lower().replace("-", "_") for n in listed for name in str(n).split(",")}
    for unknown in sorted(asked - {*KINDS, "all", ""}):
        raise InputError(f"a pseudoweight is awgn, bsc, max-fractional or all, not {unknown!r}")
    return [kind for kind in KINDS[:2] if asked & {kind, "all"}]


class _Work:
    def __init__(self, code: Code, effort: int, seed: int, executor: Executor | None) -> None:
        self.code, self.effort, self.seed, self.executor = code, effort, seed, executor
        self.checks, self.group = ParityChecks(code), tanner_automorphisms(code)
        self.moves: list[list[int]] = self.group.bits.tolist()
        self.notes: list[str] = []
        self._rays: list[Vector] | None = None

    def max_fractional(self, deadline: Deadline) -> Minimum:
        n = self.code.n
        bits = [bit for (bit,), _ in representatives(((b,) for b in range(n)), self.moves)]
        least, point, leaves = Fraction(n + 1), None, list[Ranked]()
        solve = partial(bound_bits, self.checks, deadline)
        tasks = ((batch, least) for batch in [bits[:1], *batches(bits[1:], 16)])
        try:
            with progress("Bits", len(bits)) as advance:
                for batch in map_in_order(solve, tasks, self.executor, deadline):
                    for leaf in batch:
                        if leaf.bound < least:
                            least, point = leaf.bound, leaf.point
                    leaves += batch
                    advance(len(batch))
        except TimeLimitError:
            if point is None:
                raise
            self.notes.append("The time limit passed.")
            return Minimum(Fraction(1), least, point, "definition")
        value = math.inf if point is None else least
        proof = RankingTree(Fraction(0), [()], leaves)
        return Minimum(value, value, point, f"LPs on bits: {len(bits)}", proof)

    def faces(self, peak: Minimum, deadline: Deadline) -> Minimum:
        vertex = lighter_vertex(self.checks, cast(Vector, peak.witness))
        least, done = sum(vertex, Fraction(0)), list[CheckFaces]()
        # A nonzero vertex has an entry of 1, or three entries that add up to 2 or more.
        rough = max(min(peak.proved, Fraction(2)), peak.proved * 2 / 3)
        if rough < least and peak.proof:
            solve = partial(bound_checks, self.checks, deadline)
            try:
                chosen = self._checks()
                tasks = ((batch, least) for batch in batches(chosen, 1))
                with progress("Checks", len(chosen)) as advance:
                    for (found,) in map_in_order(solve, tasks, self.executor, deadline):
                        if found.point and found.least < least:
                            vertex = lighter_vertex(self.checks, found.point)
                            least = found.least
                        done.append(found)
                        advance(1)
                count = sum(len(found.proofs) for found in done)
                return Minimum(least, least, vertex, f"LPs on odd sets: {count}", done)
            except LimitError as error:
                late = isinstance(error, TimeLimitError)
                self.notes.append("The time limit passed." if late else f"Bracketed: {error}.")
        return Minimum(rough, least, vertex, "the max-fractional weight")

    def _checks(self) -> list[tuple[int, bool]]:
        """One check from each orbit, and whether a symmetry fixes it."""
        numbers = {bits: check for check, bits in enumerate(self.code.checks) if len(bits) > 2}
        orbits = [(bits, len(orbit)) for bits, orbit in representatives(numbers, self.moves)]
        order = self.group.order
        triples = sum(math.comb(len(bits), 3) * size // order for bits, size in orbits)
        if triples > TRIPLES * self.effort:
            raise LimitError(
                f"about {triples:,} odd sets of three bits need an LP each, "
                f"which takes an effort of {-(-triples // TRIPLES)}"
            )
        return [(numbers[bits], size < order) for bits, size in orbits]

    def pseudoweight(self, kind: str, peak: Minimum, deadline: Deadline) -> Minimum:
        start = cast(Vector, peak.witness)
        best = Minimum(peak.proved, weight(kind, start), start, "the max-fractional weight")
        unfinished = best.proved < best.upper and kind == "awgn" and not deadline.expired
        if unfinished and (found := eigenvalue_bound(self.code, Fraction(best.proved))):
            best = replace(best, proved=found.bound, method="eigenvalues", proof=found)
        best = self._searched(kind, best, Deadline(deadline.remaining / 2))
        if best.proved < best.upper and (rays := self._enumerated(deadline)):
            ray = min(rays, key=partial(weight, kind))
            best = replace(best, upper=weight(kind, ray), witness=ray, enumerated=True)
        if best.proved < best.upper and peak.proof:
            best = self._ranked(kind, best, Fraction(peak.proved), deadline)
        if best.proved < best.lower:
            return replace(best, method="enumeration")
        if best.proved < best.upper and deadline.expired:
            self.notes.append("The time limit passed.")
        return best

    def _searched(self, kind: str, best: Minimum, deadline: Deadline) -> Minimum:
        trials = range(_TRIALS * self.effort)
        solve = partial(search, self.checks, kind, self.seed, deadline)
        tasks = (
            (batch, Fraction(best.upper))
            for batch in batches(trials, 2)
            if best.proved < best.upper
        )
        with suppress(TimeLimitError), progress("Searching", len(trials)) as advance:
            for point in map_in_order(solve, tasks, self.executor, deadline):
                if point and weight(kind, point) < best.upper:
                    best = replace(best, upper=weight(kind, point), witness=point.primitive())
                advance(2)
        return best

    def _enumerated(self, deadline: Deadline) -> list[Vector]:
        """A ray from each orbit of the cone's; none if they are not all found in time."""
        from exactpoly.decoding.spectrum import minimal_pseudocodewords

        if self._rays is None:
            self._rays = []
            seconds = min(deadline.remaining / 2, _ENUMERATION_SECONDS * self.effort)
            with suppress(LimitError):
                if self.code.n <= _ENUMERABLE:
                    listing = minimal_pseudocodewords(self.code, time_limit=seconds)
                    orbits = listing.orbits if listing.complete else ()
                    self._rays = [cast(Vector, o.representative) for o in orbits if o.kind == "ray"]
        return self._rays

    def _ranked(self, kind: str, best: Minimum, peak: Fraction, deadline: Deadline) -> Minimum:
        goal, slope = Fraction(best.upper), Fraction(2)
        if kind == "awgn":  # the tree proves no more than slope * peak, and a lesser slope more
            slope = min(Fraction(3, 2), Fraction(math.ceil(goal / peak * 64), 64))
            goal = min(goal, slope * peak)
        budget = _RANKINGS * self.effort * 500 // max(500, len(self.checks.bits))
        if goal > best.proved:
            tree = refined(self.checks, self.moves, slope, goal, budget, self.executor, deadline)
            if tree and tree.bound > best.proved:
                proved = goal if tree.bound >= goal else Fraction(int(tree.bound * 10**4), 10**4)
                method = f"LPs on rankings: {len(tree.leaves)}"
                return replace(best, proved=max(proved, best.proved), method=method, proof=tree)
        return best
