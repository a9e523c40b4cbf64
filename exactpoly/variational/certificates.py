"""The certificate of fixed points; docs/certificates/bethe.md describes it."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np

from exactpoly.exact.rationals import MAX_DIGITS, rational
from exactpoly.exact.vectors import from_floats
from exactpoly.results import Certificate, Fields
from exactpoly.variational.enclosure import RADIUS
from exactpoly.variational.network import Network, pieces
from exactpoly.variational.points import FixedPoint


def is_certifiable(point: FixedPoint) -> bool:
    """Whether all its numbers are short enough for the checker."""
    if point.kind == "rational":
        numbers = [point.z, *(belief for row in point.beliefs for belief in row)]
    else:
        numbers = [Fraction(belief.lower) for row in point.belief_bounds for belief in row]
    values = map(rational, numbers)
    return all(max(x.numerator, x.denominator).bit_length() < 3 * MAX_DIGITS for x in values)


def certificate(points: Sequence[FixedPoint]) -> Certificate:
    return Certificate(
        "bethe",
        points[0].network.graph.as_data(),
        {"fixed_points": list(map(_claim, points))},
        {"preconditioners": list(map(_preconditioner, points))},
    )


def _claim(point: FixedPoint) -> Fields:
    network, box = point.network, point.box
    if box is None or point.kind == "rational":
        messages = _by_factor(network, list(point.messages.values()))
        return {"kind": "rational", "messages": messages, "beliefs": point.beliefs, "z": point.z}
    centre = [rational(entry.fmpq()) for entry in box.centre]
    references = np.zeros(network.graph.n, dtype=int)
    firsts = network.starts[:-1]
    references[network.variable_of] = box.chart.references[firsts] - firsts
    return {
        "kind": "enclosed",
        "messages": _by_factor(network, list(pieces(centre, network.starts))),
        "references": references.tolist(),
        "radius": Fraction(RADIUS),
        "shape": box.shape.astype(int).tolist(),
        "beliefs": [[belief.bounds() for belief in row] for row in point.belief_bounds],
        "log_z": point.log_z_bounds.bounds(),
    }


def _by_factor(network: Network, messages: list[Any]) -> list[Any]:
    return list(pieces(messages, network.first_edges))


def _preconditioner(point: FixedPoint) -> list[Fields] | None:
    if point.box is None or point.kind == "rational" or (inverse := point.box.inverse) is None:
        return None
    entries, places = np.unique(inverse.data, return_inverse=True)
    texts = np.array(from_floats(entries).texts(), dtype=object)[places]
    return [
        {"columns": inverse.indices[start:end].tolist(), "values": texts[start:end].tolist()}
        for start, end in pairwise(inverse.indptr)
    ]
