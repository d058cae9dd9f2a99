"""Ragged arrays and 64-bit keys: the operations that the batch code is written in."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from rysann.kernels import kernel

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_ONE, _SHIFTS = np.uint64(1), (np.uint64(31), np.uint64(29))
_FEW = 1000  # rows, below which the number of numpy's calls matters more than their work


class Columns:
    """For a dataclass whose fields are arrays of one length."""

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        if isinstance(rows, slice):
            return type(self)(*[column[rows] for column in vars(self).values()])
        rows = rows.nonzero()[0] if rows.dtype == bool else rows
        return type(self)(*[column.take(rows, 0) for column in vars(self).values()])

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        filled = [part for part in parts if len(part)] or parts[:1]
        if len(filled) == 1:
            return filled[0]
        return cls(*map(np.concatenate, zip(*[vars(part).values() for part in filled], strict=True)))


def offsets_of(counts: np.ndarray | Sequence[int]) -> np.ndarray:
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.add.accumulate(counts, dtype=np.int64, out=offsets[1:])
    return offsets


def owners(offsets: np.ndarray) -> np.ndarray:
    """For each value of a ragged array, the row that holds it."""
    return np.arange(len(offsets) - 1).repeat(offsets[1:] - offsets[:-1])


def ranges(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ranges starts[i]:ends[i] as one ragged array: its offsets and its values."""
    counts = ends.astype(np.int64) - starts
    offsets = offsets_of(counts)
    return offsets, np.arange(offsets[-1]) + (starts - offsets[:-1]).repeat(counts)


def run_starts(*columns: np.ndarray) -> np.ndarray:
    """True for each row that differs from the row before."""
    return _run_bounds(*columns)[:-1]


def run_offsets(*columns: np.ndarray) -> np.ndarray:
    return _run_bounds(*columns).nonzero()[0]


def _run_bounds(column: np.ndarray, *others: np.ndarray) -> np.ndarray:
    bounds = np.empty(len(column) + 1, bool)
    bounds[0] = bounds[-1] = True
    inner = np.not_equal(column[1:], column[:-1], out=bounds[1:-1])
    for other in others:
        inner |= other[1:] != other[:-1]
    return bounds


def run_ranks(*columns: np.ndarray) -> np.ndarray:
    """Each row's place in its run of equal rows, from 0."""
    offsets = run_offsets(*columns)
    return np.arange(offsets[-1]) - offsets[:-1].repeat(offsets[1:] - offsets[:-1])


def distinct(values: np.ndarray) -> np.ndarray:
    ordered = np.sort(values)
    return ordered[run_starts(ordered)]


def numbered(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`np.unique` with the inverse, for numbers that fit 32 bits. A plain sort beats an argsort."""
    pairs = np.sort(pair_keys(values, np.arange(len(values))))
    ordered = pairs >> 32
    starts, place = run_starts(ordered), np.empty(len(values), np.int64)
    place[pairs & 0xFFFFFFFF] = starts.cumsum() - 1
    return ordered[starts], place


def lexsort(columns: Sequence[np.ndarray]) -> np.ndarray:
    """`np.lexsort`, several times as fast: the columns are packed into one number, with the row's own."""
    size = len(columns[0])
    if size < _FEW:
        return np.lexsort(columns)
    rows, row_bits = np.arange(size), size.bit_length()
    order, packed, used = rows, rows.copy(), row_bits
    for column in columns:
        is_narrow = column.dtype.kind in "bi" and int(column.max()) - int(column.min()) < 1 << 63 - row_bits
        if not is_narrow:
            column = np.unique(column, return_inverse=True)[1]
        column = column.astype(np.int64) - int(column.min())
        bits = int(column.max()).bit_length()
        if used + bits > 63:
            order, packed, used = order[np.sort(packed) & (1 << row_bits) - 1], rows.copy(), row_bits
        packed |= (column if order is rows else column[order]) << used
        used += bits
    return order[np.sort(packed) & (1 << row_bits) - 1]


@kernel(plain_rows=20_000)
def interned(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each distinct key, in the order in which they occur, and each key's place in that."""
    size = 4
    while size < 2 * len(keys):
        size *= 2
    slots, firsts, place = (
        np.zeros(size, np.int32),
        np.empty(len(keys), np.int64),
        np.empty(len(keys), np.int64),
    )
    count = 0
    for row in range(len(keys)):
        slot = np.int64(np.uint64(keys[row]) * _MULTIPLIER >> np.uint64(33)) & size - 1
        while slots[slot] and keys[firsts[slots[slot] - 1]] != keys[row]:
            slot = slot + 1 & size - 1
        if not slots[slot]:
            firsts[count], slots[slot] = row, count + 1
            count += 1
        place[row] = slots[slot] - 1
    return firsts[:count], place


def row_keys(rows: np.ndarray) -> np.ndarray:
    """A key for each row of a contiguous table, whose rows are a multiple of eight bytes long."""
    parts = rows.view(np.uint64)
    return (parts ^ parts >> np.uint64(32)) @ _ROW_WEIGHTS[: parts.shape[1]]


def is_among(keys: np.ndarray, known: np.ndarray) -> np.ndarray:
    """`np.isin`, without sorting."""
    firsts, place = interned(np.concatenate([known, keys]))
    return firsts[place[len(known) :]] < len(known)


def locate(ordered: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Each key's place in a sorted array, or -1."""
    if not len(ordered):
        return np.full(len(keys), -1)
    places = ordered.searchsorted(keys)
    places[ordered.take(places, mode="clip") != keys] = -1
    return places


def pair_keys(high: np.ndarray, low: np.ndarray) -> np.ndarray:
    """One sortable key for two non-negative 32-bit numbers."""
    return high.astype(np.int64) << 32 | low


def scramble(values: np.ndarray) -> np.ndarray:
    """Spread small numbers evenly over 64 bits."""
    mixed = values.astype(np.uint64)
    mixed += _ONE
    for shift in _SHIFTS:
        mixed *= _MULTIPLIER
        mixed ^= mixed >> shift
    return mixed


_ROW_WEIGHTS = scramble(np.arange(1024)) | np.uint64(1)


def extend_key(keys: np.ndarray, words: np.ndarray) -> np.ndarray:
    """The keys of phrases after one more word each. A one-word phrase has its word's key."""
    return keys * _MULTIPLIER + words


@kernel(plain_rows=20_000)
def phrase_keys(words: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    keys = np.empty(len(first), np.uint64)
    for row in range(len(first)):
        keys[row] = 0
        for token in range(first[row], last[row]):
            keys[row] = keys[row] * _MULTIPLIER + words[token]
    return keys


def reduce_ranges(how: np.ufunc, values: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Reduce each values[start:end]; an empty range gives 0."""
    offsets, rows = ranges(starts, np.maximum(starts, ends))
    reduced, filled = np.zeros(len(starts), values.dtype), starts < ends
    reduced[filled] = how.reduceat(values[rows], offsets[:-1][filled])
    return reduced
