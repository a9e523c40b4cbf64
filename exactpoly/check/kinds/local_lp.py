"""The value of a model's local LP, and a point that attains it."""

from typing import Any

from ..grammar import record
from ..graphs import read_graph
from ..logsums import describe
from ..relaxations import local_value


def verify(model: Any, claim: Any, evidence: Any) -> str:
    graph = read_graph(model)
    value = local_value(graph, *record(claim, "lp", "point"), *record(evidence, "messages"))
    if isinstance(value, float):
        return f"The local LP of {graph} has no point of finite energy, so Z = 0."
    return f"The local LP of {graph} has the value {describe(value)}, at the given point."
