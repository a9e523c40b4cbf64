"""Rewriting a product of powers over pairwise coprime bases, by gcds alone."""

from collections.abc import Iterable

from flint import fmpq, fmpz


def coprime_powers(powers: Iterable[tuple[int, fmpq]]) -> dict[int, fmpq]:
    """The same product as pairwise coprime bases above 1, each with a nonzero exponent.

    Such bases are multiplicatively independent, so the product is 1 only if none is left.
    """
    base = _Base()
    # Popped smallest first: small bases then divide the large ones instead of being split.
    pending = [(fmpz(number), exponent) for number, exponent in sorted(powers, reverse=True)]
    while pending:
        number, exponent = pending.pop()
        while number != 1 and exponent:
            slot = base.sharing_a_factor_with(number)
            if not slot:
                base.add(number, exponent)
                break
            other, its_exponent = base.powers[slot]
            common = number.gcd(other)
            count, number = _divide_out(number, common)
            if common == other:
                base.powers[slot] = other, its_exponent + count * exponent
            else:
                base.remove(slot)
                its_count, rest = _divide_out(other, common)
                pending.append((rest, its_exponent))
                pending.append((common, count * exponent + its_count * its_exponent))
    return {int(number): exponent for number, exponent in base.powers.values() if exponent}


def _divide_out(number: fmpz, divisor: fmpz) -> tuple[int, fmpz]:
    """How often the divisor goes into the number, and what is left."""
    if number % divisor:
        return 0, number
    pairs, rest = _divide_out(number // divisor, divisor * divisor)
    return (2 * pairs + 1, rest) if rest % divisor else (2 * pairs + 2, rest // divisor)


class _Base:
    """Coprime numbers in a binary heap of subtree products, which guide the search."""

    def __init__(self) -> None:
        self.powers: dict[int, tuple[fmpz, fmpq]] = {}
        self._products: dict[int, fmpz] = {}
        self._free: list[int] = []

    def sharing_a_factor_with(self, number: fmpz) -> int:
        """A slot whose number does, or 0."""
        if number.gcd(self._products.get(1, 1)) == 1:
            return 0
        slot = 1
        while slot not in self.powers or number.gcd(self.powers[slot][0]) == 1:
            slot = 2 * slot + (number.gcd(self._products.get(2 * slot, 1)) == 1)
        return slot

    def add(self, number: fmpz, exponent: fmpq) -> None:
        slot = self._free.pop() if self._free else len(self.powers) + 1
        self.powers[slot] = number, exponent
        while slot:
            self._products[slot] = number * self._products.get(slot, 1)
            slot //= 2

    def remove(self, slot: int) -> None:
        number, _ = self.powers.pop(slot)
        self._free.append(slot)
        while slot:
            self._products[slot] //= number
            slot //= 2
