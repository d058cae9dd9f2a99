"""Batch queries on an index's arrays, through any store. `layout.py` writes the structures read here."""

from collections.abc import Sequence
from enum import IntEnum, StrEnum

import numpy as np

from rysann.arrays import kernel, offsets_of, scramble
from rysann.vocabulary.store import Store

# Columns of "concept.facts".
NAME_COUNT, DEGREE, CHILD_COUNT, HAS_DEFINITION = range(4)
# A row of "concept.lexicon" holds this many stems, then this many neighbours.
LEXICON_STEMS, LEXICON_NEIGHBOURS = 16, 4
# The most words in a title n-gram, and the most stems in a key of "bags".
WINDOW, LONGEST_BAG = 4, 8
SEPARATOR = "\x1f"


class Spot(IntEnum):
    """The columns of a row of "spots", which is one spelling of a name."""

    CONCEPT, NAME, FOLDED, SURFACE, TRAITS = range(5)


class Spelling(IntEnum):
    """Traits hold the name's kind in the lowest two bits, these flags, and its widest gap from bit 4."""

    REARRANGED, ACRONYM = 4, 8


class Status(StrEnum):
    """Why an id in "unused" is no concept. A heading only groups others."""

    RETIRED = "retired"
    DISCOURAGED = "discouraged"
    NON_STANDARD = "non-standard"
    HEADING = "heading"


class Index:
    def __init__(self, store: Store):
        self.store = store
        self.header = store.header
        self._widths: dict[str, int] = store.header["widths"]

    def take(self, name: str, rows: np.ndarray) -> np.ndarray:
        width = self._widths.get(name)
        if width is None:
            return self.store.read(name, rows, rows + 1)[rows]
        starts = rows.astype(np.int64) * width
        return self.store.read(name, starts, starts + width).reshape(-1, width).take(rows, axis=0)

    def bounds(self, name: str, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        offsets = self.store.read(f"{name}.offsets", rows, rows + 2)
        return offsets[rows].astype(np.int64), offsets[rows + 1].astype(np.int64)

    def gather(self, name: str, rows: np.ndarray, most: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Rows of a ragged array, as offsets and values."""
        starts, ends = self.bounds(name, rows)
        if most is not None:
            ends = np.minimum(ends, starts + most)
        offsets, width = offsets_of(ends - starts), self._widths.get(name)
        if width is None:
            return offsets, _joined(self.store.read(name, starts, ends), starts, ends)
        starts, ends = starts * width, ends * width
        return offsets, _joined(self.store.read(name, starts, ends), starts, ends).reshape(-1, width)

    def strings(self, name: str, rows: np.ndarray) -> list[str]:
        return self.gather(name, rows)[1].tobytes().decode().split("\0")[:-1]

    def find(self, name: str, keys: np.ndarray) -> np.ndarray:
        """Each key's row in a hash table, or -1."""
        size = self.header["arrays"][f"{name}.buckets"]["length"] - 1
        bucket = (keys >> np.uint64(65 - size.bit_length())).view(np.int64)
        buckets = self.store.read(f"{name}.buckets", bucket, bucket + 2)
        starts, ends = buckets[bucket], buckets[bucket + 1]
        return _scan_buckets(self.store.read(f"{name}.keys", starts, ends), starts, ends, keys)


def encode_strings(strings: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    encoded = [string.encode(errors="replace") + b"\0" for string in strings]
    return offsets_of([len(item) for item in encoded]), np.frombuffer(b"".join(encoded), np.uint8)


def string_keys(offsets: np.ndarray, data: np.ndarray) -> np.ndarray:
    return scramble(_fnv(offsets, data))


@kernel
def _fnv(offsets: np.ndarray, data: np.ndarray) -> np.ndarray:
    keys = np.empty(len(offsets) - 1, np.uint64)
    for row in range(len(keys)):
        keys[row] = np.uint64(0xCBF29CE484222325)
        for at in range(offsets[row], offsets[row + 1]):
            keys[row] = (keys[row] ^ np.uint64(data[at])) * np.uint64(0x100000001B3)
    return keys


@kernel
def _joined(values: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    size = 0
    for row in range(len(starts)):
        size += ends[row] - starts[row]
        if not 0 <= starts[row] <= ends[row] <= len(values):
            raise IndexError("the index is damaged; build it again")
    joined, size = np.empty(size, values.dtype), 0
    for row in range(len(starts)):
        for value in values[starts[row] : ends[row]]:
            joined[size] = value
            size += 1
    return joined


@kernel
def _scan_buckets(stored: np.ndarray, starts: np.ndarray, ends: np.ndarray, keys: np.ndarray) -> np.ndarray:
    rows = np.full(len(keys), -1, np.int64)
    for query in range(len(keys)):
        for row in range(starts[query], ends[query]):
            if stored[row] == keys[query]:
                rows[query] = row
    return rows
