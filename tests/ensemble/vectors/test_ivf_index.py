"""The search among vectors, beside a matrix product."""

import numpy as np
import pytest

from ensemble.vectors.encoder import unit
from ensemble.vectors.ivf_index import DIMENSIONS, Cells, one_cell, search, signs_of


@pytest.mark.parametrize("count", [1, 23])
def test_reading_every_cell_finds_the_greatest_products(count):
    random = np.random.default_rng(count)
    queries, centres, vectors = (
        random.integers(-127, 128, (n, DIMENSIONS)).astype(np.int8) for n in (count, 5, 42)
    )
    offsets, least = np.array([0, 1, 1, 8, 30, 42]), 50_000
    products = queries.astype(int) @ vectors.T.astype(int)
    expected = (-products).argsort(axis=1, kind="stable")[:, :6]
    expected[np.take_along_axis(products, expected, 1) <= least] = -1
    cells = Cells(offsets, vectors, signs_of(vectors))
    assert search(queries, one_cell(centres), cells, 6, 5, np.inf, least).tolist() == expected.tolist()


def test_comparing_signs_first_loses_few_near_vectors():
    random = np.random.default_rng(0)
    vectors = unit(random.normal(size=(2000, DIMENSIONS)))
    queries = unit(vectors[:300] + random.normal(scale=10, size=(300, DIMENSIONS)))  # a cosine of 0.75
    cells = Cells(np.arange(0, 2001, 200), vectors, signs_of(vectors))
    found = search(queries, one_cell(vectors[::200]), cells, 1, 10, least=10_000)
    assert (found[:, 0] == np.arange(300)).mean() > 0.98
