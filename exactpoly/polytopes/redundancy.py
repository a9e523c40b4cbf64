"""The extreme rays among a cone's own generators."""

from exactpoly.polytopes.cones import Cone
from exactpoly.polytopes.engine import dual
from exactpoly.running import Deadline


def irredundant(cone: Cone, deadline: Deadline) -> Cone:
    return dual(dual(cone, deadline), deadline)
