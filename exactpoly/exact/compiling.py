"""numba with a quick start. Import this late, like numba itself."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

F = TypeVar("F", bound=Callable[..., Any])


class _QuickCache(FunctionCache):
    """numba prepares its whole compiler, scipy.linalg included, even to load finished code."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            rtsys.initialize(target_context)
            return self._load_overload(sig, target_context)
        except (AttributeError, TypeError, OSError):  # these two are not promised to stay
            return super().load_overload(sig, target_context)


def kernel(function: F) -> F:
    """Compiled at first use, cached on disk, and free of the GIL."""
    try:
        dispatcher: Any = njit(cache=True, nogil=True)(function)
    except RuntimeError:  # there is no folder to which the cache could be written
        return cast(F, njit(nogil=True)(function))
    if hasattr(dispatcher, "_cache"):  # not under NUMBA_DISABLE_JIT
        dispatcher._cache = _QuickCache(function)
    return cast(F, dispatcher)
