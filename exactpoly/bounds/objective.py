"""The objective of a relaxation, and its dual bound, by one formula for floats and for balls."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

import numpy as np

from exactpoly.bounds.regions import Term
from exactpoly.bounds.tables import Numbers, Tables, balls, sums
from exactpoly.exact.rationals import to_fmpq


@dataclass(frozen=True, eq=False)
class Objective:
    """The average log weight plus a combination of conditional entropies."""

    tables: Tables
    logs: Numbers  # for each entry
    plain: Numbers  # for each region, the weight of its entropy given nothing
    given: Numbers  # for each row, the weight of the cluster's entropy given the separator
    whole: Numbers  # for each entry, the weight of all terms of its region

    @classmethod
    def in_floats(cls, tables: Tables, weights: Mapping[Term, Fraction]) -> Self:
        return cls._of(tables, tables.float_logs, weights, lambda w: np.fromiter(w, float))

    @classmethod
    def in_balls(cls, tables: Tables, weights: Mapping[Term, Fraction]) -> Self:
        return cls._of(tables, tables.ball_logs(), weights, lambda w: balls(map(to_fmpq, w)))

    @classmethod
    def _of(
        cls,
        tables: Tables,
        logs: Numbers,
        weights: Mapping[Term, Fraction],
        convert: Callable[[Iterable[Any]], Numbers],
    ) -> Self:
        count, links = len(tables.counts), tables.regions.links
        keys: list[Any] = [*((region, None) for region in range(count)), *links]
        values = convert(weights.get(key, 0) for key in keys)
        whole = sums(np.array([region for region, _ in keys], np.int64), values, count)
        return cls(
            tables, logs, values[:count], values[count:][tables.row_links], whole[tables.owners]
        )

    def scores(self, beliefs: Numbers, messages: Numbers | int = 0) -> Numbers:
        """For each entry, its log weight, its messages, and the surprise of `beliefs` at it.

        An entropy is at most the average surprise of any beliefs (Gibbs' inequality), and messages
        cancel at every feasible point. So the regions' largest scores add up to an upper bound.
        At a feasible point, the objective is the average of its own scores.
        """
        tables, count = self.tables, len(beliefs)
        rows = self.given * _log(tables.marginals(beliefs)) + messages
        scores: Numbers = self.logs - self.whole * _log(beliefs)
        scores += (self.plain * _log(tables.totals(beliefs)))[tables.owners]
        scores += sums(tables.members, rows[tables.member_rows], count)
        if not isinstance(messages, int):
            scores -= sums(tables.row_targets, messages, count)
        return scores


def _log(values: Numbers) -> Numbers:
    """With 0 for the log of 0, which only ever meets a factor 0."""
    logs: Numbers = np.log(np.where(values == 0, values + 1, values))
    return logs
