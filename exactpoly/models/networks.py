"""Factor graphs to and from networkx."""

from typing import Any

from exactpoly.errors import InputError
from exactpoly.models.factors import Factor
from exactpoly.models.graphs import FactorGraph


def to_networkx(model: FactorGraph) -> Any:
    """The bipartite graph: variables by name, with `states`; factors by index, with `factor`."""
    import networkx

    graph = networkx.Graph()
    for name, size, labels in zip(model.names, model.sizes, model.labels, strict=True):
        graph.add_node(name, bipartite=0, states=labels or size)
    for index, factor in enumerate(model.factors):
        scope = [model.names[variable] for variable in factor.scope]
        graph.add_node(index, bipartite=1, factor=factor.as_data() | {"scope": scope})
        graph.add_edges_from((index, name) for name in scope)
    return graph


def from_networkx(graph: Any) -> FactorGraph:
    """The inverse of `to_networkx`, or a pairwise model from any other graph.

    There, every edge has a table `weights` or `energies`, whose rows belong to the end that
    ``graph.edges`` lists first. A node may have such a table too, and `states`.
    """
    nodes = dict(graph.nodes(data=True))
    factors = [data["factor"] for data in nodes.values() if "factor" in data]
    variables = {node: data for node, data in nodes.items() if "factor" not in data}
    number = {node: index for index, node in enumerate(variables)}
    tables: list[tuple[tuple[Any, ...], Any]] = [
        ((v,), data) for v, data in variables.items() if data.keys() & _KINDS
    ]
    tables += [((u, v), data) for u, v, data in graph.edges(data=True) if {u, v} <= number.keys()]
    sizes = {v: data["states"] for v, data in variables.items() if "states" in data}
    for ends, data in tables:
        table = _table(ends, data, sizes)
        for end, size in zip(ends, table.shape, strict=True):
            sizes.setdefault(end, size)
        factors.append(table.as_data() | {"scope": [number[end] for end in ends]})
    described = [{"name": str(node), "states": sizes.get(node, 2)} for node in variables]
    return FactorGraph.from_data(
        {"type": "factor-graph", "variables": described, "factors": factors}
    )


_KINDS = {"weights": FactorGraph.from_weights, "energies": FactorGraph.from_energies}


def _table(ends: tuple[Any, ...], data: dict[str, Any], sizes: dict[Any, Any]) -> Factor:
    if len(kinds := data.keys() & _KINDS) != 1:
        raise InputError(f"{ends} needs exactly one of the attributes `weights` and `energies`")
    known = sorted(range(len(ends)), key=lambda k: ends[k] not in sizes)
    scope = tuple(known.index(k) for k in range(len(ends)))  # the ends of known size come first
    kind, states = kinds.pop(), [sizes[end] for end in ends if end in sizes]
    return _KINDS[kind]({scope: data[kind]}, states=states).factors[0]
