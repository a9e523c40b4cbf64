"""The command `vipr`."""

import sys
from typing import Annotated

from typer import Exit, Option

from exactpoly import check as checker
from exactpoly.cli.commands.check import REJECTED
from exactpoly.cli.options import CertificateName, Output, TimeLimit, protect, send
from exactpoly.files import Source
from exactpoly.formats.vipr import vipr_lines
from exactpoly.running import Deadline


def vipr(
    certificate: CertificateName,
    frame: Annotated[
        int | None, Option(metavar="N", help="The frame to export, if there are several.")
    ] = None,
    time_limit: TimeLimit = None,
    output: Output = None,
) -> None:
    """Translate an LP or branch-and-bound certificate for the VIPR checker."""
    protect((output,), (certificate,))
    deadline, source = Deadline(time_limit), Source.read(certificate)
    try:
        checker.verify(document := checker.read(source.text))
    except checker.Unreadable as error:
        raise source.error(str(error)) from None
    except checker.Rejected as error:
        print(f"error: {source.name} is rejected: {error}", file=sys.stderr)
        raise Exit(REJECTED) from None
    send(vipr_lines(document, frame, deadline), output)
