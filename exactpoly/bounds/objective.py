"""The objective of a relaxation, and its dual bound, by one formula for floats and for balls."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

import numpy as np

from exactpoly.bounds.regions import Term
from exactpoly.bounds.tables import Tables, balls, sums
from exactpoly.exact.integers import Array
from exactpoly.exact.vectors import Vector, vector


@dataclass(frozen=True, eq=False)
class Objective:
    """The average log weight plus a combination of conditional entropies."""

    tables: Tables
    exact: tuple[Vector, ...]  # `plain`, `given` and `whole`
    logs: Array  # for each entry
    plain: Array  # for each region, the weight of its entropy given nothing
    given: Array  # for each row, the weight of the cluster's entropy given the separator
    whole: Array  # for each entry, the weight of all terms of its region

    @classmethod
    def of(cls, tables: Tables, weights: Mapping[Term, Fraction]) -> Self:
        """In floats."""
        count, links = len(tables.counts), tables.regions.links
        keys: list[Any] = [*((region, None) for region in range(count)), *links]
        exact = vector([weights.get(key, 0) for key in keys])
        owners = np.array([region for region, _ in keys], np.int64)
        totals = sums(owners, exact.numerators.astype(object), count)
        parts = (
            exact[:count],
            exact[count:][tables.row_links],
            Vector(totals, exact.denominator)[tables.owners],
        )
        return cls(tables, parts, tables.float_logs, *(part.floats() for part in parts))

    def in_balls(self) -> Self:
        """At flint's working precision."""

        def convert(exact: Vector) -> Array:
            tops, places = np.unique(exact.numerators, return_inverse=True)
            return (balls(tops.tolist()) / exact.denominator)[places]

        return type(self)(
            self.tables, self.exact, self.tables.ball_logs(), *map(convert, self.exact)
        )

    def scores(self, beliefs: Array, messages: Array | None = None) -> Array:
        """For each entry, its log weight, its messages, and the surprise of `beliefs` at it.

        In balls, the beliefs are whole numbers; their scale cancels.

        An entropy is at most the average surprise of any beliefs (Gibbs' inequality), and messages
        cancel at every feasible point. So the regions' largest scores add up to an upper bound.
        At a feasible point, the objective is the average of its own scores.
        """
        tables, (plain, given, whole) = self.tables, self.exact
        rows = _weighted_logs(self.given, given, tables.marginals(beliefs))
        scores: Array = self.logs - _weighted_logs(self.whole, whole, beliefs)
        scores += _weighted_logs(self.plain, plain, tables.totals(beliefs))[tables.owners]
        if messages is not None:
            rows += messages
            np.subtract.at(scores, tables.row_targets, messages)
        np.add.at(scores, tables.members, rows[tables.member_rows])
        return scores


def _weighted_logs(weights: Array, exact: Vector, values: Array) -> Array:
    """Without the log of 0, which only ever meets a mass of 0."""
    used = np.flatnonzero(exact.numerators)
    used, products = used[values[used] != 0], weights.copy()
    products[used] *= np.log(balls(values[used]) if values.dtype == object else values[used])
    return products
