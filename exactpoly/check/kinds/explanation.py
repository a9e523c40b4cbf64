"""A point is a codeword of a graph cover of least degree, and a redundant check cuts it off."""

from fractions import Fraction
from typing import Any

from ..codes import Checks, read_code, read_point
from ..cuts import odd_set, summed
from ..grammar import index, indices, items, rational, record, require, show


def verify(model: Any, claim: Any, evidence: Any) -> str:
    n, checks = read_code(model)
    given, stated, redundant = record(claim, "point", "degree", "redundant_check")
    tops, one = read_point(given, n)
    # Copies of a check hold even numbers of ones, so degree * point has an even sum on each.
    factor = 1 + any(sum(tops[bit] for bit in bits) % 2 for bits in checks)
    degree, ones = one * factor, [top * factor for top in tops]
    require(rational(stated) == degree, "the degree is not the least possible")
    require(all(0 <= count <= degree for count in ones), "the point is outside the unit cube")
    explicit = isinstance(evidence, dict) and "codeword" in evidence
    (_cover if explicit else _local_codewords)(evidence, checks, degree, ones)
    text = (
        f"For the code with {n} bits and {len(checks)} checks, the point is realised by a codeword "
        f"of {'the given' if explicit else 'a'} cover of degree {show(degree)}, and none smaller."
    )
    if redundant is None:
        return text
    rows, support, plus, violation = record(redundant, "checks", "bits", "odd_set", "violation")
    bits, parity = summed(rows, checks, [0] * len(checks))
    cut = odd_set(plus, bits, parity)
    left = sum(tops[bit] for bit in cut.plus) - sum(tops[bit] for bit in cut.minus)
    require(indices(support, n) == bits, "the bits are not those of the sum of the checks")
    require(rational(violation) == Fraction(left, one) - cut.bound > 0, "the violation is wrong")
    return f"{text} The sum of the {len(rows)} stated checks cuts it off, by {violation}."


def _cover(evidence: Any, checks: Checks, degree: int, ones: list[int]) -> None:
    permutations, given = record(evidence, "permutations", "codeword")
    word = [index(bit, 2) for bit in items(given)]
    require(len(word) == len(ones) * degree, "the codeword is not as long as the cover")
    copies = [word[start : start + degree] for start in range(0, len(word), degree)]
    require(list(map(sum, copies)) == ones, "the codeword does not realise the point")
    edges = iter(items(permutations, sum(map(len, checks))))
    for bits in checks:
        seen = [
            [copies[bit][c] for c in indices(items(next(edges), degree), degree)] for bit in bits
        ]
        require(not any(sum(row) % 2 for row in zip(*seen, strict=True)), "a check is violated")


def _local_codewords(evidence: Any, checks: Checks, degree: int, ones: list[int]) -> None:
    """Any matching of ones to ones and zeros to zeros, edge by edge, then makes a cover."""
    listed = items(record(evidence, "local_codewords")[0], len(checks))
    for bits, words in zip(checks, listed, strict=True):
        counts, total = dict.fromkeys(bits, 0), 0
        for word, stated in (items(pair, 2) for pair in items(words)):
            copies, chosen = rational(stated), indices(word, len(ones))
            require(copies.denominator == 1 and copies > 0, "a count is no positive integer")
            require(len(chosen) % 2 == 0 and counts.keys() >= set(chosen), "no local codeword")
            total += copies.numerator
            for bit in chosen:
                counts[bit] += copies.numerator
        require(total == degree, "the local codewords do not fill the cover")
        require(counts == {bit: ones[bit] for bit in bits}, "the local codewords miss the point")
