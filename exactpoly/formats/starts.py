"""Initial messages or beliefs, for `bp` and `bethe`."""

import re
from typing import Any

from exactpoly.exact.rationals import rational
from exactpoly.files import PathLike
from exactpoly.formats.model_json import parse_json
from exactpoly.formats.tokens import located, rows, source_of


def read_start(argument: PathLike) -> Any:
    """JSON, or a table in each row. A single row, such as ``2,1``, serves for every message."""
    source = source_of(argument, "the start")
    text = source.text.strip()
    # Between brackets, numpy and MATLAB leave out the commas that JSON needs.
    if text.startswith(("{", "[")) and ("{" in text or not re.search(r";|[\d.]\s+[\d.]", text)):
        return parse_json(source)
    tables = []
    # In one line, 2,1;1,3 is two messages.
    for row in rows(source, decimal_commas="\n" in text and "/" not in text):
        with located(source, row.line):
            tables.append(list(map(rational, row.tokens)))
    if not tables:
        raise source.error("there are no numbers in it")
    return tables[0] if len(tables) == 1 else tables
