"""Editing a file's text in place, so that every other byte stays as it was."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from rysann.errors import InputError
from rysann.formats.source import Source


class Splice(NamedTuple):
    start: int
    end: int
    text: str


def splice(text: str, splices: Iterable[Splice]) -> str:
    parts, at = [], 0
    for start, end, new in sorted(splices, key=lambda edit: edit[:2]):
        parts += [text[at:start], new]
        at = end
    return "".join(parts) + text[at:]


def space_before(text: str, at: int) -> str:
    """The white space that ends here."""
    start = at
    while start and text[start - 1] in " \t\r\n":
        start -= 1
    return text[start:at]


def indentation(text: str, at: int) -> str:
    """The last line break before this place with the indent after it, or nothing within a line."""
    found = re.search(r"(\r\n|\r|\n)[ \t]*\Z", space_before(text, at))
    return found[0] if found else ""


def encode_like(source: Source, old: str, new: str) -> bytes:
    """In the encoding that gives the source's bytes from its text."""
    data = source.data()
    for encoding in (*filter(None, [source.encoding]), "utf-8", "cp1252", "utf-16-le", "utf-16-be"):
        for mark in ("", "\ufeff"):
            if (mark + old).encode(encoding, "replace") == data:
                return (mark + new).encode(encoding, "replace")
    raise InputError("cannot write it back in its own encoding; save it as UTF-8", source.path)
