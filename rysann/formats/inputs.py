"""Documents from any mix of files, folders and standard input, with ids that are unique."""

import hashlib
import logging
import os
import re
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice, tee
from pathlib import Path
from typing import Unpack

from rysann.documents import Annotation, Document, labels_of
from rysann.errors import InputError
from rysann.files import PathLike
from rysann.formats import recognition
from rysann.formats.corpora import brat, records
from rysann.formats.folders import input_files
from rysann.formats.item_columns import ColumnNames, chosen_columns
from rysann.formats.outputs import annotation_table
from rysann.formats.reading import Entries, Options, Reading, counted, fail
from rysann.formats.source import Source, log_choice
from rysann.identity import with_parents

Inputs = PathLike | Iterable[PathLike]
NOT_GOLD = (
    "its annotations are a program's, so they are not gold labels. Once a person has checked them, remove "
    "the mark: PubTator's score column, BioC's source, or the first line of brat's annotation.conf"
)
FILES_NAMED = 3  # With the same choice, such as an encoding. Further ones are counted.
log = logging.getLogger("rysann")


def read_documents(
    inputs: Inputs,
    *,
    text_column: str | None = None,
    id_column: str | None = None,
    label_column: str | None = None,
    answers: bool = False,
    sheet: str | None = None,
    encoding: str | None = None,
    column: ColumnNames = None,
    on_skip: Callable[[InputError], None] | None = None,
) -> list[Document]:
    """The documents of one path or several: files, folders, or "-" for standard input.

    `answers` adds the answer choices of forms. `sheet` names a workbook's sheet, and `encoding` that of text
    files. `column` names the columns around an item, as in `{"unit": "valueuom"}`. A bad document, or a bad
    file among several, goes to `on_skip` and the rest are read; without it, it raises. A missing path and an
    input with no document always raise.
    """
    columns = chosen_columns(column)
    options = Options(
        text_column, id_column, label_column, answers, sheet, encoding, columns, on_skip or fail
    )
    return list(documents_in(inputs, options))


def stream_documents(
    inputs: Inputs,
    *,
    text_column: str | None = None,
    id_column: str | None = None,
    label_column: str | None = None,
    answers: bool = False,
    sheet: str | None = None,
    encoding: str | None = None,
    column: ColumnNames = None,
    on_skip: Callable[[InputError], None] | None = None,
) -> Iterator[Document]:
    """As `read_documents`, one at a time."""
    columns = chosen_columns(column)
    options = Options(
        text_column, id_column, label_column, answers, sheet, encoding, columns, on_skip or fail
    )
    return documents_in(inputs, options)


def stream_terms(
    inputs: Inputs,
    *,
    context_column: str | None = None,
    named_by_text: bool = False,
    **reading: Unpack[Reading],
) -> Iterator[Document]:
    """Whole terms: the rows of tables, the lines of plain lists, or the questions of forms.

    `context_column` holds the question that each answers. With `named_by_text`, a term that has no id is
    known by its text. The other options are those of `read_documents`.
    """
    options = replace(Options.of(reading).for_terms(context_column), named_by_text=named_by_text)
    return (
        term if term.is_answer else replace(term, is_answer=True) for term in documents_in(inputs, options)
    )


def read_annotations(path: PathLike) -> list[Annotation]:
    """The annotations in a table, or in any file or brat folder that `write_annotations` wrote."""
    if Path(path).is_dir():
        pairs = [Source(file) for file in sorted(Path(path).glob("*.ann"))]
        if not pairs:
            raise InputError("the folder holds no brat .ann files", path)
        return [mention for pair in pairs for _, d in brat.read(pair, Options()) for mention in d.mentions]
    source = Source(path)
    kind = recognition.recognise(source, Options())
    if kind in ("table", "text"):
        return list(annotation_table.read(source))
    if kind == "corpora.records":
        return list(records.read_annotations(source))
    if kind.startswith("forms."):
        raise InputError(annotation_table.A_FORM, path)
    return [mention for _, document in recognition.read(source, Options()) for mention in document.mentions]


