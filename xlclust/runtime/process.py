"""Set-up for a process that is xlclust's own, as a library's host is not."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def tune_process() -> None:
    """Before numpy is imported."""
    for name in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(name, "1")  # on a busy machine their threads spin against ours
    gc.set_threshold(100_000)  # the libraries and the cells are many objects, and none is garbage
    sys.setswitchinterval(0.0005)  # a thread that comes back from a kernel or from zlib waits this long for its turn
    atexit.register(gc.freeze)


@contextmanager
def without_collecting_garbage() -> Iterator[None]:
    """For one short run, after which the process ends."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
