"""Every column that does not depend on labels, by name."""

from collections.abc import Sequence

import numpy as np

from ensemble.fusion.features.basic_score import BASIC_SCORES
from ensemble.fusion.features.candidates import tabulated
from ensemble.fusion.features.concept import CONCEPT, KIN
from ensemble.fusion.features.lexical import LEXICAL
from ensemble.fusion.features.match import MATCH
from ensemble.fusion.features.retired import RETIRED
from ensemble.fusion.features.votes import VOTES
from ensemble.fusion.pool import Pool

_CURRENT = (VOTES, MATCH, LEXICAL, KIN, CONCEPT)
FEATURES = tuple(name for block in _CURRENT for name in block.columns)
KNOWN = frozenset([*FEATURES, *RETIRED.columns, *BASIC_SCORES["soft-tfidf"].columns])


def features(pool: Pool, names: Sequence[str], basic_score: str = "soft-tfidf") -> dict[str, np.ndarray]:
    """The blocks that hold these columns."""
    known = (*_CURRENT, RETIRED, BASIC_SCORES[basic_score])
    blocks = [block for block in known if not set(block.columns).isdisjoint(names)]
    tables = zip(blocks, tabulated(pool, blocks), strict=True)
    return {
        name: column for block, table in tables for name, column in zip(block.columns, table.T, strict=True)
    }
