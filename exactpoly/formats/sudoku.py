"""Sudoku files: a puzzle on each line, or grids with a row on each line."""

import os
import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from exactpoly.files import PathLike, Source
from exactpoly.formats.tokens import located
from exactpoly.models.sudoku import SIDES, Sudoku

_WIDTHS = (*SIDES, 81, 256)
_PUZZLE = re.compile(r"[\w.*?-]{256}|[\d.*?xX_-]{81}", re.ASCII)
_RULE = re.compile(r"[-=+|*\s\u2500-\u257f]*")
_NO_CELLS = re.compile(r"(#|//|^```).*|^\s*\w+\s*=\s*(?=\[|[\w.]+\()|\b(np\.|numpy\.)?array(?=\()")
_FLOAT = re.compile(r"\d\d?\.0|\d\.\d{6,}e\+0[01]")  # as pandas and numpy write a digit
_BARS = re.compile(r"[|!\u2502\u2503\u2551]")
_CELLS = re.compile(r"[\dA-Pa-pxX.*?_-]+", re.ASCII)
_WORD = re.compile(r"[Q-WYZq-wyz]|[^\W\d_a-zA-Z]")


class _Line(NamedTuple):
    number: int
    cells: list[str]  # none for a title


def load_sudokus(path: PathLike) -> list[Sudoku]:
    """The puzzles in a file, on standard input (``-``), or in the argument itself."""
    name = os.fspath(path)
    inline = len(name) in (side**2 for side in SIDES) and _CELLS.fullmatch(name)
    source = (
        Source("the puzzle", name) if inline and not os.path.exists(name) else Source.read(name)
    )
    puzzles = []
    for width, group in groupby(_lines(source), lambda line: len(line.cells)):
        if not width:
            continue
        rows = list(group)
        if width not in _WIDTHS:
            message = f"found {width} cells; a row has 4, 9 or 16, and a puzzle 16, 81 or 256"
            raise source.error(message, rows[0].number)
        height = _height(source, rows)
        for start in range(0, len(rows), height):
            grid = rows[start : start + height]
            if len(grid) < height:
                raise source.error(f"this grid has {len(grid)} rows, not {height}", grid[0].number)
            with located(source, grid[0].number):
                puzzles.append(Sudoku([cell for row in grid for cell in row.cells]))
    if not puzzles:
        raise source.error("there is no Sudoku here")
    return puzzles


def _height(source: Source, rows: list[_Line]) -> int:
    """How many of these equally long lines make a puzzle."""
    width = len(rows[0].cells)
    if width != 16:
        return width if width in SIDES else 1
    small = all(cell in "01234.-_*?xX" for row in rows for cell in row.cells)
    return 1 if small else width


def _lines(source: Source) -> Iterator[_Line]:
    texts = [_NO_CELLS.sub("", text) for text in source.text.replace('"', "").splitlines()]
    filled = "".join(t for t in texts if not _RULE.fullmatch(t) and not _is_title(t))
    # A row of dashes or stars is a line between blocks, unless they stand for blanks elsewhere.
    blanks = {mark for mark in "-*" if mark in filled or not filled}
    for number, text in enumerate((text.strip(" ") for text in texts), 1):
        whole = [word for word in re.split(r"[\s,;:]+", text) if _PUZZLE.fullmatch(word)]
        if _RULE.fullmatch(text):
            cells = _cells(text)
            if len(cells) in _WIDTHS and set(cells) <= blanks | {"."}:
                yield _Line(number, cells)
        elif whole:  # what surrounds it, such as a name, a rating or a solution, is not read
            yield _Line(number, list(whole[0]))
        else:
            yield _Line(number, [] if _is_title(text) else _cells(text.partition(":")[0]))


def _is_title(text: str) -> bool:
    """Words, but not a row of digits with a stray letter in it."""
    letters = sum(character.isalpha() for character in text)
    return bool(_WORD.search(text)) and letters >= 3 and letters > text.count(".")


def _cells(text: str) -> list[str]:
    text = re.sub(r"[\[\](){}]", "", re.sub(r"[\])}]\s*,\s*$", "", text))
    numbers = re.split(r"[\s,;]+", text.strip())
    if len(numbers) in _WIDTHS and all(map(_FLOAT.fullmatch, numbers)):
        return [f"{float(number):g}" for number in numbers]
    for separator in (r"[,;\t]", _BARS):  # a spreadsheet leaves blanks empty
        fields = [field.strip() for field in re.split(separator, text)]
        if len(fields) in _WIDTHS and all(len(f) <= 1 + (len(fields) in (16, 256)) for f in fields):
            return [field or "." for field in fields]
    words = re.split(r"[\s,;]+", _BARS.sub(" ", text).strip(" \t,;"))
    return words if len(words) in (16, 256) else list("".join(words))
