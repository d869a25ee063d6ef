"""How loops are compiled: without the GIL, and once for each computer."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.extending import register_jitable

# No fastmath: reordered sums would let the same data cluster differently on another processor.
_OPTIONS: dict[str, Any] = {"nogil": True, "forceinline": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def start_the_compiler() -> None:
    """Numba imports much of itself at the first call of any kernel, even a cached one. That can be done beforehand."""
    with global_compiler_lock:
        cpu_target.target_context.refresh()


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    compiled = njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # there is nowhere to write a cache, so each run compiles afresh
        compiled.enable_caching()
    return compiled


def step(function: Callable[..., Any]) -> Callable[..., Any]:
    """A part of a kernel, compiled only within those that call it, which is quicker."""
    return register_jitable(**_OPTIONS)(function)
