"""States of a model's variables: evidence for some, or an assignment to all."""

import operator
import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import chain
from typing import Any

from exactpoly.errors import InputError
from exactpoly.files import PathLike, Source, write_text
from exactpoly.formats.model_json import parse_json
from exactpoly.formats.tokens import (
    Stream,
    integer,
    integers,
    line_of,
    located,
    rows,
    source_of,
)
from exactpoly.models.graphs import Assignment, FactorGraph, Key

_PAIR = re.compile(r"(?<![^\s,;=])([^\s,;=]+)\s*=\s*([^\s,;=]+)")


def read_evidence(argument: PathLike, model: FactorGraph) -> dict[int, int]:
    """States by variable, from a UAI evidence file, a JSON object, or ``rain=yes,x3=0``."""
    source = source_of(argument, "the evidence")
    with located(source):
        pairs = _named_pairs(source, model)
        return _resolved(_counted_pairs(source) if pairs is None else pairs, model)


def read_assignment(argument: PathLike, model: FactorGraph) -> Assignment:
    """A state for every variable: a UAI .MAP file, a list such as ``0,1,1``, or named pairs."""
    source = source_of(argument, "the assignment")
    with located(source):
        if (pairs := _named_pairs(source, model)) is not None:
            fixed = _resolved(pairs, model)
            return model.assignment(fixed[variable] for variable in sorted(fixed))
        tokens = Stream(source, rows(source, titles=not any(model.labels))).tokens
        tokens = tokens[1:] if tokens[:1] in (["MAP"], ["MPE"]) else tokens
        n = model.n
        if len(tokens) == 1 < n and len(tokens[0]) == n and max(model.sizes) <= 10:
            tokens = list(tokens[0])
        if tokens[: max(len(tokens) - n, 0)] in ([str(n)], ["1", str(n)]):
            return model.assignment(map(int, _digits(tokens[len(tokens) - n :])))
        if re.search(r"^ *(?:MAP|MPE) *$", source.text, re.MULTILINE):
            raise InputError(f"expected the count {n} and then as many states")
        if len(tokens) != n:
            raise InputError(f"an assignment needs {n} states, not {len(tokens)}")
        return model.assignment(_state(model, v, token) for v, token in enumerate(tokens))


def _digits(tokens: list[str]) -> list[str]:
    if bad := [token for token in tokens if not _is_index(token)]:
        raise InputError(f"{bad[0][:40]!r} is not the number of a state")
    return tokens


def _is_index(token: str) -> bool:
    return token.isascii() and token.isdigit() and len(token) < 19


def _state(model: FactorGraph, variable: Key, token: str) -> Key:
    """A label wins over an index that is spelled the same."""
    if token not in (model.labels[model.variable(variable)] or ()):
        with suppress(InputError):
            if 0 <= (index := integer(token)) < 10**18:  # also 1.0, as numpy writes it
                return index
    return token


def _named_pairs(source: Source, model: FactorGraph) -> list[tuple[Key, Any]] | None:
    names = set(model.names)

    def variable(token: str) -> Key:
        return int(token) if token not in names and _is_index(token) else token

    if source.text.lstrip().startswith("{"):
        return [(variable(key), state) for key, state in parse_json(source).items()]
    text = re.sub(r"#.*|\Asep=[,;\t]\n", "", source.text)
    if "=" not in text or re.search(r"[\[(]", text):
        return None
    if rest := _PAIR.sub("", text).replace(",", " ").replace(";", " ").split():
        raise InputError(f"expected VARIABLE=STATE, not {rest[0][:40]!r}")
    return [(variable(v), _state(model, variable(v), state)) for v, state in _PAIR.findall(text)]


def _counted_pairs(source: Source) -> list[tuple[Key, Any]]:
    lines = [integers(source, row) for row in rows(source)]
    numbers = list(chain.from_iterable(lines))
    if not numbers:
        raise InputError("there is no evidence here; for none, the file holds 0")
    samples = lines[1:] if lines[0] == [len(lines) - 1] else []
    if len(samples) > 1 and all(len(sample) == 1 + 2 * sample[0] for sample in samples):
        raise InputError(f"this holds {len(samples)} samples of evidence; keep one")
    if len(numbers) % 2 == 0 and numbers[0] == 1:  # until 2010, the number of samples came first
        numbers = numbers[1:]
    count, *rest = numbers
    if lines[0] == [0]:  # the usual way to switch evidence off leaves the pairs in place
        return []
    if len(rest) != 2 * count:
        raise InputError(f"expected {count} pairs of a variable and its state after the count")
    return list(zip(rest[::2], rest[1::2], strict=True))


def _resolved(pairs: list[tuple[Key, Any]], model: FactorGraph) -> dict[int, int]:
    fixed: dict[int, int] = {}
    for key, value in pairs:
        variable, state = model.variable(key), model.state(key, value)
        if fixed.setdefault(variable, state) != state:
            raise InputError(f"the variable {model.names[variable]} is given two states")
    return fixed


def save_evidence(evidence: Mapping[int, int], path: PathLike) -> None:
    """Write states by variable as a UAI evidence file."""
    try:
        pairs = sorted((operator.index(v), operator.index(s)) for v, s in evidence.items())
    except TypeError:
        raise InputError("a UAI evidence file holds indices, not names") from None
    write_text(path, [line_of((len(pairs), *chain.from_iterable(pairs)))])
