"""Built-in codes. The polytope depends on the choice of checks, so each one is spelled out."""

import random
import re
from collections.abc import Callable

from exactpoly.errors import InputError, LimitError
from exactpoly.models.codes import Code, limit_size

MAX_RANDOM_DEGREE = 100  # removing repeated edges takes about its fourth power in steps


def named_code(name: str) -> Code | None:
    """The built-in code of this name, or None if the name has no such form."""
    for form, build in CODE_NAMES.items():
        if match := re.fullmatch(re.sub("[A-Z]+", "([0-9]{1,18})", form), name.lower()):
            return build(*map(int, match.groups()))
    return None


def random_regular_code(n: int, bit_degree: int, check_degree: int, *, seed: int = 0) -> Code:
    """A random LDPC code with these degrees and no repeated edge. The seed determines it."""
    edges = n * bit_degree
    if min(bit_degree, check_degree) < 1 or check_degree > n or edges % check_degree:
        raise InputError(
            "a regular code needs positive degrees, and a check degree of at most n "
            "that divides n times the bit degree"
        )
    if check_degree > MAX_RANDOM_DEGREE:
        raise LimitError(f"a random code may have up to {MAX_RANDOM_DEGREE} bits in a check")
    limit_size(n, edges // check_degree, edges)
    draw = random.Random(seed).random  # the one method whose stream Python keeps stable
    sockets = sorted(list(range(n)) * bit_degree, key=lambda _: draw())
    rows = [sockets[start : start + check_degree] for start in range(0, edges, check_degree)]
    for row in rows:
        while len(set(row)) < check_degree:
            here = next(k for k, bit in enumerate(row) if bit in row[:k])
            number, there = divmod(int(draw() * edges), check_degree)
            other, bit = rows[number], rows[number][there]
            # Each exchange lowers the number of repeats, and one is always possible.
            if bit not in row and (row[here] not in other or other.count(bit) > 1):
                row[here], other[there] = bit, row[here]
    return Code(n, rows)


def _binary_digits(n: int, first: int) -> list[list[int]]:
    """The checks under which column j is the number j + first, lowest digit first."""
    digits = (n + first - 1).bit_length()
    limit_size(n, digits, n * digits // 2)
    return [[j for j in range(n) if (j + first) >> digit & 1] for digit in range(digits)]


def _hamming(n: int, k: int) -> Code:
    if n < 3 or n & (n + 1) or k != n - n.bit_length():
        raise InputError("the Hamming codes are hamming-3-1, hamming-7-4, hamming-15-11, ...")
    return Code(n, _binary_digits(n, 1))


def _extended_hamming(n: int) -> Code:
    if n < 4 or n & (n - 1):
        raise InputError("the length of an extended Hamming code is 4, 8, 16, ...")
    return Code(n, [range(n), *_binary_digits(n, 0)])


def _cyclic(n: int, support: list[int], shifts: int) -> Code:
    return Code(n, ([(bit + shift) % n for bit in support] for shift in range(shifts)))


def _projective_plane(q: int) -> Code:
    """All lines of PG(2, q): the shifts of the powers of a generator of GF(q^3) with trace 0."""
    if q < 2 or q & (q - 1):
        raise InputError("the projective planes are pg-2-2, pg-2-4, pg-2-8, ...")
    if q > 64:
        raise LimitError("the largest built-in projective plane is pg-2-64")
    order, n = q**3 - 1, q * q + q + 1
    for modulus in range(q**3 + 1, 2 * q**3, 2):
        powers, power = [1], 2
        while power != 1:
            powers.append(power)
            power = min(2 * power, 2 * power ^ modulus)
        if len(powers) == order:
            break
    line = [i for i in range(n) if powers[i] ^ powers[i * q % order] == powers[i * q * q % order]]
    return _cyclic(n, line, n)


def _golay() -> Code:
    """The dual code is spanned by the shifts of (1 + x) g(x), for a factor g of x^23 - 1."""
    g = {0, 1, 5, 6, 7, 9, 11}
    return _cyclic(23, sorted(g ^ {power + 1 for power in g}), 11)


def _tanner() -> Code:
    """2 and 5 have the multiplicative orders 5 and 3 modulo 31."""
    return Code.quasi_cyclic([[5**i * 2**j % 31 for j in range(5)] for i in range(3)], 31)


def _repetition(n: int) -> Code:
    limit_size(n, n - 1)
    return _cyclic(n, [0, 1], n - 1)


def _single_parity(n: int) -> Code:
    limit_size(n, 1)
    return Code(n, [range(n)])


# Capitals stand for numbers.
CODE_NAMES: dict[str, Callable[..., Code]] = {
    "example9": lambda: Code(3, [(0, 1), (0, 1, 2), (1, 2)]),
    "hamming-N-K": _hamming,
    "extended-hamming-N": _extended_hamming,
    "pg-2-Q": _projective_plane,
    "golay-23-12": _golay,
    "golay-24-12": lambda: Code(24, [*_golay().checks, range(24)]),
    "tanner-155": _tanner,
    "repetition-N": _repetition,
    "single-parity-N": _single_parity,
    "random-J-K-N-SEED": lambda j, k, n, seed: random_regular_code(n, j, k, seed=seed),
}
