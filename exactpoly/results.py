"""What every result offers: its tables, its JSON fields and its certificate."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from exactpoly.files import PathLike, write_text
from exactpoly.report.json import json_chunks
from exactpoly.report.render import for_notebook, format_for, render_tables
from exactpoly.report.table import Table

CERTIFICATE_VERSION = 1

Fields = Mapping[str, Any]  # JSON values, Fractions, Vectors, Reals, and iterators of those


class Standing(StrEnum):
    """What stands behind a result."""

    CERTIFIED = "certified"  # it has a certificate
    EXACT = "exact"  # computed exactly, without a certificate
    BRACKET = "bracket"  # proved lower and upper bounds
    INCOMPLETE = "incomplete"  # what is reported is exact, but the search stopped early


@dataclass(frozen=True)
class Certificate:
    """A claim about a model and the evidence for it; docs/certificates.md has the format."""

    kind: str
    model: Fields
    claim: Fields
    evidence: Fields

    def chunks(self) -> Iterator[str]:
        header = {"format": "exactpoly-certificate", "version": CERTIFICATE_VERSION}
        yield from json_chunks(header | vars(self))
        yield "\n"

    def to_json(self) -> str:
        return "".join(self.chunks())

    def save(self, path: PathLike) -> None:
        write_text(path, self.chunks())


class Result(ABC):
    """The answer to one question. Subclasses are frozen dataclasses."""

    @property
    @abstractmethod
    def standing(self) -> Standing: ...

    @abstractmethod
    def tables(self) -> Iterable[Table]: ...

    @abstractmethod
    def fields(self) -> Fields:
        """What ``--format json`` prints, besides the standing."""

    def certificate(self) -> Certificate | None:
        return None

    def chunks(self, format: str = "text") -> Iterator[str]:
        if format == "json":
            yield from json_chunks({**self.fields(), "standing": lambda: self.standing})
            yield "\n"
            return
        yield from render_tables(self.tables(), format)
        if format == "text":
            yield f"\nStanding: {self.standing}\n"

    def render(self, format: str = "text") -> str:
        return "".join(self.chunks(format))

    def write(self, path: PathLike, format: str | None = None) -> None:
        """Write the tables to a file, by default in the format that its ending implies."""
        write_text(path, self.chunks(format or format_for(path)))

    def to_dict(self) -> dict[str, Any]:
        return dict(json.loads(self.render("json")))

    def __str__(self) -> str:
        return self.render().rstrip("\n")

    def _repr_html_(self) -> str:
        return f"{for_notebook(self.tables())}<p>Standing: {self.standing}</p>"
