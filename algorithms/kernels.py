"""The one way in which hot loops are compiled: by numba, serial, without the GIL, and cached."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Decorate a function as `@kernel`, or as `@kernel(fastmath=True)` with numba's options.

    The cache only saves time. Where it cannot be written, each process compiles for itself.
    """
    if function is None:
        return partial(kernel, **options)
    compiled = njit(nogil=True, **options)(function)
    # numba raises this if it may write neither beside the code nor in the user's cache folder.
    with suppress(RuntimeError):
        compiled._cache = _OptionalCache(function)
    return compiled


class _OptionalCache(FunctionCache):
    """With numba's own `cache=True`, a full disk would stop the run."""

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)
