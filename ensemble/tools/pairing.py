"""Which input document a tool's record is about."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from ensemble.tools.reader import Reader, Record
from rysann.documents import Document

# Only these come off an id: in "item.1.2", the last part is no extension.
_TEXT_EXTENSION = re.compile(r"\.(txt|text|tx|md)$", re.IGNORECASE)


class Found(NamedTuple):
    """A record, and where it came from. `alone` says that its file holds no other."""

    record: Record
    reader: Reader
    path: Path
    alone: bool


def pair(found: Sequence[Found], documents: Sequence[Document]) -> list[list[Document]]:
    """The documents of each record: by id, then by file stem, then by the tool's copy of the text."""
    by_id = {document.id: document for document in documents}
    stems = Counter(_stem(doc_id) for doc_id in by_id if _TEXT_EXTENSION.search(doc_id))
    for doc_id, document in list(by_id.items()):
        if _TEXT_EXTENSION.search(doc_id) and stems[_stem(doc_id)] == 1:
            by_id.setdefault(_stem(doc_id), document)
    by_text: dict[tuple[str, ...], list[Document]] = {}
    if any(item.record.text and not item.record.id for item in found):
        for document in documents:
            by_text.setdefault(tuple(document.text.split()), []).append(document)
    uses = Counter(item.record.id for item in found)
    respelled: dict[str, list[Document]] = {}
    for document in documents:
        if document.id not in uses:
            respelled.setdefault(_folded(document.id), []).append(document)

    def documents_of(item: Found) -> list[Document]:
        record = item.record
        if record.id in by_id and uses[record.id] == 1:
            return [by_id[record.id]]
        own = _spellings(record.id)
        file = _file_spellings(item.path) if item.alone else []
        # An id that several files share is a tool's default, and says less than the file's name.
        for key in own + file if uses[record.id] == 1 else file + own:
            if key in by_id:
                return [by_id[key]]
        if len(alike := respelled.get(_folded(record.id), [])) == 1:
            return alike
        return by_text.get(tuple(record.text.split()), []) if record.text and not record.id else []

    return [documents_of(item) for item in found]


def _folded(doc_id: str) -> str:
    """File systems and spreadsheets change an id's case and Unicode form."""
    return unicodedata.normalize("NFKC", doc_id).casefold().strip()


def _stem(name: str) -> str:
    return _TEXT_EXTENSION.sub("", re.split(r"[/\\]", name)[-1])


def _file_spellings(path: Path) -> list[str]:
    stem = Path(path.name.removesuffix(".gz")).stem
    names = dict.fromkeys([stem, stem.removesuffix("_table")])  # cTAKES names its tables so.
    return [key for name in names for key in _spellings(f"{path.parent}/{_stem(name)}.txt")]


def _spellings(name: str) -> list[str]:
    """An id as written, then without the quotes, folders and extension that tools add.

    Exported ids are percent-encoded.
    """
    if not name:
        return []
    bare = name.strip("'\"")
    keys = [name, bare]
    if _TEXT_EXTENSION.search(bare):
        folders = re.split(r"[/\\]", bare)
        for tail in ("/".join(folders[first:]) for first in range(len(folders))):
            keys += [tail, _TEXT_EXTENSION.sub("", tail)]
    return keys + [unquote(key) for key in keys if "%" in key]
