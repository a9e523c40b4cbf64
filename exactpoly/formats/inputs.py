"""Loading and saving codes, models and polyhedra, whatever their format."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from pathlib import PurePath
from typing import Any

from exactpoly.errors import InputError
from exactpoly.files import PathLike, Source, write_text
from exactpoly.formats.detection import detect
from exactpoly.formats.tokens import located
from exactpoly.models.codes import Code
from exactpoly.models.named_codes import CODE_NAMES, named_code


@dataclass(frozen=True)
class _Format:
    """Module `m` has `read_m` and `write_m`, and is imported on first use."""

    module: str
    holds: str
    reading: tuple[object, ...] = ()  # further arguments
    writing: tuple[object, ...] = ()

    def function(self, verb: str) -> Any:
        module = import_module(f"exactpoly.formats.{self.module}")
        return getattr(module, f"{verb}_{self.module}", None)


FORMATS = {
    "alist": _Format("alist", "code"),
    "dense": _Format("dense", "code"),
    "csv": _Format("dense", "code", writing=(",",)),
    "qc": _Format("quasi_cyclic", "code"),
    "mtx": _Format("matrix_market", "code"),
    "rows": _Format("row_list", "code"),
    "rows0": _Format("row_list", "code", reading=(0,)),
    "rows1": _Format("row_list", "code", reading=(1,)),
    "cdd": _Format("cdd", "polyhedron"),
}
_SYNONYMS = {"txt": "dense", "ine": "cdd", "ext": "cdd", "lrs": "cdd", "rowlist": "rows"}
_SYNONYMS |= {"matrixmarket": "mtx"}


def load(name_or_path: PathLike, *, input_format: str | None = None) -> Any:
    """The code, model or polyhedron in a file, on standard input (``-``), or of a built-in name."""
    name = os.fspath(name_or_path)
    chosen = _format(input_format) if input_format else None
    if name != "-" and not os.path.exists(name):
        if built_in := named_code(name):
            return built_in
        if not PurePath(name).suffix and os.sep not in name:
            raise InputError(f"{name}: no such file or built-in name ({', '.join(CODE_NAMES)})")
    source = Source.read(name)
    with located(source):
        chosen = chosen or _format(detect(source))
        return chosen.function("read")(source, *chosen.reading)


def load_code(name_or_path: PathLike, *, input_format: str | None = None) -> Code:
    """As `load`, where only a code will do."""
    loaded = load(name_or_path, input_format=input_format)
    if not isinstance(loaded, Code):
        raise InputError(f"{os.fspath(name_or_path)}: this is not a parity-check matrix")
    return loaded


def save(item: Any, path: PathLike, *, format: str | None = None) -> None:
    """Write a code, model or polyhedron. The format follows from the ending unless it is named."""
    write_text(path, chunks(item, format or PurePath(path).suffix[1:]))


def chunks(item: Any, format: str) -> Iterable[str]:
    chosen = _format(format)
    written: Iterable[str] = chosen.function("write")(item, *chosen.writing)
    return written


def _format(name: str) -> _Format:
    name = name.lower().removeprefix(".")
    if found := FORMATS.get(_SYNONYMS.get(name, name)):
        return found
    raise InputError(f"unknown file format {name!r}; choose from {', '.join(FORMATS)}")
