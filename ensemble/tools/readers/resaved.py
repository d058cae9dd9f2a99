"""A tool's table that has been through a spreadsheet: with quotes, another separator, or a title."""

import re
from collections.abc import Iterator

from ensemble.tools.reader import Source
from rysann.formats.tables.table import HEADER_ROWS, column_key, read_table


def has_columns(source: Source, *names: str) -> bool:
    wanted = set(map(column_key, names))
    early = source.head.lstrip().split("\n", HEADER_ROWS)[:HEADER_ROWS]
    return any(wanted <= set(map(column_key, re.split("[\t,;|]", line[:1000]))) for line in early)


def named_rows(source: Source, *names: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row with its line, and its cells by their column's name in lower case. `names` are required."""
    table = read_table(source, names)
    places = {name.lower(): at for at, name in enumerate(table.header)}
    places |= {name: table.require(name) for name in names}
    return ((line, {name: cells[at] for name, at in places.items()}) for line, cells in table.rows)
