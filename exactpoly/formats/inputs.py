"""Loading and saving codes, models and polyhedra, whatever their format."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, TypeAlias

from exactpoly.errors import InputError
from exactpoly.files import PathLike, Source, write_text
from exactpoly.formats.detection import by_shape, declared
from exactpoly.formats.tokens import located
from exactpoly.models.codes import Code, CodeLike, as_code
from exactpoly.models.named_codes import CODE_NAMES, named_code
from exactpoly.running import Deadline

if TYPE_CHECKING:  # a command about a code should not wait for these
    from exactpoly.models.graphs import FactorGraph
    from exactpoly.polytopes.polyhedron import Polyhedron

Input: TypeAlias = "Code | FactorGraph | Polyhedron"
Evidence = PathLike | Mapping[Any, Any]


@dataclass(frozen=True)
class _Format:
    """Module `m` has `read_m` and `write_m`, and is imported on first use."""

    module: str
    holds: tuple[str, ...]
    reading: tuple[object, ...] = ()  # further arguments
    writing: tuple[object, ...] = ()

    def function(self, verb: str) -> Any:
        return getattr(import_module(f"exactpoly.formats.{self.module}"), f"{verb}_{self.module}")


_CODE, _MODEL, _POLYHEDRON = ("code",), ("model",), ("polyhedron",)
FORMATS = {
    "alist": _Format("alist", _CODE),
    "dense": _Format("dense", _CODE),
    "csv": _Format("dense", _CODE, writing=(",",)),
    "qc": _Format("quasi_cyclic", _CODE),
    "mtx": _Format("matrix_market", _CODE),
    "rows": _Format("row_list", _CODE),
    "rows0": _Format("row_list", _CODE, reading=(0,), writing=(0,)),
    "rows1": _Format("row_list", _CODE, reading=(1,), writing=(1,)),
    "json": _Format("model_json", _CODE + _MODEL),
    "uai": _Format("uai", _MODEL),
    "bayes": _Format("uai", _MODEL, writing=("BAYES",)),
    "fg": _Format("libdai", _MODEL),
    "cnf": _Format("dimacs", _MODEL),
    "wcnf": _Format("dimacs", _MODEL, writing=(True,)),
    "ine": _Format("cdd", _POLYHEDRON),
    "ext": _Format("cdd", _POLYHEDRON),
}
_NOT_A_FORMULA = "--max-sat applies to DIMACS formulas only"
_SYNONYMS = {"txt": "dense", "rowlist": "rows", "matrixmarket": "mtx", "markov": "uai"}
_SYNONYMS |= {"libdai": "fg", "dimacs": "cnf", "cdd": "ine", "lrs": "ine"}


def load(
    name_or_path: PathLike,
    *,
    input_format: str | None = None,
    evidence: Evidence | None = None,
    max_sat: bool = False,
) -> Input:
    """The code, model or polyhedron in a file, on standard input (``-``), or of a built-in name.

    `evidence`, a file or a dict, fixes variables; it turns a code into its factor graph.
    With `max_sat`, violating a clause of a .cnf file costs energy 1 and is not forbidden.
    """
    name = os.fspath(name_or_path)
    chosen = _format(input_format) if input_format else None
    loaded = None if name == "-" or os.path.isfile(name) else _built_in(name)
    if loaded is None:
        source = Source.read(name)
        with located(source):
            loaded = _read(source, chosen, max_sat)
    elif max_sat:
        raise InputError(f"{name}: {_NOT_A_FORMULA}")
    if evidence is None:
        return loaded
    from exactpoly.formats.states import read_evidence

    model = _as_model(loaded, name)
    return model.given(
        evidence if isinstance(evidence, Mapping) else read_evidence(evidence, model)
    )


def _read(source: Source, chosen: _Format | None, max_sat: bool) -> Input:
    named = None if chosen else declared(source)
    guess = None if chosen or named else by_shape(source)
    chosen = chosen or _format(named or guess or "")
    if max_sat and chosen.module != "dimacs":
        raise InputError(_NOT_A_FORMULA)
    try:
        loaded: Input = chosen.function("read")(source, *([True] if max_sat else chosen.reading))
    except InputError as error:
        if guess and "--input-format" not in str(error):
            raise InputError(f"{error} (taken for {guess}; --input-format names another)") from None
        raise
    return loaded


def load_code(name_or_path: PathLike, *, input_format: str | None = None) -> Code:
    """As `load`, where only a code will do."""
    loaded = load(name_or_path, input_format=input_format)
    if not isinstance(loaded, Code):
        raise InputError(f"{os.fspath(name_or_path)}: this is a {kind_of(loaded)}, not a code")
    return loaded


def load_model(
    name_or_path: PathLike,
    *,
    input_format: str | None = None,
    evidence: Evidence | None = None,
    max_sat: bool = False,
) -> "FactorGraph":
    """As `load`, where only a model will do. A code becomes its factor graph."""
    loaded = load(name_or_path, input_format=input_format, evidence=evidence, max_sat=max_sat)
    return _as_model(loaded, os.fspath(name_or_path))


def _as_model(loaded: Input, name: str) -> "FactorGraph":
    from exactpoly.models.graphs import FactorGraph

    if not isinstance(loaded, Code | FactorGraph):
        raise InputError(f"{name}: this is a polyhedron, not a model")
    return FactorGraph.from_code(loaded) if isinstance(loaded, Code) else loaded


def _built_in(name: str) -> "Input | None":
    if code := named_code(name):
        return code
    from exactpoly.models.named_graphs import MODEL_NAMES, named_model

    found = named_model(name.lower())
    if found is None and not (PurePath(name).suffix or os.sep in name or os.path.exists(name)):
        names = ", ".join((*CODE_NAMES, *MODEL_NAMES))
        raise InputError(f"{name}: no such file, and not a built-in name ({names})")
    return found


def kind_of(item: Input) -> str:
    return (
        "code" if isinstance(item, Code) else "model" if hasattr(item, "factors") else "polyhedron"
    )


def save(
    item: "Input | CodeLike",
    path: PathLike,
    *,
    format: str | None = None,
    digits: int | None = None,
    time_limit: float | None = None,
) -> None:
    """Write a code, model or polyhedron. The format follows from the ending unless it is named.

    Nothing is rounded unless `digits` gives the significant digits of a model's weights.
    """
    if not (format or PurePath(path).suffix):
        raise InputError(f"{os.fspath(path)} has no ending, so name a format (--to)")
    write_text(
        path, chunks(item, format or PurePath(path).suffix, digits=digits, time_limit=time_limit)
    )


def chunks(
    item: Any, format: str, *, digits: int | None = None, time_limit: float | None = None
) -> Iterable[str]:
    chosen = _format(format)
    item = item if hasattr(item, "as_data") else as_code(item)
    if isinstance(item, Code) and chosen.holds == _MODEL:
        item = _as_model(item, "")
    if chosen.holds == _POLYHEDRON:
        item = _described(item, Deadline(time_limit), by_generators=chosen is FORMATS["ext"])
    if kind_of(item) not in chosen.holds:
        others = [name for name, other in FORMATS.items() if kind_of(item) in other.holds]
        raise InputError(f"a {kind_of(item)} can be written as {', '.join(others)}")
    if digits is not None:
        if kind_of(item) != "model":
            raise InputError("only the weights of a model can be rounded")
        from exactpoly.formats.weights import rounded

        item = rounded(item, digits)
    written: Iterable[str] = chosen.function("write")(item, *chosen.writing)
    return written


def _described(item: Input, deadline: Deadline, *, by_generators: bool) -> Input:
    """A polyhedron in the description that the ending promises; for a code, its polytope."""
    from exactpoly.decoding.polytope import fundamental_polytope
    from exactpoly.polytopes.descriptions import VDescription
    from exactpoly.polytopes.polyhedron import Polyhedron

    given = fundamental_polytope(item) if isinstance(item, Code) else item
    if not isinstance(given, Polyhedron):
        return given
    if isinstance(given.description, VDescription) == by_generators:
        return given
    other = given.v_description(deadline) if by_generators else given.h_description(deadline)
    return Polyhedron(other, objective=given.objective)


def _format(name: str) -> _Format:
    name = name.lower().removeprefix(".")
    if found := FORMATS.get(_SYNONYMS.get(name, name)):
        return found
    raise InputError(f"unknown file format {name!r}; choose from {', '.join(FORMATS)}")
