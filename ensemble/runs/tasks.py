"""What worker processes and a cluster share: sending a function, and taking results in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

TASKS_PER_WORKER = 3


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
