import threading

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from clustering_lib.primitives import parallel
from clustering_lib.primitives.parallel import blocks, progress, thread_map


@pytest.fixture(autouse=True)
def three_threads(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")


def test_blocks_cover_each_row_once():
    assert [i for part in blocks(103, 7, 50) for i in range(103)[part]] == list(range(103))


def test_results_keep_their_order_when_nested():
    result = thread_map(lambda i: thread_map(lambda j: (i, j), range(4)), range(20))
    assert result == [[(i, j) for j in range(4)] for i in range(20)]


def test_an_error_on_another_thread_reaches_the_caller_and_blas_is_restored():
    before, barrier = threadpool_info(), threading.Barrier(3, timeout=30)

    def fail_off_the_calling_thread(_):
        barrier.wait()
        if threading.current_thread().name.startswith("clustering_lib"):
            raise KeyError("lost")

    with pytest.raises(KeyError, match="lost"):
        thread_map(fail_off_the_calling_thread, range(3))
    assert threadpool_info() == before


@pytest.mark.parametrize("n_items", [1, 5])
def test_blas_keeps_to_one_thread_inside_any_task(n_items):
    with threadpool_limits(2):
        seen = thread_map(lambda _: threadpool_info(), range(n_items))
    blas = [library for info in seen for library in info if library["user_api"] == "blas"]
    assert {library["num_threads"] for library in blas} == {1}


@pytest.mark.parametrize("verbose", [False, True])
def test_progress_shows_only_when_asked(verbose, capsys):
    assert list(progress(range(3), verbose, "EM")) == [0, 1, 2]
    assert ("EM" in capsys.readouterr().err) == verbose


def test_a_cpu_quota_limits_the_threads(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # joblib counts this as it does a cgroup's quota.
    monkeypatch.setattr(parallel, "n_cores", parallel.n_cores.__wrapped__)
    assert parallel.n_threads() == 1


@pytest.mark.parametrize("n", [1, 70_001])
def test_work_in_blocks_equals_work_on_the_whole(n, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    X = np.random.default_rng(0).integers(9, size=(n, 7))
    assert (parallel.fill_rows(lambda rows: 2 * X[rows], n, 7) == 2 * X).all()
    assert (parallel.sum_blocks(lambda rows: X[rows].sum(axis=0), n, 7) == X.sum(axis=0)).all()
    assert list(parallel.thread_stream(abs, range(0, -99, -1))) == list(range(99))
