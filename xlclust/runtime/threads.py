"""Spreads work over the cores. Threads, because process pools hang inside Excel on Windows."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from xlclust.runtime.blas import one_blas_thread

Job = TypeVar("Job")
Done = TypeVar("Done")

_PREFIX = "xlclust"
MOST_THREADS = 8
MOST_CELLS_TWICE_OVER = 4_000_000


def thread_count() -> int:
    return min(os.cpu_count() or 1, MOST_THREADS)


def threads_for_copies_of(cells: int) -> int:
    """For jobs that each hold several copies of so many values. Of a huge range, two at once would pass 2 GB."""
    return 2 if cells <= MOST_CELLS_TWICE_OVER else 1


def in_parallel(work: Callable[[Job], Done], jobs: Iterable[Job], most_threads: int = MOST_THREADS) -> list[Done]:
    """Like `map`. Called from one of its own workers, it stays on that thread."""
    jobs = list(jobs)
    if min(len(jobs), most_threads) < 2 or threading.current_thread().name.startswith(_PREFIX):
        return [work(job) for job in jobs]
    with one_blas_thread(), ThreadPoolExecutor(min(thread_count(), most_threads), _PREFIX) as pool:
        return list(pool.map(work, jobs))


@contextmanager
def meanwhile(work: Callable[[], object]) -> Iterator[None]:
    """Do the work while the block runs. The two must not ask for the same thing to be computed."""
    with ThreadPoolExecutor(1) as pool:
        done = pool.submit(work)
        yield
        done.result()
