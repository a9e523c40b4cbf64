"""Frames for small codes, and their most likely codewords by brute force."""

import math
from fractions import Fraction
from itertools import product

from hypothesis import strategies as st

from tests.small_codes import codes

_LLRS = [-3, -2, -1, -1, -1, 0, 1, 1, 2, Fraction(-1, 3), Fraction(1, 10**12), math.inf, -math.inf]


@st.composite
def frames(draw):
    """A code, LLRs and a syndrome."""
    code = draw(codes())
    llrs = draw(st.lists(st.sampled_from(_LLRS), min_size=code.n, max_size=code.n))
    m = len(code.checks)
    return code, llrs, draw(st.none() | st.lists(st.integers(0, 1), min_size=m, max_size=m))


def most_likely(code, llrs, syndrome=None):
    """The least cost and the words that have it."""
    costs = {}
    for word in product((0, 1), repeat=code.n):
        parities = [sum(word[bit] for bit in bits) % 2 for bits in code.checks]
        agrees = all(llr != (2 * x - 1) * math.inf for llr, x in zip(llrs, word, strict=True))
        if agrees and parities == list(syndrome or [0] * len(parities)):
            costs[word] = sum(c for c, x in zip(llrs, word, strict=True) if x and abs(c) < math.inf)
    least = min(costs.values(), default=None)
    return least, [word for word, cost in costs.items() if cost == least]
