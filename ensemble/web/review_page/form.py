"""The input under review, as it was when the review began."""

import logging
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rysann.documents import Document
from rysann.errors import InputError
from rysann.files import PathLike, read_bytes
from rysann.formats import Code, is_form, read_documents, stream_terms, write_form
from rysann.formats.inputs import documents_in
from rysann.formats.outputs import annotation_table
from rysann.formats.reading import Options
from rysann.formats.recognition import recognise
from rysann.formats.source import Source

_SAMPLED = 200  # lines or rows that show what kind of file it is
_LONGEST_TERM, _SHARE_OF_TERMS = 8, 0.8  # words, and how many of a list's lines are no longer
log = logging.getLogger("rysann")


class Form:
    """A corpus or a folder can be reviewed too, but only a form proper is `writable` in its own format.

    `terms` reads it as `map` does. By default a list of short lines is read so, and so is `map`'s output.
    """

    def __init__(
        self,
        path: PathLike,
        *,
        answers: bool = False,
        terms: bool | None = None,
        on_skip: Callable[[InputError], None] | None = None,
        **columns: Any,
    ):
        if str(path) == "-":
            raise InputError("a review needs a file, not standard input")
        self.path, self.on_skip, self._columns = Path(path).absolute(), on_skip, columns
        is_mapped = _is_output_of_map(self.path)
        if terms is None and (terms := is_mapped or _is_list(self.path, columns)):
            log.info("%s is read as a list of terms; --no-terms reads it as text", self.path.name)
        self.options: dict[str, Any] = {**columns, "answers": answers, "terms": terms}
        if terms:
            self.documents = list(stream_terms(path, answers=answers, on_skip=on_skip, **columns))
            self.writable = not is_mapped and self._holds_terms_as_a_form()
        else:
            self.documents = _choices_in_place(
                read_documents(path, answers=answers, on_skip=on_skip, **columns)
            )
            self.writable = is_form(path, **columns)
        self._content = read_bytes(path) if self.writable else b""
        self._stamp = self._current_stamp()

    @property
    def edited(self) -> bool:
        return self.writable and self._current_stamp() != self._stamp

    def name_with(self, word: str, extension: str | None = None) -> str:
        """`form.csv.gz` becomes `form.WORD.csv.gz`, or `form.WORD` and the given extension."""
        stem = Path(self.path.name.removesuffix(".gz")).stem
        return f"{stem}.{word}{self.path.name.removeprefix(stem) if extension is None else extension}"

    def write(
        self, path: Path, codes: Mapping[str, Sequence[Code]], rejected: Mapping[str, Collection[str]]
    ) -> None:
        with TemporaryDirectory() as folder:
            source = Path(folder, self.path.name)
            source.write_bytes(self._content)
            write_form(source, path, codes, rejected=rejected, **self._columns)

    def _holds_terms_as_a_form(self) -> bool:
        """A list with no header has no place for codes."""
        with suppress(InputError):
            if is_form(self.path, **self._columns):
                options = Options.of({**self._columns, "answers": True, "on_skip": lambda error: None})
                rows = documents_in(self.path, replace(options, expects_answers=False))
                return {(term.id, term.text) for term in self.documents} <= {
                    (row.id, row.text) for row in rows
                }
        return False

    def _current_stamp(self) -> tuple[int, int] | None:
        try:
            status = self.path.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size


def _is_output_of_map(path: Path) -> bool:
    with suppress(InputError):
        if path.is_file() and recognise(source := Source(path, tell=_quietly), Options()) == "table":
            return any(found.rank for _, found in islice(annotation_table.parse(source), _SAMPLED))
    return False


def _is_list(path: Path, columns: Mapping[str, Any]) -> bool:
    """Whether it is a plain text whose lines are too short to be prose."""
    if not path.is_file():
        return False
    source = Source(path, encoding=columns.get("encoding"), tell=_quietly)
    if recognise(source, Options(columns.get("text_column"))) != "text":
        return False
    lines = [line.strip() for line in source.head.splitlines() if line.strip()][:_SAMPLED]
    terms = [line for line in lines if len(line.split()) <= _LONGEST_TERM and not line.endswith((".", ":"))]
    return len(lines) > 1 and len(terms) >= _SHARE_OF_TERMS * len(lines)


def _quietly(*choice: object) -> None:
    """The reading itself tells what was guessed about the file."""


def _choices_in_place(documents: Sequence[Document]) -> list[Document]:
    """Each answer choice after its question. ODM keeps its code lists at the end."""
    groups: list[list[Document]] = []
    first: dict[str, list[Document]] = {}
    for document in documents:
        if document.is_answer and groups and groups[-1][0].text == document.context:
            groups[-1].append(document)
        elif document.is_answer and document.context in first:
            first[document.context].append(document)
        else:
            groups.append([document])
            if not document.is_answer:
                first.setdefault(document.text, groups[-1])
    return [document for group in groups for document in group]
