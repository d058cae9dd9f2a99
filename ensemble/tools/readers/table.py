"""rysann's own annotation table, which any script can write.

Unlike a table of predictions, a tool's table may hold spans that make no sense. Alignment reports those.
"""

import re
from collections.abc import Iterator
from operator import itemgetter

from ensemble.tools.reader import Mention, Reader, Record, Source, by_document, number
from rysann.formats.outputs.annotation_table import TRUTH
from rysann.formats.tables.delimited import from_text, unquote
from rysann.formats.tables.table import HEADER_ROWS, column_key, read_table

COLUMNS = ("doc_id", "start", "end", "text", "concept_id", "score", "negated")
_WHOLE_NUMBER = re.compile(r"([0-9]{1,12})(?:[.,]00?)?")


def is_workbook(source: Source) -> bool:
    return source.magic.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def _recognises(source: Source) -> bool:
    # One of the two columns is enough, so that the error can name the other.
    early = source.head.lstrip().splitlines()[:HEADER_ROWS]
    cells = (cell for line in early for cell in re.split("[\t,;|]", line[:1000]))
    return any(column_key(cell) in ("docid", "conceptid") for cell in cells)


def _read(source: Source) -> list[Record]:
    return by_document(_rows(source))


def _rows(source: Source) -> Iterator[tuple[str, Mention]]:
    table = read_table(source, COLUMNS, quoted=False)
    table.require("doc_id")
    table.require("concept_id")
    # A column that is not there reads as the empty cell added to each row.
    pick = itemgetter(*(-1 if (at := table.column(name)) is None else at for name in COLUMNS))
    for line, cells in table.rows:
        doc_id, start, end, text, concept, score, negated = pick([*cells, ""])
        try:
            if not (doc_id and concept):
                raise ValueError("a row needs a doc_id and a concept_id")
            parts = ((_offset(start, "start"), _offset(end, "end")),) if start or end else ()
            if text[:1] in "\"'" and parts and len(text) != parts[0][1] - parts[0][0]:
                text = _plain(text)
            if negated and negated.lower() not in TRUTH:
                raise ValueError(f"negated is {negated!r}, not 1, 0 or empty")
            flag = TRUTH[negated.lower()] if negated else None
            yield _plain(doc_id), Mention(parts, text, _plain(concept), number(score) if score else 1.0, flag)
        except ValueError as error:
            raise source.error(str(error), line) from error


def _plain(cell: str) -> str:
    """Without the quotes that a spreadsheet adds, or that keep a cell from being a formula."""
    return from_text(unquote(cell)) if cell[:1] in "\"'" else cell


def _offset(cell: str, column: str) -> int:
    if cell.isdecimal() and len(cell) <= 12:
        return int(cell)
    if whole := _WHOLE_NUMBER.fullmatch(cell):
        return int(whole[1])
    raise ValueError(f"{column} is {cell!r}, not a whole number from 0 without separators")


ANNOTATIONS = Reader("annotation table", _recognises, _read, "any", knows_negation=True)
