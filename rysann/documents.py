"""The types that everything else passes around."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

BATCH_CHARACTERS = 250_000


class RunnerUp(NamedTuple):
    """Another reading of an annotation's span."""

    concept_id: str
    name: str
    support: float
    uncertainty: float


class Annotation(NamedTuple):
    """A concept found in a document.

    Offsets count code points from 0 and exclude the end. Both are None for a concept with no span.
    `negated` is None where the source cannot tell. A combiner's `score` is a probability,
    and `votes` names the members that proposed the concept.
    """

    doc_id: str
    start: int | None
    end: int | None
    text: str
    concept_id: str
    score: float = 1.0
    name: str = ""
    types: tuple[str, ...] = ()
    negated: bool | None = None
    matched_name: str = ""
    support: float | None = None
    uncertainty: float | None = None
    runners_up: tuple[RunnerUp, ...] = ()
    votes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Document:
    """One unit to annotate: a form question, an abstract, a note.

    `concepts` holds the gold ids as their source spells them, and is None for an unlabelled document.
    `mentions` holds the gold spans, where the source has them.
    """

    id: str
    text: str
    form: str = ""
    concepts: frozenset[str] | None = None
    mentions: tuple[Annotation, ...] = ()


def as_documents(given: str | Document | Iterable[str | Document]) -> Iterator[Document]:
    """Plain strings become documents, numbered from 1."""
    for number, item in enumerate([given] if isinstance(given, str | Document) else given, 1):
        yield Document(str(number), item) if isinstance(item, str) else item


def batches(documents: Iterable[Document], characters: int = BATCH_CHARACTERS) -> Iterator[list[Document]]:
    """Consecutive documents, in lists of about this many characters."""
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += len(document.text) + 1
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
