"""The quick array operations give what numpy's own do."""

import numpy as np
import pytest

from rysann.arrays import interned, is_among, lexsort, reduce_ranges


@pytest.mark.parametrize("size", [0, 50, 5000])
def test_lexsort_is_numpys_for_columns_of_any_width(size):
    random = np.random.default_rng(0)
    wide = random.integers(-(2**63), 2**63 - 1, 9)
    columns = [
        random.integers(-3, 3, size).astype(np.int8),
        random.choice([-0.0, 0.0, 0.5, -np.inf], size),
        random.choice(wide, size),
        random.choice(wide >> 20, size),
        random.choice(wide >> 30, size),
        random.choice(wide, size).view(np.uint64),
        random.random(size) < 0.5,
    ]
    for _ in range(20):
        chosen = [columns[at] for at in random.permutation(len(columns))[: random.integers(1, 6)]]
        assert lexsort(chosen).tolist() == np.lexsort(chosen).tolist()


def test_keys_are_numbered_as_they_first_occur():
    keys = np.random.default_rng(0).integers(-40, 40, 300) << 32
    firsts, place = interned(keys)
    assert keys[firsts].tolist() == list(dict.fromkeys(keys.tolist()))
    assert keys[firsts][place].tolist() == keys.tolist()
    assert is_among(keys, keys[:20]).tolist() == np.isin(keys, keys[:20]).tolist()


@pytest.mark.parametrize("how", [np.add, np.maximum, np.minimum, np.bitwise_or])
def test_ranges_are_reduced_and_an_empty_one_gives_0(how):
    values, starts, ends = np.array([-3, -1, 4, 9, 2]), np.array([0, 2, 1, 5]), np.array([2, 2, 5, 5])
    expected = [how.reduce(values[:2]), 0, how.reduce(values[1:]), 0]
    assert reduce_ranges(how, values, starts, ends).tolist() == expected
