"""Row lists: one check per line, as the numbers of its bits."""

import re
from collections.abc import Iterator

from exactpoly.errors import InputError
from exactpoly.files import Source
from exactpoly.formats.tokens import integers, line_of, rows
from exactpoly.models.codes import Code

MARK = "# row list, bits numbered from "


def read_row_list(source: Source, first: int | None = None) -> Code:
    """Bits are numbered from `first`. Without it the numbers must leave no doubt."""
    if marked := re.match(f"{MARK}([01])$", source.text.partition("\n")[0]):
        first = int(marked[1]) if first is None else first
    lines = [(row.line, integers(source, row)) for row in rows(source)]
    if not lines:
        raise source.error("there is no matrix here")
    for line, check in lines:
        if len(set(check)) < len(check):
            raise source.error("as a row list, this check names a bit twice", line)
        if min(check) < (first or 0):
            raise source.error(f"as a row list, this check names the bit {min(check)}", line)
    used = {bit for _, check in lines for bit in check}
    if first is None:
        first = min(used)
        padded = all(0 not in check[:-1] for _, check in lines) and first == 0
        if first > 1 or len(used) <= max(used) - first or padded:
            raise source.error(
                "if this is a row list, it is unclear whether its bits are numbered from 0 or "
                "from 1; say --input-format rows0 or rows1, or name another format"
            )
    return Code(max(used) + 1 - first, ([bit - first for bit in check] for _, check in lines))


def write_row_list(code: Code, first: int = 0) -> Iterator[str]:
    if not all(code.checks) or not code.columns[-1]:
        raise InputError("a row list loses empty checks and unchecked last bits; write an alist")
    yield f"{MARK}{first}\n"
    yield from (line_of(bit + first for bit in check) for check in code.checks)
