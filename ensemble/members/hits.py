"""Members' findings as arrays."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ensemble.members.protocol import Member
from rysann.arrays import Columns
from rysann.documents import Document
from rysann.errors import InputError
from rysann.text.tokens import Tokens
from rysann.vocabulary.index import Index
from rysann.vocabulary.vocabulary import concept_numbers

# What a built-in member knows about a match, beside its score. Zero where it does not apply.
DETAILS = (
    *("synonym", "loose", "rearranged", "inflected", "same_case", "miscased", "acronym", "trivial"),
    *("reworded", "redefined", "norm", "skipped", "coordinated", "strained"),
    *("spelled_out", "respelled", "substituted", "missing"),
)


@dataclass(frozen=True)
class Hits(Columns):
    """One row for each concept that a member sees in a span; `start`, `end`, `name` and `negated` may be -1.

    `voted` marks the member's own result. Its other rows are weaker readings, left for a combiner to judge.
    """

    document: np.ndarray
    start: np.ndarray
    end: np.ndarray
    concept: np.ndarray
    score: np.ndarray
    voted: np.ndarray
    name: np.ndarray
    negated: np.ndarray
    member: np.ndarray
    details: np.ndarray

    def by(self, member: int) -> "Hits":
        return replace(self, member=np.full(len(self), member, np.int16))


def new_hits(
    document: Any,
    start: Any,
    end: Any,
    concept: Any,
    score: Any,
    voted: Any = True,
    name: Any = -1,
    negated: Any = -1,
    **details: Any,
) -> Hits:
    size = len(concept)
    table = np.zeros((size, len(DETAILS)), np.float32)
    for detail, values in details.items():
        table[:, DETAILS.index(detail)] = values
    columns = (document, start, end, concept, score, voted, name, negated, 0)
    types = (np.int64, np.int64, np.int64, np.int64, np.float64, bool, np.int32, np.int8, np.int16)
    return Hits(*(np.full(size, column, kind) for column, kind in zip(columns, types, strict=True)), table)  # type: ignore[call-arg]


def no_hits() -> Hits:
    return new_hits([], [], [], [], [])


def hits_at(tokens: Tokens, first: np.ndarray, last: np.ndarray, *columns: Any, **named: Any) -> Hits:
    document = tokens.document[first]
    origin = tokens.origins[document]
    return new_hits(document, tokens.start[first] - origin, tokens.end[last - 1] - origin, *columns, **named)


def outside_hits(member: Member, documents: Sequence[Document], index: Index) -> Hits:
    """Run any `Member`, and put its ids into the vocabulary's terms."""
    found = list(member.annotate(documents))
    if not found:
        return no_hits()
    doc_ids, starts, ends, _, ids, scores, _, _, negated = list(zip(*found, strict=True))[:9]
    places = {document.id: place for place, document in enumerate(documents)}
    if strangers := set(doc_ids) - set(places):
        raise InputError(
            f"member {member.name} answered for {min(strangers)!r}, a document that it was not given"
        )
    spellings = list(set(ids))
    numbers = dict(zip(spellings, concept_numbers(index, spellings).tolist(), strict=True))
    if unknown := [id for id, number in numbers.items() if number < 0]:
        message = "%s: left out %d ids that the vocabulary lacks, such as %s"
        logging.getLogger("rysann").warning(message, member.name, len(unknown), min(unknown))
    start, end, negation = (
        np.nan_to_num(np.array(column, float), nan=-1) for column in (starts, ends, negated)
    )
    hits = new_hits(
        list(map(places.get, doc_ids)), start, end, list(map(numbers.get, ids)), scores, negated=negation
    )
    lengths = np.array([len(document.text) for document in documents])[hits.document]
    spanless = (hits.start == -1) & (hits.end == -1)
    sound = np.isfinite(hits.score) & (
        spanless | ((hits.start >= 0) & (hits.start < hits.end) & (hits.end <= lengths))
    )
    if not sound.all():
        bad = found[int(sound.argmin())]
        raise InputError(
            f"member {member.name} gave span {bad.start}-{bad.end} with score {bad.score} in {bad.doc_id!r}"
        )
    return hits[hits.concept >= 0]
