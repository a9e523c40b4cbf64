"""The command `simulate`."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Annotated

from typer import Option

from exactpoly.cli.options import (
    CertificateFile,
    CodeName,
    Destination,
    Format,
    InputFormat,
    Output,
    PlotFile,
    TimeLimit,
    protect,
)
from exactpoly.cli.workers import Jobs, Scheduler, workers
from exactpoly.decoding import simulation
from exactpoly.errors import InputError, LimitError
from exactpoly.exact.rationals import rational
from exactpoly.figures.error_rates import error_rate_chart
from exactpoly.figures.figure import figure_format
from exactpoly.formats.inputs import load_code
from exactpoly.models.codes import MAX_LENGTH
from exactpoly.running import stopping_on_interrupt

MAX_PARAMETERS = 10_000


def simulate(
    code: CodeName,
    parameter: Annotated[
        list[str],
        Option(metavar="LIST", help="Eb/N0 in dB, or probabilities: 2,2.5,3 or FROM:STEP:TO."),
    ],
    channel: Annotated[str, Option(metavar="NAME", help="awgn, bsc or bec.")] = "awgn",
    frames: Annotated[int, Option(metavar="N", help="Frames for each parameter.")] = 1000,
    errors: Annotated[
        int | None,
        Option(metavar="N", help="Stop a parameter early, at this many errors and ties."),
    ] = None,
    keep: Annotated[
        int, Option(metavar="N", help="Keep the pseudocodewords of the first N failures of each.")
    ] = 100,
    seed: Annotated[int, Option(metavar="N", help="Chooses the noise.")] = 0,
    digits: Annotated[int, Option(metavar="N", help="Round LLRs to this many decimals.")] = 4,
    punctured: Annotated[
        str | None, Option(metavar="LIST", help="Bits that are not sent: 0,5,9 or FROM:TO.")
    ] = None,
    checkpoint: Annotated[
        Path | None, Option(metavar="FILE", help="Save the counts here, and resume from them.")
    ] = None,
    plot: PlotFile = None,
    input_format: InputFormat = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    time_limit: TimeLimit = None,
    format: Format = None,
    output: Output = None,
    certificate: CertificateFile = None,
) -> None:
    """Estimate the frame error rate of LP decoding, with every frame decided exactly."""
    destination = Destination(format, output, certificate, (code,))
    protect((checkpoint, plot), (code, output, certificate))
    figure_format(plot)
    parameters = list(_listed(",".join(parameter), MAX_PARAMETERS))
    unsent = [
        int(bit) if bit.denominator == 1 else -1 for bit in _listed(punctured or "", MAX_LENGTH)
    ]
    loaded = load_code(code, input_format=input_format)
    with stopping_on_interrupt(), workers(jobs, scheduler) as executor:
        result = simulation.simulate(
            loaded,
            channel,
            parameters,
            frames=frames,
            errors=errors,
            keep=keep,
            seed=seed,
            digits=digits,
            punctured=unsent,
            checkpoint=checkpoint,
            executor=executor,
            time_limit=time_limit,
        )
        destination.emit(result)
        if plot:
            error_rate_chart(result).save(plot)


def _listed(text: str, most: int) -> Iterator[Fraction]:
    """Numbers, and ranges FROM:TO or FROM:STEP:TO that include both ends."""
    for part in text.replace(",", " ").split():
        numbers = list(map(rational, part.split(":")))
        first, step, last = numbers[0], numbers[1] if len(numbers) == 3 else 1, numbers[-1]
        steps, rest = divmod(last - first, step) if step else (-1, 0)
        if len(numbers) > 3 or rest or steps < 0:
            raise InputError(f"{part} is not a range FROM:STEP:TO whose steps end at TO")
        if steps >= most:
            raise LimitError(f"the range {part} has more than {most:,} values")
        yield from (first + step * count for count in range(steps + 1))
