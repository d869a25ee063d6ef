"""NumPy's matrix library has threads of its own, which spin against ours and can make a run ten times as slow.

In xlclust's own process they are never started. In someone else's they are held back only while xlclust works.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController


class _Hold:
    """The limit is the whole process's, so the first thread in sets it and the last one out lifts it."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.holders = 0
        self.limit = ExitStack()


_hold = _Hold()


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    with _hold.lock:
        if _hold.holders == 0 and os.environ.get("OPENBLAS_NUM_THREADS") != "1":
            _hold.limit.enter_context(_libraries().limit(limits=1, user_api="blas"))
        _hold.holders += 1
    try:
        yield
    finally:
        with _hold.lock:
            _hold.holders -= 1
            if _hold.holders == 0:
                _hold.limit.close()
