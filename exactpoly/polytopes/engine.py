"""The one operation that an enumeration engine provides: the dual of a cone."""

import math
from importlib.util import find_spec

import numpy as np

from exactpoly.errors import MissingExtraError
from exactpoly.exact.integers import magnitude
from exactpoly.polytopes.cones import Cone, matrix
from exactpoly.running import NEVER, Deadline

_INSTANT = 4000  # rows times rays, below which cddlib needs a few hundredths of a second at worst


def dual(cone: Cone, deadline: Deadline = NEVER) -> Cone:
    """The extreme rays and a basis of the lines of ``{x: rays @ x >= 0, lines @ x = 0}``."""
    deadline.check()
    if not find_spec("cdd"):
        raise MissingExtraError("cdd")
    from exactpoly.polytopes import cddlib

    # Rows that involve only the first few coordinates go first: intermediate cones stay small.
    order = np.lexsort((cone.rays != 0).T)
    request = cone.rays[order].tolist(), cone.lines.tolist(), cone.width
    work = (len(cone.rays) + len(cone.lines)) * max(most_rays(cone), cone.width)
    if work <= _INSTANT and max(magnitude(cone.rays), magnitude(cone.lines)) < 2**64:
        rays, lines = cddlib.convert(*request)
    else:
        from exactpoly.polytopes import worker

        rays, lines = worker.convert(*request, deadline)
    return Cone(matrix(rays, cone.width), matrix(lines, cone.width))


def most_rays(cone: Cone) -> int:
    """McMullen's upper bound on the number of extreme rays of the dual, in any dimension."""
    count = len(cone.rays)
    bounds = (
        math.comb(count - (d + 1) // 2, d // 2) + math.comb(count - d // 2 - 1, (d - 1) // 2)
        for d in range(1, min(count, cone.width, 64))  # by 64 the bound is beyond all use
    )
    return max(bounds, default=count)