def as_paths(inputs: Inputs) -> list[PathLike]:
    return [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)


def documents_in(inputs: Inputs, options: Options) -> Iterator[Document]:
    paths = as_paths(inputs)
    for path in paths:
        if str(path) != "-" and not os.path.exists(path):
            is_text = " " in str(path) and not re.search(r"[/\\]|\.\w+$", str(path))
            hint = "; pipe a text to the input -" * is_text
            raise InputError(f"cannot read it: no such file or folder{hint}", path)
    files = chain.from_iterable(map(input_files, paths))
    first = list(islice(files, 2))
    several, count, predicted = len(first) > 1, 0, False
    told: Counter[tuple[int, str]] = Counter()

    def tell(level: int, path: Path, choice: str) -> None:
        told[level, choice] += 1
        if told[level, choice] <= FILES_NAMED:
            log_choice(level, path, choice)

    with closing(_Ids()) as ids:
        for number, (path, name) in enumerate(chain(first, files)):
            settings = replace(options, tell=tell, row_prefix=f"{name}:" if several else "")
            try:
                for document in _file_documents(settings.open(path), settings, ids, number, name):
                    count += 1
                    if document.mentions and document.concepts is None:
                        if not predicted:
                            log.warning("%s: %s", path, NOT_GOLD)
                        predicted, document = True, replace(document, mentions=())
                    yield document
            except InputError as error:
                if not several:
                    raise
                options.skip(error)
        if ids.repeats > 1:
            log.warning("%d repeated documents in all were read once", ids.repeats)
    for (level, choice), times in told.items():
        if times > FILES_NAMED:
            log.log(level, "%s: %s", counted(times - FILES_NAMED, "more file"), choice)
    if not count:
        raise InputError("no document could be read", paths[0] if len(paths) == 1 else None)


class _Ids:
    """Digests of the ids and documents seen. SQLite moves them to a temporary file when they pass 2 MB."""

    def __init__(self) -> None:
        self.repeats = 0
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.execute("create table seen (id blob primary key, content blob, file int) without rowid")

    def claim(self, doc_id: str, content: bytes, file: int) -> tuple[bytes, int] | None:
        """The content and file that hold this id already, if any."""
        key = _digest(doc_id)
        if self._db.execute("insert or ignore into seen values (?, ?, ?)", (key, content, file)).rowcount:
            return None
        return self._db.execute("select content, file from seen where id = ?", (key,)).fetchone()

    def close(self) -> None:
        self._db.close()


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=12).digest()


def _with_parents(entries: Entries) -> Entries:
    lines, documents = tee(entries)
    return zip((line for line, _ in lines), with_parents(each for _, each in documents), strict=True)


def _file_documents(source: Source, options: Options, ids: _Ids, file: int, name: str) -> Iterator[Document]:
    empty = True
    for line, document in _with_parents(recognition.read(source, options)):
        empty = False
        content = _digest(f"{document.text}\0{document.unit}\0{document.specimen}\0{labels_of(document)}")
        doc_id = document.id
        while (holder := ids.claim(doc_id, content, file)) and holder[0] != content and holder[1] != file:
            doc_id = f"{name}:{doc_id}"
        if holder is None:
            if doc_id != document.id or document.mentions:
                mentions = tuple(m._replace(doc_id=doc_id) for m in document.mentions if m.start is not None)
                document = replace(document, id=doc_id, mentions=mentions)
            yield document
        elif holder[0] == content:
            if not ids.repeats:
                log.warning("%s: document %s is repeated, and is read once", source.path, document.id)
            ids.repeats += 1
        else:
            message = f"the id {document.id!r} is used twice, for another text, unit, specimen or labels"
            options.skip(InputError(message, source.path, line))
    if empty:
        raise InputError("it holds no question or document", source.path)
