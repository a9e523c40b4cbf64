"""The command `check`."""

from dataclasses import dataclass
from typing import Annotated

from typer import Exit, Option

from exactpoly import check as checker
from exactpoly.cli.options import (
    CertificateName,
    Destination,
    EvidenceFile,
    Format,
    InputFormat,
    MaxSat,
    Output,
)
from exactpoly.files import Source
from exactpoly.report.table import Table
from exactpoly.results import Fields, Result, Standing

REJECTED = 1


@dataclass(frozen=True)
class Verification(Result):
    """The claim that a certificate proves, or the reason why it proves none."""

    claim: str | None = None
    reason: str | None = None
    against: str | None = None

    @property
    def standing(self) -> Standing:
        return Standing.EXACT if self.claim is None else Standing.CERTIFIED

    def fields(self) -> Fields:
        return {"verified": self.claim is not None, **vars(self)}

    def tables(self) -> list[Table]:
        facts = {name: value for name, value in vars(self).items() if value is not None}
        return [Table.of_facts("Rejected" if self.claim is None else "Verified", facts)]


def check(
    certificate: CertificateName,
    against: Annotated[
        str | None, Option(metavar="INPUT", help="Require the certificate to be about this input.")
    ] = None,
    evidence: EvidenceFile = None,
    max_sat: MaxSat = False,
    input_format: InputFormat = None,
    format: Format = None,
    output: Output = None,
) -> None:
    """Verify a certificate with the independent checker, and print what it proves."""
    destination = Destination(format, output, None, (certificate, against, evidence))
    source = Source.read(certificate)
    if against is None and (evidence or max_sat or input_format):
        raise source.error("--evidence, --max-sat and --input-format go with --against")
    try:
        document = checker.read(source.text)
        if against is not None:
            from exactpoly.formats.matching import is_about

            options = {"input_format": input_format, "evidence": evidence, "max_sat": max_sat}
            if not is_about(document.get("model"), against, **options):
                raise checker.Rejected(f"the certificate is not about {against}")
        result = Verification(claim=checker.verify(document), against=against)
    except checker.Unreadable as error:
        raise source.error(str(error)) from None
    except checker.Rejected as error:
        result = Verification(reason=str(error), against=against)
    destination.emit(result)
    if result.claim is None:
        raise Exit(REJECTED)
