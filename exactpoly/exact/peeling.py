"""One null vector of a large sparse system whose entries are mostly 1 and -1.

Peeling solves rows for their last unknown, and calls an unknown a *seed* whenever it is stuck.
That causes no fill and no division, and leaves flint a small dense system in the seeds.
"""

import numpy as np

from exactpoly.exact.integers import Integers, holding
from exactpoly.exact.linalg import PRIME, modular_rank, null_vector
from exactpoly.exact.vectors import Vector
from exactpoly.running import NEVER, Deadline

Row = dict[int, int]  # column to nonzero entry


def sparse_null_vector(rows: list[Row], width: int, deadline: Deadline = NEVER) -> Vector | None:
    """Nonzero coprime integers that every row annuls, or None if the rank is `width`.

    >>> sparse_null_vector([{0: 1, 1: -2}, {1: 1, 2: 1}], 3)
    Vector(2, 1, -1)
    """
    peeling = _Peeling(rows, width)
    seeds = peeling.seeds[: len(peeling.rest) + 1]  # more columns than rows are dependent already
    if not seeds:
        return None
    if len(seeds) <= len(peeling.rest):  # full rank modulo a prime proves full rank
        heaviest = max(sum(map(abs, row.values())) for row in rows)
        identity = holding(np.eye(len(seeds), dtype=np.int64), heaviest * PRIME)
        _, core = peeling.substitute(seeds, identity, PRIME)
        if modular_rank(core) == len(seeds):
            return None
    deadline.check()
    values, core = peeling.substitute(seeds[:1], np.ones((1, 1), dtype=object))
    if core.any():
        found = null_vector(peeling.substitute(seeds, np.eye(len(seeds), dtype=object))[1])
        if found is None:
            return None
        values, _ = peeling.substitute(seeds, np.array(found, dtype=object)[:, None])
    return Vector(values[:, 0]).primitive()


class _Peeling:
    def __init__(self, rows: list[Row], width: int) -> None:
        self.width = width
        self.solved: dict[int, Row] = {}  # each column in terms of seeds and earlier columns
        self.rest: list[Row] = []
        users: list[list[int]] = [[] for _ in range(width)]
        for number, row in enumerate(rows):
            for column in row:
                users[column].append(number)
        large = {column for row in rows for column, entry in row.items() if abs(entry) > 1}
        self.seeds = [column for column in range(width) if not users[column]] + sorted(large)
        # Stacks of rows by their number of unknowns. A row is stale once it is on a lower one.
        known, counts = set(large), [len(row.keys() - large) for row in rows]
        stacks: list[list[int]] = [[] for _ in range(max(counts, default=0) + 1)]
        for number, count in enumerate(counts):
            stacks[count].append(number)
        while stack := next(filter(None, stacks), None):
            number = stack.pop()
            if counts[number] < 0:
                continue
            counts[number], columns = -1, [c for c in rows[number] if c not in known]
            if not columns:
                self.rest.append(rows[number])
                continue
            columns.sort(key=lambda column: len(users[column]))
            self.solved[columns[0]] = rows[number]
            self.seeds += columns[1:]
            known.update(columns)
            for other in [o for column in columns for o in users[column] if counts[o] > 0]:
                counts[other] -= 1
                stacks[counts[other]].append(other)

    def substitute(
        self, seeds: list[int], choices: Integers, prime: int = 0
    ) -> tuple[Integers, Integers]:
        """For each column of seed values: all the unknowns, and what the unused rows come to."""
        values = np.zeros((self.width, choices.shape[1]), dtype=choices.dtype)
        values[seeds] = choices

        def total(row: Row, sign: int) -> Integers:
            entries = np.array(list(row.values()), dtype=choices.dtype)
            sums: Integers = sign * entries @ values.take(list(row), axis=0)
            return sums % prime if prime else sums

        for column, row in self.solved.items():
            values[column] = total(row, -row[column])
        return values, np.array([total(row, 1) for row in self.rest], dtype=choices.dtype)
