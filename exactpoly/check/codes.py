"""Codes, and the parity polytopes of their checks."""

from typing import Any

from .grammar import index, indices, items, record, require, tag

MAX_LENGTH = 10**7


def read_code(model: Any) -> tuple[int, list[list[int]]]:
    """The length of a `code` model, and the bits of each of its checks."""
    tag(model, "type", "code")
    _, length, rows = record(model, "type", "n", "checks")
    n = index(length, MAX_LENGTH + 1)
    checks = [indices(row, n) for row in items(rows)]
    require(all(bits == sorted(bits) for bits in checks), "a check's bits must increase")
    return n, checks
