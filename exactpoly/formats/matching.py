"""Whether the model in a certificate is the one in the user's file."""

import json
from typing import Any

from exactpoly.formats.inputs import load
from exactpoly.formats.sudoku import load_sudokus
from exactpoly.models.codes import Code
from exactpoly.models.graphs import FactorGraph
from exactpoly.models.sudoku import puzzles_data
from exactpoly.report.json import json_chunks


def is_about(model: Any, name: str, **options: Any) -> bool:
    """Whether `model`, parsed from a certificate, is exactly what `load(name, **options)` gives."""
    claimed = model if isinstance(model, dict) else {}
    if claimed.get("type") == "sudoku":
        return bool(puzzles_data(load_sudokus(name)) == model)
    item: Any = load(name, **options)
    if isinstance(item, Code) and claimed.get("type") == "factor-graph":
        item = FactorGraph.from_code(item)
    return bool(json.loads("".join(json_chunks(item.as_data()))) == model)
