"""Sudoku files: a puzzle on each line, or grids with a row on each line."""

import os
import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from exactpoly.files import PathLike, Source
from exactpoly.formats.tokens import located
from exactpoly.models.sudoku import SIDES, Sudoku

_PUZZLE = re.compile(r"[\w.*?-]{256}|[\d.*?xX_-]{81}", re.ASCII)
_RULE = re.compile(r"[-=+|*\s\u2500-\u257f]*")
_BARS = re.compile(r"[|!\u2502\u2503\u2551]")
_CELLS = re.compile(r"[\dA-Pa-pxX.*?_-]+", re.ASCII)
_WORD = re.compile(r"[Q-WYZq-wyz]|[^\W\d_a-zA-Z]")


class _Line(NamedTuple):
    number: int
    cells: list[str]  # none between puzzles


def load_sudokus(path: PathLike) -> list[Sudoku]:
    """The puzzles in a file, on standard input (``-``), or in the argument itself."""
    name = os.fspath(path)
    inline = len(name) in (side**2 for side in SIDES) and _CELLS.fullmatch(name)
    source = (
        Source("the puzzle", name) if inline and not os.path.exists(name) else Source.read(name)
    )
    lines = [line for line in _lines(source) if line.cells]
    if not lines:
        raise source.error("there is no Sudoku here")
    puzzles = []
    for width, group in groupby(lines, lambda line: len(line.cells)):
        rows = list(group)
        if width not in (*SIDES, *(side**2 for side in SIDES)):
            message = f"found {width} cells; a row has 4, 9 or 16, and a puzzle 16, 81 or 256"
            raise source.error(message, rows[0].number)
        height = _height(source, rows)
        for start in range(0, len(rows), height):
            grid = rows[start : start + height]
            if len(grid) < height:
                raise source.error(f"this grid has {len(grid)} rows, not {height}", grid[0].number)
            with located(source, grid[0].number):
                puzzles.append(Sudoku([cell for row in grid for cell in row.cells]))
    return puzzles


def _height(source: Source, rows: list[_Line]) -> int:
    """How many of these equally long lines make a puzzle."""
    width = len(rows[0].cells)
    if width != 16:
        return width if width in SIDES else 1
    small = all(cell in "01234.-_*?xX" for row in rows for cell in row.cells)
    return 1 if small else width


def _lines(source: Source) -> Iterator[_Line]:
    for number, text in enumerate(source.text.splitlines(), 1):
        text = re.sub(r"(#|//).*", "", text).replace('"', "").strip(" ")
        # What surrounds a whole puzzle, such as its name, rating or solution, is not read.
        whole = [word for word in re.split(r"[\s,;:]+", text) if _PUZZLE.fullmatch(word)]
        if whole and (not _RULE.fullmatch(text) or len(text) == len(whole[0])):
            yield _Line(number, list(whole[0]))
        elif not _is_title(text):
            cells = _cells(text.partition(":")[0])
            if not _RULE.fullmatch(text) or _is_blank_row(text, cells):
                yield _Line(number, cells)


def _is_title(text: str) -> bool:
    """Words, but not a row of digits with a stray letter in it."""
    letters = sum(character.isalpha() for character in text)
    return bool(_WORD.search(text)) and letters >= 3 and letters > text.count(".")


def _is_blank_row(text: str, cells: list[str]) -> bool:
    """Whether dashes or stars are empty cells, and not a line between blocks."""
    return len(cells) in (*SIDES, 81) and set(cells) in ({"-"}, {"*"}) and "+" not in text


def _cells(text: str) -> list[str]:
    text = re.sub(r"[\[\](){}]", "", re.sub(r"[\])}]\s*,\s*$", "", text))
    for separator in (r"[,;\t]", _BARS):  # a spreadsheet leaves blanks empty
        fields = [field.strip() for field in re.split(separator, text)]
        if len(fields) in (*SIDES, 81, 256) and all(
            len(f) <= 1 + (len(fields) in (16, 256)) for f in fields
        ):
            return [field or "." for field in fields]
    words = re.split(r"[\s,;]+", _BARS.sub(" ", text).strip(" \t,;"))
    return words if len(words) in (16, 256) else list("".join(words))
