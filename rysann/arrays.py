"""Ragged arrays and 64-bit keys: the operations that the batch code is written in."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any, Self

import numpy as np

from rysann.kernels.dispatch import Kernel

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)

kernel: Any = Kernel


class Columns:
    """For a dataclass whose fields are arrays of one length."""

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return replace(self, **{name: column[rows] for name, column in vars(self).items()})  # type: ignore[type-var]

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        names = [field.name for field in fields(cls)]  # type: ignore[arg-type]
        return cls(**{name: np.concatenate([getattr(part, name) for part in parts]) for name in names})


def offsets_of(counts: np.ndarray | Sequence[int]) -> np.ndarray:
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=offsets[1:])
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
    starts = np.ones(len(columns[0]), bool)
    starts[1:] = columns[0][1:] != columns[0][:-1]
    for column in columns[1:]:
        starts[1:] |= column[1:] != column[:-1]
    return starts


def run_offsets(*columns: np.ndarray) -> np.ndarray:
    return np.append(run_starts(*columns).nonzero()[0], len(columns[0]))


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
    place[pairs & 0xFFFFFFFF] = np.cumsum(starts) - 1
    return ordered[starts], place


def locate(ordered: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Each key's place in a sorted array, or -1."""
    if not len(ordered):
        return np.full(len(keys), -1)
    places = np.minimum(ordered.searchsorted(keys), len(ordered) - 1)
    return np.where(ordered[places] == keys, places, -1)


def pair_keys(high: np.ndarray, low: np.ndarray) -> np.ndarray:
    """One sortable key for two non-negative 32-bit numbers."""
    return high.astype(np.int64) << 32 | low


def scramble(values: np.ndarray) -> np.ndarray:
    """Spread small numbers evenly over 64 bits."""
    mixed = (values.astype(np.uint64) + np.uint64(1)) * _MULTIPLIER
    mixed = (mixed ^ mixed >> np.uint64(31)) * _MULTIPLIER
    return mixed ^ mixed >> np.uint64(29)


def extend_key(keys: np.ndarray, words: np.ndarray) -> np.ndarray:
    """The keys of phrases after one more word each. A one-word phrase has its word's key."""
    return keys * _MULTIPLIER + words


@kernel
def phrase_keys(words: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    keys = np.empty(len(first), np.uint64)
    for row in range(len(first)):
        keys[row] = 0
        for token in range(first[row], last[row]):
            keys[row] = keys[row] * _MULTIPLIER + words[token]
    return keys


def reduce_ranges(how: np.ufunc, values: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Reduce each values[start:end]; an empty range gives 0."""
    offsets, places = ranges(starts, ends)
    reduced = np.zeros(len(starts), values.dtype)
    filled = ends > starts
    reduced[filled] = how.reduceat(values[places], offsets[:-1][filled])
    return reduced
