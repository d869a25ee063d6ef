"""Set-up for a process that is xlclust's own, as a library's host is not."""

import os


def hold_blas_to_one_thread() -> None:
    """Before numpy is imported. On a busy machine its threads spin against ours."""
    for name in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(name, "1")
