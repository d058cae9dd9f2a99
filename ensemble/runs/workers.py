"""One function over many items, in order: here, in worker processes, or on a Dask cluster."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from rysann.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

TASKS_PER_WORKER = 3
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


class Shipped:
    """A function on its way to the workers. It is unpacked by its first task, which reports any failure."""

    def __init__(self, function: Callable[[Any], Any]):
        import cloudpickle

        self._packed = cloudpickle.dumps(function)
        self._function: Callable[[Any], Any] | None = None

    def __call__(self, item: Any) -> Any:
        if self._function is None:
            import cloudpickle

            self._function = cloudpickle.loads(self._packed)
        return self._function(item)


def in_order(submit: Callable[[Any], Any], items: Iterable[Any], ahead: int) -> Iterator[Any]:
    """The results of the futures that `submit` gives, of which `ahead` may be waiting."""
    waiting: deque[Any] = deque()
    for item in items:
        waiting.append(submit(item))
        if len(waiting) >= ahead:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def _process_map(function: Callable[[Item], Result], items: Iterable[Item], jobs: int) -> Iterator[Result]:
    from joblib import cpu_count
    from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

    count = cpu_count() if jobs == -1 else jobs
    executor = ProcessPoolExecutor(
        count,
        initializer=_start_worker,
        initargs=(Shipped(function), os.getpid()),
        env=dict.fromkeys(_THREAD_LIMITS, "1"),
    )
    try:
        yield from in_order(lambda item: executor.submit(_run, item), items, TASKS_PER_WORKER * count)
    except BrokenProcessPool as error:
        raise InputError("a worker process died, perhaps for lack of memory; try fewer jobs") from error
    finally:
        executor.shutdown(kill_workers=True)


_shipped: Shipped


def _start_worker(function: Shipped, parent: int) -> None:
    import signal

    global _shipped
    _shipped = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """A killed parent cannot stop its workers."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _run(item: Any) -> Any:
    return _shipped(item)
