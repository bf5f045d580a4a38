"""Races the library against its peers on one input, and checks that their results agree."""

import ctypes
import gc
import multiprocessing
import re
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import adjusted_rand_score

from benchmarks.data import Data

OURS, SKLEARN = "clustering_lib", "scikit-learn"
Call = Callable[[], Any]

MIN_SECONDS, LONG_SECONDS = 0.05, 0.5
"""A call is timed three times and for the first of these in all, or until it passes the second."""

SPIN_SECONDS = 0.12
"""After a call, the idle threads of BLAS and OpenMP keep the cores busy for about 0.1 s."""


def close(ours: Any, theirs: Any) -> bool:
    """Equal numbers, up to rounding."""
    return bool(np.allclose(ours, theirs, rtol=1e-6, atol=1e-8))


def same_partition(ours: Any, theirs: Any) -> bool:
    """The same clusters under any names, apart from a few tied points."""
    return adjusted_rand_score(ours, theirs) > 0.999


@dataclass(frozen=True)
class Race:
    """Calls that do the same job with the same parameters.

    Attributes
    ----------
    ours : callable
    peers : dict
        A callable for each peer, by name; scikit-learn's name is ``SKLEARN``.
    agree : callable
        Takes our result and a peer's, outside the timing, and says whether ours is equivalent.
    calls : int
        How many calls of the library each callable makes. Times are reported for one.
    """

    ours: Call
    peers: dict[str, Call] = field(default_factory=dict)
    agree: Callable[[Any, Any], bool] = close
    calls: int = 1


@dataclass(frozen=True)
class Benchmark:
    """One feature, the inputs to time it on, and how to set up its race."""

    name: str
    inputs: tuple[Data, ...]
    set_up: Callable[..., Race]


def benchmark(name: str, *inputs: Data) -> Callable[[Callable[..., Race]], Benchmark]:
    """Turn ``set_up(X, groups) -> Race`` into a benchmark. Put a small input first."""
    return lambda set_up: Benchmark(name, inputs, set_up)


def run_race(race: Race, cold: bool) -> dict[str, dict[str, Any]]:
    """Each contender's first-call time, median time, peak memory and agreement with ours.

    ``cold`` says that nothing has run in this process yet, so the first call cannot stand for
    the later ones however long it takes.
    """
    timings: dict[str, dict[str, Any]] = {}
    expected = None
    for name, call in {OURS: race.ours, **race.peers}.items():
        time.sleep(SPIN_SECONDS)
        before = reset_peak_memory()
        first, result = timed(call)
        peak = peak_memory() - before
        if cold:  # A first call starts those threads.
            time.sleep(SPIN_SECONDS)
        times = [first] if first > LONG_SECONDS and not cold else []
        while sum(times) < LONG_SECONDS and (len(times) < 3 or sum(times) < MIN_SECONDS):
            times.append(timed(call)[0])
        if name == OURS:
            expected = result
        timings[name] = {
            "first": first / race.calls,
            "median": statistics.median(times) / race.calls,
            "peak_mib": peak,
            "agrees": name == OURS or bool(race.agree(expected, result)),
        }
    return timings


def in_fresh_process(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call ``function`` in a process that has imported the libraries but never used them."""
    context = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
    context.set_forkserver_preload([__name__, "clustering_lib", "sklearn.cluster"])
    with ProcessPoolExecutor(1, context) as process:
        return process.submit(function, *arguments).result()


def timed(call: Call) -> tuple[float, Any]:
    """The seconds that ``call`` takes, and its result."""
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def peak_memory() -> float:
    """The most resident memory, in MiB, since the last reset. NaN outside Linux."""
    if sys.platform != "linux":
        return float("nan")
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def reset_peak_memory() -> float:
    """Hand freed memory back, forget the peak, and return the resident memory in MiB."""
    if sys.platform == "linux":
        gc.collect()
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")
    return peak_memory()
