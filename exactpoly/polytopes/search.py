"""Chooses between plain enumeration and orbits, and keeps what was found if the run is stopped."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TypedDict

import numpy as np

from exactpoly.errors import InputError, LimitError, TimeLimitError
from exactpoly.exact.integers import Indices, Integers, Mask, integers
from exactpoly.files import PathLike
from exactpoly.polytopes.checkpoints import Checkpoint
from exactpoly.polytopes.cones import Cone, Pointed, matrix, product, reduced
from exactpoly.polytopes.decomposition import Decomposition, SymmetricCone
from exactpoly.polytopes.engine import Engine, default_engine, dual
from exactpoly.polytopes.incremental import DoubleDescription
from exactpoly.polytopes.limits import Limits, MemoryLimitError
from exactpoly.polytopes.sorting import distinct_rows
from exactpoly.polytopes.symmetry import Action, Frame, Symmetry, symmetry, within_limits
from exactpoly.running import Deadline, progress

_MANY_RAYS = 500  # on the way; beyond, symmetries are worth looking for
_USEFUL_GROUP = 32  # under a smaller one, walking along edges is slower than plain enumeration


class Budget(TypedDict, total=False):
    time_limit: float | None
    memory_limit: float | None  # megabytes
    checkpoint: PathLike | None
    keep_on_interrupt: bool  # whether Ctrl-C acts like a limit, instead of raising


class Keywords(Budget, total=False):
    engine: str | None
    orbits: bool
    symmetry: bool


@dataclass(frozen=True, kw_only=True)
class Options:
    """The `Keywords`, checked. The time limit runs from now."""

    engine: str | None = None
    orbits: bool = False
    symmetry: bool = True
    time_limit: float | None = None
    memory_limit: float | None = None
    checkpoint: PathLike | None = None
    keep_on_interrupt: bool = False
    limits: Limits = field(init=False)

    def __post_init__(self) -> None:
        if self.engine not in (None, *Engine):
            raise InputError(f"the engine must be cdd or native, not {self.engine!r}")
        if not self.symmetry and (self.orbits or self.checkpoint):
            raise InputError("orbits and checkpoints need symmetry")
        if self.checkpoint and self.engine == Engine.CDD:
            raise InputError("a checkpoint needs the native engine")
        object.__setattr__(self, "limits", Limits(Deadline(self.time_limit), self.memory_limit))


@dataclass(frozen=True, eq=False)
class Found:
    """Extreme rays in normal form, and all lines. With `sizes`, each ray stands for its orbit.

    `stopped` says why rays may be missing.
    """

    rays: Integers
    lines: Integers
    sizes: Integers | None = None
    action: Action | None = None
    stopped: BaseException | None = None

    @property
    def count(self) -> int:
        return len(self.rays) if self.sizes is None else sum(self.sizes.tolist())

    @property
    def cause(self) -> str:
        if isinstance(self.stopped, MemoryError | MemoryLimitError):
            return "memory limit"
        return "time limit" if isinstance(self.stopped, TimeLimitError) else "interrupt"

    @property
    def warning(self) -> str:
        return f"Stopped by the {self.cause}: entries may be missing." if self.stopped else ""

    def where(self, kept: Mask | Indices) -> "Found":
        sizes = None if self.sizes is None else self.sizes[kept]
        return replace(self, rays=self.rays[kept], sizes=sizes)

    def blocks(self) -> Iterator[Integers]:
        """Every ray, with the orbits written out."""
        if self.sizes is None or not self.action or not len(self.rays):
            yield self.rays
            return
        group = replace(self.action.group, limits=Limits())  # the search is over
        for block in group.members(self.action.embedded(self.rays), self.sizes):
            yield self.action.restored(block)

    def every_ray(self, limits: Limits) -> Integers:
        if self.sizes is None:
            return self.rays
        limits.check(32 * self.count * self.rays.shape[1])  # with room for sorting them
        return np.vstack(list(self.blocks()))

    def by_orbits(self, action: Action) -> "Found":
        group = replace(action.group, limits=Limits())
        keys, sizes = group.keys(action.embedded(self.rays))
        table = distinct_rows(np.column_stack([keys, sizes]))
        rays = Cone(action.restored(integers(table[:, :-1])), self.lines).normalized().rays
        return replace(self, rays=rays, sizes=table[:, -1], action=action)


def search(cone: Cone, by_constraints: bool, frame: Frame | None, options: Options) -> Found:
    """The extreme rays of the dual cone."""
    limits, insisted = options.limits, options.orbits or bool(options.checkpoint)
    limits.check()
    known = stated_symmetry(cone, by_constraints, frame, limits) if insisted else None
    if known and options.checkpoint:
        return _decomposed(known, options)

    if (options.engine or default_engine(cone)) == Engine.CDD:
        converted = dual(cone, limits.deadline, Engine.CDD).normalized()
        found = Found(converted.rays, converted.lines)
    else:
        pointed = Pointed.dual_of(cone)
        plain = DoubleDescription(pointed.rows, limits)
        if options.symmetry and not plain.run(_MANY_RAYS):
            frame = frame or Frame.guessed(cone, by_constraints)
            if not known and within_limits(cone, frame):
                known = symmetry(cone, by_constraints, frame, limits)
            if known and known.on_dual.group.order >= _USEFUL_GROUP:
                return _decomposed(known, options)
        with _Stopping(options) as stop, progress("Adding rows", len(plain.pending)) as advance:
            plain.run(advance=advance)
        found = Found(pointed.lifted(plain.settled()), pointed.lines, stopped=stop.reason)
    return found.by_orbits(known.on_dual) if known and options.orbits else found


def stated_symmetry(
    cone: Cone, by_constraints: bool, frame: Frame | None, limits: Limits
) -> Symmetry | None:
    """The symmetries that results are stated in. Mere counting may guess at more."""
    return symmetry(cone, by_constraints, frame or Frame.of_coordinates(cone.width - 1), limits)


def _decomposed(known: Symmetry, options: Options) -> Found:
    pointed, action = known.dual, known.on_dual
    into = reduced(product(pointed.basis, action.into))
    cone = SymmetricCone(pointed.rows, known.interior, into, action.group)
    method = Decomposition(cone, options.limits, Checkpoint(options.checkpoint))
    with _Stopping(options) as stop, progress("Exploring orbits") as advance:
        method.run(advance)
    rays = action.restored(matrix(list(method.orbits), into.shape[1]))
    return Found(rays, pointed.lines, integers(method.orbits.values()), action, stop.reason)


class _Stopping:
    """Ends its block quietly when a limit is reached, and remembers which."""

    def __init__(self, options: Options) -> None:
        self._kinds = (LimitError, MemoryError, *[KeyboardInterrupt] * options.keep_on_interrupt)
        self.reason: BaseException | None = None

    def __enter__(self) -> "_Stopping":
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> bool:
        if isinstance(error, self._kinds):
            self.reason = error.with_traceback(None)  # which frees the arrays of its frames
        return self.reason is not None
