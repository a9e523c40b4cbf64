"""The command `spectrum`."""

from typing import Annotated

from typer import Option

from exactpoly.cli.listings import CheckpointFile, MemoryLimit
from exactpoly.cli.options import (
    CertificateFile,
    Destination,
    Format,
    InputFormat,
    InputName,
    Output,
    PlotFile,
    TimeLimit,
    protect,
)
from exactpoly.decoding.spectrum import spectrum as computed
from exactpoly.figures.figure import figure_format
from exactpoly.figures.spectrum import spectrum_chart
from exactpoly.formats.inputs import load_code

Kind = Annotated[str, Option(metavar="NAME", help="awgn, bsc, bec or max-fractional.")]


def spectrum(
    code: InputName,
    kind: Kind = "awgn",
    plot: PlotFile = None,
    input_format: InputFormat = None,
    time_limit: TimeLimit = None,
    memory_limit: MemoryLimit = None,
    checkpoint: CheckpointFile = None,
    format: Format = None,
    output: Output = None,
    certificate: CertificateFile = None,
) -> None:
    """Count a code's minimal pseudocodewords by pseudoweight, and mark the codewords."""
    destination = Destination(format, output, certificate, (code,))
    protect((plot, checkpoint), (code, output, certificate))
    if plot:
        figure_format(plot)
    result = computed(
        load_code(code, input_format=input_format),
        kind,
        time_limit=time_limit,
        memory_limit=memory_limit,
        checkpoint=checkpoint,
        keep_on_interrupt=True,
    )
    if plot:
        spectrum_chart(result).save(plot)
    destination.emit(result)
