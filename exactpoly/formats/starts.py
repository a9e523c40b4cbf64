"""Initial messages or beliefs, for `bp` and `bethe`."""

from typing import Any

from exactpoly.exact.rationals import rational
from exactpoly.files import PathLike, Source
from exactpoly.formats.model_json import parse_json
from exactpoly.formats.tokens import inline, located, rows


def read_start(argument: PathLike) -> Any:
    """JSON, or a table in each row. A single row, such as ``2,1``, serves for every message."""
    source = Source("the start", str(argument)) if inline(argument) else Source.read(argument)
    if source.text.lstrip().startswith(("{", "[")):
        return parse_json(source)
    tables = []
    for row in rows(source):
        with located(source, row.line):
            tables.append(list(map(rational, row.tokens)))
    if not tables:
        raise source.error("there are no numbers in it")
    return tables[0] if len(tables) == 1 else tables
