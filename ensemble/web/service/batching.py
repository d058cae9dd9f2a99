"""Requests that arrive together share one call, since most of a short text's cost is the call's."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_MOST_AT_ONCE = 64
_LINGER_MILLISECONDS = 4


class Batcher(Generic[Item, Result]):
    """A batch is whatever arrived while the last one ran. A lone client never waits for company."""

    def __init__(self, work: Callable[[list[Item]], list[Result]]):
        self._work = work
        self._waiting: deque[tuple[Item, asyncio.Future[Result]]] = deque()
        self._runner: asyncio.Task[None] | None = None

    async def submit(self, item: Item) -> Result:
        answer: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting.append((item, answer))
        if self._runner is None or self._runner.done():
            self._runner = asyncio.create_task(self._drain())
        return await answer

    async def _drain(self) -> None:
        while self._waiting:
            batch = [self._waiting.popleft() for _ in range(min(len(self._waiting), _MOST_AT_ONCE))]
            await self._run(batch)
            # Clients just answered are about to ask again. Without them, two half batches take turns.
            clients = min(len(batch) + len(self._waiting), _MOST_AT_ONCE)
            for _ in range(_LINGER_MILLISECONDS):
                if len(self._waiting) >= clients or clients == 1:
                    break
                await asyncio.sleep(0.001)

    async def _run(self, batch: list[tuple[Item, asyncio.Future[Result]]]) -> None:
        try:
            results = await asyncio.to_thread(self._work, [item for item, _ in batch])
        except Exception as error:
            if len(batch) > 1:
                # One request's fault must not fail its neighbours.
                for request in batch:
                    await self._run([request])
            elif not batch[0][1].done():
                batch[0][1].set_exception(error)
            return
        for (_, answer), result in zip(batch, results, strict=True):
            if not answer.done():
                answer.set_result(result)
