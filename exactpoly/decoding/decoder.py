"""Exact LP decoding of one frame or many."""

from collections.abc import Iterable, Iterator, Sized
from itertools import zip_longest

from exactpoly.decoding.observations import LLRs, Observation, observe
from exactpoly.decoding.outcomes import Decoding, Decodings
from exactpoly.decoding.parity import ParityChecks
from exactpoly.decoding.program import DecodingProgram, Refutation
from exactpoly.errors import InputError, TimeLimitError
from exactpoly.exact.vectors import VectorLike, vector
from exactpoly.models.codes import Code, CodeLike, as_code
from exactpoly.running import NEVER, Deadline, progress


def decode(
    code: CodeLike,
    llrs: LLRs,
    *,
    syndrome: VectorLike | None = None,
    time_limit: float | None = None,
) -> Decoding:
    """Minimise ``llrs @ x`` over the fundamental polytope, and decide if the optimum is unique.

    A positive LLR favours 0. An infinite one fixes its bit and stays out of the value.
    A `syndrome` gives the parity of each check.
    """
    deadline, code = Deadline(time_limit), as_code(code)
    return decode_observation(code, observe(code, llrs, syndrome), deadline)


def decode_frames(
    code: CodeLike,
    frames: Iterable[LLRs],
    *,
    syndrome: VectorLike | None = None,
    syndromes: Iterable[VectorLike] | None = None,
    time_limit: float | None = None,
) -> Decodings:
    """As `decode`, with one `syndrome` for all frames or `syndromes` for each.

    When the time limit passes, the frames decoded so far are returned.
    """
    deadline, code = Deadline(time_limit), as_code(code)
    if syndrome is not None and syndromes is not None:
        raise InputError("give either one syndrome for all frames or syndromes for each, not both")
    decoded: list[Decoding] = []
    with progress("Decoding", len(frames) if isinstance(frames, Sized) else None) as advance:
        try:
            for llrs, parities in _paired(frames, syndrome, syndromes):
                decoded.append(decode_observation(code, observe(code, llrs, parities), deadline))
                advance(1)
        except TimeLimitError:
            if not decoded:
                raise
            return Decodings(code, tuple(decoded), complete=False)
    return Decodings(code, tuple(decoded))


def decode_observation(code: Code, given: Observation, deadline: Deadline = NEVER) -> Decoding:
    checks = ParityChecks(code, None if given.syndrome is None else given.syndrome.numerators)
    found = DecodingProgram(checks, given.costs, given.bounds, deadline).decide()
    if isinstance(found, Refutation):
        return Decoding(code, given, found.weights)
    return Decoding(code, given, found.weights, found.point, found.value, found.other)


def _paired(
    frames: Iterable[LLRs], syndrome: VectorLike | None, syndromes: Iterable[VectorLike] | None
) -> Iterator[tuple[LLRs, VectorLike | None]]:
    if syndromes is None:
        shared = None if syndrome is None else vector(syndrome)
        yield from ((llrs, shared) for llrs in frames)
        return
    for count, (llrs, parities) in enumerate(zip_longest(frames, syndromes)):
        if llrs is None or parities is None:
            few, many = ("frames", "syndromes") if llrs is None else ("syndromes", "frames")
            raise InputError(f"there are {count} {few}, but more {many}")
        yield llrs, parities
