"""Progress bars on standard error, shown only when the `rysann` logger reports at INFO to a terminal."""

import logging
import sys
import threading
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

T = TypeVar("T")
_showing = threading.Lock()


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    wanted = logging.getLogger("rysann").isEnabledFor(logging.INFO) and sys.stderr.isatty()
    # A terminal has room for one live bar, so the outermost loop gets it.
    if not (wanted and _showing.acquire(blocking=False)):
        yield from items
        return
    try:
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

        columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn(), TimeElapsedColumn())
        with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(description, total=len(items) if isinstance(items, Sized) else total)
            for item in items:
                yield item
                bar.advance(task)
    finally:
        _showing.release()
