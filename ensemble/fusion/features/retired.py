"""Columns that only models of earlier releases use. They keep the values that those were trained with."""

from functools import lru_cache

import numpy as np

from ensemble.fusion.features.basic_score import LONGEST_QUESTION
from ensemble.fusion.features.candidates import Block, Candidates
from rysann.vocabulary.vocabulary import Vocabulary, source_positions

_PROBES = ("age", "date", "day", "name", "number", "person", "result", "time", "type", "year")


def _retired(candidates: Candidates) -> dict[str, np.ndarray]:
    pool = candidates.pool
    short = np.diff(candidates.tokens.document_offsets)[pool.document] <= LONGEST_QUESTION
    crowded = short & _is_general(pool.setup.vocabulary)
    return {"age": source_positions(pool.index, pool.concept), "crowded": crowded}


@lru_cache(2)
def _is_general(vocabulary: Vocabulary) -> bool:
    return sum(bool(vocabulary.lookup(word)) for word in _PROBES) > len(_PROBES) / 2


RETIRED = Block("retired", ("age", "crowded"), _retired)
