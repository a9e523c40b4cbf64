"""Orbits of sets of bits, which spare all but one LP each."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Sized

from exactpoly.errors import LimitError
from exactpoly.models.codes import Code
from exactpoly.models.symmetries import tanner_automorphisms

MAX_SETS = 10**6  # the checker has the same limit

Bits = tuple[int, ...]
Permutations = Sequence[Sequence[int]]


def orbit(first: Bits, moves: Permutations, *, marked: int = 0) -> set[Bits]:
    """The images of a sorted set. Its last `marked` bits stand apart, and stay last."""
    found, fresh, size = set[Bits](), {first}, len(first) - marked
    while fresh:
        found |= fresh
        limited(found)
        images = ([move[bit] for bit in bits] for bits in fresh for move in moves)
        fresh = {(*sorted(image[:size]), *image[size:]) for image in images} - found
    return found


def representatives(sets: Iterable[Bits], moves: Permutations) -> Iterator[tuple[Bits, set[Bits]]]:
    """The first of the sets from each orbit, with that orbit."""
    seen: set[Bits] = set()
    for first in sets:
        if first not in seen:
            seen |= (images := orbit(first, moves))
            yield first, images


def limited(sets: Sized) -> None:
    if len(sets) > MAX_SETS:
        raise LimitError(f"there are more than {MAX_SETS:,} sets of bits to examine")


def stabilizer(code: Code, check: int) -> Permutations:
    """Generators of the symmetries that fix a check. More copies than any other has mark it."""
    copies = [code.checks[check]] * max(Counter(code.checks).values())
    marked = Code(code.n, [*code.checks, *copies])
    return list(tanner_automorphisms(marked).bits.tolist())
