"""An inverted file index: vectors are grouped in cells by k-means, and a search reads the nearest cells.

Its arithmetic is exact, so a query's result depends on nothing but the query.
docs/speed.md says why it is not a library's.
"""

import math
from typing import NamedTuple

import numpy as np

from ensemble.vectors.encoder import LENGTH, unit
from rysann.arrays import kernel, pair_keys

_ROUNDS, SAMPLED_A_CELL = 4, 48
_PRODUCTS_AT_ONCE = 1 << 19
_WORST = -(1 << 30)
# Those of the shipped encoder. With a constant, the compiler makes the search a fifth quicker.
DIMENSIONS = 128
SLACK = 8  # signs


class Cells(NamedTuple):
    """Cell c is vectors[offsets[c]:offsets[c + 1]], and `signs` is `signs_of` those vectors."""

    offsets: np.ndarray
    vectors: np.ndarray
    signs: np.ndarray


def signs_of(vectors: np.ndarray) -> np.ndarray:
    """A bit for each dimension. The first row has the first 64 of every vector, and the second the rest."""
    return np.packbits(vectors > 0, axis=1).view(np.uint64).T.copy()


def one_cell(vectors: np.ndarray) -> Cells:
    return Cells(np.array([0, len(vectors)]), vectors, signs_of(vectors))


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


def search(
    queries: np.ndarray,
    centres: Cells,
    cells: Cells,
    k: int,
    probes: int,
    slack: float = SLACK,
    least: int = _WORST,
    least_centre: int = _WORST,
) -> np.ndarray:
    """The rows of each query's k greatest products above `least`, or -1.

    `centres` is `one_cell` of the cells' centres. A cell is read only if its centre is above `least_centre`.
    """
    if any(each.shape[1:] != (DIMENSIONS,) for each in (queries, centres.vectors, cells.vectors)):
        raise ValueError(f"a search needs vectors of {DIMENSIONS} dimensions")
    wide, signs = queries.astype(np.int16, order="C"), signs_of(queries)

    def greatest(query: np.ndarray, cell: np.ndarray, among: Cells, count: int, floor: int) -> np.ndarray:
        return _greatest(wide, signs, query, cell, *map(_read_only, among), count, floor, float(slack))

    asked = np.flatnonzero(queries.any(axis=1))
    probed = greatest(asked, np.zeros_like(asked), centres, probes, least_centre).ravel()
    # Cell by cell, so that each is fetched from memory once for all its queries.
    pairs = np.sort(pair_keys(probed, np.arange(len(probed)) // probes)[probed >= 0])
    return greatest(pairs & 0xFFFFFFFF, pairs >> 32, cells, k, least)


def _read_only(array: np.ndarray) -> np.ndarray:
    """As a mapped file's arrays are. Otherwise numba would compile the search again for the others."""
    view = array.view()
    view.flags.writeable = False
    return view


@kernel(plain_rows=0)
def _greatest(
    queries: np.ndarray,
    query_signs: np.ndarray,
    query: np.ndarray,
    cell: np.ndarray,
    offsets: np.ndarray,
    vectors: np.ndarray,
    signs: np.ndarray,
    k: int,
    least: int,
    slack: float,
) -> np.ndarray:
    """Each query[i] reads cell[i]. Of equal products, the one that is read first wins.

    Two vectors differ in about as large a share of their signs as their angle is of 180°. Counting those is
    quick, so a product is worked out only if that count, less `slack`, would place it among the best so far.
    """
    found, best = np.full((len(queries), k), -1), np.full((len(queries), k), least, np.int32)
    differences, promising = np.empty(len(vectors), np.uint8), np.empty(len(vectors), np.uint32)
    for at in range(len(query)):
        own, start, end = query[at], offsets[cell[at]], offsets[cell[at] + 1]
        asked, floor = queries[own].copy(), best[own, k - 1]  # a copy can stay in the processor's registers
        own_low, own_high = query_signs[0, own], query_signs[1, own]
        low, high = signs[0, start:end], signs[1, start:end]
        for row in range(end - start):
            differences[row] = _count_bits(own_low ^ low[row]) + _count_bits(own_high ^ high[row])
        angle = math.acos(max(-1.0, min(1.0, floor / LENGTH**2)))
        most, count = np.uint8(min(DIMENSIONS * angle / math.pi + slack, DIMENSIONS)), 0
        for row in range(end - start):
            promising[np.uint32(count)] = start + row
            count += differences[row] <= most
        for row in promising[:count]:
            product, vector = np.int32(0), vectors[row]
            for column in range(DIMENSIONS):
                product = np.int32(product + np.int32(asked[column]) * np.int32(vector[column]))
            if product > floor:
                place = k - 1
                while place and product > best[own, place - 1]:
                    found[own, place], best[own, place] = found[own, place - 1], best[own, place - 1]
                    place -= 1
                found[own, place], best[own, place] = row, product
                floor = best[own, k - 1]
    return found


@kernel
def _count_bits(bits: np.uint64) -> np.uint64:
    """The compiler knows these steps, and puts one instruction in their place."""
    bits = bits - (bits >> np.uint64(1) & np.uint64(0x5555555555555555))
    bits = (bits & np.uint64(0x3333333333333333)) + (bits >> np.uint64(2) & np.uint64(0x3333333333333333))
    bits = bits + (bits >> np.uint64(4)) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return bits * np.uint64(0x0101010101010101) >> np.uint64(56)
