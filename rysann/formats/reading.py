"""What every reader of documents is given, and gives back."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from rysann.documents import Annotation, Document
from rysann.errors import InputError

# Each document comes with its line, where the format has lines.
Entries = Iterator[tuple[int | None, Document]]
NO_ID = {"", "-", "-1", "none", "cui-less"}
VARIANT = re.compile(r"(tmVar:)?[a-z]?\|(SUB|DEL|INS|DUP|INDEL|FS|Allele)\|", re.IGNORECASE)


def fail(error: InputError) -> None:
    raise error


@dataclass(frozen=True)
class Options:
    text_column: str | None = None
    id_column: str | None = None
    label_column: str | None = None
    answers: bool = False
    skip: Callable[[InputError], None] = fail
    row_prefix: str = ""  # Goes before a row number that serves as an id.


def split_ids(written: str) -> list[str]:
    """The ids of a composite label. The bars in a sequence variant are part of its id."""
    parts = [written] if VARIANT.match(written) else re.split(r"[|+,;\r\n]", written)
    return list(dict.fromkeys(part.strip() for part in parts if part.strip().lower() not in NO_ID))


def corpus_document(
    doc_id: str, text: str, mentions: Iterable[Annotation], labelled: bool = True
) -> Document:
    gold = tuple(mentions)
    concepts = frozenset(mention.concept_id for mention in gold) if labelled else None
    return Document(doc_id, text, concepts=concepts, mentions=tuple(m for m in gold if m.start is not None))
