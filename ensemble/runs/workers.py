"""One function over many items, in order: here, in worker processes, or on a Dask cluster."""

import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

from ensemble.runs.tasks import TASKS_PER_WORKER, Shipped, in_order
from rysann.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS")


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], *, jobs: int = 1, scheduler: str | None = None
) -> Iterator[Result]:
    """Like `map`. Each worker gets `function` once, and only a few items are read ahead.

    `jobs` is a number of processes, or -1 for one on each core. `scheduler` is a Dask scheduler's address.
    """
    if jobs < 1 and jobs != -1:
        raise InputError(f"jobs must be at least 1, or -1 for every core, not {jobs}")
    if scheduler is not None:
        if jobs != 1:
            raise InputError("give a number of jobs or a scheduler, not both")
        try:
            from ensemble.runs.cluster import cluster_map
        except ImportError as error:
            raise InputError("a scheduler needs Dask; install rysann with its extra, rysann[dask]") from error
        return cluster_map(function, items, scheduler)
    return map(function, items) if jobs == 1 else _process_map(function, items, jobs)


def _process_map(function: Callable[[Item], Result], items: Iterable[Item], jobs: int) -> Iterator[Result]:
    from joblib import cpu_count
    from joblib.externals.loky import BrokenProcessPool

    count = cpu_count() if jobs == -1 else jobs
    executor = start_workers(Shipped(function), count)
    try:
        yield from in_order(
            lambda item: executor.submit(call_in_worker, item), items, TASKS_PER_WORKER * count
        )
    except BrokenProcessPool as error:
        raise InputError("a worker process died, perhaps for lack of memory; try fewer jobs") from error
    finally:
        executor.shutdown(kill_workers=True)


def start_workers(function: Callable[..., Any], count: int) -> Any:
    """An executor whose processes hold `function`, for `call_in_worker`. They end when this process does."""
    from joblib.externals.loky import ProcessPoolExecutor

    one_thread = dict.fromkeys(_THREAD_LIMITS, "1")
    return ProcessPoolExecutor(
        count, initializer=_start_worker, initargs=(function, _lifeline(os.getpid())[0]), env=one_thread
    )


@cache
def _lifeline(process: int) -> tuple[Any, Any]:
    """A pipe that nothing is written to. Its reading end sees the system close the other when we die."""
    from multiprocessing import Pipe

    return Pipe(duplex=False)


def call_in_worker(*arguments: Any) -> Any:
    return _function(*arguments)


_function: Callable[..., Any]


def _start_worker(function: Callable[..., Any], lifeline: Any) -> None:
    global _function
    _function = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    threading.Thread(target=_end_with, args=(lifeline,), daemon=True).start()


def _end_with(lifeline: Any) -> None:
    """A killed parent cannot stop its workers, and on Windows `os.getppid` does not show that it is gone."""
    with suppress(EOFError, OSError):
        lifeline.recv_bytes()
    os._exit(1)
