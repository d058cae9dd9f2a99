"""Columns that only models of earlier releases use. They keep the values that those were trained with."""

import numpy as np

from ensemble.fusion.features.candidates import Block, Candidates
from rysann.vocabulary.vocabulary import source_positions


def _retired(candidates: Candidates) -> dict[str, np.ndarray]:
    return {"age": source_positions(candidates.pool.index, candidates.pool.concept)}


RETIRED = Block("retired", ("age",), _retired)
