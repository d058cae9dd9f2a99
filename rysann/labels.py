"""Gold labels as keys that compare with a batch's readings."""

from collections.abc import Sequence

import numpy as np

from rysann.arrays import distinct, pair_keys
from rysann.documents import Document
from rysann.vocabulary.index import Index
from rysann.vocabulary.vocabulary import concept_numbers


def gold_keys(documents: Sequence[Document], index: Index) -> tuple[np.ndarray, int]:
    """The sorted keys of (document, concept) pairs, and the count of all pairs, with the unknown ids."""
    pairs = [(row, id) for row, document in enumerate(documents) for id in document.concepts or ()]
    concept = concept_numbers(index, [id for _, id in pairs])
    document = np.array([row for row, _ in pairs], np.int64)
    keys = distinct(pair_keys(document[concept >= 0], concept[concept >= 0]))
    return keys, len(keys) + int((concept < 0).sum())
