"""Telling formats apart: by a keyword, else by the file's ending, else by the shape of its rows.

A file is never handed to a second reader because the first one failed: a damaged alist would
pass for a row list.
"""

import re
from itertools import islice, pairwise
from pathlib import PurePath

from exactpoly.files import Source
from exactpoly.formats import row_list
from exactpoly.formats.matrix_market import BANNER
from exactpoly.formats.tokens import numbers_columns, rows

_LINES = re.IGNORECASE | re.MULTILINE
_KEYWORDS = {
    "json": re.compile(r'\A\s*\{\s*"[^"]*"\s*:'),
    "mtx": BANNER,
    "cdd": re.compile(r"^[ \t]*(?:begin(?:[\s,;]*$|\s+[\d*]+\s)|[hv]-representation)", _LINES),
    "uai": re.compile(r'^[ \t"]*(?:markov|bayes)[ \t",;]*(?:$|[#\d])', _LINES),
    "cnf": re.compile(r"^[ \t]*p[ \t,;]+cnf\b", _LINES),
    "wcnf": re.compile(r"^[ \t]*(?:p[ \t,;]+wcnf\b|h(?:[ \t]+-?\d+)*[ \t]+0[ \t]*$)", _LINES),
    "fg": re.compile(r"\A# libDAI factor graph"),
    "rows": re.compile(rf"\A{row_list.MARK}"),
}
# Endings that name one format; .txt and .csv may hold any.
_ENDINGS = ("alist", "qc", "mtx", "json", "uai", "fg", "cnf", "wcnf", "ine", "ext")
_UAI_ANSWER = re.compile(r"\s*(PR|MAR|MAP|MPE|MMAP)\s*\n")
_BITS = re.compile(r"[01]+|[01](?:\.0*)?(?:e[-+]?0+)?|true|false", re.IGNORECASE)


def declared(source: Source) -> str | None:
    """The format that the text or its name announces."""
    start = source.text[:1_000_000]
    if answer := _UAI_ANSWER.match(start):
        raise source.error(f"this is a solver's answer ({answer[1]}), not a model")
    if source.name.lower().endswith(".evid"):
        raise source.error("this is evidence; give it with --evidence, after its model")
    for name, keyword in _KEYWORDS.items():
        if keyword.search(start):
            return name
    ending = PurePath(source.name).suffix[1:].lower()
    return ending if ending in _ENDINGS else None


def by_shape(source: Source) -> str:
    """The format that the first rows resemble."""
    head = [row.tokens for row in islice(rows(source), 8)]
    if not head:
        raise source.error("there is no code, model or polyhedron here: no row of numbers")
    widths = list(map(len, head))
    if widths[0] == 2 and _mostly_bits(head[1:]) and len(set(widths[1:])) == 1 and widths[1] != 2:
        return "dense"  # under a line with its size
    if _mostly_bits(head[numbers_columns(head[0]) :]) and len(set(widths)) == 1:
        return "dense"
    if widths[:2] == [2, 2] and _fits_alist(*head[0], *head[1]):
        return "alist"
    if any(token.startswith("-") for row in head for token in row):
        weighted = all(row[-1] == "0" and "0" not in row[:-1] and row[0].isdigit() for row in head)
        return "wcnf" if weighted else "qc"
    if _fits_base_matrix(head):
        if all(map(_increases, head)):
            raise source.error(
                "this may be a quasi-cyclic base matrix or a row list; "
                "say --input-format qc, rows0 or rows1"
            )
        return "qc"
    if _mostly_bits(head) and max(len(row) - len(set(row)) for row in head):
        return "dense"
    if widths[:2] == [1, 1] and len(head) > 4 and head[1][0] == str(widths[2]) == str(widths[3]):
        return "fg"
    return "rows"


def _mostly_bits(head: list[list[str]]) -> bool:
    """A stray entry should get the dense reader's message."""
    tokens = [token for row in head for token in row]
    return 10 * sum(bool(_BITS.fullmatch(token)) for token in tokens) >= 9 * len(tokens) > 0


def _fits_base_matrix(head: list[list[str]]) -> bool:
    widths = {len(row) for row in head[1:]}
    if len(head[0]) != 3 or len(widths) != 1 or "0" in head[0]:
        return False
    sizes = [str(widths.pop()), str(len(head) - 1)]
    return sizes in (head[0][:2], head[0][1::-1]) or (sizes[0] != "3" and sizes[0] in head[0][:2])


def _increases(row: list[str]) -> bool:
    return all(map(str.isdecimal, row)) and all(float(a) < float(b) for a, b in pairwise(row))


def _fits_alist(*header: str) -> bool:
    try:
        n, m, column_weight, row_weight = map(float, header)
    except ValueError:
        return False
    return n >= 1 and column_weight <= m and row_weight <= n
