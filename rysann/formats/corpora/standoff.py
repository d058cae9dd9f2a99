"""A mention as BioC, brat or PubTator writes it. A corpus and a tool's output are both read from these."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from rysann.documents import Annotation, Document
from rysann.formats.reading import counted
from rysann.formats.source import Source

Span = tuple[int, int]


class Standoff(NamedTuple):
    """Not yet checked against any text. `parts` is empty for a concept with no span.

    `ids` may be a composite, and `other_ids` names the same concept in other vocabularies.
    """

    parts: tuple[Span, ...]
    text: str
    types: tuple[str, ...]
    ids: str = ""
    score: float = 1.0
    negated: bool | None = None
    name: str = ""
    votes: tuple[str, ...] = ()
    other_ids: tuple[str, ...] = ()
    attributes: tuple[tuple[str, Any], ...] = ()  # Those of an `Annotation`, by name.

    def extent(self) -> Span | None:
        """From the first start to the last end."""
        return (min(p[0] for p in self.parts), max(p[1] for p in self.parts)) if self.parts else None

    def fits(self, text: str, span: Span | None) -> bool:
        """The text of a discontinuous mention is not reliably that of its parts."""
        said = self.text.split()
        return not (span and said) or len(self.parts) > 1 or said == text[slice(*span)].split()

    def placed(self, doc_id: str, text: str, span: Span | None, concept_id: str) -> Annotation:
        start, end = span or (None, None)
        covered = text[start:end] if span else ""
        labels = self.score, self.name, self.types, self.negated
        return Annotation(
            doc_id, start, end, covered, concept_id, *labels, votes=self.votes, **dict(self.attributes)
        )


def corpus_document(doc_id: str, text: str, mentions: Sequence[Annotation], labelled: bool) -> Document:
    concepts = frozenset(mention.concept_id for mention in mentions) if labelled else None
    return Document(doc_id, text, concepts=concepts, mentions=tuple(mentions))


def tell_misfits(source: Source, misfits: Sequence[tuple[str, Standoff]]) -> None:
    """Published corpora have a few mentions that do not fit, so they are kept. Each has its document's id."""
    if misfits:
        doc_id, first = misfits[0]
        source.tell(
            f"the text differs at the offsets of {counted(len(misfits), 'mention')}, "
            f"first {first.text[:80]!r} in document {doc_id}; concepts and offsets are kept as written"
        )
