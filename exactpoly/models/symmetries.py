"""The symmetries of a code's Tanner graph."""

from dataclasses import dataclass

import numpy as np

from exactpoly.errors import ExactpolyError
from exactpoly.exact.automorphisms import Graph
from exactpoly.exact.integers import Indices
from exactpoly.models.codes import CodeLike, as_code


@dataclass(frozen=True, eq=False)
class TannerAutomorphisms:
    """Generator g sends bit i to ``bits[g, i]``, and check k to ``checks[g, k]``.

    `order` counts the permutations of the bits, so equal checks are not told apart.
    """

    bits: Indices
    checks: Indices
    order: int


def tanner_automorphisms(code: CodeLike) -> TannerAutomorphisms:
    """Verified generators of the permutations of the bits that permute the checks.

    >>> tanner_automorphisms("tanner-155").order
    465
    """
    code = as_code(code)
    copies: dict[tuple[int, ...], list[int]] = {}
    for number, check in enumerate(code.checks):
        copies.setdefault(check, []).append(number)
    edges = [(bit, code.n + k) for k, check in enumerate(copies) for bit in check]
    graph = Graph(code.n + len(copies), np.array(edges, dtype=np.int64))
    colours = [0] * code.n + [len(numbers) for numbers in copies.values()]
    bits = graph.generators(colours)[:, : code.n]
    checks = np.empty((len(bits), len(code.checks)), dtype=np.int64)
    for permutation, images in zip(bits.tolist(), checks, strict=True):
        for check, numbers in copies.items():
            image = copies.get(tuple(sorted(permutation[bit] for bit in check)), [])
            if len(image) != len(numbers):
                raise ExactpolyError("igraph proposed a permutation that is no automorphism")
            images[numbers] = image
    return TannerAutomorphisms(bits, checks, graph.order(colours))
