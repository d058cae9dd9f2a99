"""The vectors of a vocabulary's names, which are made on first use and cached apart from its index."""

import hashlib
import json
import logging
import os
import tempfile
import threading
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from ensemble.vectors import ivf_index
from ensemble.vectors.encoder import LENGTH, Encoder, cosines, shipped_encoder, unit
from rysann.arrays import offsets_of, scramble
from rysann.caches import cache_path, clear_unused
from rysann.errors import InputError
from rysann.progress import track
from rysann.text.tokens import tokenize
from rysann.vocabulary.index import Index
from rysann.vocabulary.store import EmbeddedStore, Store, write_index

log = logging.getLogger("rysann")

# Raise this when the same names and table give another file, so that cached ones are made again.
VECTORS_FORMAT = 2
_PROBES = 10
_NEAR_CELL = 0.42  # of the cosine that a name usually has with the centre of its own cell
_NAMES_AT_ONCE = 1 << 14
# Past this many bytes an array is sampled instead of hashed whole, and is built on disk.
_LARGE, _SAMPLES = 64 << 20, 256

Arrays = Mapping[str, np.ndarray]


class NameVectors:
    """Names are known by their rows in the index's "name.text" and "name.facts"."""

    def __init__(self, arrays: Arrays, dimensions: int):
        self._vectors, centres = (arrays[part].reshape(-1, dimensions) for part in ("vectors", "centres"))
        self._cells = ivf_index.Cells(arrays["offsets"], self._vectors, arrays["signs"].reshape(2, -1))
        self._centres, self._name, self._place = ivf_index.one_cell(centres), arrays["name"], arrays["place"]
        some = np.linspace(0, len(self._vectors) - 1, _SAMPLES).astype(np.int64)
        own = centres[self._cells.offsets.searchsorted(some, "right") - 1].astype(np.int32)
        self._near_cell = _NEAR_CELL * float((own * self._vectors[some]).sum(axis=1).mean()) / LENGTH**2

    def of(self, names: np.ndarray) -> np.ndarray:
        return self._vectors.take(self._place.take(names), axis=0)

    def nearest(self, queries: np.ndarray, k: int, effort: float = 1) -> tuple[np.ndarray, np.ndarray]:
        """For each unit vector, k names and their cosines, nearest first. Name -1 and cosine 0 pad a row.

        The time grows with `effort`, and the search is exact when that is infinite.
        """
        places = self._search(queries, k, effort)
        found = cosines(queries.repeat(k, axis=0), self._vectors.take(places.ravel(), axis=0)).reshape(-1, k)
        found[places < 0] = -2
        order = np.arange(len(found))[:, None], (-found).argsort(axis=1, kind="stable")
        places, found = places[order], found[order]
        return np.where(places < 0, -1, self._name[places]), np.where(places < 0, 0, found)

    def near(self, queries: np.ndarray, k: int, least: float) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of query and name: up to k for each query, whose cosines are above `least`, but for rounding.

        It is quicker than `nearest`, since it passes over the cells that are far from a query.
        """
        near_cell = self._near_cell if len(self._centres.vectors) > _PROBES else -1
        places = self._search(queries, k, 1, int(least * LENGTH**2), int(near_cell * LENGTH**2))
        return (places >= 0).nonzero()[0], self._name[places[places >= 0]]

    def _search(self, queries: np.ndarray, k: int, effort: float, *floors: int) -> np.ndarray:
        if k < 1 or queries.dtype != np.int8 or queries.shape[1:] != self._vectors.shape[1:]:
            raise ValueError("a search needs unit vectors of the encoder, and k of at least 1")
        probes = int(min(max(1, effort * _PROBES), len(self._centres.vectors)))
        slack = effort * ivf_index.SLACK
        return ivf_index.search(queries, self._centres, self._cells, k, probes, slack, *floors)


_opened: WeakKeyDictionary[Index, NameVectors] = WeakKeyDictionary()
_opening = threading.Lock()


def name_vectors(index: Index) -> NameVectors:
    """Cheap after the first call for an index. Call it before starting workers, or each may build them."""
    if (ready := _opened.get(index)) is not None:
        return ready
    with _opening:
        if index not in _opened:
            encoder = shipped_encoder()
            _opened[index] = NameVectors(_cached(index, encoder), encoder.dimensions)
        return _opened[index]


def _cached(index: Index, encoder: Encoder) -> Arrays:
    recipe = [VECTORS_FORMAT, encoder.digest, _identity(index.store)]
    path = cache_path("vectors", f"{hashlib.sha256(json.dumps(recipe).encode()).hexdigest()[:32]}.vectors")
    try:
        if path.is_file():
            arrays = _read(path)
            with suppress(OSError):
                os.utime(path)
            return arrays
    except (InputError, OSError):
        log.warning("The cached vectors of the vocabulary are damaged, so they are made again")
    log.info("Making vectors for the vocabulary's names; later runs will use the cached ones")
    arrays = _build(index, encoder, path.parent)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_index(path, arrays.items(), {"vectors": VECTORS_FORMAT, "checksum": _checksum(arrays)})
        clear_unused(path)
        return _read(path)
    except (InputError, OSError):
        log.warning(
            "Cannot write to %s, so every run will make the vocabulary's vectors; set RYSANN_CACHE",
            path.parent,
        )
        return arrays


def _identity(store: Store) -> list[object]:
    if generation := getattr(store, "generation", None):  # unique, and saves fetching every name
        return [generation]
    text = _whole(store, "name.text")
    if text.nbytes > _LARGE and isinstance(store, EmbeddedStore):
        return [len(text), hashlib.sha256(_sample(text)).hexdigest(), store.path.stat().st_mtime_ns]
    return [hashlib.sha256(text.data).hexdigest()]


def _whole(store: Store, name: str) -> np.ndarray:
    return store.read(name, np.array([0]), np.array([store.header["arrays"][name]["length"]]))


def _sample(array: np.ndarray) -> bytes:
    return b"".join(part[:4096].tobytes() for part in np.array_split(array.reshape(-1), _SAMPLES))


def _read(path: Path) -> Arrays:
    store = EmbeddedStore(path)
    arrays = {name: _whole(store, name) for name in store.header["arrays"]}
    if store.header.get("checksum") != _checksum(arrays):
        raise InputError("these vectors are damaged", path)
    return arrays


def _checksum(arrays: Arrays) -> int:
    checksum = 0
    for name, array in arrays.items():
        checksum = zlib.crc32(f"{name} {array.dtype} {array.size}".encode(), checksum)
        checksum = zlib.crc32(_sample(array) if array.nbytes > _LARGE else array.data, checksum)
    return checksum


def _build(index: Index, encoder: Encoder, folder: Path) -> Arrays:
    count = index.header["names"]
    batches = np.split(np.arange(count, dtype=np.int32), range(_NAMES_AT_ONCE, count, _NAMES_AT_ONCE))
    vectors, grouped = (_room(count, encoder.dimensions, folder) for _ in range(2))
    for names in track(batches, "Encoding names"):
        vectors[names] = _encoded(index, encoder, names)
    cells = ivf_index.cell_count(count)
    sample = scramble(np.arange(count)).argsort()[: cells * ivf_index.SAMPLED_A_CELL]
    centres = ivf_index.k_means(vectors[sample], cells)
    cell = np.concatenate(
        [ivf_index.nearest_centres(vectors[names], centres) for names in track(batches, "Grouping names")]
    )
    name, place = cell.argsort(kind="stable").astype(np.int32), np.empty(count, np.int32)
    for places in batches:
        grouped[places], place[name[places]] = vectors[name[places]], places
    return {
        "vectors": grouped,
        "signs": np.hstack([ivf_index.signs_of(grouped[places]) for places in batches]),
        "centres": centres,
        "offsets": offsets_of(np.bincount(cell, minlength=cells)),
        "name": name,
        "place": place,
    }


def _encoded(index: Index, encoder: Encoder, names: np.ndarray) -> np.ndarray:
    """As `Encoder.encode` for a run of names, but in numpy, which gives a first run nothing to compile."""
    starts, ends = index.bounds("name.text", names[[0, -1]])
    text = index.store.read("name.text", starts[:1], ends[1:])[starts[0] : ends[1]]
    tokens = tokenize(text.tobytes().decode().split("\0")[:-1])
    words, lengths = encoder.words(tokens.words), np.diff(tokens.document_offsets)
    sums = np.zeros((len(names), encoder.dimensions), np.int64)
    for place in range(lengths.max()):
        longer = (lengths > place).nonzero()[0]
        sums[longer] += words[tokens.word[tokens.document_offsets[longer] + place]]
    return unit(sums)


def _room(rows: int, columns: int, folder: Path) -> np.ndarray:
    """A large array lies in a nameless file, beside the cache if it can, as /tmp is often in memory."""
    if rows * columns <= _LARGE:
        return np.empty((rows, columns), np.int8)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
    except OSError:
        file = tempfile.TemporaryFile()  # noqa: SIM115
    with file:
        return np.asarray(np.memmap(file, np.int8, "w+", shape=(rows, columns)))
