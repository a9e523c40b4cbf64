"""Small factor graphs that can be asked for by name. docs/models.md describes them."""

import re
from collections.abc import Callable

from exactpoly.errors import InputError, LimitError
from exactpoly.models.builders import (
    chain,
    complete,
    cycle,
    grid,
    pairwise,
    random_ising,
    random_potts,
)
from exactpoly.models.codes import Code
from exactpoly.models.factors import WeightTable
from exactpoly.models.graphs import FactorGraph
from exactpoly.models.named_codes import named_code

_weights = FactorGraph.from_weights

NAMED_GRAPHS: dict[str, Callable[[], FactorGraph]] = {
    "frustrated-triangle": lambda: pairwise(cycle(3), energies=[1, 0, 0, 1]),
    "small-tree": lambda: _weights({(0, 1): [1, 2, 3, 1], (1, 2): [2, 1, 1, 3], 2: [1, 2]}),
    "two-unary": lambda: _weights([(0, [2, 1]), (0, [1, 1])]),
    "example9-graph": lambda: FactorGraph.from_code(Code(3, ((0, 1), (0, 1, 2), (1, 2)))),
    "rational-fixed-point": lambda: _weights(
        {
            (0, 1): [1, 2, 4, 2],
            (0, 1, 2): [1, 1, 3, 1, 4, 1, 3, 4],
            (1, 2): [1, 6, 2, 1],
            (2, 3): [1, 5, 4, 5],
        }
    ),
    "k4-rational": lambda: pairwise(complete(4), [7, 2, 2, 7]),
    "k4-algebraic": lambda: pairwise(complete(4), [4, 1, 1, 4]),
    "golden-triangle": lambda: pairwise(cycle(3), [2, 1, 1, 1]),
    "oscillating-triangle": lambda: pairwise(cycle(3), [1, 0, 0, 1]).with_factors(
        WeightTable([0], [2, 1]), WeightTable([1], [1, 2])
    ),
    "grid-3x3": lambda: pairwise(grid(3, 3), [2, 1, 1, 2]),
}

MODEL_NAMES = (*NAMED_GRAPHS, "ising-GRAPH", "potts-Q-GRAPH")
MAX_ENTRIES = 2**22

_FAMILY = re.compile(
    r"(?:ising|potts-(\d{1,9}))-(?:(\d{1,9})x(\d{1,9})|(chain|cycle|complete)-(\d{1,9}))"
    r"(?:-seed-(\d{1,18}))?",
    re.ASCII,
)


def named_model(name: str) -> FactorGraph | None:
    """A model of `NAMED_GRAPHS`, or a random one such as ising-10x10 or potts-3-cycle-5-seed-7."""
    if name in NAMED_GRAPHS:
        return NAMED_GRAPHS[name]()
    if not (match := _FAMILY.fullmatch(name)):
        return None
    states, rows, columns, shape, length, seed = match.groups()
    n = int(length) if shape else int(rows) * int(columns)
    if (n * n // 2 if shape == "complete" else 2 * n + 1) * max(
        int(states or 2), 2
    ) ** 2 > MAX_ENTRIES:
        raise LimitError(f"{name} would have more than {MAX_ENTRIES:,} table entries")
    shapes = {"chain": chain, "cycle": cycle, "complete": complete}
    graph = shapes[shape](n) if shape else grid(int(rows), int(columns))
    if states:
        return random_potts(graph, int(states), seed=int(seed or 0))
    return random_ising(graph, seed=int(seed or 0))


ModelLike = FactorGraph | Code | str


def as_graph(model: ModelLike) -> FactorGraph:
    """A factor graph, from itself, from a code, or from a built-in name."""
    found = (named_model(model.lower()) or named_code(model)) if isinstance(model, str) else model
    if isinstance(found, Code):
        return FactorGraph.from_code(found)
    if isinstance(found, FactorGraph):
        return found
    raise InputError(
        f"expected a FactorGraph, a Code, or one of the names {', '.join(MODEL_NAMES)} "
        "or that of a code; exactpoly.load reads files"
    )
