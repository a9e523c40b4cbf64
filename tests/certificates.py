"""Checking certificates, and altering them."""

import copy
from fractions import Fraction

from exactpoly import check


def document(result):
    return check.read(result.certificate().to_json())


def verified(result):
    """The claim that the checker accepts; raises if it accepts none."""
    return check.verify(document(result))


def accepts(certificate):
    try:
        check.verify(certificate)
    except check.Rejected:
        return False
    return True


def altered(certificate, path, value):
    changed = place = copy.deepcopy(certificate)
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = value
    return changed


def mutants(certificate, *path):
    """Yield (path, copy) for copies that each differ in one place at or below `path`."""
    value = certificate
    for key in path:
        value = value[key]
    for other in _others(value) if path else ():
        yield path, altered(certificate, path, other)
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from mutants(certificate, *path, key)


def _others(value):
    match value:
        case None:
            return [0, "0", []]
        case bool():
            return [not value, None]
        case int():
            return [value + 1, value - 1, None]
        case list():
            return [value[:-1], value + value[-1:], None] if value else [[0], None]
        case dict():
            return [dict(list(value.items())[:-1]), value | {"extra": 0}, None] if value else [None]
    try:
        number = Fraction(value)
    except ValueError:
        return [value + "x", None]
    changes = {number + 1, number - Fraction(1, 10**40), -number} - {number}
    return [*map(str, sorted(changes)), None]
