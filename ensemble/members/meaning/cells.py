"""An inverted file: vectors are grouped in cells by k-means, and a search reads the nearest cells.

Its arithmetic is exact, so a query's result depends on nothing but the query.
docs/speed.md says why it is not a library's.
"""

import numpy as np

from ensemble.members.meaning.encoder import unit
from rysann.arrays import kernel

_ROUNDS, SAMPLED_A_CELL = 4, 48
_PRODUCTS_AT_ONCE = 1 << 19
_WORST = -(1 << 30)


def cell_count(vectors: int) -> int:
    return min(int(2 * vectors**0.5), vectors // 32) + 1


def k_means(sample: np.ndarray, count: int) -> np.ndarray:
    """Unit vectors, from a sample in random order."""
    centres = sample[:count]
    for _ in range(_ROUNDS):
        centres = unit(_cell_sums(sample, nearest_centres(sample, centres), centres))
    return centres


def nearest_centres(vectors: np.ndarray, centres: np.ndarray) -> np.ndarray:
    # These sums are whole and below 2 ** 24, so float32 is exact in any order.
    columns, step = centres.T.astype(np.float32), max(1, _PRODUCTS_AT_ONCE // len(centres))
    parts = (vectors[start : start + step].astype(np.float32) for start in range(0, len(vectors), step))
    return np.concatenate([(part @ columns).argmax(axis=1).astype(np.int32) for part in parts])


def _cell_sums(vectors: np.ndarray, cell: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """With the centre, so that an empty cell stays where it is."""
    members = np.split(vectors[cell.argsort()], np.bincount(cell, minlength=len(centres)).cumsum()[:-1])
    return centres + np.array([each.sum(axis=0) for each in members])


@kernel
def search(
    queries: np.ndarray, centres: np.ndarray, offsets: np.ndarray, vectors: np.ndarray, k: int, probes: int
) -> np.ndarray:
    """The rows of each query's k greatest products, or -1. Cell c is vectors[offsets[c]:offsets[c + 1]]."""
    found, best = np.full((len(queries), k), -1), np.empty(k, np.int32)
    cells, closeness = np.empty(probes, np.int64), np.empty(probes, np.int32)
    for row in range(len(queries)):
        query = queries[row].astype(np.int16)
        if query.any():
            best[:], closeness[:] = _WORST, _WORST
            _scan(query, centres, 0, len(centres), cells, closeness)
            for cell in cells:
                _scan(query, vectors, offsets[cell], offsets[cell + 1], found[row], best)
    return found


@kernel
def _scan(
    query: np.ndarray, vectors: np.ndarray, start: int, end: int, found: np.ndarray, best: np.ndarray
) -> None:
    for row in range(start, end):
        vector, product = vectors[row], np.int32(0)
        for at in range(len(query)):
            product = np.int32(product + np.int32(query[at]) * np.int32(vector[at]))
        place = len(best) - 1
        if product > best[place]:
            while place and product > best[place - 1]:
                found[place], best[place] = found[place - 1], best[place - 1]
                place -= 1
            found[place], best[place] = row, product
