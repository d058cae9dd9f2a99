"""A list of concepts, as a file with an id on each line or as a table."""

import re

from rysann.files import PathLike
from rysann.formats.reading import split_ids
from rysann.formats.source import Source
from rysann.formats.tables.delimited import from_text, unquote
from rysann.formats.tables.table import column_key, read_table

COLUMNS = (
    "concept_id",
    "concept_ids",
    "id",
    "ids",
    "cui",
    "code",
    "curie",
    "concept_code",
    "concepts",
    "concept",
)
_ID = re.compile(r"\S+:\S+|\S*\d\S*")
_DIGITS = re.compile(r"\d+")
_COMMENT = re.compile(r"(^|\s)[#!].*")


def read_ids(path: PathLike) -> list[str]:
    """In a plain list, a name may stand beside each id, and `#` starts a comment."""
    source = Source(path)
    if source.is_workbook or _has_header(source):
        table = read_table(source, COLUMNS, header_optional=True, quoted=False)
        if (at := table.column(*COLUMNS)) is not None:
            return [id for _, cells in table.rows for id in split_ids(from_text(unquote(cells[at])))]
        lines = ["\t".join(cells) for _, cells in table.rows]
    else:
        lines = list(source.lines())
    return [id for line in lines for id in _ids_on(_COMMENT.sub("", line))]


def _has_header(source: Source) -> bool:
    """A header stands above the first id. Below it, "code" is the name of a concept."""
    for line in source.head.splitlines():
        cells = [cell.strip() for cell in re.split(r"[\t,;|]", _COMMENT.sub("", line))]
        if any(":" in cell and _ID.fullmatch(cell) for cell in cells) or _ID.fullmatch(cells[0]):
            break
        if not set(map(column_key, COLUMNS)).isdisjoint(map(column_key, cells)):
            return True
    return False


def _ids_on(line: str) -> list[str]:
    """Each cell may start with an id. A line with none is kept whole, to be reported as unknown."""
    cells = [words for cell in re.split(r"[\t,;|]", line) if (words := cell.strip().strip("\"'").split())]
    ids = [words[0] for words in cells if _ID.fullmatch(words[0])]
    if prefixed := [id for id in ids if ":" in id]:
        return prefixed
    # Beside a bare id, a name such as COVID-19 shows by its other shape.
    return [id for id in ids if _DIGITS.sub("", id) == _DIGITS.sub("", ids[0])] or [
        " ".join(words) for words in cells[:1]
    ]
