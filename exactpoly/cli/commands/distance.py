"""The command `distance`."""

from typing import Annotated

from typer import Option

from exactpoly.analysis import distance as library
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
from exactpoly.formats.inputs import load_code
from exactpoly.running import stopping_on_interrupt


def distance(
    code: CodeName,
    pseudoweights: Annotated[
        list[str] | None,
        Option(
            "--pseudoweights",
            "--pseudoweight",
            metavar="KINDS",
            help="Also minimise these: awgn, bsc, or all.",
        ),
    ] = None,
    effort: Annotated[
        int, Option(metavar="N", help="Spend N times as much on narrowing brackets.")
    ] = 1,
    seed: Annotated[int, Option(metavar="N", help="Of the search for pseudocodewords.")] = 0,
    input_format: InputFormat = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    time_limit: TimeLimit = None,
    format: Format = None,
    output: Output = None,
    certificate: CertificateFile = None,
) -> None:
    """Find the fractional distance and the least pseudoweights of a parity-check matrix."""
    destination = Destination(format, output, certificate, (code,))
    loaded = load_code(code, input_format=input_format)
    with stopping_on_interrupt(), workers(jobs, scheduler) as executor:
        result = library.distance(
            loaded,
            pseudoweights=pseudoweights or (),
            effort=effort,
            seed=seed,
            executor=executor,
            time_limit=time_limit,
        )
        destination.emit(result)
