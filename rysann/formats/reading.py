"""What every reader of documents is given, and gives back."""

import html
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from rysann.documents import Document
from rysann.errors import InputError

# Each document comes with its line, where the format has lines.
Entries = Iterator[tuple[int | None, Document]]
NO_ID = {"", "-", "-1", "none", "cui-less"}
VARIANT = re.compile(r"(tmVar:)?[a-z]?\|(SUB|DEL|INS|DUP|INDEL|FS|Allele)\|", re.IGNORECASE)
INLINE_TAGS = "a|b|i|u|em|strong|span|font|sub|sup|small|big|mark|s"
BLOCK_TAGS = "p|br|hr|div|h[1-6]|ul|ol|li|table|thead|tbody|tr|td|th|img|center|label|blockquote|pre"
# Only real tags, so that "age <18 or >65" keeps its words.
MARKUP = re.compile(rf"</?(?:({INLINE_TAGS})|{BLOCK_TAGS})(?:\s+[\w-]+\s*=[^<>]*|\s*/?)>", re.IGNORECASE)


def plain_text(label: str) -> str:
    """A form's label as it shows on screen, on one line."""
    text = MARKUP.sub(lambda tag: "" if tag[1] else " ", label)
    return " ".join(re.sub(r"&#?\w{1,30};", lambda entity: html.unescape(entity[0]), text).split())


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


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
