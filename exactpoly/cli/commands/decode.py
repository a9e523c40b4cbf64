"""The command `decode`."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Annotated

from typer import Argument, Option

from exactpoly.cli.options import (
    CertificateFile,
    CodeName,
    Destination,
    Format,
    InputFormat,
    Output,
    TimeLimit,
)
from exactpoly.cli.workers import Jobs, Scheduler, workers
from exactpoly.decoding.decoder import decode_stream
from exactpoly.decoding.outcomes import DecodingStream
from exactpoly.errors import InputError
from exactpoly.exact.vectors import Vector
from exactpoly.formats.inputs import load_code
from exactpoly.formats.vectors import read_frames
from exactpoly.running import Deadline, stopping_on_interrupt


def decode(
    code: CodeName,
    llrs: Annotated[
        str, Argument(help="A file with one frame per line, -, or one frame such as 1.5,-2,inf.")
    ],
    syndrome: Annotated[
        str | None,
        Option(metavar="FILE", help="The checks' parities: one line for all frames, or one each."),
    ] = None,
    ml: Annotated[
        bool, Option("--ml", help="Find the most likely codeword, by branch and cut.")
    ] = False,
    cuts: Annotated[
        bool, Option("--cuts", help="Add redundant checks that cut off fractional optima.")
    ] = False,
    input_format: InputFormat = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    time_limit: TimeLimit = None,
    format: Format = None,
    output: Output = None,
    certificate: CertificateFile = None,
) -> None:
    """Decode frames exactly by linear programming. A positive LLR favours 0."""
    destination = Destination(format, output, certificate, (code, llrs, syndrome))
    if ml and cuts:
        raise InputError("--ml adds redundant checks by itself; leave out --cuts")
    loaded = load_code(code, input_format=input_format)
    parities = iter(()) if syndrome is None else _syndromes(syndrome, len(loaded.checks))
    head = list(islice(parities, 2))
    with stopping_on_interrupt(), workers(jobs, scheduler) as executor:
        frames = decode_stream(
            loaded,
            read_frames(llrs, loaded.n),
            syndrome=head[0] if len(head) == 1 else None,
            syndromes=chain(head, parities) if len(head) > 1 else None,
            executor=executor,
            time_limit=time_limit,
        )
        if ml or cuts:
            from exactpoly.analysis.decoders import CutDecoding, MLDecoding, improved

            kind = MLDecoding if ml else CutDecoding
            frames = improved(frames, kind, loaded, executor, Deadline(time_limit))
            destination.emit(DecodingStream(loaded, frames, kind))
        else:
            destination.emit(DecodingStream(loaded, frames))


def _syndromes(argument: str, length: int) -> Iterator[Vector]:
    for number, row in enumerate(read_frames(argument, length)):
        if not (isinstance(row, Vector) and row.integral) or (row.numerators >> 1).any():
            raise InputError(f"{argument}: syndrome {number} is not all zeros and ones")
        yield row
