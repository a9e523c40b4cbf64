"""The bound that a run of max-product proves, beside the local LP and the decoded assignment."""

import math
from typing import Any

from ..branching import Propagation
from ..grammar import record, require
from ..graphs import read_graph
from ..logsums import describe
from ..relaxations import attained, bound, costs_of, local_value, read_energy, read_messages


def verify(model: Any, claim: Any, evidence: Any) -> str:
    graph = read_graph(model)
    lower, lp, energy, assignment = record(claim, "bound", "lp", "energy", "assignment")
    messages, optimum = record(evidence, "messages", "lp")
    lp = local_value(graph, lp, *record(optimum, "point", "messages"))
    energy, lower = attained(graph, energy, assignment), read_energy(lower)
    messages, domains = read_messages(graph, messages), Propagation(graph).start()
    proved = math.inf if domains is None else bound(graph, costs_of(graph), messages, domains)
    require(proved >= lower, "the messages do not prove the bound")
    require(assignment is not None, "there is no assignment")
    return (
        f"For {graph}, the messages prove that every energy is at least {describe(lower)}, the "
        f"local LP has the value {describe(lp)}, and the assignment has the energy "
        f"{describe(energy)}."
    )
