"""libDAI's .fg files. Tables are sparse, and list the first variable fastest."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from exactpoly.errors import InputError
from exactpoly.files import Source
from exactpoly.formats.tokens import Stream, line_of, rows
from exactpoly.formats.weights import decimal_tables, table_size
from exactpoly.models.factors import WeightTable
from exactpoly.models.graphs import FactorGraph


def read_libdai(source: Source) -> FactorGraph:
    """The variable with the label k is named xk; variables are in the order of their labels."""
    stream = Stream(source, rows(source))
    sizes: dict[int, int] = {}
    tables, total = [], 0
    for number in range(stream.natural("the number of factors")):
        what = f"factor {number}"
        arity = stream.natural(what)
        labels = stream.naturals(arity, what)
        if len(set(labels)) < arity:
            raise stream.error(f"{what} repeats a variable")
        shape = stream.naturals(arity, what)
        for label, states in zip(labels, shape, strict=True):
            if sizes.setdefault(label, states) != states:
                raise stream.error(f"variable {label} had {sizes[label]} states, not {states}")
        size, entries = table_size(shape, total), {}
        total += size
        for _ in range(stream.natural(what, size + 1)):
            if (position := stream.natural(what, size)) in entries:
                raise stream.error(f"{what} gives entry {position} twice")
            entries[position] = stream.rationals(1, what)[0]
        tables.append((labels, shape, entries))
    stream.end("the last factor")
    index, zero = {label: k for k, label in enumerate(sorted(sizes))}, Fraction(0)
    factors = [
        WeightTable(
            map(index.__getitem__, labels), (table.get(k, zero) for k in _order(shape)), shape
        )
        for labels, shape, table in tables
    ]
    return FactorGraph([sizes[label] for label in index], factors, [f"x{k}" for k in index])


def _order(shape: list[int]) -> list[int]:
    """libDAI's position of each entry of our table."""
    positions, stride = np.zeros(1, dtype=np.int64), 1
    for states in shape:
        positions = np.add.outer(positions, np.arange(states) * stride).ravel()
        stride *= states
    return list(positions.tolist())


def write_libdai(model: FactorGraph) -> Iterator[str]:
    if 0 in model.degrees:
        raise InputError("a .fg file loses the variables that are in no factor; write UAI or JSON")
    tables = decimal_tables(model)
    yield f"# libDAI factor graph\n{len(tables)}\n"
    for factor, table in zip(model.factors, tables, strict=True):
        entries = sorted(zip(_order(list(factor.shape)), table, strict=True))
        entries = [entry for entry in entries if entry[1] != "0"]
        yield f"\n{len(factor.scope)}\n{line_of(factor.scope)}{line_of(factor.shape)}"
        yield f"{len(entries)}\n{''.join(map(line_of, entries))}"
