"""A parity-check matrix written out in zeros and ones."""

from collections.abc import Iterator

import numpy as np

from exactpoly.errors import InputError, LimitError
from exactpoly.files import Source
from exactpoly.formats.tokens import Row, integers, numbers_columns, rows
from exactpoly.models.codes import Code

MAX_WRITTEN_ENTRIES = 10**9


def read_dense(source: Source) -> Code:
    found = list(rows(source))
    found = found[1:] if found and numbers_columns(found[0].tokens) else found
    if not found:
        raise source.error("there is no matrix here")
    if len(found) > 1 and len(found[0].tokens) == 2:
        sizes = [str(len(found) - 1), str(len(_digits(source, found[1])))]
        if found[0].tokens in (sizes, sizes[::-1]) and sizes != ["1", "1"]:
            found = found[1:]
    n, checks = len(_digits(source, found[0])), []
    for row in found:
        digits = _digits(source, row)
        if len(digits) != n:
            raise source.error(f"this row has {len(digits)} entries, the first has {n}", row.line)
        checks.append(np.flatnonzero(np.frombuffer(digits, np.uint8) == ord("1")).tolist())
    return Code(n, checks)


def _digits(source: Source, row: Row) -> bytes:
    text = row.text.strip().encode(errors="replace")
    digits = text.translate(None, b" \t")
    if b"\t\t" in text and b"0" not in text:
        raise source.error("a cell is empty", row.line)
    # One word such as 1101 is a row of four, but among other entries it is a mistake.
    if not digits.translate(None, b"01") and (digits == text or not text[1::2].strip()):
        return digits
    spelled = row.text.lower().replace("true", "1").replace("false", "0")
    values = integers(source, Row(row.line, spelled))
    for value in values:
        if value not in (0, 1):
            raise source.error(f"the entry {value} is not 0 or 1", row.line)
    return bytes(value + ord("0") for value in values)


def write_dense(code: Code, separator: str = " ") -> Iterator[str]:
    if not code.checks:
        raise InputError("a dense matrix without rows loses its length; write an alist")
    if code.n * len(code.checks) > MAX_WRITTEN_ENTRIES:
        raise LimitError("this matrix is too large to write out densely; write an alist")
    blank = (f"0{separator}" * code.n)[:-1].encode() + b"\n"
    for check in code.checks:
        line = bytearray(blank)
        for bit in check:
            line[2 * bit] = ord("1")
        yield line.decode()
