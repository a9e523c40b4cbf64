"""The one operation that an enumeration engine provides: the dual of a cone."""

import math
from enum import StrEnum
from importlib.util import find_spec

from exactpoly.errors import MissingExtraError
from exactpoly.exact.integers import magnitude
from exactpoly.polytopes.cones import Cone, Pointed, matrix
from exactpoly.polytopes.incremental import DoubleDescription, insertion_order
from exactpoly.polytopes.limits import Limits
from exactpoly.running import NEVER, Deadline

_INSTANT = 4000  # rows times rays, below which cddlib needs a few hundredths of a second at worst


class Engine(StrEnum):
    CDD = "cdd"
    NATIVE = "native"


def default_engine(cone: Cone) -> Engine:
    return Engine.CDD if _instant(cone) and find_spec("cdd") else Engine.NATIVE


def dual(cone: Cone, deadline: Deadline = NEVER, engine: Engine | None = None) -> Cone:
    """The extreme rays and a basis of the lines of ``{x: rays @ x >= 0, lines @ x = 0}``."""
    deadline.check()
    if (engine or default_engine(cone)) == Engine.NATIVE:
        pointed = Pointed.dual_of(cone)
        method = DoubleDescription(pointed.rows, Limits(deadline))
        method.run()
        return Cone(pointed.lifted(method.rays), pointed.lines)
    if not find_spec("cdd"):
        raise MissingExtraError("cdd")
    from exactpoly.polytopes import cddlib

    request = cone.rays[insertion_order(cone.rays)].tolist(), cone.lines.tolist(), cone.width
    if _instant(cone):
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


def _instant(cone: Cone) -> bool:
    work = (len(cone.rays) + len(cone.lines)) * max(most_rays(cone), cone.width)
    return work <= _INSTANT and max(magnitude(cone.rays), magnitude(cone.lines)) < 2**64
