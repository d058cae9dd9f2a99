"""What a reader of one output format is given, and what it returns."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rysann.formats.corpora.standoff import Span
from rysann.formats.source import Source
from rysann.formats.syntax.values import number

__all__ = ["Mention", "Reader", "Record", "Source", "Span", "by_document", "number", "span", "stretch"]

Unit = Literal["code points", "UTF-16", "bytes"]


class Mention(NamedTuple):
    """One concept at one place, with offsets from 0 in the tool's own unit.

    `parts` has several spans if the mention is discontinuous, and none if the tool gave no place.
    `text` is what the tool says they cover, or empty. `concept_id` is empty if it linked nothing.
    `other_ids` are tried if `concept_id` is not in the vocabulary. `origin` is where the mention's passage
    starts, in case the tool counts from there. `context` has attributes such as ("certainty", "possible").
    """

    parts: tuple[Span, ...]
    text: str
    concept_id: str
    score: float = 1.0
    negated: bool | None = None
    other_ids: tuple[str, ...] = ()
    origin: int = 0
    context: tuple[tuple[str, str], ...] = ()


@dataclass
class Record:
    """One document as a tool reported it. `id` and `text` are empty where the output does not hold them."""

    id: str = ""
    mentions: list[Mention] = field(default_factory=list)
    text: str = ""


@dataclass(frozen=True)
class Reader:
    """One output format. `read` turns scores so that higher is better; `scores` describes the result."""

    name: str
    recognises: Callable[[Source], bool]
    read: Callable[[Source], Iterable[Record]]
    scores: str = "none"
    offsets: Unit = "code points"
    knows_negation: bool = False


def span(start: str | int, end: str | int) -> tuple[Span]:
    return ((_offset(start), _offset(end)),)


def stretch(start: str | int, length: str | int) -> Span:
    return (first := _offset(start)), first + _offset(length)


def _offset(value: str | int) -> int:
    """A spreadsheet or a data frame may have made 12 into 12.0."""
    try:
        return int(value.removesuffix(".0") if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"the offset is {value!r}, not a whole number") from None


def by_document(rows: Iterable[tuple[str, Mention]]) -> list[Record]:
    records: dict[str, Record] = {}
    for doc_id, mention in rows:
        if doc_id not in records:
            records[doc_id] = Record(doc_id)
        records[doc_id].mentions.append(mention)
    return list(records.values())
