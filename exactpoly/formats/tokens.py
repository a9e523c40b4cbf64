"""Text as rows of tokens, however it was saved: typed, from a spreadsheet, or pasted from code."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from io import StringIO
from typing import NamedTuple

from exactpoly.errors import InputError, LimitError
from exactpoly.exact.rationals import rational
from exactpoly.files import Source

_PLAIN = b"0123456789+-./eE \t\r\n"
_COMMENT = re.compile(r"(?:#(?![A-Z/0]+[!?]|N/A)|%|//).*")  # not a spreadsheet's #DIV/0!
_NUMERIC = re.compile(r"[-+\N{MINUS SIGN}]?(?:[\d.][\d.e+/-]*|inf|infinity|nan)|true|false", re.I)
_FRACTION = re.compile(r"\b(?:Fraction|Rational|fmpq)\(\s*(-?\d+)\s*,\s*(\d+)\s*\)")
_SCALAR = re.compile(r"\b(?:(?:np|numpy)\.(?:float|u?int)\d+|float|Fraction|Decimal)\(([^(),]*)\)")
_CODE = re.compile(
    r"^\s*[A-Za-z_]\w*\s*=(?=\s*(?:$|[\[({]|[\w.]+\())|,\s*(?:dtype=[\w.]+|shape=\([\d, ]*\))"
    r"|\b(?:np|numpy|math)\.|\b(?:array|[mM]atrix|[vV]ector)(?=\()"
)
_DECIMAL_COMMAS = re.compile(r"[^,.\s;]+(?:,[^,.\s;]+)?(?: *[;\t] *[^,.\s;]+(?:,[^,.\s;]+)?)+")


class Row(NamedTuple):
    line: int
    text: str  # tokens and blanks only
    open: bool = False  # whether it ends inside a bracket, so that the next row may continue it

    @property
    def tokens(self) -> list[str]:
        return self.text.split()


@contextmanager
def located(source: Source, line: int | None = None) -> Iterator[None]:
    """Put the place in front of errors that do not know it."""
    try:
        yield
    except (InputError, LimitError) as error:
        if str(error).startswith((f"{source.name}:", f"{source.name}, line")):
            raise
        raise type(error)(str(source.error(str(error), line))) from None


def rows(
    source: Source, lines: Iterable[str] | None = None, *, decimal_commas: bool = False
) -> Iterator[Row]:
    """The rows that hold data: no comments, no empty rows, and no titles above the first."""
    started = False
    for row in _split(source, lines or StringIO(source.text, None), decimal_commas):
        started = started or not is_title(row.tokens)
        if started:
            yield row


def is_title(tokens: list[str]) -> bool:
    """Mostly words, so that a row of numbers with a typing error is never dropped."""
    numeric = [bool(_NUMERIC.fullmatch(token)) for token in tokens]
    worded = any(character.isalpha() for token in tokens for character in token)
    return worded and not numeric[0] and 2 * sum(numeric) <= len(tokens)


def _split(source: Source, lines: Iterable[str], decimal_commas: bool) -> Iterator[Row]:
    brackets = _Brackets(source)
    for number, line in enumerate(lines, 1):
        special = line.encode(errors="replace").translate(None, _PLAIN)
        if special.strip(b",;"):
            line = _without_code(_COMMENT.sub("", line))
        if brackets.depth or brackets.pending or "..." in line or _Brackets.MARK.search(special):
            yield from brackets.feed(number, line)
        elif not special and "\t\t" not in line:
            if line and not line.isspace():
                yield Row(number, line)
        else:
            yield from _delimited(source, number, line, decimal_commas)
    if brackets.depth or brackets.pending:
        raise source.error("the text ends inside a bracket or a continued line")


def _without_code(line: str) -> str:
    line = _SCALAR.sub(r"\1", _FRACTION.sub(r"\1/\2", line))
    return _CODE.sub("", line).replace("'", " ").replace("\x1a", "")


def _delimited(source: Source, number: int, line: str, decimal_commas: bool) -> Iterator[Row]:
    """A line outside brackets."""
    if decimal_commas and '"' in line:
        line = re.sub(r'"([-+]?\d+),(\d+(?:[eE][-+]?\d+)?)"', r"\1.\2", line)
    line = line.replace('"', "").strip().rstrip(",; \t")
    if decimal_commas and (";" in line or "\t" in line) and _DECIMAL_COMMAS.fullmatch(line):
        line = line.replace(",", ".")
    # Among other separators a semicolon ends a row, as in MATLAB.
    parts = line.split(";") if ";" in line else [line]
    if len(parts) > 1 and not any(re.search(r"\d[\s,]+[-+.\d]", part) for part in parts):
        parts = [line]
    for part in filter(None, parts):
        text = part.replace(",", " ").replace(";", " ")
        squeezed = part.replace(" ", "").replace("\t", "").replace(";", ",")
        if (squeezed.startswith(",") or ",," in squeezed) and not is_title(text.split()):
            raise source.error("a cell is empty", number)
        yield Row(number, text)


class _Brackets:
    """Python's, numpy's and MATLAB's ways to write a matrix."""

    MARK = re.compile(rb"[][(){}]")

    def __init__(self, source: Source) -> None:
        self.source = source
        self.depth = self.lists = 0
        self.pending: list[str] = []

    def feed(self, number: int, line: str) -> Iterator[Row]:
        words = re.sub(r"[][(){},;]", " ", line).split()
        if not self.depth and words and is_title(words):
            yield Row(number, line)
            return
        line = line.rstrip()
        continued = line.endswith("...") and self.lists < 2 and len(words) > 1
        line = line.removesuffix("...") if continued else line
        if "..." in line:
            raise self.source.error("entries are left out at '...'; print them all", number)
        for piece in re.split(r"([][(){};])", line):
            if piece in ("[", "(", "{"):
                self.depth += 1
                self.lists += piece != "("
            elif piece in ("]", ")", "}"):
                yield from self._flush(number)
                self.depth -= 1
                self.lists -= piece != ")"
                if self.depth < 0:
                    raise self.source.error(f"{piece!r} closes no bracket", number)
            elif piece == ";":
                yield from self._flush(number)
            elif re.search(r",\s*,", piece):
                raise self.source.error("a cell is empty", number)
            elif text := piece.replace(",", " ").replace('"', " ").strip():
                self.pending.append(text)
        if self.lists < 2 and not continued:
            yield from self._flush(number, open=self.depth > 0)

    def _flush(self, number: int, *, open: bool = False) -> Iterator[Row]:
        if self.pending:
            yield Row(number, " ".join(self.pending), open)
        self.pending = []


def integers(source: Source, row: Row) -> list[int]:
    """The row's integers. They may be spelled 1.0 or 1e0, as numpy and spreadsheets do."""
    tokens = row.tokens
    if row.text.isascii() and "_" not in row.text:
        try:
            return list(map(int, tokens))
        except ValueError:
            pass
    with located(source, row.line):
        known = {token: integer(token) for token in dict.fromkeys(tokens)}
    return [known[token] for token in tokens]


def integer(token: str) -> int:
    value: Fraction = rational(token)
    if value.denominator != 1:
        raise InputError(f"{token[:40]!r} is not an integer")
    if abs(value) >= 10**4000:
        raise LimitError(f"{token[:40]!r} is too large")
    return value.numerator


def line_of(numbers: Iterable[object], separator: str = " ") -> str:
    return separator.join(map(str, numbers)) + "\n"
