"""Changing some cells of a table, and nothing else."""

import io
from collections import defaultdict

from rysann.formats.source import Source
from rysann.formats.syntax.splicing import encode_like
from rysann.formats.tables.delimited import NO_SEPARATOR, QUOTED, quote, split_records, unquote
from rysann.formats.tables.table import Table


class CellEdits:
    """New values by line and column."""

    def __init__(self, table: Table):
        self.table = table
        self.width = len(table.header)
        self.values: dict[int, dict[int, str]] = defaultdict(dict)

    def column(self, name: str) -> int:
        """Where this column stands; it is added if the table lacks it."""
        at = self.table.column(name)
        if at is None:
            at, self.width = self.width, self.width + 1
            self.put(self.table.header_line, at, name)
        return at

    def put(self, line: int, column: int, value: str) -> None:
        self.values[line][column] = value

    def apply(self, source: Source) -> bytes:
        if self.table.sheet:
            from rysann.formats.tables.worksheet import with_cells

            return with_cells(source, self.table.sheet, self.values, len(self.table.header))
        text, parts = source.text(), []
        alone = self.table.separator == NO_SEPARATOR
        separator = ("," if source.suffix == ".csv" else "\t") if alone else self.table.separator
        old_width = len(self.table.header)
        for line, cells, ending, _ in split_records(io.StringIO(text, newline=""), self.table.separator):
            if alone and not QUOTED.fullmatch(cells[0]):
                cells = [quote(cells[0], separator)]
            is_row = line >= self.table.header_line and any(map(str.strip, cells))
            if line in self.values or (is_row and self.width > old_width):
                cells += [""] * (self.width - len(cells))
            for column, value in self.values.get(line, {}).items():
                old = unquote(cells[column])
                padded = old.replace(old.strip(), value, 1)  # The white space around it stays.
                cells[column] = quote(padded, separator, always=cells[column].startswith('"'))
            parts.append(separator.join(cells) + ending)
        return encode_like(source, text, "".join(parts))
