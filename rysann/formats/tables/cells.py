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
        self._added: dict[str, int] = {}
        self.values: dict[int, dict[int, str]] = defaultdict(dict)

    def column(self, name: str) -> int:
        """Where this column stands; it is added if the table lacks it."""
        at = self._added.get(name, self.table.column(name))
        if at is None:
            at = self.width if self._added else max(self.width, self.used_width())
            self.name(at, name)
        return at

    def name(self, column: int, name: str) -> None:
        self._added[name], self.width = column, max(self.width, column + 1)
        self.put(self.table.header_line, column, name)

    def used_width(self) -> int:
        """How far any value or merged cell reaches, from the header down."""
        table, source = self.table, self.table.source
        if source is None:
            return len(table.header)
        if table.sheet:
            from rysann.formats.tables.worksheet import used_width

            return used_width(source, table.sheet, table.header_line)
        rows = (
            r.cells for r in split_records(source.lines(), table.separator) if r.line >= table.header_line
        )
        return max(at for cells in rows for at, cell in enumerate(cells, 1) if unquote(cell).strip())

    def put(self, line: int, column: int, value: str) -> None:
        self.values[line][column] = value

    def apply(self, source: Source) -> bytes:
        if self.table.sheet:
            from rysann.formats.tables.worksheet import with_cells

            return with_cells(source, self.table.sheet, self.values)
        text, parts = source.text(), []
        alone = self.table.separator == NO_SEPARATOR
        separator = ("," if source.suffix == ".csv" else "\t") if alone else self.table.separator
        old_width = len(self.table.header)
        for line, cells, ending, _ in split_records(io.StringIO(text, newline=""), self.table.separator):
            if alone and not QUOTED.fullmatch(cells[0]):
                cells = [quote(cells[0], separator)]
            is_row = line >= self.table.header_line and any(map(str.strip, cells))
            too_long = any(unquote(cell).strip() for cell in cells[old_width:])
            if line in self.values or (is_row and self.width > old_width and not too_long):
                cells += [""] * (self.width - len(cells))
            for column, value in self.values.get(line, {}).items():
                old = unquote(cells[column])
                padded = old.replace(old.strip(), value, 1)  # The white space around it stays.
                cells[column] = quote(padded, separator, always=cells[column].startswith('"'))
            parts.append(separator.join(cells) + ending)
        return encode_like(source, text, "".join(parts))
