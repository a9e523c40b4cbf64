"""Lower and upper bounds on ln Z."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR
from typing import Any

from ..entropy_bounds import entropy_bound, log_weight_range
from ..grammar import items, record, require, rounded, tag
from ..graphs import Graph, read_graph
from ..log_det import log_det_bound
from ..logsums import LogSum, bounds, log_sum
from ..mean_field import mean_field_bound

_METHODS: dict[str, tuple[str, Any]] = {
    "mean-field": ("lower", mean_field_bound),
    "structured-mean-field": ("lower", mean_field_bound),
    "independent": ("upper", entropy_bound),
    "trw": ("upper", entropy_bound),
    "entropy-decomposition": ("upper", entropy_bound),
    "log-det": ("upper", log_det_bound),
    "log-det-local": ("upper", log_det_bound),
}


def verify(model: Any, claim: Any, evidence: Any) -> str:
    graph, claims = read_graph(model), items(record(claim, "bounds")[0])
    require(claims, "no bound is claimed")
    proofs = items(record(evidence, "bounds")[0], len(claims))
    verified = [_bound(graph, *pair) for pair in zip(claims, proofs, strict=True)]
    return f"for {graph}, " + "; ".join(verified)


def _bound(graph: Graph, claim: Any, evidence: Any) -> str:
    method = tag(claim, "method", *_METHODS)
    side, evaluate = _METHODS[method]
    tag(claim, "side", side)
    found = evaluate(graph, claim, evidence)
    value = -math.inf if claim["value"] == "-inf" else log_sum(claim["value"])
    if side == "lower":
        require(value == found, f"the distribution of {method} does not have the stated value")
        return f"ln Z >= {_decimal(value, 0)} by {method}"
    if isinstance(value, float):
        # Below the least positive weight there is only 0.
        require(found < sum(log_weight_range(f)[0] for f in graph.factors), "Z may be positive")
        return f"Z = 0 by {method}"
    require(value >= found, f"the evidence of {method} does not give the stated bound")
    text = f"ln Z <= {_decimal(value, 1)} by {method}"
    if claim["attained"] is None:
        return text
    return f"{text}, whose relaxation reaches {_decimal(log_sum(claim['attained']), 0)}"


def _decimal(value: LogSum | float, end: int) -> str:
    """Rounded down for the end 0 and up for the end 1, so that the sentence stays true."""
    if isinstance(value, float):
        return str(value)
    rounding = ROUND_CEILING if end else ROUND_FLOOR
    return str(rounded(bounds(value)[end], way=rounding))
