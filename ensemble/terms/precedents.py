"""What people have decided about a term: in a library, in a model's training labels, or by typing an id."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ensemble.library.entries import keys_of
from ensemble.library.evidence import codes_of
from ensemble.library.library import Library, arrays_of, lenders, rulings_for, strings
from ensemble.library.policy import numbers_in
from ensemble.members.memory import Memory
from rysann.arrays import Columns
from rysann.documents import Document
from rysann.vocabulary.index import Index
from rysann.vocabulary.vocabulary import concept_numbers

SETTLED, REJECTED = np.inf, -np.inf
_NEIGHBOURS, _LEAST_LIKENESS, _LENT_ODDS, _TYPED_ODDS = 3, 0.3, 3.0, 25.0


@dataclass(frozen=True)
class Precedents(Columns):
    """`odds` is added to the log odds of a concept for a term. `source` is the id of its entry."""

    term: np.ndarray
    concept: np.ndarray
    odds: np.ndarray
    source: np.ndarray


def _precedents(rows: Sequence[tuple[int, int, float, str]]) -> Precedents:
    known = [row for row in rows if row[1] >= 0]
    kinds = (np.int64, np.int64, np.float64, object)
    return Precedents(*(np.array([row[at] for row in known], kind) for at, kind in enumerate(kinds)))


def by_id(terms: Sequence[Document], index: Index) -> Precedents:
    """A bare code could be a count or a dose, so an id needs its prefix."""
    typed = {at: term.text.strip() for at, term in enumerate(terms) if ":" in term.text}
    concepts = concept_numbers(index, list(typed.values())).tolist() if typed else []
    return _precedents([(at, concept, _TYPED_ODDS, "") for at, concept in zip(typed, concepts, strict=True)])


def in_library(library: Library, terms: Sequence[Document], index: Index) -> Precedents:
    """The same wording settles a term. A similar one only lends its concepts some weight."""
    held = arrays_of(library)
    rows: list[tuple[int, int, float, str]] = []
    numbers, ruling = numbers_in(library, index), rulings_for(held, terms)
    ruled = (ruling >= 0).nonzero()[0]
    for column, odds in (("ruling.coding", SETTLED), ("ruling.rejected", REJECTED)):
        place, own = codes_of(held, held[column][ruling[ruled]])
        sources = strings(held, "id", held["ruling.entry"][ruling[ruled[place]]])
        rows += zip(ruled[place].tolist(), numbers[own].tolist(), [odds] * len(own), sources, strict=True)
    others = [
        Document(str(at), term.text, context=term.context) for at, term in enumerate(terms) if ruling[at] < 0
    ]
    lent = [
        (int(row[0]), id, _LENT_ODDS * row[4], row[2])
        for row in lenders(library, others, _NEIGHBOURS)
        for id in row[5]
        if row[4] >= _LEAST_LIKENESS
    ]
    concepts = concept_numbers(index, [id for _, id, _, _ in lent]).tolist()
    return _precedents(
        rows + [(row[0], number, *row[2:]) for row, number in zip(lent, concepts, strict=True)]
    )


def in_memory(memory: Memory, terms: Sequence[Document], index: Index) -> Precedents:
    """A term that was labelled in several ways gets its labels under this question, or the commonest."""
    labels, rows = _labels(memory, index), []
    for at, term in enumerate(terms):
        known: frozenset[int] = next(
            (labels[key] for key in keys_of(term.text, term.context) if key in labels), frozenset()
        )
        rows += [(at, concept, SETTLED, "") for concept in known]
    return _precedents(rows)


@lru_cache(2)
def _labels(memory: Memory, index: Index) -> dict[str, frozenset[int]]:
    given: list[set[int]] = [set() for _ in memory.texts]
    numbers = concept_numbers(index, memory.ids).tolist()
    for number, id in memory.labels[:, :2].tolist():
        given[number] |= {numbers[id]} - {-1}
    uses: dict[str, Counter[frozenset[int]]] = defaultdict(Counter)
    # A model of terms keeps each one's question in the place of its form.
    for text, context, own in zip(memory.texts, memory.forms, given, strict=True):
        for key in keys_of(text, context) if own else ():
            uses[key][frozenset(own)] += 1
    return {key: counts.most_common(1)[0][0] for key, counts in uses.items()}
