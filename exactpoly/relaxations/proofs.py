"""Reparameterisations and exact numbers, as certificates state them."""

from fractions import Fraction
from itertools import accumulate, pairwise

from exactpoly.exact.logsums import Energy, LogSum
from exactpoly.exact.vectors import Vector
from exactpoly.lp.program import Costs
from exactpoly.models.factors import AllDifferent
from exactpoly.models.graphs import FactorGraph
from exactpoly.relaxations.energies import Finite
from exactpoly.relaxations.layout import Layout

Messages = dict[int, list[list[Finite]]]  # by factor, variable and state; those left out are 0


def number_data(value: Energy) -> object:
    if isinstance(value, LogSum):
        return value.as_data() if value.terms else value.constant
    return "inf" if isinstance(value, float) else Fraction(value)


def by_factor(layout: Layout, slots: Costs, *, zeros: bool = False) -> Messages:
    """The factors that have a message other than 0; with `zeros`, all that have messages."""
    numbers: list[Finite] = list(slots)
    nonzero = (
        (slots.numerators != 0).tolist()
        if isinstance(slots, Vector)
        else [zeros or bool(number.terms or number.constant) for number in slots]
    )
    return {
        index: [numbers[a:b] for a, b in pairwise(accumulate(factor.shape, initial=start))]
        for index, (factor, (start, end)) in enumerate(
            zip(layout.graph.factors, pairwise(layout.slot_starts.tolist()), strict=True)
        )
        if any(nonzero[start:end])
    }


def messages_data(graph: FactorGraph, messages: Messages) -> list[object]:
    """The variables of an all-different factor share their numbers, so one row stands for all."""
    shared = {a for a in messages if isinstance(graph.factors[a], AllDifferent)}
    return [
        [
            a,
            [
                number_data(x)
                for row in ([max(rows, key=len)] if a in shared else rows)
                for x in row
            ],
        ]
        for a, rows in messages.items()
    ]
