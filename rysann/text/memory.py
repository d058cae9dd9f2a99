"""Members, rules, features and annotations all ask about the texts of a batch, which are read only once."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import TypeVar

Reading = TypeVar("Reading")
_TEXTS_KEPT = 1 << 13  # more than a batch has
_LONGEST_KEPT = 2_000  # characters
_forgetters: list[Callable[[], None]] = []


def remembered(read: Callable[[str], Reading]) -> Callable[[str], Reading]:
    """A decorator. Long texts are read anew each time, as keeping them would fill the memory."""
    cached = lru_cache(_TEXTS_KEPT)(read)
    _forgetters.append(cached.cache_clear)

    @wraps(read)
    def reader(text: str) -> Reading:
        return cached(text) if len(text) <= _LONGEST_KEPT else read(text)

    return reader


def forget() -> None:
    """For timing, which a second pass over the same texts would flatter."""
    for clear in _forgetters:
        clear()
