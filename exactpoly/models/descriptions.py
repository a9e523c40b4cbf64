"""The parts of a factor graph, from tables written in Python or from JSON data."""

import math
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

import numpy as np

from exactpoly.errors import InputError
from exactpoly.models.factors import (
    AllDifferent,
    Clause,
    EnergyTable,
    Factor,
    Parity,
    WeightTable,
    whole,
)

Tables = Mapping[Any, Any] | Iterable[tuple[Any, Any] | Factor]
Sizes = int | Iterable[Any] | Mapping[str, Any] | None
Parts = tuple[list[int], list[Factor], list[str] | None, list[Any]]  # FactorGraph's arguments

_LISTS = (list, tuple, np.ndarray)


def from_tables(kind: type[WeightTable | EnergyTable], tables: Tables, states: Sizes) -> Parts:
    entries = list(tables.items() if isinstance(tables, Mapping) else tables)
    names = {name: i for i, name in enumerate(states)} if isinstance(states, Mapping) else {}
    declared = list(states.values() if isinstance(states, Mapping) else _listed(states))
    indexed: set[int] = set()
    rows = [e if isinstance(e, Factor) else _row(e, names, indexed) for e in entries]
    if isinstance(states, Mapping) and len(names) > len(states):
        raise InputError(f"`states` has no variable {list(names)[len(states)]!r}")
    scopes = [row.scope if isinstance(row, Factor) else row[0] for row in rows]
    n = max(len(declared), len(names), *(max(scope) + 1 for scope in scopes if scope))
    if names and (len(names) < n or (indexed and not isinstance(states, Mapping))):
        raise InputError("mix names and indices only when `states` names every variable")
    sizes = dict(enumerate(map(_size, declared)))
    if states is None or isinstance(states, Iterable):
        _infer_sizes(rows, sizes)
    default = 2 if states is None or isinstance(states, Iterable) else _size(states)
    shape = [sizes.get(variable, default) for variable in range(n)]
    factors = [row if isinstance(row, Factor) else _table(kind, row, shape) for row in rows]
    labels = [entry if isinstance(entry, _LISTS) else None for entry in declared]
    return shape, factors, list(names) or None, labels + [None] * (n - len(labels))


Row = tuple[list[int], list[Any], tuple[int, ...]]  # scope, flat values, shape as written


def _listed(states: Sizes) -> Iterable[Any]:
    return states if isinstance(states, Iterable) else ()


def _size(states: Any) -> int:
    return len(states) if isinstance(states, _LISTS) else whole(states, "a number of states")


def _row(entry: Any, names: dict[str, int], indexed: set[int]) -> Row:
    """Adds new names to `names`, and variables given by index to `indexed`."""
    if not isinstance(entry, tuple | list) or len(entry) != 2:
        raise InputError("each table must be a pair (scope, values), or a Factor")
    keys, table = entry
    keys = list(keys) if isinstance(keys, Iterable) and not isinstance(keys, str) else [keys]
    indexed.update(whole(key, "a variable") for key in keys if not isinstance(key, str))
    scope = [
        names.setdefault(key, len(names)) if isinstance(key, str) else int(key) for key in keys
    ]
    array = np.array(table, dtype=object)
    return scope, array.ravel().tolist(), array.shape


def _infer_sizes(rows: list[Row | Factor], sizes: dict[int, int]) -> None:
    """Shapes that are spelt out come first; a flat table shares its length among the rest."""
    for row in rows:
        scope, shape = (row.scope, row.shape) if isinstance(row, Factor) else (row[0], row[2])
        if len(scope) == len(shape):
            for variable, size in zip(scope, shape, strict=True):
                sizes.setdefault(variable, size)
    for scope, values, _ in (row for row in rows if not isinstance(row, Factor)):
        if unknown := [variable for variable in scope if variable not in sizes]:
            known = math.prod(sizes.get(variable, 1) for variable in scope)
            size = round((len(values) / max(known, 1)) ** (1 / len(unknown)))
            if known * size ** len(unknown) != len(values):
                raise InputError(
                    f"cannot tell the sizes of the variables {tuple(scope)} from {len(values)} "
                    "values: nest the table, or pass `states`"
                )
            sizes.update(dict.fromkeys(unknown, size))


def _table(kind: type[WeightTable | EnergyTable], row: Row, sizes: list[int]) -> Factor:
    scope, values, written = row
    shape = tuple(sizes[variable] for variable in scope)
    if len(written) > 1 and written != shape:
        raise InputError(f"the table on {tuple(scope)} has the shape {written}, not {shape}")
    return kind(scope, values, shape)


def from_data(data: Any) -> Parts:
    kind, variables, factors = _fields(data, "the model", "type", "variables", "factors")
    if kind != "factor-graph":
        raise InputError('the model\'s "type" must be "factor-graph"')
    described = [_fields(v, "a variable", "name", "states") for v in _list(variables, "variables")]
    sizes = [_size(states) for _, states in described]
    indices = {name: i for i, (name, _) in enumerate(described) if isinstance(name, str)}
    built = []
    for index, factor in enumerate(_list(factors, "factors")):
        try:
            built.append(_factor(factor, sizes, indices))
        except InputError as error:
            raise InputError(f"factor {index}: {error}") from None
    labels = [states if isinstance(states, _LISTS) else None for _, states in described]
    return sizes, built, [name for name, _ in described], labels


_PARAMETERS = {
    "weights": ["values"],
    "energies": ["values"],
    "parity": ["parity"],
    "clause": ["signs", "cost"],
    "all-different": [],
}


def _factor(data: Any, sizes: list[int], indices: dict[str, int]) -> Factor:
    kind = data.get("type") if isinstance(data, Mapping) else None
    if not isinstance(kind, str) or kind not in _PARAMETERS:
        raise InputError(f'"type" must be one of {", ".join(_PARAMETERS)}')
    _, keys, *rest = _fields(data, "it", "type", "scope", *_PARAMETERS[kind])
    scope: list[Any] = [
        indices.get(key, key) if isinstance(key, str) else key for key in _list(keys, "scope")
    ]
    for variable in scope:
        if type(variable) is not int or not 0 <= variable < len(sizes):
            shown = variable if isinstance(variable, Decimal) else repr(variable)
            raise InputError(f"there is no variable {shown}")
    shape = [sizes[variable] for variable in scope]
    match kind:
        case "parity":
            return Parity(scope, rest[0])
        case "clause":
            return Clause(scope, _list(rest[0], "signs"), rest[1])
        case "all-different":
            return AllDifferent(scope, shape)
    table = WeightTable if kind == "weights" else EnergyTable
    return table(scope, _list(rest[0], "values"), shape)


def _fields(data: Any, what: str, *keys: str) -> list[Any]:
    if not isinstance(data, Mapping) or data.keys() != set(keys):
        raise InputError(f"{what} must be an object with exactly the fields {', '.join(keys)}")
    return [data[key] for key in keys]


def _list(data: Any, key: str) -> list[Any]:
    if not isinstance(data, list | tuple):
        raise InputError(f'"{key}" must be a list')
    return list(data)
