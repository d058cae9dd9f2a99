"""What the mapping formats share: one link for each document and concept, and how much it claims."""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from rysann.documents import QUALIFIER, Annotation, Document, marks_of

Results = Iterable[tuple[Document, Sequence[Annotation]]]
# A term's best concept is doubtful below this probability.
THRESHOLD = 0.5
# The `votes` of a code that a reviewer confirmed, or that the form held already.
PEOPLE = (("person",), ("form",))


class Claim(Enum):
    SAME = "The whole term is a name of the concept"
    CLOSE = "The likeliest concept for the whole term"
    GUESS = "A doubtful or alternative concept for the whole term"
    MENTION = "The concept is one thing that the text is about"


class Link(NamedTuple):
    annotation: Annotation
    claim: Claim
    confirmed: bool

    @property
    def note(self) -> str:
        found = self.annotation
        origin = "Confirmed by a person" if self.confirmed else "Machine-made, not reviewed"
        rank = f" (rank {found.rank})" if found.rank and not self.confirmed else ""
        marks = "".join(f", {mark}" for mark in marks_of(found) if mark != QUALIFIER)
        return f"{origin}. {self.claim.value}{rank}{marks}."


def links(results: Results, threshold: float) -> Iterator[tuple[Document, list[Link]]]:
    """A concept that a document mentions twice gets one link, from its first mention."""
    for document, annotations in results:
        first: dict[str, Annotation] = {}
        for found in annotations:
            if found.concept_id:
                first.setdefault(found.concept_id, found)
        yield document, [_link(document, found, threshold) for found in first.values()]


def _link(document: Document, found: Annotation, threshold: float) -> Link:
    confirmed = found.votes in PEOPLE and found.start is None
    if not (found.rank or document.is_answer):
        return Link(found, Claim.MENTION, confirmed)
    if not confirmed and ((found.rank or 1) > 1 or found.score < threshold or found.negated):
        return Link(found, Claim.GUESS, confirmed)
    # The matched name may be a broad or related synonym, so only the preferred name makes a match exact.
    same = tidy(document.text).casefold() == tidy(found.name).casefold()
    return Link(found, Claim.SAME if same else Claim.CLOSE, confirmed)


def tidy(text: str) -> str:
    return " ".join(text.split())
