"""What the mapping formats share: one link for each document and concept, and how much it claims."""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from rysann.documents import QUALIFIER, VALUE, Annotation, Document, marks_of
from rysann.formats.mappings.breadth import is_broader

Results = Iterable[tuple[Document, Sequence[Annotation]]]
# A term's best concept is doubtful below this probability.
THRESHOLD = 0.5
# The `votes` of a code that a reviewer confirmed, or that the form held already.
PEOPLE = (("person",), ("form",))


class Claim(Enum):
    SAME = "The whole term is a name of the concept"
    CLOSE = "The likeliest concept for the whole term"
    BROADER = "The concept is broader than the item"
    PART = "One of several concepts that the term stands for together"
    VALUE = "The value of the term's other concept"
    NOT_OWN = "The item names the concept, but not as the patient's own, present finding"
    GUESS = "A doubtful or alternative concept for the whole term"
    MENTION = "The concept is one thing that the text is about"


class Link(NamedTuple):
    annotation: Annotation
    claim: Claim
    confirmed: bool

    @property
    def context(self) -> list[str]:
        """In words, whether it is negated, doubtful, past or another person's."""
        return context_of(self.annotation)

    @property
    def note(self) -> str:
        found = self.annotation
        origin = "Confirmed by a person" if self.confirmed else "Machine-made, not reviewed"
        rank = f" (rank {found.rank})" if found.rank and not self.confirmed else ""
        context = f": {', '.join(self.context)}" if self.context else ""
        return f"{origin}. {self.claim.value}{rank}{context}."


def links(results: Results, threshold: float) -> Iterator[tuple[Document, list[Link]]]:
    """A concept that a document mentions twice gets one link, from its first mention."""
    for document, annotations in results:
        first: dict[str, Annotation] = {}
        for found in annotations:
            if found.concept_id:
                first.setdefault(found.concept_id, found)
        codes = list(first.values())
        yield (
            document,
            [Link(each, _claim(document, each, codes, threshold), _is_confirmed(each)) for each in codes],
        )


def context_of(found: Annotation) -> list[str]:
    return [mark for mark in marks_of(found) if mark != found.role]


def is_for_whole_term(document: Document, found: Annotation) -> bool:
    """Not so a mention within a text, or a concept that an item only has from its parent."""
    is_lent = found.votes == ("parent",)
    return bool(found.rank or document.is_answer) and not is_lent


def go_together(one: Annotation, other: Annotation) -> bool:
    """Whether both are from one match, of a name that stands for several concepts."""
    matches = [(each.start, each.end, each.matched_name, each.score, each.rank) for each in (one, other)]
    return one.start is not None and matches[0] == matches[1]


def _is_confirmed(found: Annotation) -> bool:
    return found.votes in PEOPLE and found.start is None


def _claim(document: Document, found: Annotation, codes: list[Annotation], threshold: float) -> Claim:
    is_whole = is_for_whole_term(document, found)
    if is_whole and not _is_confirmed(found) and ((found.rank or 1) > 1 or found.score < threshold):
        return Claim.GUESS
    if found.role == VALUE:
        return Claim.VALUE
    if context_of(found):
        return Claim.NOT_OWN
    if not is_whole:
        is_only = found.role != QUALIFIER and all(
            each.role == QUALIFIER for each in codes if each is not found
        )
        lacks_words = is_only and is_broader(document.text, found.text, f"{found.name} {found.matched_name}")
        return Claim.BROADER if lacks_words else Claim.MENTION
    if any(go_together(found, each) for each in codes if each is not found):
        return Claim.PART
    # The matched name may be a broad or related synonym, so only the preferred name makes a match exact.
    if tidy(document.text).casefold() == tidy(found.name).casefold():
        return Claim.SAME
    lacks_words = is_broader(document.text, found.matched_name or found.name, found.name)
    return Claim.BROADER if lacks_words else Claim.CLOSE


def tidy(text: str) -> str:
    return " ".join(text.split())
