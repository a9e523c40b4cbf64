"""Our own format: a version, and the model exactly as it stands in certificates."""

import json
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from exactpoly.errors import InputError
from exactpoly.exact.rationals import rational
from exactpoly.files import Source
from exactpoly.models.codes import Code
from exactpoly.models.graphs import FactorGraph
from exactpoly.report.json import json_chunks

FORMAT, VERSION = "exactpoly-model", 1


def parse_json(source: Source) -> Any:
    """JSON in which a decimal is the rational that it spells, and no key is repeated."""
    try:
        return json.loads(source.text, parse_float=_decimal, object_pairs_hook=_unique)
    except json.JSONDecodeError as error:
        raise source.error(f"this is not valid JSON: {error.msg}", error.lineno) from None
    except RecursionError:
        raise source.error("the JSON is nested too deeply") from None
    except InputError:
        raise
    except ValueError:
        raise source.error("an integer is too long for JSON; put it in quotes") from None


def _decimal(token: str) -> Decimal:
    rational(token)  # refuses a huge exponent
    return Decimal(token)


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise InputError("an object repeats a key")
    return fields


def read_model_json(source: Source) -> Code | FactorGraph:
    data = parse_json(source)
    if isinstance(data, list):
        return Code.from_matrix(data)
    if isinstance(data, dict) and "format" in data:
        if data["format"] == "exactpoly-certificate":
            raise source.error("this is a certificate; verify it with `exactpoly check`")
        if data["format"] != FORMAT or data.keys() != {"format", "version", "model"}:
            raise source.error(f'expected the fields "format": "{FORMAT}", "version" and "model"')
        if type(data["version"]) is not int or data["version"] != VERSION:
            raise source.error(f"this release reads model files of version {VERSION} only")
        data = data["model"]
    if not isinstance(data, dict) or data.get("type") != "code":
        return FactorGraph.from_data(data)
    if data.keys() != {"type", "n", "checks"} or not isinstance(data["checks"], list):
        raise source.error('a code has exactly the fields "type", "n" and a list "checks"')
    return Code(data["n"], data["checks"])


def write_model_json(model: Code | FactorGraph) -> Iterator[str]:
    # An iterator is written with one item on each line.
    data = {k: iter(v) if isinstance(v, list | tuple) else v for k, v in model.as_data().items()}
    yield from json_chunks({"format": FORMAT, "version": VERSION, "model": data})
    yield "\n"
