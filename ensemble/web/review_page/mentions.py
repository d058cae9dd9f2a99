"""What a question says of its concepts: negation and other context, value, unit and time.

The page and the downloads both ask here, and read as `annotate` does.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ensemble.web.review_page.ranking import ROLES
from ensemble.web.review_page.review import Review
from rysann.documents import QUALIFIER, Annotation, annotations_from
from rysann.text.context.reader import context_columns
from rysann.text.item_limits import Mentions, limit_columns
from rysann.text.tokens import tokenize

_NO_SPAN = [(-1, -1, 0)]


class Candidate(NamedTuple):
    """Only one that `is_code` can take a value or a time."""

    place: int
    id: str
    name: str
    is_code: bool = True


def mentions_of(review: Review, candidates: Sequence[Candidate]) -> list[list[Annotation]]:
    """For each candidate its mentions, or one with no span. Use it inside the review's turn."""
    if not candidates:
        return []
    documents, reader = review.form.documents, review.ensemble.core.context
    number, place, start, end, reported, is_main = _spans(review, candidates).T
    own = [candidates[at] for at in number.tolist()]
    is_term = np.array([documents[at].is_answer for at in place.tolist()]) & (start < 0)
    flags, has_span = reported.astype(np.uint8), start >= 0
    if has_span.any():
        read, document = np.unique(place[has_span], return_inverse=True)
        items = [documents[at] for at in read.tolist()]
        texts = [item.text for item in items]
        flags[has_span] |= reader.of_spans(
            tokenize(texts), document, start[has_span], end[has_span], documents=items
        )
    # A code that a person added has no words of its own, so it takes what is said in the whole question.
    is_added = [documents[c.place].is_question and review.row(c.place, c.id) is None for c in own]
    if terms := (is_term | is_added).nonzero()[0].tolist():
        texts = [documents[own[at].place].text for at in terms]
        flags[terms] |= reader.of_terms(texts, [own[at].name for at in terms])

    codes = np.array([candidate.is_code for candidate in own]).nonzero()[0]
    mentions = Mentions(place[codes], start[codes], end[codes], is_main[codes] > 0, is_term[codes])
    code_flags = flags[codes]
    limits = {name: np.full(len(own), "", object) for name in ("value", "unit", "time")}
    for name, values in limit_columns(documents, mentions, code_flags).items():
        limits[name][codes] = values
    flags[codes] = code_flags

    annotations = annotations_from(
        doc_id=[documents[candidate.place].id for candidate in own],
        start=[None if at < 0 else at for at in start.tolist()],
        end=[None if at < 0 else at for at in end.tolist()],
        text=[""] * len(own),
        concept_id=[candidate.id for candidate in own],
        name=[candidate.name for candidate in own],
        **context_columns(flags),
        **limits,
    )
    found: list[list[Annotation]] = [[] for _ in candidates]
    for at, annotation in zip(number.tolist(), annotations, strict=True):
        found[at].append(annotation)
    return found


def _spans(review: Review, candidates: Sequence[Candidate]) -> np.ndarray:
    """Rows of the candidate's number, place, start, end, flags and whether it is main, in text order."""
    ranking, rows = review.queue.ranking, []
    for number, candidate in enumerate(candidates):
        row = review.row(candidate.place, candidate.id)
        spans = [] if row is None else ranking.spans[ranking.offsets[row] : ranking.offsets[row + 1]].tolist()
        is_main = row is None or ROLES[ranking.role[row]] != QUALIFIER
        own = 0 if row is None else int(ranking.flags[row])
        rows += [(number, candidate.place, *span, flags | own, is_main) for *span, flags in spans or _NO_SPAN]
    return np.array(sorted(rows, key=lambda row: (row[1], row[2] < 0, row[2])), np.int64)
