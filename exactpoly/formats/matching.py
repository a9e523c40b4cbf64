"""Whether the model in a certificate is the one in the user's file."""

import json
from typing import Any

from exactpoly.formats.inputs import load
from exactpoly.report.json import json_chunks


def is_about(model: object, name: str, *, input_format: str | None = None, **options: Any) -> bool:
    """Whether `model`, parsed from a certificate, is exactly that of the input `name`."""
    data = load(name, input_format=input_format).as_data()
    return bool(json.loads("".join(json_chunks(data))) == model)
