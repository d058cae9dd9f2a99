"""What a reader of one output format is given, and what it returns."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from rysann.errors import InputError
from rysann.formats import source as files

Span = tuple[int, int]
Unit = Literal["code points", "UTF-16", "bytes"]


class Mention(NamedTuple):
    """One concept at one place, with offsets from 0 in the tool's own unit.

    `parts` has several spans if the mention is discontinuous, and none if the tool gave no place.
    `text` is what the tool says they cover, or empty. `concept_id` is empty if it linked nothing.
    `other_ids` are tried if `concept_id` is not in the vocabulary. `origin` is where the mention's passage
    starts, in case the tool counts from there.
    """

    parts: tuple[Span, ...]
    text: str
    concept_id: str
    score: float = 1.0
    negated: bool | None = None
    other_ids: tuple[str, ...] = ()
    origin: int = 0


@dataclass
class Record:
    """One document as a tool reported it. `id` and `text` are empty where the output does not hold them."""

    id: str = ""
    mentions: list[Mention] = field(default_factory=list)
    text: str = ""


class Source(files.Source):
    """One file of output, with its `path`, its `head` (enough to recognise it by) and its whole `content`."""

    @cached_property
    def content(self) -> str:
        return self.text()

    def numbered_lines(self) -> Iterator[tuple[int, str]]:
        """The lines that are not blank, without their endings."""
        for line_number, line in enumerate(self.lines(), 1):
            if not line.isspace():
                yield line_number, line.rstrip("\r\n ")

    def error(self, message: str, line: int | None = None) -> InputError:
        return InputError(message, self.path, line)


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
    return ((int(start), int(end)),)


def stretch(start: str | int, length: str | int) -> Span:
    return int(start), int(start) + int(length)


def number(value: str | float) -> float:
    """A score. Java tools write a decimal comma in some locales."""
    try:
        score = float(value.replace(",", ".") if isinstance(value, str) else value)
    except (TypeError, ValueError):
        score = math.nan
    if not math.isfinite(score):
        raise ValueError(f"the score is {value!r}, not a number")
    return score


def by_document(rows: Iterable[tuple[str, Mention]]) -> list[Record]:
    records: dict[str, Record] = {}
    for doc_id, mention in rows:
        if doc_id not in records:
            records[doc_id] = Record(doc_id)
        records[doc_id].mentions.append(mention)
    return list(records.values())
