"""Character trigrams of words."""

from collections.abc import Sequence

import numpy as np

from rysann.arrays import offsets_of, owners, ranges, scramble


def trigram_keys(words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each trigram's word and key.

    The key includes the word's first letter. That keeps posting lists short, and few typos touch it.
    """
    points = np.frombuffer("".join(f" {word} " for word in words).encode("utf-32-le"), np.uint32).astype(
        np.uint64
    )
    bounds = offsets_of([len(word) + 2 for word in words])
    offsets, at = ranges(bounds[:-1], bounds[1:] - 2)
    word = owners(offsets)
    keys = points[bounds[word] + 1]
    for step in range(3):
        keys = keys << np.uint64(16) | points[at + step]
    return word, scramble(keys)
