"""Exact LP decoding of one frame or many."""

from collections.abc import Iterable, Iterator, Sequence, Sized
from concurrent.futures import Executor
from contextlib import closing, suppress
from functools import partial
from itertools import chain, zip_longest

import numpy as np

from exactpoly.decoding.observations import LLRs, Observation, batch_size, batches, observe
from exactpoly.decoding.outcomes import Decoding, Decodings, DecodingStream
from exactpoly.decoding.program import Decided, DecodingProgram, Refutation
from exactpoly.errors import InputError, TimeLimitError
from exactpoly.exact.vectors import VectorLike, vector, zeros
from exactpoly.models.codes import Code, CodeLike, as_code
from exactpoly.running import NEVER, Deadline, progress
from exactpoly.workers import map_in_order


def decode(
    code: CodeLike,
    llrs: LLRs,
    *,
    syndrome: VectorLike | None = None,
    witness_first: bool | None = None,
    time_limit: float | None = None,
) -> Decoding:
    """Minimise ``llrs @ x`` over the fundamental polytope, and decide if the optimum is unique.

    An LLR is the cost of setting its bit to 1. An infinite one marks a known bit, at no cost.
    A `syndrome` gives the parity of each check. `witness_first` chooses the compiled search, which
    by default is used when the work repays loading it.
    """
    deadline, code = Deadline(time_limit), as_code(code)
    given = observe(code, llrs, syndrome)
    return decode_observation(code, given, deadline, witness_first=witness_first)


def decode_frames(
    code: CodeLike,
    frames: Iterable[LLRs],
    *,
    syndrome: VectorLike | None = None,
    syndromes: Iterable[VectorLike] | None = None,
    witness_first: bool | None = None,
    executor: Executor | None = None,
    time_limit: float | None = None,
) -> Decodings:
    """As `decode`, with one `syndrome` for all frames or `syndromes` for each.

    When the time limit passes, the frames decoded so far are returned.
    """
    code = as_code(code)
    stream = DecodingStream(
        code,
        decode_stream(
            code,
            frames,
            syndrome=syndrome,
            syndromes=syndromes,
            witness_first=witness_first,
            executor=executor,
            time_limit=time_limit,
        ),
    )
    return Decodings(code, tuple(stream), stream.complete)


def decode_stream(
    code: CodeLike,
    frames: Iterable[LLRs],
    *,
    syndrome: VectorLike | None = None,
    syndromes: Iterable[VectorLike] | None = None,
    witness_first: bool | None = None,
    executor: Executor | None = None,
    time_limit: float | None = None,
) -> Iterator[Decoding]:
    """As `decode_frames`, but holding only a few batches. The time limit raises TimeLimitError."""
    deadline, code = Deadline(time_limit), as_code(code)
    if syndrome is not None and syndromes is not None:
        raise InputError("give either one syndrome for all frames or syndromes for each, not both")
    given = (observe(code, *pair) for pair in _paired(frames, syndrome, syndromes))
    groups = batches(code, given)
    if (first := next(groups, None)) is None:
        return
    if witness_first is None:
        witness_first = repays_compiling(code, len(first))
    task = partial(_decode_in_time, code, deadline, witness_first)
    with (
        progress("Decoding", len(frames) if isinstance(frames, Sized) else None) as advance,
        closing(map_in_order(task, chain([first], groups), executor, deadline)) as results,
    ):
        for decoded, complete in results:
            yield from decoded
            advance(len(decoded))
            if not complete:
                raise TimeLimitError("the time limit passed before the next frame was decoded")


def decode_observation(
    code: Code, given: Observation, deadline: Deadline = NEVER, *, witness_first: bool | None = None
) -> Decoding:
    if witness_first is None:
        witness_first = repays_compiling(code, 1)
    return next(decode_batch(code, [given], deadline, witness_first))


def repays_compiling(code: Code, frames: int) -> bool:
    """Whether cuts alone would take about as long as loading numba, or more frames may follow."""
    edges = len(code.edge_bits)
    return frames >= batch_size(code) or bool(frames * edges**1.5 > 2_000_000)


def _decode_in_time(
    code: Code, deadline: Deadline, witness_first: bool, batch: Sequence[Observation]
) -> tuple[list[Decoding], bool]:
    decoded = []
    with suppress(TimeLimitError):
        for frame in decode_batch(code, batch, deadline, witness_first):
            decoded.append(frame)
    return decoded, len(decoded) == len(batch)


def decode_batch(
    code: Code, batch: Sequence[Observation], deadline: Deadline, witness_first: bool
) -> Iterator[Decoding]:
    search = None
    if witness_first and len(code.edge_bits):
        from exactpoly.decoding.witnesses import Search

        even = zeros(len(code.checks))
        search = Search(
            code,
            np.array([given.costs.numerators for given in batch]),
            np.array([given.certainties.numerators for given in batch]),
            np.array([(given.syndrome or even).numerators for given in batch]),
            deadline,
        )
    found: Decided | Refutation
    for frame, given in enumerate(batch):
        if search and search.witnessed[frame]:
            found = search.optimum(frame, given.costs)
        else:
            program = DecodingProgram(given.checks(code), given.costs, given.bounds, deadline)
            if search:
                search.start(frame, program)
            found = program.decide()
        if isinstance(found, Refutation):
            yield Decoding(code, given, found.weights)
        else:
            yield Decoding(code, given, found.weights, found.point, found.value, found.other)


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
