"""Lower bounds on rank. Rows that are independent modulo a prime are independent."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from heapq import heapify, heappop, heappush

Row = tuple[int, ...]
SparseRow = dict[int, int]  # column to entry

# A true rank is missed only if every prime divides every minor of that size.
_PRIMES = (2**30 - 35, 2**61 - 1)
_SPARSE = 40  # longer rows are quicker packed into one integer


def has_rank(rows: Iterable[SparseRow | Sequence[int]], rank: int) -> bool:
    """Whether integer rows, sparse or dense, are proved to have at least this rank."""
    sparse = [row if isinstance(row, dict) else dict(enumerate(row)) for row in rows]
    return any(_modular_rank(sparse, prime) >= rank for prime in _PRIMES)


def _modular_rank(given: list[SparseRow], prime: int) -> int:
    """Gaussian elimination, shortest row first, so that sparse systems stay sparse."""
    rows = [{c: entry % prime for c, entry in row.items() if entry % prime} for row in given]
    users = defaultdict(set)
    for number, row in enumerate(rows):
        for column in row:
            users[column].add(number)
    queue = [(len(row), number) for number, row in enumerate(rows)]
    heapify(queue)
    rank = 0
    while queue and queue[0][0] <= _SPARSE:
        length, number = heappop(queue)
        pivot = rows[number]
        if not pivot or length != len(pivot):
            continue
        rows[number], rank = {}, rank + 1
        chosen = min(pivot, key=lambda column: len(users[column]))
        inverse = pow(pivot[chosen], -1, prime)
        for other in users.pop(chosen):
            row = rows[other]
            if factor := row.get(chosen, 0) * inverse % prime:
                for column, entry in pivot.items():
                    row[column] = (row.get(column, 0) - factor * entry) % prime
                    users[column].add(other)
                    if not row[column]:
                        del row[column]
                heappush(queue, (len(row), other))
    return rank + _packed_rank([row for row in rows if row], prime)


def _packed_rank(rows: list[SparseRow], prime: int) -> int:
    """The same, with each row as the digits of an integer, wide enough never to carry."""
    columns = sorted(set[int]().union(*rows))
    size = (prime * prime * (len(columns) + 1)).bit_length() // 8 + 1  # bytes per digit
    shift, lowest = 8 * size, 256**size - 1

    def pack(digits: Iterable[int]) -> int:
        return int.from_bytes(b"".join(d.to_bytes(size, "little") for d in digits), "little")

    packed = [pack(row.get(column, 0) for column in columns) for row in rows]
    rank = 0
    for left in range(len(columns), 0, -1):
        pivot = next((row for row in packed if (row & lowest) % prime), 0)
        if pivot:
            packed.remove(pivot)
            raw, inverse = pivot.to_bytes(left * size, "little"), pow(pivot & lowest, -1, prime)
            digits = (int.from_bytes(raw[k : k + size], "little") for k in range(0, len(raw), size))
            pivot, rank = pack(-digit * inverse % prime for digit in digits), rank + 1
        packed = [(row + (row & lowest) % prime * pivot) >> shift for row in packed]
    return rank
