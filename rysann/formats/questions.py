"""Question tables: a row for each question."""

import logging
from collections.abc import Iterator

from rysann.documents import Document
from rysann.errors import InputError
from rysann.formats.reading import Entries, Options, split_ids
from rysann.formats.tables import Table

TEXT = ("question", "question_text", "questions", "criterion", "text")
ID = ("item_id", "question_id", "doc_id", "id")
FORM = ("form", "form_name")
LABELS = ("concepts",)
COLUMNS = (*TEXT, *ID, *FORM, *LABELS)
log = logging.getLogger("rysann")


def read(table: Table, options: Options) -> Entries:
    text = _column(table, options.text_column, TEXT, "--text-column")
    if text is None:
        text = table.require(*TEXT, hint="Name the one that holds the questions with --text-column")
    item = _column(table, options.id_column, ID, "--id-column")
    labels, form = label_column(table, options), table.column(*FORM)
    for number, (line, cells) in enumerate(_with_text(table, text), 1):
        doc_id = f"{options.row_prefix}{number}" if item is None else cells[item]
        if not doc_id:
            options.skip(InputError(f"the question has no {table.header[item or 0]}", table.path, line))
            continue
        gold = frozenset(split_ids(cells[labels])) if labels is not None and cells[labels] else None
        yield line, Document(doc_id, cells[text], "" if form is None else cells[form], gold)


def label_column(table: Table, options: Options) -> int | None:
    return _column(table, options.label_column, LABELS, "--label-column")


def _column(table: Table, chosen: str | None, usual: tuple[str, ...], option: str) -> int | None:
    return table.require(chosen, hint=f"Check {option}") if chosen else table.column(*usual)


def _with_text(table: Table, column: int) -> Iterator[tuple[int, list[str]]]:
    empty, first = 0, 0
    for line, cells in table.rows:
        if cells[column]:
            cells[column] = cells[column].replace("\r\n", "\n")
            yield line, cells
        else:
            empty, first = empty + 1, first or line
    if empty:
        log.warning("%s: left out %d rows with no question, the first on line %d", table.path, empty, first)
