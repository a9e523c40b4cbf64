"""Users' initial messages or beliefs."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from exactpoly.errors import InputError
from exactpoly.exact.integers import Floats
from exactpoly.exact.rationals import rational
from exactpoly.models.factors import WeightTable
from exactpoly.models.marginals import Marginals
from exactpoly.variational.blocks import LOGS
from exactpoly.variational.floats import differences
from exactpoly.variational.network import Network, levelled

# One table for all messages; a table for each edge (messages) or for each variable (beliefs),
# perhaps as {"messages": ...} or {"beliefs": ...}; a dict by (factor, variable); or Marginals.
Start = Sequence[Any] | Mapping[Any, Any] | Marginals

_FITTING_SWEEPS = 2000


def exact_start(network: Network, start: Start) -> list[Fraction]:
    """The messages, slot by slot."""
    kind, values = _read(network, start)
    if kind == "beliefs":
        raise InputError("beliefs do not determine rational messages; start from messages")
    return values


def float_start(network: Network, start: Start) -> Floats:
    """The logarithms of the messages. Since they only start a search, floats may be given."""
    kind, values = _read(network, start, floats=True)
    logs = -WeightTable([0], values, len(values)).float_energies
    return levelled(logs if kind == "messages" else _fitted(network, logs), network.starts)


def _fitted(network: Network, beliefs: Floats) -> Floats:
    """Messages under which each factor has these marginals, by iterative proportional fitting."""
    wanted = beliefs[network.state_of]
    places = (np.arange(len(network.edges)) - network.first_edges[network.factor_of])[
        network.edge_of
    ]
    messages, change = np.zeros(network.size), 0.0
    arity = int(places.max(initial=0)) + 1
    for sweep in range(_FITTING_SWEEPS):
        cavities = np.where(np.minimum(wanted, messages) > -np.inf, 0, -np.inf)
        new = levelled(network.sent(LOGS, cavities + differences(wanted, messages)), network.starts)
        change = max(change, np.abs(differences(new, messages)).max(initial=0))
        messages = np.where(places == sweep % arity, new, messages)
        if sweep % arity == arity - 1:
            if change < 1e-9:
                break
            change = 0.0
    return messages


def _read(network: Network, start: Any, floats: bool = False) -> tuple[str, list[Fraction]]:
    graph, kind = network.graph, "messages"
    if isinstance(start, Marginals):
        kind, start = "beliefs", start.nodes
    elif isinstance(start, Mapping) and start.keys() in ({"messages"}, {"beliefs"}):
        ((kind, start),) = start.items()
    elif _is_list(start) and len(start) == graph.n > 0 and all(map(_is_list, start)):
        if graph.n == len(network.edges):
            raise InputError('say whether the start holds {"messages": ...} or {"beliefs": ...}')
        kind = "beliefs"
    sizes = graph.sizes if kind == "beliefs" else np.diff(network.starts).tolist()
    if isinstance(start, Mapping):
        if kind == "beliefs" or not start.keys() <= set(network.edges):
            raise InputError(
                'a start has the one key "messages" or "beliefs", or keys (factor, variable)'
            )
        start = [start.get(e, [1] * size) for e, size in zip(network.edges, sizes, strict=True)]
    if not _is_list(start):
        raise InputError("a start is a list of numbers, or a list of such lists")
    tables = start if all(map(_is_list, start)) else [start] * len(sizes)
    if len(tables) != len(sizes):
        raise InputError(f"the start needs {len(sizes)} {kind}, not {len(tables)}")
    values = []
    for table, size in zip(tables, sizes, strict=True):
        row = [rational(str(x) if floats and isinstance(x, float) else x) for x in table]
        if len(row) != size:
            raise InputError(f"the start gives {len(row)} numbers for a variable of {size} states")
        if min(row) < 0 or not any(row):
            raise InputError(f"the start's {kind} must be nonnegative, and none may be all zeros")
        values += row
    return kind, values


def _is_list(value: object) -> bool:
    return isinstance(value, Sequence | np.ndarray) and not isinstance(value, str)
