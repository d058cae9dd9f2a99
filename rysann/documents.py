"""The types that everything else passes around."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from rysann.errors import InputError

BATCH_CHARACTERS = 250_000
log = logging.getLogger("rysann")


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
    They may be given as any collection, or as one string with `|` between them.
    `mentions` holds the gold spans, where the source has them.
    """

    id: str
    text: str
    form: str = ""
    concepts: frozenset[str] | None = None
    mentions: tuple[Annotation, ...] = ()

    def __post_init__(self) -> None:
        if self.concepts is not None and not isinstance(self.concepts, frozenset):
            object.__setattr__(self, "concepts", _gold_ids(self.concepts))


def _gold_ids(given: Any) -> frozenset[str] | None:
    """A string is read as a table's cell is, where an empty one means unlabelled."""
    if isinstance(given, str):
        return frozenset(id.strip() for id in given.split("|")) - {""} or None
    if is_missing(given):
        return None
    ids = list(given) if isinstance(given, Iterable) else [given]
    if wrong := [id for id in ids if not isinstance(id, str)]:
        raise InputError(f"a document's concepts must be a list of ids as strings, not {wrong[0]!r}")
    return frozenset(ids)


def is_missing(value: object) -> bool:
    """Whether this is how pandas or polars gives an empty cell."""
    return value is None or (isinstance(value, float) and value != value) or type(value).__name__ == "NAType"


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
