"""Labels with alternatives: the columns `required` and `optional` of a question table."""

import re
from dataclasses import replace
from itertools import islice, tee

from rysann.documents import Document
from rysann.formats.reading import Options, split_ids
from rysann.formats.tables.delimited import from_text
from rysann.formats.tables.table import Table, column_key

COLUMNS = REQUIRED, OPTIONAL = "required", "optional"
ROWS_SEARCHED = 5_000
_ID = re.compile(r"[^\s:]+:\S+|[A-Za-z][\w.-]*\d[\w.-]*|\d[\d-]{3,}")


def columns(table: Table, options: Options) -> tuple[int | None, int | None] | None:
    """Where the two stand, if they hold labels.

    In many forms `required` says whether a question must be answered, so one of the cells must hold ids.
    """
    if options.label_column and column_key(options.label_column) != REQUIRED:
        return None
    places = table.column(REQUIRED), table.column(OPTIONAL)
    if places == (None, None):
        return None
    table.rows, ahead = tee(table.rows)
    cells = (row.cells[at] for row in islice(ahead, ROWS_SEARCHED) for at in places if at is not None)
    return places if options.label_column or any(map(holds_ids, cells)) else None


def holds_ids(cell: str) -> bool:
    ids = [id for group in _groups(cell) for id in group]
    return bool(ids) and all(map(_ID.fullmatch, ids))


def labelled(document: Document, required: str, optional: str) -> Document:
    """With both cells empty, the document is labelled as being about nothing."""
    groups = _groups(required)
    return replace(
        document,
        concepts=document.concepts or frozenset(group[0] for group in groups),
        required=tuple(map(frozenset, groups)),
        optional=frozenset(id for group in _groups(optional) for id in group),
    )


def _groups(cell: str) -> list[list[str]]:
    groups = (split_ids(group.replace("=", "|")) for group in split_ids(from_text(cell)))
    return list(filter(None, groups))
