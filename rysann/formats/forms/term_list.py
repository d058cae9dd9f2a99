"""A plain list of terms, one to a line. A table of terms is read as a question table is."""

from collections.abc import Iterable

from rysann.documents import Document
from rysann.errors import InputError
from rysann.formats.forms.question_table import TERM, TEXT
from rysann.formats.reading import Entries, Options
from rysann.formats.source import Source
from rysann.formats.tables.table import Table, column_key

_HEADERS = {column_key(name) for name in TERM}


def read(source: Source, options: Options) -> Entries:
    if options.text_column or options.context_column:
        raise InputError(
            f"no column {options.text_column or options.context_column!r}: it is a plain list", source.path
        )
    return _entries(source.numbered_lines(), options)


def is_bare(table: Table, options: Options) -> bool:
    """Whether it is one column that no known name heads."""
    chosen = options.text_column or options.context_column
    return not chosen and len(table.header) == 1 and table.column(*TERM, *TEXT) is None


def read_column(source: Source, table: Table, options: Options) -> Entries:
    source.tell("its first row is read as a term; if it is a header, name it with --text-column")
    yield from _entries([(table.header_line, table.header[0])], options)
    yield from _entries(((line, cells[0]) for line, cells in table.rows), options, 1)


def _entries(lines: Iterable[tuple[int, str]], options: Options, count: int = 0) -> Entries:
    for line, written in lines:
        term = " ".join(written.split())
        if term and (count or column_key(term) not in _HEADERS):
            count += 1
            doc_id = term if options.named_by_text else f"{options.row_prefix}{count}"
            yield line, Document(doc_id, term, is_answer=True, is_question=True)
