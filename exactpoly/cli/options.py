"""The options that commands share, and where a result goes."""

import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from exactpoly.errors import InputError
from exactpoly.files import write_text
from exactpoly.report.render import format_for
from exactpoly.results import Result


class OutputFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"
    LATEX = "latex"
    LATEX_STANDALONE = "latex-standalone"
    CSV = "csv"
    HTML = "html"


Format = Annotated[
    OutputFormat | None,
    Option(case_sensitive=False, help="Default: by the ending of --output, otherwise text."),
]
Output = Annotated[Path | None, Option(metavar="FILE", help="Write the result to this file.")]
CertificateFile = Annotated[
    Path | None, Option(metavar="FILE", help="Write a certificate for `exactpoly check`.")
]
PlotFile = Annotated[
    Path | None, Option(metavar="FILE", help="Draw a figure: .tex (TikZ), .svg, .pdf or .png.")
]
TimeLimit = Annotated[
    float | None, Option(metavar="SECONDS", help="Stop then, and report what is proved so far.")
]
InputFormat = Annotated[
    str | None, Option(metavar="NAME", help="The format of the input, where it is ambiguous.")
]
InputName = Annotated[str, Argument(help="A file, - for standard input, or a built-in name.")]
CodeName = Annotated[str, Argument(help="A parity-check matrix: a file, -, or a built-in name.")]
Point = Annotated[str, Argument(help="A file, -, or the entries, such as 2/3,2/3,2/3.")]
CertificateName = Annotated[str, Argument(help="A certificate file, or - for standard input.")]
EvidenceFile = Annotated[
    str | None, Option(metavar="FILE", help="Fix variables: a UAI evidence file, or x0=1,x3=0.")
]
MaxSat = Annotated[
    bool, Option("--max-sat", help="A violated .cnf clause costs 1, instead of being forbidden.")
]


@dataclass(frozen=True)
class Destination:
    """Made before computing, so that a bad path costs neither time nor an input file."""

    format: str | None
    output: Path | None
    certificate: Path | None
    inputs: tuple[str | Path | None, ...]

    def __post_init__(self) -> None:
        protect((self.output, self.certificate), self.inputs)

    def emit(self, result: Result, chunks: Iterable[str] | None = None) -> None:
        """`chunks`, if given, is the result in a file format of the command's own."""
        chunks = chunks or result.chunks(self.format or format_for(self.output))
        if self.certificate:  # first, so that a closed pipe cannot lose it
            if certificate := result.certificate():
                certificate.save(self.certificate)
            else:
                notice = f"{self.certificate} was not written: this result has no certificate"
                print(notice, file=sys.stderr)
        send(chunks, self.output)


def send(chunks: Iterable[str], output: Path | None = None) -> None:
    """Write to the file, or else to standard output."""
    if output:
        write_text(output, chunks)
    else:
        sys.stdout.writelines(chunks)
        sys.stdout.flush()


def protect(targets: tuple[Path | None, ...], inputs: tuple[str | Path | None, ...]) -> None:
    """Refuse output paths that cannot be written, or would overwrite an input or each other."""
    taken = {Path(name).resolve() for name in inputs if name}
    for target in filter(None, targets):
        if target.is_dir():
            raise InputError(f"{target} is a folder; name a file")
        if not target.parent.is_dir():
            raise InputError(f"{target}: the folder {target.parent} does not exist")
        if target.resolve() in taken or any(_is_read(target, name) for name in inputs):
            raise InputError(f"{target} is already in use by this command; choose another name")
        taken.add(target.resolve())


def _is_read(target: Path, name: str | Path | None) -> bool:
    """Whether the input is this file, though redirected to ``-`` or spelled in another case."""
    try:
        read = os.stat(sys.stdin.fileno() if name == "-" else name or "")
        return target.is_file() and os.path.samestat(read, target.stat())
    except (OSError, ValueError):
        return False
