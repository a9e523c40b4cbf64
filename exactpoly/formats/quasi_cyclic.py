"""Quasi-cyclic codes: a line with columns, rows and block size, then the matrix of shifts."""

from collections.abc import Iterator

from exactpoly.errors import InputError
from exactpoly.files import Source
from exactpoly.formats.tokens import integers, line_of, rows
from exactpoly.models.codes import Code


def read_quasi_cyclic(source: Source) -> Code:
    found = list(rows(source))
    header, *shifts = [integers(source, row) for row in found] or [[]]
    if len(header) != 3 or min(header) < 1:
        raise source.error(
            "a base matrix needs a first line with its columns, its rows and the block size",
            found[0].line if found else None,
        )
    width, height, size = header
    if shifts and len(shifts[0]) == height and len(shifts) >= width:
        width, height = height, width
    for row, entries in zip(found[1:], shifts, strict=True):
        if len(entries) != width:
            raise source.error(f"expected {width} shifts, but found {len(entries)}", row.line)
    if len(shifts) == height + 1 and set(shifts[-1]) <= {0, 1}:
        shifts.pop()  # a puncturing pattern, which belongs to the channel and not to the matrix
    if len(shifts) != height:
        raise source.error(f"expected {height} rows of shifts, but found {len(shifts)}")
    for row, entries in zip(found[1:], shifts, strict=False):
        # Standards differ on how to reduce a larger shift, so none is guessed.
        if min(entries) < -1 or max(entries) >= size:
            raise source.error(f"a shift is outside -1 to {size - 1}", row.line)
    return Code.quasi_cyclic(shifts, size)


def write_quasi_cyclic(code: Code) -> Iterator[str]:
    """With the largest block size that describes the matrix."""
    m = len(code.checks)
    for size in range(min(code.n, m), 1, -1):
        if code.n % size or m % size or not _shifts_by_one(code, size):
            continue
        blocks = [dict(divmod(bit, size) for bit in check) for check in code.checks[::size]]
        shifts = [[row.get(column, -1) for column in range(code.n // size)] for row in blocks]
        if Code.quasi_cyclic(shifts, size) == code:
            return map(line_of, [(code.n // size, m // size, size), *shifts])
    raise InputError("this matrix does not consist of shifted identity blocks; write an alist")


def _shifts_by_one(code: Code, size: int) -> bool:
    """A quick test that rules out most sizes."""
    return {bit - bit % size + (bit + 1) % size for bit in code.checks[0]} == set(code.checks[1])
