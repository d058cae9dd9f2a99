"""An index that a team shares in MongoDB.

Each publication is a generation: a collection `rysann_pages_<generation>` whose documents are the pages of
the index's arrays. One document in `rysann_index` names the current generation and holds its header.
"""

import datetime
import json
import mmap
import threading
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np
import pymongo
from bson import ObjectId
from pymongo.database import Database
from pymongo.errors import PyMongoError

from rysann.errors import InputError, check_version
from rysann.progress import track
from rysann.vocabulary.mongo.server import Server
from rysann.vocabulary.store import INDEX_FORMAT, Store

MONGO_FORMAT = 1
PAGE_BYTES = 16 << 10
CACHE_BYTES = 2 << 30
_POINTER, _CURRENT, _PAGES = "rysann_index", {"_id": "current"}, "rysann_pages_"
_PAGES_AT_ONCE = 256
# An array this small is fetched whole, after which reading it costs nothing.
_FEW_PAGES = 64
_TIDYING_SECONDS = 3
_ABANDONED_AFTER = datetime.timedelta(days=1)


class _Array:
    """An array at full length, of which only the fetched pages take memory."""

    def __init__(self, dtype: np.dtype, length: int):
        self.size, self.shift = dtype.itemsize * length, (PAGE_BYTES // dtype.itemsize).bit_length() - 1
        self.buffer = mmap.mmap(-1, max(1, self.size))
        self.view = np.frombuffer(memoryview(self.buffer).toreadonly(), dtype, length)
        self.has_page = np.zeros(-(-self.size // PAGE_BYTES), bool)
        self.is_whole = not length

    def missing(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        starts = np.maximum(np.asarray(starts, np.int64).ravel(), 0)
        ends = np.minimum(np.asarray(ends, np.int64).ravel(), len(self.view))
        filled = starts < ends
        if not filled.all():
            starts, ends = starts[filled], ends[filled]
        first, last = starts >> self.shift, (ends - 1) >> self.shift
        if (last - first).max(initial=0) <= 1:  # the usual case: no range has a page between its two ends
            pages = np.concatenate((first, last))
            pages = pages[~self.has_page[pages]]
            return np.unique(pages) if len(pages) else pages
        count = len(self.has_page)
        covering = np.bincount(first, minlength=count) - np.bincount(last + 1, minlength=count + 1)[:count]
        return np.flatnonzero((np.cumsum(covering) > 0) & ~self.has_page)


class MongoStore:
    """The generation that was current when it was opened. Pages are kept, up to about `cache_bytes`."""

    def __init__(
        self, uri: str, *, cache_bytes: int = CACHE_BYTES, _pointer: Mapping[str, Any] | None = None
    ):
        self._server = Server(uri)
        self.address = self._server.address
        pointer = _pointer or self._server.ask(_pointer_in)
        if pointer is None:
            raise InputError("no index is published here; see `rysann vocab build -o`", self.address)
        check_version(pointer.get("format"), MONGO_FORMAT, "index", self.address)
        try:
            self.generation = str(pointer["generation"])
            self.header: dict[str, Any] = json.loads(pointer["header"])
            check_version(self.header.get("format"), INDEX_FORMAT, "index", self.address)
            self._layout = {
                name: (number, np.dtype(array["dtype"]), int(array["length"]))
                for number, (name, array) in enumerate(self.header["arrays"].items())
            }
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError("this index is damaged; publish it again", self.address) from error
        self._arrays: dict[str, _Array] = {}
        self._cache_bytes, self._cached = cache_bytes, 0
        self._fetching = threading.Lock()

    def read(self, name: str, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        array = self._arrays.get(name)
        if array is not None and (array.is_whole or not len(array.missing(starts, ends))):
            return array.view
        with self._fetching:
            if self._cached > self._cache_bytes:
                # Views that callers still hold keep their buffers, so nothing changes under them.
                self._arrays, self._cached = {}, 0
            number, dtype, length = self._layout[name]
            array = self._arrays.get(name) or self._arrays.setdefault(name, _Array(dtype, length))
            is_small = len(array.has_page) <= _FEW_PAGES
            pages = np.flatnonzero(~array.has_page) if is_small else array.missing(starts, ends)
            for start in range(0, len(pages), _PAGES_AT_ONCE):
                self._fetch(array, number, pages[start : start + _PAGES_AT_ONCE].tolist())
            array.is_whole = bool(array.has_page.all())
            return array.view

    def _fetch(self, array: _Array, number: int, pages: list[int]) -> None:
        query = {"_id": {"$in": [_page_id(number, page) for page in pages]}}
        found = self._server.ask(
            lambda database: {
                document["_id"]: document.get("data")
                for document in database[_PAGES + self.generation].find(query, batch_size=len(pages) + 1)
            }
        )
        for page in pages:
            start, end = page * PAGE_BYTES, min((page + 1) * PAGE_BYTES, array.size)
            data = found.get(_page_id(number, page))
            if not isinstance(data, bytes) or len(data) != end - start:
                raise self._loss()
            array.buffer[start:end] = data
            array.has_page[page] = True  # only now, since readers of cached pages take no lock
            self._cached += len(data)

    def _loss(self) -> InputError:
        pointer = self._server.ask(_pointer_in) or {}
        if pointer.get("generation") == self.generation:
            return InputError("this index is damaged; publish it again", self.address)
        return InputError("the index that was opened has since been replaced; open it again", self.address)

    def __repr__(self) -> str:
        return f"MongoStore({self.address!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (self._server.uri, self.generation, json.dumps(self.header), self._cache_bytes)


@lru_cache(maxsize=4)
def _reopen(uri: str, generation: str, header: str, cache_bytes: int) -> MongoStore:
    """A worker is sent the store with every batch. It keeps its pages, and its sender's generation."""
    pointer = {"format": MONGO_FORMAT, "generation": generation, "header": header}
    return MongoStore(uri, cache_bytes=cache_bytes, _pointer=pointer)


def check_server(uri: str) -> None:
    """Fail now, rather than after a long build, if nothing could be published here."""
    server = Server(uri)
    if (pointer := server.ask(_pointer_in)) is not None:
        check_version(pointer.get("format"), MONGO_FORMAT, "index", server.address)


def publish(store: Store, uri: str) -> MongoStore:
    """Write a new generation, then make it current. The one before stays for readers that have it open."""
    check_server(uri)
    server = Server(uri, patient=True)
    generation = str(ObjectId())
    arrays = {
        name: {key: each[key] for key in ("dtype", "length")} for name, each in store.header["arrays"].items()
    }
    header = json.dumps({**store.header, "arrays": arrays})
    pointer = {"format": MONGO_FORMAT, "generation": generation, "header": header}
    server.ask(lambda database: _write(database, store, generation))
    server.ask(lambda database: _switch(database, pointer))
    return MongoStore(uri, _pointer=pointer)


def _pointer_in(database: Database) -> Mapping[str, Any] | None:
    return database[_POINTER].find_one(_CURRENT)


def _page_id(array: int, page: int) -> int:
    return array << 32 | page


def _pages(store: Store) -> Iterator[dict[str, Any]]:
    for number, (name, array) in enumerate(track(store.header["arrays"].items(), "Publishing")):
        data = store.read(name, np.array([0]), np.array([array["length"]])).view(np.uint8)
        for page, start in enumerate(range(0, len(data), PAGE_BYTES)):
            yield {"_id": _page_id(number, page), "data": data[start : start + PAGE_BYTES].tobytes()}


def _write(database: Database, store: Store, generation: str) -> None:
    pages = _pages(store)
    try:
        while batch := list(islice(pages, _PAGES_AT_ONCE)):
            database[_PAGES + generation].insert_many(batch)
    except BaseException:
        with suppress(PyMongoError), pymongo.timeout(_TIDYING_SECONDS):
            database.drop_collection(_PAGES + generation)
        raise


def _switch(database: Database, pointer: Mapping[str, Any]) -> None:
    # One atomic update, so that rival publishers each drop a different old generation.
    update = {"previous": "$generation"} | {key: {"$literal": value} for key, value in pointer.items()}
    old = database[_POINTER].find_one_and_update(_CURRENT, [{"$set": update}], upsert=True) or {}
    now = datetime.datetime.now(datetime.UTC)
    for name in database.list_collection_names():
        generation = name.removeprefix(_PAGES)
        is_ours = name.startswith(_PAGES) and ObjectId.is_valid(generation)
        if is_ours and generation not in (pointer["generation"], old.get("generation")):
            # Another publisher may be writing a young one just now.
            is_abandoned = now - ObjectId(generation).generation_time > _ABANDONED_AFTER
            if is_abandoned or generation == old.get("previous"):
                database.drop_collection(name)
