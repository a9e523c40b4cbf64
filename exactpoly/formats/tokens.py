"""Text as rows of tokens, however it was saved: typed, from a spreadsheet, or pasted from code."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from io import StringIO
from itertools import dropwhile
from typing import NamedTuple

from exactpoly.errors import InputError, LimitError
from exactpoly.exact.rationals import rational
from exactpoly.files import PathLike, Source

_PLAIN = b"0123456789+-./eE \t\r\n"
_COMMENT = re.compile(r"(?:#(?![A-Z/0]+[!?]|N/A)|%|//|^```).*")  # not a spreadsheet's #DIV/0!
# What stands in place of a number, rightly or by mistake, and so is not a word of a title.
_NUMERIC = re.compile(
    r"[-+\N{MINUS SIGN}]?(?:[\d.][\d.e+/-]*|inf|infinity|nan|[\dlo]+)"
    r"|true|false|none|null|n/?a|#.*",
    re.IGNORECASE,
)
_FRACTION = re.compile(r"\b(?:Fraction|Rational|fmpq)\(\s*(-?\d+)\s*,\s*(\d+)\s*\)")
_SCALAR = re.compile(r"\b(?:(?:np|numpy)\.(?:float|u?int)\d+|float|Fraction|Decimal)\(([^(),]*)\)")
_CODE = re.compile(
    r"^\s*[A-Za-z_]\w*\s*=(?=\s*(?:$|[\[({]|[\w.]+\())|,\s*(?:dtype=[\w.]+|shape=\([\d, ]*\))"
    r"|\b(?:np|numpy|math)\.|\b(?:array|[mM]atrix|[vV]ector)(?=\()"
)
_INLINE = re.compile(r"[-+\N{MINUS SIGN}\d\s./e]+|[-+\d\s./e]*inf\b.*|.*[,;=\[(].*", re.I | re.S)
_COMMA_NUMBER = re.compile(r"[-+]?\d+,[\d.]+(?:[eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}(?:\.\d*)?")
_ACCOUNTING = re.compile(r"\(\s*[\d.]+\s*\)")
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


def inline(argument: PathLike) -> bool:
    """Whether an argument is the data itself, and not the name of a file, present or missing."""
    if not isinstance(argument, str) or argument == "-" or os.path.exists(argument):
        return False
    return bool(_INLINE.fullmatch(argument)) and not re.search(r"\.[A-Za-z]{2,}$", argument)


def source_of(argument: PathLike, name: str) -> Source:
    """The file that the argument names, or the argument itself, which messages call `name`."""
    return Source(name, os.fspath(argument)) if inline(argument) else Source.read(argument)


def rows(
    source: Source,
    lines: Iterable[str] | None = None,
    *,
    titles: bool = True,
    decimal_commas: bool = False,
) -> Iterator[Row]:
    """The rows that hold data: no comments, no empty rows, and no `titles` above the first."""
    found = _split(source, StringIO(source.text, None) if lines is None else lines, decimal_commas)
    return dropwhile(lambda row: titles and is_title(row.tokens), found)


def is_title(tokens: list[str]) -> bool:
    """Mostly words, so that a row of numbers with a typing error is never dropped."""
    numeric = [bool(_NUMERIC.fullmatch(token)) for token in tokens]
    worded = any(token.lstrip("([{*=-")[:1].isalpha() for token in tokens)
    return worded and not numeric[0] and 2 * sum(numeric) <= len(tokens)


def numbers_columns(tokens: list[str]) -> bool:
    """Whether this is 0, 1, 2, ...: the header that pandas writes above unnamed columns."""
    return len(tokens) > 2 and all(token == str(k) for k, token in enumerate(tokens))


def _split(source: Source, lines: Iterable[str], decimal_commas: bool) -> Iterator[Row]:
    brackets = _Brackets(source)
    for number, line in enumerate(lines, 1):
        special = line.encode(errors="replace").translate(None, _PLAIN)
        if special.strip(b",;"):
            line = _without_code(_COMMENT.sub("", line))
        if brackets.depth or brackets.pending or "..." in line or _Brackets.MARK.search(special):
            yield from brackets.feed(number, line)
        elif not special:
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
    line = line.strip().rstrip(",; \t")
    if decimal_commas and "," in line:
        line = _with_decimal_points(source, number, line)
    line = line.replace('"', "").rstrip(",; \t")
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


def _with_decimal_points(source: Source, number: int, line: str) -> str:
    """Commas that cannot separate numbers, being in quotes or between other separators."""
    if '"' in line:
        parts = line.split('"')
        quoted = [k for k in range(1, len(parts), 2) if _COMMA_NUMBER.fullmatch(parts[k])]
        cells = [parts[k] for k in quoted]
        for k in quoted:
            parts[k] = parts[k].replace(",", ".")
        changed = "".join(parts)
    elif (";" in line or "\t" in line) and _DECIMAL_COMMAS.fullmatch(line):
        cells, changed = re.findall(r"[^\s;]*,[^\s;]*", line), line.replace(",", ".")
    else:
        return line
    if cells and all(map(_THOUSANDS.fullmatch, cells)):
        message = f"the comma in {cells[0]} may mark decimals or thousands; write a point or none"
        raise source.error(message, number)
    return changed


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
        if lone := _ACCOUNTING.search(line):
            raise self.source.error(
                f"{lone[0]} may be negative; write its sign or no brackets", number
            )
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
        if line and self.lists < 2 and not continued:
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


class Stream:
    """The tokens of a format in which line breaks mean nothing."""

    def __init__(self, source: Source, found: Iterable[Row]) -> None:
        self.source, self.position = source, 0
        self.tokens: list[str] = []
        self._starts: list[int] = []
        self._lines: list[int] = []
        self._known: dict[str, Fraction] = {}
        for row in found:
            self._starts.append(len(self.tokens))
            self._lines.append(row.line)
            self.tokens += row.tokens

    @property
    def remaining(self) -> int:
        return len(self.tokens) - self.position

    def line(self, back: int = 1) -> int | None:
        """The line of the last token taken, or of one further back."""
        row = bisect_right(self._starts, max(self.position - back, 0)) - 1
        return self._lines[row] if self._lines else None

    def error(self, message: str, back: int = 1) -> InputError:
        return self.source.error(message, self.line(back))

    def take(self, count: int, what: str) -> list[str]:
        if count > self.remaining:
            raise self.error(f"the text ends before {what}", -self.remaining)
        self.position += count
        return self.tokens[self.position - count : self.position]

    def rationals(self, count: int, what: str) -> list[Fraction]:
        """Numbers that are not negative."""
        tokens, known = self.take(count, what), self._known
        for offset, token in enumerate(tokens):
            if token not in known:
                try:
                    if (value := rational(token)).numerator < 0:
                        raise InputError(f"{token[:40]} is negative")
                except (InputError, LimitError) as error:
                    with located(self.source, self.line(count - offset)):
                        raise type(error)(f"in {what}, {error}") from None
                known[token] = value
        return [known[token] for token in tokens]

    def naturals(self, count: int, what: str, stop: int = 10**18) -> list[int]:
        """Integers in ``range(stop)``."""
        values = self.rationals(count, what)
        for offset, value in enumerate(values):
            if value.denominator != 1 or value.numerator >= stop:
                token = self.tokens[self.position - count + offset][:40]
                message = f"in {what}, {token} is not an integer from 0 to {stop - 1}"
                raise self.error(message, count - offset)
        return [value.numerator for value in values]

    def natural(self, what: str, stop: int = 10**18) -> int:
        return self.naturals(1, what, stop)[0]

    def end(self, what: str) -> None:
        if self.remaining:
            raise self.error(f"{self.tokens[self.position][:40]!r} follows {what}", 0)


def line_of(numbers: Iterable[object]) -> str:
    return " ".join(map(str, numbers)) + "\n"
