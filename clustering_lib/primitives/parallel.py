"""Blocks of work on threads. NumPy and SciPy release the GIL, so threads use every core.

Work is cut by the size of the data alone, never by the number of threads, and results come back
in order. Sums therefore round the same way on any number of threads.
"""

import math
import operator
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache, reduce
from itertools import islice
from typing import Any, TypeVar

import numpy as np
from joblib import cpu_count
from threadpoolctl import ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")

BLOCK_VALUES = 2**16
"""Values in a block: 512 KiB of float64, which stays in a core's own cache."""

THREAD_VALUES = 2**17
"""Values in a block that is handed to a thread: enough work to outlast waking the thread."""

MIN_PRODUCT_ROWS = 256
"""Matrix products over fewer rows than this slow down."""

MAX_SERIAL_SIDE = 500
"""On square matrices up to this size, waking BLAS's threads costs more than they save."""

STREAM_ITEMS = 32
"""Items that ``thread_stream`` works on together: enough to keep the threads evenly busy."""

# glibc hands freed memory back to the system, and each new temporary array then waits for its
# pages again. Once an array has been freed, it keeps those up to that size, 32 MiB at most
# (see M_MMAP_THRESHOLD in mallopt(3)). This one is never touched, so it takes no memory.
np.empty(31 * 2**20, np.uint8)

_this_thread = threading.local()
_blas_lock = threading.Lock()
_blas_users = 0
_blas_threads: list[int] = []


@cache
def n_cores() -> int:
    """The cores that this process may use, given its affinity and its container's CPU quota."""
    return cpu_count()


def n_threads() -> int:
    """Threads to use: ``OMP_NUM_THREADS`` if it is set, as in scikit-learn, or every core."""
    if getattr(_this_thread, "busy", False):
        return 1
    setting = os.environ.get("OMP_NUM_THREADS", "")
    if setting.isdigit() and int(setting) > 0:
        return int(setting)
    return n_cores()


def blocks(n_rows: int, row_size: int, values: int = BLOCK_VALUES) -> list[slice]:
    """Cut ``n_rows`` rows of ``row_size`` values each into slices of about ``values`` values."""
    step = max(1, values // max(1, row_size))
    return [slice(start, min(start + step, n_rows)) for start in range(0, n_rows, step)]


def even_blocks(n_rows: int, row_size: int, values: int) -> list[slice]:
    """Like ``blocks``, but one block or an even number of equal ones, so no thread ends alone."""
    count = math.ceil(n_rows * row_size / values)
    return blocks(n_rows, 1, n_rows if count <= 1 else math.ceil(n_rows / (count + count % 2)))


def tall_blocks(n_rows: int, row_size: int) -> list[slice]:
    """A thread's blocks for matrix products: never under ``MIN_PRODUCT_ROWS`` rows."""
    return blocks(n_rows, min(row_size, THREAD_VALUES // MIN_PRODUCT_ROWS), THREAD_VALUES)


@cache
def _pool(size: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(size, thread_name_prefix="clustering_lib")


if hasattr(os, "register_at_fork"):  # A forked child inherits the pool but not its threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)


@cache
def _blas() -> list[Any]:
    return ThreadpoolController().select(user_api="blas").lib_controllers


@contextmanager
def serial_blas() -> Iterator[None]:
    """Hold BLAS to one thread, so that its threads do not compete with ours. It may be nested."""
    global _blas_users
    with _blas_lock:
        if _blas_users == 0:
            _blas_threads[:] = [library.get_num_threads() for library in _blas()]
            for library in _blas():
                library.set_num_threads(1)
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if _blas_users == 0:
                for library, threads in zip(_blas(), _blas_threads, strict=True):
                    library.set_num_threads(threads)


def blas_for(side: int) -> AbstractContextManager[None]:
    """``serial_blas`` for work on square matrices of this size, if they are small."""
    return serial_blas() if side <= MAX_SERIAL_SIDE else nullcontext()


@serial_blas()
def thread_map(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Return ``[function(item) for item in items]``, computed on threads.

    A single item, or a call from inside another ``thread_map``, runs on the calling thread. BLAS is
    held to one thread in any case: once woken, its threads spin for 0.1 s on the cores we need.
    """
    threads = n_threads() if len(items) > 1 else 1
    if threads == 1:
        return [function(item) for item in items]
    results: list[Any] = [None] * len(items)
    pending = iter(range(len(items)))

    def work() -> None:
        _this_thread.busy = True
        try:
            for index in pending:
                results[index] = function(items[index])
        finally:
            _this_thread.busy = False
            for _ in pending:  # After an error or Ctrl-C, leave nothing for the other threads.
                pass

    others = [_pool(threads - 1).submit(work) for _ in range(min(threads, len(items)) - 1)]
    try:
        work()
    finally:
        started = [other for other in others if not other.cancel()]
        wait(started)
    for other in started:
        other.result()
    return results


def thread_stream(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """``map(function, items)`` on threads, with only a few items and results alive at once."""
    pending = iter(items)
    while batch := list(islice(pending, STREAM_ITEMS)):
        yield from thread_map(function, batch)


def map_blocks(function: Callable[[slice], R], n_rows: int, row_size: int) -> list[R]:
    """The results of ``function`` on consecutive slices of the rows, computed on threads.

    ``row_size`` is the number of values that ``function`` handles for each row.
    """
    return thread_map(function, even_blocks(n_rows, row_size, THREAD_VALUES))


@serial_blas()
def fill_rows(
    function: Callable[[slice], Any], n_rows: int, row_size: int, order: Any = "C"
) -> Any:
    """The results of ``map_blocks``, one under the other. Each is copied while it is in cache."""
    if n_rows * row_size <= THREAD_VALUES:
        return function(slice(0, n_rows))
    sample = function(slice(0, 1))
    result = np.empty((n_rows, *sample.shape[1:]), sample.dtype, order)
    map_blocks(lambda rows: np.copyto(result[rows], function(rows)), n_rows, row_size)
    return result


def sum_blocks(function: Callable[[slice], Any], n_rows: int, row_size: int) -> Any:
    """The sum of the results of ``map_blocks``. With ``row_size=0`` there is a single block."""
    if n_rows * row_size <= THREAD_VALUES:
        return function(slice(0, n_rows))
    return reduce(operator.add, thread_stream(function, tall_blocks(n_rows, row_size)))


def run_steps(steps: Iterable[T], verbose: bool | int, label: str, total: int | None = None) -> T:
    """Run an algorithm to its end, keeping only the last of its ``steps``.

    BLAS is held to one thread meanwhile, because waking its threads in every step costs more
    than they save.
    """
    with serial_blas():
        return deque(progress(steps, verbose, label, total), maxlen=1)[0]


def progress(
    steps: Iterable[T], verbose: bool | int, label: str, total: int | None = None
) -> Iterable[T]:
    """Return ``steps``, behind a tqdm progress bar if ``verbose``."""
    if not verbose:
        return steps
    from tqdm.auto import tqdm

    return tqdm(steps, desc=label, total=total)
