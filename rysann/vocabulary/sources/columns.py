"""The columns of a publisher's table, read a block at a time: a release has millions of rows."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

import polars as pl

from rysann.formats.tables.table import Table, column_key, read_table
from rysann.progress import track
from rysann.vocabulary.sources.archives import SourceFile

_BLOCK_BYTES = 16 << 20
_BLOCK_ROWS = 100_000
NUMBER, TEXT = "[0-9]{1,18}", "(?s:.+)"
_WIDE = "\uff01-\uff5e\u3000"  # The full-width forms of ASCII.


@dataclass(frozen=True)
class Layout:
    """A table is known by its `required` columns, each with the pattern of its cells.

    The `optional` ones are null where a file lacks them. `also` gives a column's other names.
    """

    required: Mapping[str, str]
    optional: Sequence[str] = ()
    also: Mapping[str, Sequence[str]] = field(default_factory=dict)
    marks: Sequence[str] = ()  # Further columns, of which a file must have one.

    def spellings(self, column: str) -> tuple[str, ...]:
        return (column, *self.also.get(column, ()))

    @property
    def names(self) -> list[str]:
        return [name for column in (*self.required, *self.optional) for name in self.spellings(column)]

    def fits(self, header: Iterable[str]) -> bool:
        keys = set(map(column_key, header))
        is_marked = not self.marks or any(column_key(name) in keys for name in self.marks)
        return is_marked and all(keys & set(map(column_key, self.spellings(each))) for each in self.required)

    def blocks(self, files: Sequence[SourceFile]) -> Iterator[pl.DataFrame]:
        """Strings, null where empty. There is always one block, even with no file."""
        columns = (*self.required, *self.optional)
        yield pl.DataFrame(schema=dict.fromkeys(columns, pl.String))
        for file in files:
            table = read_table(file, self.names, quoted=False)
            places = {name: at for name in columns if (at := table.column(*self.spellings(name))) is not None}
            for block in track(self._blocks(file, table, places), f"Reading {file.name}"):
                yield pl.DataFrame([_narrow(cells) for cells in block]).select(
                    name if name in places else pl.lit(None, pl.String).alias(name) for name in columns
                )

    def whole(self, files: Sequence[SourceFile]) -> pl.DataFrame:
        return pl.concat(self.blocks(files))

    def _blocks(self, file: SourceFile, table: Table, places: dict[str, int]) -> Iterator[pl.DataFrame]:
        """In bulk while the file is as its publisher writes it. From there on by rows, which name a fault."""
        line = table.header_line + 1
        if not file.is_workbook and table.header_line == 1 and "\n" in file.head:
            is_quoted = table.separator != "\t" or file.head.startswith('"')
            for data in _whole_rows(file, is_quoted):
                block = _parsed(data, table, places, is_quoted)
                if block is None or not self._is_sound(block):
                    break
                yield block
                line += data.count(b"\n")
            else:
                return
        rows = self._checked(file, table, places, line)
        while some := list(islice(rows, _BLOCK_ROWS)):
            yield pl.DataFrame(some, dict.fromkeys(places, pl.String), orient="row")

    def _is_sound(self, block: pl.DataFrame) -> bool:
        return all(
            block[name].fill_null("").str.contains(f"^(?:{pattern})$").all()
            for name, pattern in self.required.items()
        )

    def _checked(
        self, file: SourceFile, table: Table, places: dict[str, int], first: int
    ) -> Iterator[list[str | None]]:
        checks = [(places[name], re.compile(pattern)) for name, pattern in self.required.items()]
        for line, cells in table.rows:
            if line < first:
                continue
            for at, pattern in checks:
                if not pattern.fullmatch(cells[at]):
                    name = table.header[at]
                    fault = f"{cells[at][:40]!r} is no {name}" if cells[at] else f"this row has no {name}"
                    raise file.error(f"{fault}; use the file as its publisher ships it", line)
            yield [cells[at] or None for at in places.values()]


def _narrow(cells: pl.Series) -> pl.Series:
    """Full-width letters and digits as plain ones. Among Chinese or Japanese, they are the right spelling."""
    wide = cells.str.contains(f"[{_WIDE}]").arg_true()
    wide = wide.filter(~cells.gather(wide).str.contains(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]"))
    return cells.clone().scatter(wide, cells.gather(wide).str.normalize("NFKC")) if len(wide) else cells


def _whole_rows(file: SourceFile, is_quoted: bool) -> Iterator[bytes]:
    with file.open_utf8() as stream:
        stream.readline(_BLOCK_BYTES)
        while data := stream.read(_BLOCK_BYTES):
            lines = [data, stream.readline(_BLOCK_BYTES)]
            quotes = is_quoted and data.count(b'"') + lines[1].count(b'"')
            # A quoted cell may run over several lines. One that never ends fails to parse.
            while quotes % 2 and lines[-1] and len(lines) < 1000:
                lines.append(stream.readline(_BLOCK_BYTES))
                quotes += lines[-1].count(b'"')
            yield b"".join(lines)


def _parsed(data: bytes, table: Table, places: dict[str, int], is_quoted: bool) -> pl.DataFrame | None:
    width = len(table.header)
    try:
        rows = pl.read_csv(
            data,
            has_header=False,
            separator=table.separator,
            quote_char='"' if is_quoted else None,
            schema={str(place): pl.String for place in range(width)},
        )
    except pl.exceptions.PolarsError:
        return None
    cells = {name: pl.col(str(at)).str.strip_chars() for name, at in places.items()}
    return rows.select(pl.when(cell != "").then(cell).alias(name) for name, cell in cells.items())
