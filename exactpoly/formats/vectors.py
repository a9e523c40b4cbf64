"""Points, syndromes and frames of LLRs: from a file, standard input, or the argument itself."""

import math
import os
import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, islice

from exactpoly.errors import InputError
from exactpoly.exact.rationals import rational
from exactpoly.exact.vectors import Vector, vector
from exactpoly.files import PathLike, Source
from exactpoly.formats.decimals import decimal_rows, decimals
from exactpoly.formats.tokens import Row, inline, located, numbers_columns, rows

Frame = Vector | list[Fraction | float]  # a list only if it holds an infinity

_NUMBERS_A_BLOCK = 2**13
_INFINITY = re.compile(r"([-+\N{MINUS SIGN}]?)(?:inf|infinity|\N{INFINITY})", re.I)


def read_vector(argument: PathLike, length: int) -> Vector:
    """The one vector of `length` rationals in a file, ``-``, or text such as ``2/3,2/3,2/3``."""
    first, *others = islice(read_frames(argument, length), 2)
    if others:
        raise InputError(f"{os.fspath(argument)[:200]}: expected one vector, but there are several")
    if not isinstance(first, Vector):
        raise InputError(f"{os.fspath(argument)[:200]}: every entry must be finite")
    return first


def read_frames(argument: PathLike, length: int) -> Iterator[Frame]:
    """One frame per row, read as it is needed. A single column of `length` numbers is one frame."""
    if inline(argument):
        source = Source("the vector", os.fspath(argument))
        yield from _parse(source, rows(source, decimal_commas=True), length)
        return
    with Source.streaming(argument) as (source, file):
        yield from _parse(source, rows(source, file, decimal_commas=True), length)


def _parse(source: Source, found: Iterator[Row], length: int) -> Iterator[Frame]:
    first = next(found, None)
    if first is None:
        raise source.error("there are no numbers here")
    if (
        length > 1
        and len(first.text.split(maxsplit=1)) == 1
        and not _is_word(first.text.strip(), length)
    ):
        yield _column(source, [first, *islice(found, length)], length)
        return
    start = [first]
    if length > 3 and numbers_columns(first.tokens) and (second := next(found, None)):
        if len(second.tokens) == length and "." in second.text:
            raise source.error("is this a header? Remove it, or start a frame with 0.0", first.line)
        start.append(second)
    whole = (_continued(row, found, length) if row.open else row for row in chain(start, found))
    size = 1  # at first, so that the start of a pipe does not wait for much more
    while block := list(islice(whole, size)):
        yield from _block(source, block, length)
        size = min(2 * size, 1 + _NUMBERS_A_BLOCK // max(length, 1))


def _block(source: Source, block: list[Row], length: int) -> Iterator[Frame]:
    """Plain decimals are parsed many rows at a time; anything else row by row."""
    if frames := decimal_rows([row.text for row in block], length):
        yield from frames
    elif len(block) == 1:
        yield _frame(source, block[0], length)
    else:
        for row in block:
            yield from _block(source, [row], length)


def _is_word(token: str, length: int) -> bool:
    """Whether this is a whole binary word, written without separators."""
    return len(token) == length and not token.strip("01")


def _continued(row: Row, found: Iterator[Row], length: int) -> Row:
    """numpy and Python wrap a long vector over several lines."""
    tokens, last = row.tokens, row
    while last.open and len(tokens) < length and (following := next(found, None)):
        tokens += following.tokens
        last = following
    return Row(row.line, " ".join(tokens))


def _column(source: Source, cells: list[Row], length: int) -> Frame:
    for cell in cells:
        if len(cell.tokens) != 1:
            raise source.error(f"expected one number, as in the rows above{_HINT}", cell.line)
    frame = decimals(" ".join(cell.text for cell in cells))
    entries = frame or _entries(source, [(cell.line, cell.text.strip()) for cell in cells])
    if len(entries) != length:
        count = "more" if len(entries) > length else len(entries)
        raise source.error(f"expected {length} numbers, but found {count}")
    return entries


_HINT = " (if a comma is a decimal comma, write a point instead)"


def _frame(source: Source, row: Row, length: int) -> Frame:
    tokens = row.tokens
    if len(tokens) == 1 and _is_word(tokens[0], length):
        tokens = list(tokens[0])
    entries = _entries(source, [(row.line, token) for token in tokens])
    if len(entries) != length:
        split = "." not in row.text and (length < len(tokens) <= 2 * length or len(tokens) == 2)
        hint = _HINT if split and all(token.lstrip("+-").isdigit() for token in tokens) else ""
        raise source.error(f"expected {length} numbers, but found {len(tokens)}{hint}", row.line)
    return entries


def _entries(source: Source, tokens: list[tuple[int, str]]) -> Frame:
    known: dict[str, Fraction | float] = {}
    for line, token in tokens:
        if token not in known:
            if match := _INFINITY.fullmatch(token):
                known[token] = math.inf if match[1] in "+" else -math.inf
            else:
                with located(source, line):
                    known[token] = rational(token)
    entries = [known[token] for _, token in tokens]
    if any(isinstance(entry, float) for entry in known.values()):
        return entries
    return vector(entry for entry in entries if isinstance(entry, Fraction))
