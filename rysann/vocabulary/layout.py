"""How ragged arrays, strings and hash tables are laid out as flat arrays. `index.py` reads them."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from rysann.arrays import distinct, offsets_of, run_offsets

Arrays = Iterator[tuple[str, np.ndarray]]


def ragged(name: str, offsets: np.ndarray, values: np.ndarray) -> Arrays:
    yield f"{name}.offsets", offsets.astype(np.uint32 if offsets[-1] < 1 << 32 else np.int64)
    yield name, values


def grouped(name: str, row: np.ndarray, values: np.ndarray, rows: int) -> Arrays:
    """A ragged array from values that are sorted by their row."""
    yield from ragged(name, offsets_of(np.bincount(row, minlength=rows)), values)


def encoded(strings: pl.Series) -> tuple[np.ndarray, np.ndarray]:
    """Offsets and UTF-8 bytes; each string ends in a NUL."""
    ended = strings.str.replace_all("\0", " ", literal=True) + "\0"
    data = bytearray()
    for start in range(0, len(ended), 200_000):
        data += ended.slice(start, 200_000).str.join("").item().encode()
    return offsets_of(ended.str.len_bytes().to_numpy()), np.frombuffer(data, np.uint8)


def strings(name: str, values: pl.Series) -> Arrays:
    yield from ragged(name, *encoded(values))


def hash_table(name: str, keys: np.ndarray) -> Arrays:
    """Sorted, distinct keys, with a directory on their top bits that leaves one or two to a bucket."""
    bits = max(1, len(keys).bit_length() - 1)
    counts = np.bincount((keys >> np.uint64(64 - bits)).view(np.int64), minlength=1 << bits)
    yield f"{name}.buckets", offsets_of(counts).astype(np.uint32)
    yield f"{name}.keys", keys


def multimap(name: str, keys: np.ndarray, values: np.ndarray, bare: np.ndarray | None = None) -> Arrays:
    """A hash table of ragged rows, from values sorted by key. The `bare` keys get empty rows."""
    offsets = run_offsets(keys)
    table = keys[offsets[:-1]]
    if bare is not None:
        table = distinct(np.concatenate([table, bare]))
        offsets = np.append(keys.searchsorted(table), len(keys))
    yield from hash_table(name, table)
    yield from ragged(name, offsets, values)
