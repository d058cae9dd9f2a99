"""Every column that does not depend on labels, by name."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from ensemble.features.basic_score import BASIC_SCORES
from ensemble.features.candidates import Block, tabulated
from ensemble.features.concept import CONCEPT, KIN
from ensemble.features.lexical import LEXICAL
from ensemble.features.match import MATCH
from ensemble.features.measured import MEASURED
from ensemble.features.phrases import PHRASES
from ensemble.features.retired import RETIRED
from ensemble.features.semantic import COVERAGE, MEANING
from ensemble.features.surroundings import SURROUNDINGS
from ensemble.features.votes import VOTES
from ensemble.pool import Pool

_CURRENT = (VOTES, MATCH, LEXICAL, KIN, CONCEPT, MEANING, COVERAGE, PHRASES, SURROUNDINGS, MEASURED)
FEATURES = tuple(name for block in _CURRENT for name in block.columns)
KNOWN = frozenset([*FEATURES, *RETIRED.columns, *BASIC_SCORES["soft-tfidf"].columns])
# What the columns in models of format 2 are called today.
RENAMED = {"assured": "rare_match", "coder": "base_odds", "coder_main": "base_main"}


def features(
    pool: Pool, names: Sequence[str], basic_score: str = "soft-tfidf", extra: Sequence[Block] = ()
) -> dict[str, np.ndarray]:
    """Those of these columns that some block holds. The `extra` blocks are computed in the same pass."""
    blocks, places = _places(tuple(names), basic_score)
    tables = tabulated(pool, [*blocks, *extra])
    return {name: tables[block][:, column] for name, block, column in places}


@lru_cache(1 << 6)
def _places(names: tuple[str, ...], basic_score: str) -> tuple[list[Block], list[tuple[str, int, int]]]:
    """The blocks that hold these columns, and for each column its block and its place in that."""
    known = (*_CURRENT, RETIRED, BASIC_SCORES[basic_score])
    blocks = [block for block in known if not set(block.columns).isdisjoint(names)]
    return blocks, [
        (name, number, column)
        for number, block in enumerate(blocks)
        for column, name in enumerate(block.columns)
        if name in names
    ]


def table_of(columns: Mapping[str, np.ndarray | float], names: Sequence[str], rows: int) -> np.ndarray:
    """Named columns side by side, each in one piece of memory. One that is absent is 0."""
    table = np.empty((len(names), rows), np.float32)
    for row, name in enumerate(names):
        table[row] = columns.get(name, 0)
    return table.T
