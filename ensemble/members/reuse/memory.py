"""The member that remembers labelled documents. It lives in the user's model, with their text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy import sparse

from ensemble.members.hits import Hits, hits_at, new_hits
from ensemble.members.reuse import neighbours
from ensemble.members.reuse.phrases import Phrases
from ensemble.members.stems import outermost
from rysann.arrays import distinct, locate, pair_keys
from rysann.documents import Document
from rysann.text.abbreviations import find_uses, listing, spelled_out
from rysann.text.tokens import Tokens, tokenize
from rysann.vocabulary.index import Index
from rysann.vocabulary.vocabulary import concept_numbers

RECOLLECTIONS = (*neighbours.EVIDENCE, "closest", "ridge_share", "frequency", "labelled", "label_rate")


@dataclass(frozen=True, eq=False)
class Memory:
    """Each row of `labels` is a text's number, a place in `ids`, and a span, which is -1 to -1 for none."""

    texts: list[str]
    forms: list[str]
    ids: list[str]
    labels: np.ndarray

    def is_sound(self) -> bool:
        number, id, start, end = self.labels.T
        lengths = np.array([len(text) for text in self.texts])[number]
        inside = (number >= 0) & (id >= 0) & (id < len(self.ids)) & (start <= end) & (end <= lengths)
        return len(self.forms) == len(self.texts) and self.labels.dtype == np.int64 and bool(inside.all())

    def __add__(self, other: "Memory") -> "Memory":
        ids = {id: place for place, id in enumerate(dict.fromkeys([*self.ids, *other.ids]))}
        labels = other.labels + [len(self.texts), 0, 0, 0]
        labels[:, 1] = np.array([ids[id] for id in other.ids])[labels[:, 1]]
        return Memory(
            self.texts + other.texts, self.forms + other.forms, list(ids), np.vstack([self.labels, labels])
        )

    @cached_property
    def tables(self) -> tuple[neighbours.Questions, Phrases]:
        written, spelled = _readings(self.texts, {})
        cells = distinct(pair_keys(self.labels[:, 0], self.labels[:, 1]))
        shape = (len(self.texts), len(self.ids))
        gold = sparse.csr_array((np.ones(len(cells)), (cells >> 32, cells & 0xFFFFFFFF)), shape)
        document, concept, start, end = self.labels[self.labels[:, 2] >= 0].T
        phrases = Phrases([written, spelled], document, start, end, concept)
        return neighbours.Questions(spelled, self.forms, gold), phrases


class Recollection:
    """What a memory makes of some documents: its `hits`, and evidence on any candidate."""

    def __init__(
        self, memory: Memory, documents: Sequence[Document], index: Index, abbreviations: Mapping[str, str]
    ):
        self._questions, phrases = memory.tables
        self._numbers = _numbers(memory, index)
        tokens = _readings([document.text for document in documents], abbreviations)[1]
        self._evidence, self._closest = self._questions.evidence(
            tokens, [document.form for document in documents]
        )
        document, concept, score = neighbours.proposals(self._evidence)
        first, last, named, labelled, seen = phrases.find(tokens)
        rate = labelled / (seen + 0.5)
        self._found = pair_keys(tokens.document[first], named), labelled, rate
        voted = (rate > 0.4) & outermost(first, last, rate > 0.4)
        hits = Hits.join(
            [
                new_hits(document, -1, -1, self._numbers[concept], score, score > 0.35),
                hits_at(tokens, first, last, self._numbers[named], rate, voted)[rate > 0.1],
            ]
        )
        self.hits = hits[hits.concept >= 0]

    def table(self, document: np.ndarray, concept: np.ndarray) -> np.ndarray:
        """The columns RECOLLECTIONS for these candidates."""
        order = self._numbers.argsort(kind="stable")
        place = locate(self._numbers[order], concept)
        known = (place >= 0).nonzero()[0]
        row, column = document[known], order[place[known]]
        table = np.zeros((len(RECOLLECTIONS), len(document)), np.float32)
        named = dict(zip(RECOLLECTIONS, table, strict=True))
        named["closest"][:] = self._closest[document]
        if not len(known):
            return table.T
        for name, evidence in zip(neighbours.EVIDENCE, self._evidence, strict=True):
            named[name][known] = evidence[row, column]
        named["ridge_share"][:] = named["ridge"] / (
            self._evidence[0].max(axis=1).toarray().ravel()[document] + 0.05
        )
        named["frequency"][known] = np.log1p(self._questions.frequency[column])
        pairs, labelled, rate = self._found
        asked = pair_keys(row, column)
        order = asked.argsort()
        at = locate(asked[order], pairs)
        np.maximum.at(named["labelled"], known[order[at[at >= 0]]], np.log1p(labelled[at >= 0]))
        np.maximum.at(named["label_rate"], known[order[at[at >= 0]]], rate[at >= 0])
        return table.T


@lru_cache(2)
def _numbers(memory: Memory, index: Index) -> np.ndarray:
    return concept_numbers(index, memory.ids)


def _readings(texts: Sequence[str], abbreviations: Mapping[str, str]) -> tuple[Tokens, Tokens]:
    """As written, and with abbreviations spelled out."""
    tokens = tokenize([*texts, *listing(abbreviations)])
    return tokens, spelled_out(tokens, find_uses(tokens, len(texts)), len(texts))
