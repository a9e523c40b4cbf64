"""MacKay's alist format: padded or not, in full or reduced to the column lists."""

from collections.abc import Iterator
from itertools import accumulate, pairwise

from exactpoly.errors import InputError
from exactpoly.files import Source
from exactpoly.formats.tokens import integers, line_of, rows
from exactpoly.models.codes import Code, limit_size
from exactpoly.models.echelon import transposed

Lists = list[tuple[int, list[int]]]  # with their line numbers


def read_alist(source: Source) -> Code:
    lines = [(row.line, integers(source, row)) for row in rows(source)]
    header = [numbers for _, numbers in lines[:2]]
    if list(map(len, header)) != [2, 2] or min(map(min, header)) < 0:
        raise source.error(
            "an alist starts with the numbers of columns and rows, then their largest weights",
            lines[0][0] if lines else None,
        )
    (n, m), (column_weight, row_weight) = header
    limit_size(n, m)
    body = lines[2:]
    try:
        code = _full(source, body, n, m)
    except InputError:
        if len(body[0][1] if body else ()) > max(column_weight, 1):
            raise  # too long for a column list, so it is the line of weights
        if len(body) != n:
            raise source.error(
                f"expected {n} column lists after the header, but found {len(body)} lines"
            ) from None
        code = _from_columns(source, [(at, [k for k in row if k]) for at, row in body], m)
        if max(map(len, code.columns)) > column_weight or _heaviest(code.checks) > row_weight:
            raise source.error("the matrix exceeds these largest weights", lines[1][0]) from None
    return code


def _full(source: Source, body: Lists, n: int, m: int) -> Code:
    """The weights say where each list ends, so padding and line breaks do not matter."""
    numbers = [(line, number) for line, row in body for number in row]
    weights = [number for _, number in numbers[: n + m]]
    entries = [entry for entry in numbers[n + m :] if entry[1]]
    ones = sum(weights[:n])
    if len(weights) < n + m or min(weights, default=0) < 0 or ones != sum(weights[n:]):
        raise source.error(
            f"expected {n} column weights and then {m} row weights with the same sum",
            body[0][0] if body else None,
        )
    if len(entries) not in (ones, 2 * ones):  # some writers leave out the row lists
        raise source.error(f"the weights call for {2 * ones} indices, but there are {len(entries)}")
    indices = [index for _, index in entries]
    lists = [
        (entries[min(start, len(entries) - 1)][0] if entries else 0, indices[start:stop])
        for start, stop in pairwise(accumulate(weights, initial=0))
    ]
    code = _from_columns(source, lists[:n], m)
    for number, (check, (line, row)) in enumerate(zip(code.checks, lists[n:], strict=True)):
        if len(check) != weights[n + number] or (row and sorted(row) != [k + 1 for k in check]):
            raise source.error(f"row {number + 1} disagrees with the column lists", line)
    return code


def _from_columns(source: Source, columns: Lists, m: int) -> Code:
    for line, column in columns:
        if column and not (min(column) >= 1 and max(column) <= m):
            raise source.error(f"a row index is outside 1 to {m}", line)
        if len(set(column)) < len(column):
            raise source.error("a column names the same row twice", line)
    return Code(len(columns), transposed([column for _, column in columns], m + 1)[1:])


def _heaviest(lists: tuple[tuple[int, ...], ...]) -> int:
    return max(map(len, lists), default=0)


def write_alist(code: Code) -> Iterator[str]:
    """In full and padded with zeros, which every reader accepts."""
    sides = code.columns, code.checks
    yield line_of(map(len, sides))
    yield line_of(map(_heaviest, sides))
    for side in sides:
        yield line_of(map(len, side))
    for side in sides:
        width = _heaviest(side)
        for entries in side:
            yield line_of([*(index + 1 for index in entries), *[0] * (width - len(entries))])
