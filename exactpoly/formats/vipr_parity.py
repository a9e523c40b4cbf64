"""Parity checks in a VIPR program. A check of degree 32 has too many inequalities to list."""

from collections.abc import Collection, Sequence
from fractions import Fraction
from itertools import product

from exactpoly.formats.vipr_writer import AT_MOST, EQUAL, Derivation, Multiples, Number, Row

Checks = Sequence[Sequence[int]]


class IntegerChecks:
    """The sum over check j, less 2 z[j], is its parity. Odd-set inequalities follow by rounding."""

    def __init__(self, proof: Derivation, checks: Checks, parities: Sequence[int]) -> None:
        self.proof, self.checks, self.parities = proof, checks, parities
        self.halves = [
            proof.variable(f"z{j}", integer=True, bounded=False) for j in range(len(checks))
        ]
        self.equations = [
            proof.require(dict.fromkeys(bits, 1) | {half: -2}, EQUAL, parity)
            for bits, half, parity in zip(checks, self.halves, parities, strict=True)
        ]
        self._unit_box = {j: rows.copy() for j, rows in proof.box.items()}

    def cut(self, rows: Sequence[int], plus: Collection[int]) -> Multiples:
        """The odd-set inequality of a sum of checks, as a row of the form "at most"."""
        total, half = self.proof.combine((self.equations[j], 1) for j in rows), Fraction(1, 2)
        odd = [j for j, coefficient in total.terms.items() if coefficient % 2]
        sides = [(self._unit_box[j][j in plus], half if j in plus else -half) for j in odd]
        whole = self.proof.rounded([(total, half), *sides], AT_MOST)
        return [(self.proof.combine([(whole, 2), (total, -1)]), 1)]

    def complete(self, values: dict[int, Number]) -> None:
        for bits, half, parity in zip(self.checks, self.halves, self.parities, strict=True):
            values[half] = (sum(values[bit] for bit in bits) - parity) // 2


class ChainedChecks:
    """Each check as a chain of checks of degree 3, linked by new variables: the same polytope."""

    def __init__(self, proof: Derivation, checks: Checks, parities: Sequence[int]) -> None:
        self.chains = []
        for j, (bits, parity) in enumerate(zip(checks, parities, strict=True)):
            links = [proof.variable(f"y{j}_{k}", integer=False) for k in range(len(bits) - 3)]
            ends = [*bits[:1], *links, *bits[-1:]]
            pieces = [*zip(ends, bits[1:-1], ends[1:], strict=False)] if links else [tuple(bits)]
            own = [0] * len(links) + [parity]
            chain = [(p, _inequalities(proof, p, odd)) for p, odd in zip(pieces, own, strict=True)]
            self.chains.append((parity, chain))

    def cut(self, rows: Sequence[int], plus: Collection[int]) -> Multiples:
        """One inequality from each piece; the links cancel."""
        ones, found = set(plus), []
        *inner, (last, final) = self.chains[rows[0]][1]
        for (left, bit, link), inequalities in inner:
            positive = (left in ones) == (bit in ones)
            found.append((inequalities[left in ones, bit in ones, positive], 1))
            ones |= set() if positive else {link}
        return [*found, (final[tuple(bit in ones for bit in last)], 1)]

    def complete(self, values: dict[int, Number]) -> None:
        """Forwards, the range that each link can take; backwards, a value in it."""
        for parity, chain in self.chains:
            pieces = [piece for piece, _ in chain]
            if len(pieces) == 1:
                continue
            ranges = [(values[pieces[0][0]],) * 2]
            for _, bit, _ in pieces[:-1]:
                ranges.append(_third(*ranges[-1], values[bit]))
            last = values[pieces[-1][2]]
            after = 1 - last if parity else last
            for (link, bit, _), (low, _) in zip(pieces[:0:-1], ranges[:0:-1], strict=True):
                values[link] = after = max(low, after - values[bit], values[bit] - after)


def _inequalities(
    proof: Derivation, bits: Sequence[int], parity: int
) -> dict[tuple[bool, ...], Row]:
    patterns = (p for p in product((False, True), repeat=len(bits)) if sum(p) % 2 != parity)
    return {
        p: proof.require(
            {b: 2 * one - 1 for b, one in zip(bits, p, strict=True)}, AT_MOST, sum(p) - 1
        )
        for p in patterns
    }


def _third(low: Number, high: Number, other: Number) -> tuple[Number, Number]:
    """The range of one bit of an even check of degree 3, given a second's range and the third."""
    return max(low - other, other - high, 0), min(high + other, 2 - low - other, 1)
