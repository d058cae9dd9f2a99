"""What every reader of documents is given, and gives back."""

import html
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypedDict

from rysann.documents import Document
from rysann.errors import InputError
from rysann.files import PathLike
from rysann.formats.item_columns import ColumnNames, chosen_columns
from rysann.formats.source import Source, Tell, log_choice

# Each document comes with its line, where the format has lines.
Entries = Iterator[tuple[int | None, Document]]
NO_ID = {"", "-", "-1", "none", "cui-less"}
VARIANT = re.compile(r"(tmVar:)?[a-z]?\|(SUB|DEL|INS|DUP|INDEL|FS|Allele)\|", re.IGNORECASE)
INLINE_TAGS = "a|b|i|u|em|strong|span|font|sub|sup|small|big|mark|s|strike|del|ins|tt|code|abbr|q|cite"
BLOCK_TAGS = "p|br|hr|div|h[1-6]|ul|ol|li|table|thead|tbody|tr|td|th|img|center|label|blockquote|pre"
BLOCK_TAGS += "|html|body|section|dl|dt|dd|tfoot|caption|col|colgroup|figure|figcaption|details|summary|o:p"
# Only real tags, so that "age <18 or >65" keeps its words.
MARKUP = re.compile(rf"</?(?:({INLINE_TAGS})|{BLOCK_TAGS})(?:\s+[\w-]+\s*=[^<>]*|\s*/?)>", re.IGNORECASE)
UNSHOWN = re.compile(
    r"<(style|script)\b[^<>]*>.*?(?:</\1\s*>|\Z)|<!--.*?(?:-->|\Z)", re.IGNORECASE | re.DOTALL
)
LINK = re.compile(r"!?\[([^\[\]]*)]\([^()\s]*\)")
LINE_MARK = re.compile(r"^ {0,3}(?:#{1,6}|[>*+-]) +", re.MULTILINE)
EMPHASIS = re.compile(r"(?<![\w\\*])(\*{1,3}|_{1,3}|`)(?=\S)([^*`\n]{1,500}?)(?<=[^\s\\])\1(?!\w)")
ESCAPE = re.compile(r"\\([^\w\s]|_)")


def without_markdown(text: str) -> str:
    return ESCAPE.sub(r"\1", EMPHASIS.sub(r"\2", LINE_MARK.sub("", LINK.sub(r"\1", text))))


def plain_text(label: str) -> str:
    """A form's label as it shows on screen, on one line."""
    text = MARKUP.sub(lambda tag: "" if tag[1] else " ", UNSHOWN.sub(" ", label))
    return " ".join(re.sub(r"&#?\w{1,30};", lambda entity: html.unescape(entity[0]), text).split())


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def fail(error: InputError) -> None:
    raise error


class Reading(TypedDict, total=False):
    """The keywords of `read_documents`. A function that reads documents passes them on as `**reading`."""

    text_column: str | None
    id_column: str | None
    label_column: str | None
    answers: bool
    sheet: str | None
    encoding: str | None
    column: ColumnNames
    on_skip: Callable[[InputError], None] | None


@dataclass(frozen=True)
class Options:
    text_column: str | None = None
    id_column: str | None = None
    label_column: str | None = None
    answers: bool = False
    sheet: str | None = None
    encoding: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)  # By the field of a document that each fills.
    skip: Callable[[InputError], None] = fail
    tell: Tell = log_choice
    row_prefix: str = ""  # Goes before a row number that serves as an id.
    expects_answers: bool = True  # False where `answers` is rysann's own choice, and a table need have none.
    every_code: bool = False  # Also the codes of forms, groups and value sets, which are no questions.
    terms: bool = False  # Each row, or each line of a plain text, is a whole term.
    named_by_text: bool = False  # A term with no id is known by its text, and not by its number.

    def __post_init__(self) -> None:
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError) as error:
            known = "try one such as utf-8, cp1251 or shift_jis"
            raise InputError(f"there is no encoding {self.encoding!r}; {known}") from error

    @classmethod
    def of(cls, reading: Mapping[str, Any]) -> Self:
        if unknown := reading.keys() - Reading.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        given = dict(reading)
        columns = chosen_columns(given.pop("column", None))
        return cls(columns=columns, skip=given.pop("on_skip", None) or fail, **given)

    def for_terms(self, context_column: str | None) -> Self:
        parent = {"parent": context_column} if context_column else {}
        return replace(self, terms=True, columns={**self.columns, **parent})

    def open(self, path: PathLike) -> Source:
        return Source(path, encoding=self.encoding, sheet=self.sheet, tell=self.tell)


def split_ids(written: str) -> list[str]:
    """The ids of a composite label. The bars in a sequence variant are part of its id."""
    parts = [written] if VARIANT.match(written) else re.split(r"[|+,;\r\n]", written)
    return list(dict.fromkeys(part.strip() for part in parts if part.strip().lower() not in NO_ID))
