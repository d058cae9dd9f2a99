"""An age that is only implied, as in "18 to 65 years old" and "aged 12 or over"."""

from functools import lru_cache

import numpy as np

from ensemble.members.batch import Batch
from ensemble.members.hits import Hits, RareMatch, new_hits, no_hits
from rysann.text.quantities import age_words
from rysann.vocabulary.index import Index
from rysann.vocabulary.search import named
from rysann.vocabulary.vocabulary import concept_cards


def age_hits(batch: Batch) -> Hits:
    """A vocabulary with no concept that is called just "age" gets none."""
    called_age = _called_age(batch.index)
    places = [
        (number, start, end)
        for number, document in enumerate(batch.documents if called_age else ())
        for start, end in age_words(document.text)
    ]
    if not places:
        return no_hits()
    document, start, end = np.array(places).T
    return new_hits(document, start, end, called_age[:1] * len(places), 1, rare=RareMatch.IMPLIED_AGE)


@lru_cache(4)
def _called_age(index: Index) -> list[int]:
    concepts = named(index, "age")
    _, titles, _ = concept_cards(index, np.array(concepts, np.int64))
    return [concept for concept, title in zip(concepts, titles, strict=True) if title.lower() == "age"]
