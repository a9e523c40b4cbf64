"""The local LP value of a model, and its least energy or a bracket around that."""

from typing import Any

from ..branching import verify_tree
from ..elimination import least_energy
from ..grammar import items, record, require
from ..graphs import Energy, Graph, read_graph
from ..logsums import describe
from ..relaxations import attained, local_value, read_energy
from .tightening import value_with_cycles

_TIGHT = {True: " The LP is tight.", False: " The LP is not tight.", None: ""}
_OPTIMAL = {True: " The candidate is optimal.", False: " The candidate is not optimal.", None: ""}


def verify(model: Any, claim: Any, evidence: Any) -> str:
    graph = read_graph(model)
    lp, lower, upper, assignment, tight, candidate = record(
        claim, "lp", "lower", "upper", "assignment", "tight", "candidate"
    )
    found = evidence if isinstance(evidence, dict) else {}
    method = next((key for key in ("order", "tightening") if key in found), "tree")
    point, messages, proof = record(evidence, "point", "messages", method)
    lp, upper = local_value(graph, lp, point, messages), attained(graph, upper, assignment)
    if method == "tightening":
        value_with_cycles(graph, lower, proof)
    lower = read_energy(lower)
    if method == "tree":
        # Each node takes a pass over all states, and only a point is as long as that.
        require(point is not None or len(items(proof)) == 1, "an infeasible LP needs no branching")
        verify_tree(graph, proof, lower)
    if method == "order":
        require(least_energy(graph, proof) >= lower, "elimination finds a lower energy")
    follows = True if upper == lp else False if lower > lp else None
    require(tight is follows, "the verdict on tightness does not follow")
    least = f"lies from {describe(lower)} to {describe(upper)}"
    if lower == upper:
        least = f"is {describe(upper)}" + (", so Z = 0" if isinstance(upper, float) else "")
    return (
        f"For {graph}, the local LP has the value {describe(lp)} and the least energy {least}."
        + _TIGHT[follows]
        + ("" if candidate is None else _OPTIMAL[_judged(graph, candidate, lower, upper)])
    )


def _judged(graph: Graph, candidate: Any, lower: Energy, upper: Energy) -> bool | None:
    assignment, optimal = record(candidate, "assignment", "optimal")
    energy = graph.energy(graph.assignment(assignment))
    follows = False if energy > upper else True if energy == lower else None
    require(optimal is follows, "the verdict on the candidate does not follow")
    return follows
