"""numba with a quick start. Import this late, like numba itself."""

# mypy: disable-error-code="no-untyped-call"

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys

F = TypeVar("F", bound=Callable[..., Any])


class _QuickCache(FunctionCache):
    """numba prepares its whole compiler, scipy.linalg included, even to load finished code.

    Skipping that saves 0.4 s. It takes private names, so pyproject.toml bounds numba's version.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def kernel(function: F, **options: Any) -> F:
    """Compiled at first use, cached on disk, and free of the GIL. The options are `njit`'s."""
    dispatcher: Any = njit(nogil=True, **options)(function)
    with suppress(RuntimeError):  # there is no folder to which the cache could be written
        dispatcher._cache = _QuickCache(function)
    return cast(F, dispatcher)
