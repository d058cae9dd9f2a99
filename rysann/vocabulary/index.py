"""Batch queries on an index's arrays, through any store. `layout.py` writes the structures read here."""

from collections.abc import Callable, Sequence
from enum import IntEnum, StrEnum

import numpy as np

from rysann.arrays import kernel, offsets_of, scramble
from rysann.vocabulary.store import EmbeddedStore, Store

# What a name is to its concept. LOOSE stands for broad, narrow and related synonyms.
PREFERRED, SYNONYM, LOOSE = 0, 1, 2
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
        self._at_hand = store.arrays if isinstance(store, EmbeddedStore) else {}

    def take(self, name: str, rows: np.ndarray) -> np.ndarray:
        values = self._read(name, lambda: (rows, rows + 1))
        return (values.reshape(-1, self._widths[name]) if name in self._widths else values).take(rows, 0)

    def bounds(self, name: str, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        offsets = self._read(f"{name}.offsets", lambda: (rows, rows + 2))
        return offsets[rows].astype(np.int64), offsets[1:][rows].astype(np.int64)

    def gather(self, name: str, rows: np.ndarray, most: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Rows of a ragged array, as offsets and values."""
        starts, ends = self.bounds(name, rows)
        if most is not None:
            ends = np.minimum(ends, starts + most)
        width = self._widths.get(name)
        offsets, values = _joined(starts, ends, self._read(name, lambda: (starts, ends)), width or 1)
        return offsets, values.reshape(-1, width) if width else values

    def strings(self, name: str, rows: np.ndarray) -> list[str]:
        return self.gather(name, rows)[1].tobytes().decode().split("\0")[:-1] if len(rows) else []

    def find(self, name: str, keys: np.ndarray) -> np.ndarray:
        """Each key's row in a hash table, or -1."""
        size = self.header["arrays"][f"{name}.buckets"]["length"] - 1
        bucket = (keys >> np.uint64(65 - size.bit_length())).view(np.int64)
        buckets = self._read(f"{name}.buckets", lambda: (bucket, bucket + 2))
        starts, ends = buckets[bucket], buckets[1:][bucket]
        return _scan_buckets(keys, starts, ends, self._read(f"{name}.keys", lambda: (starts, ends)))

    def _read(self, name: str, ranges: Callable[[], tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
        """The ranges of rows are worked out only for a store that must fetch them."""
        if name in self._at_hand:
            return self._at_hand[name]
        return self.store.read(name, *(at.astype(np.int64) * self._widths.get(name, 1) for at in ranges()))


def encode_strings(strings: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    encoded = [string.encode(errors="replace") + b"\0" for string in strings]
    return offsets_of([len(item) for item in encoded]), np.frombuffer(b"".join(encoded), np.uint8)


def string_keys(offsets: np.ndarray, data: np.ndarray) -> np.ndarray:
    return scramble(_fnv(offsets, data))


@kernel(plain_rows=20_000)
def _fnv(offsets: np.ndarray, data: np.ndarray) -> np.ndarray:
    keys = np.empty(len(offsets) - 1, np.uint64)
    for row in range(len(keys)):
        keys[row] = np.uint64(0xCBF29CE484222325)
        for at in range(offsets[row], offsets[row + 1]):
            keys[row] = (keys[row] ^ np.uint64(data[at])) * np.uint64(0x100000001B3)
    return keys


@kernel(plain_rows=20_000)
def _joined(
    starts: np.ndarray, ends: np.ndarray, values: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray]:
    offsets = np.empty(len(starts) + 1, np.int64)
    offsets[0], limit = 0, len(values) // width
    for row in range(len(starts)):
        offsets[row + 1] = offsets[row] + ends[row] - starts[row]
        if not 0 <= starts[row] <= ends[row] <= limit:
            raise IndexError("the index is damaged; build it again")
    joined, size = np.empty(offsets[len(starts)] * width, values.dtype), 0
    for row in range(len(starts)):
        for at in range(starts[row] * width, ends[row] * width):
            joined[size] = values[at]
            size += 1
    return offsets, joined


@kernel(plain_rows=20_000)
def _scan_buckets(keys: np.ndarray, starts: np.ndarray, ends: np.ndarray, stored: np.ndarray) -> np.ndarray:
    rows = np.full(len(keys), -1, np.int64)
    for query in range(len(keys)):
        for row in range(starts[query], ends[query]):
            if stored[row] == keys[query]:
                rows[query] = row
    return rows
