"""Rich Release Format tables, read a block at a time: fields that end in "|", with no quoting."""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from string import ascii_lowercase

import polars as pl

from rysann.errors import InputError
from rysann.files import decode
from rysann.progress import track
from rysann.vocabulary.sources.archives import SourceFile

COLUMNS = {
    "MRCONSO": "CUI LAT TS LUI STT SUI ISPREF AUI SAUI SCUI SDUI SAB TTY CODE STR SRL SUPPRESS CVF",
    "MRREL": "CUI1 AUI1 STYPE1 REL CUI2 AUI2 STYPE2 RELA RUI SRUI SAB SL RG DIR SUPPRESS CVF",
    "MRSTY": "CUI TUI STN STY ATUI CVF",
    "MRDEF": "CUI AUI ATUI SATUI SAB DEF SUPPRESS CVF",
    "MRSAT": "CUI LUI SUI METAUI STYPE CODE ATUI SATUI ATN SAB ATV SUPPRESS CVF",
    "MRCUI": "CUI1 VER REL RELA MAPREASON CUI2 MAPIN",
    "MGCONSO": "CUI TS STT ISPREF AUI SAUI SCUI SDUI SAB TTY CODE STR SUPPRESS",
    "MGREL": "CUI1 AUI1 STYPE1 REL CUI2 AUI2 RELA RUI SAB SL SUPPRESS",
    "MGSTY": "CUI TUI STN STY ATUI",
    "MGDEF": "CUI DEF SOURCE SUPPRESS",
    "NAMES": "CUI NAME SOURCE SUPPRESS",
    "MERGED": "CUI1 CUI2",
    "RXNCONSO": "RXCUI LAT TS LUI STT SUI ISPREF RXAUI SAUI SCUI SDUI SAB TTY CODE STR SRL SUPPRESS CVF",
    "RXNREL": "RXCUI1 RXAUI1 STYPE1 REL RXCUI2 RXAUI2 STYPE2 RELA RUI SRUI SAB SL DIR RG SUPPRESS CVF",
    "RXNCUI": "CUI1 VER_START VER_END CARDINALITY CUI2",
    "RXNATOMARCHIVE": "RXAUI AUI STR ARCHIVE_TIMESTAMP CREATED_TIMESTAMP UPDATED_TIMESTAMP CODE IS_BRAND LAT "
    "LAST_RELEASED SAUI VSAB RXCUI SAB TTY MERGED_TO_RXCUI",
}
# A relation between two names of RxNorm has no concept in its first field.
_MAY_START_EMPTY = ("RXNREL",)
_BLOCK_BYTES = 32 << 20
_FILE_NAME = re.compile(rf"({'|'.join(COLUMNS)})\.RRF(?:\.[a-z]{{2}})?", re.IGNORECASE)
_NAMES_ROW = {
    "RXNCONSO": re.compile(
        r"^(?:[0-9]+\|[A-Z]{3}\|(?:\||(?:[^|\n]*\|){9}RXNORM\|)|#?RXCUI\|LAT\|)", re.MULTILINE
    ),
    "MRCONSO": re.compile(r"^(?:[^|\n]+\|[A-Z]{3}\|[PpSs]?\||#?CUI\|LAT\|)(?:[^|\n]*\|){14}", re.MULTILINE),
    "MGCONSO": re.compile(r"^#CUI\|TS\|STT\|", re.MULTILINE),
}
_HEADER = re.compile(rb"\s*#? ?((?:RX)?[CA]UI1?\|[^\r\n]*)", re.IGNORECASE)


def table_of(file: SourceFile) -> str | None:
    """Which table this is, or is a part of, by its name."""
    found = _FILE_NAME.fullmatch(file.name)
    return found[1].upper() if found else None


def names_table_in(head: str) -> str | None:
    """A file of names may have been renamed."""
    return next((table for table, row in _NAMES_ROW.items() if row.search(head[:4096])), None)


def read_rrf(
    table: str, parts: Sequence[SourceFile], wanted: str, holding: bytes = b""
) -> Iterator[pl.DataFrame]:
    """The `wanted` columns, null where empty. Blocks without the bytes `holding` are passed over."""
    columns = COLUMNS[table].split()
    for part, letters in zip(parts, product(ascii_lowercase, repeat=2), strict=False):
        if part.suffix not in (".rrf", expected := "." + "".join(letters)) and table_of(part):
            raise InputError(f"the part {table}.RRF{expected} is missing", part.path)
    for number, (part, line, block) in enumerate(track(_blocks(parts), f"Reading {table}")):
        if number == 0 and (header := _HEADER.match(block)):
            if table != "MERGED":
                columns = decode(header[1], part.path).upper().strip().removesuffix("|").split("|")
            line, block = line + block.count(b"\n", 0, header.end()), block[header.end() :]
            if missing := [name for name in wanted.split() if name not in columns]:
                raise InputError(f"the header of {table} has no column {missing[0]}", part.path, line)
            if block.startswith((b"\n", b"\r\n")):
                line, block = line + 1, block.partition(b"\n")[2]
        if holding not in block or not block or block.isspace():
            continue
        places = {name: columns.index(name) for name in wanted.split()}
        rows = _parsed(block, table, len(columns), places)
        if rows is None:
            rows = _parsed_singly(decode(block, part.path), table, len(columns), places, part, line)
        yield rows


def _blocks(parts: Sequence[SourceFile]) -> Iterator[tuple[SourceFile, int, bytes]]:
    """Whole rows, with the file and line where they start. A part may end within a row."""
    rest = b""
    for part in parts:
        line = 1
        for data in _utf8(part):
            data = rest + data
            end = data.rfind(b"|\n") + 2 if b"|\n" in data else data.rfind(b"\n") + 1
            block, rest = data[:end], data[end:]
            if len(rest) > _BLOCK_BYTES:
                raise InputError(f"a row is longer than {_BLOCK_BYTES >> 20} MB", part.path, line)
            if block:
                yield part, line, block
                line += block.count(b"\n")
    if rest:
        yield part, line, rest


def _utf8(part: SourceFile) -> Iterator[bytes]:
    with part.open_utf8() as stream:
        yield from iter(lambda: stream.read(_BLOCK_BYTES), b"")


def _parsed(block: bytes, table: str, width: int, places: dict[str, int]) -> pl.DataFrame | None:
    """None unless the block is just as the format has it."""
    try:
        rows = pl.read_csv(
            block,
            has_header=False,
            separator="|",
            quote_char=None,
            schema={str(place): pl.String for place in range(width + 1)},
            columns=sorted({0, *places.values()}),
        )
    except pl.exceptions.PolarsError:
        return None
    if (rows["0"].has_nulls() and table not in _MAY_START_EMPTY) or block.count(b"|") != rows.height * width:
        return None
    return rows.select(pl.col(str(place)).alias(name) for name, place in places.items())


def _parsed_singly(
    text: str, table: str, width: int, places: dict[str, int], part: SourceFile, first_line: int
) -> pl.DataFrame:
    """Allows empty lines, no last bar, and line breaks in definitions; names the line of anything worse."""
    rows, row, start = [], "", first_line
    for number, line in enumerate(text.split("\n" if "\n" in text else "\r"), first_line):
        row, start = (f"{row} {line}".strip(), start) if row else (line.strip(), number)
        fields = row.split("|")
        if any(fields) and (len(fields) >= width or not table.endswith("DEF")):
            if (
                fields[width:] not in ([], [""])
                or len(fields) < width
                or not (fields[0] or table in _MAY_START_EMPTY)
            ):
                break
            rows.append([fields[place].strip() or None for place in places.values()])
        elif any(fields):
            continue
        row = ""
    if row:
        found = len(row.removesuffix("|").split("|"))
        raise InputError(f"a row of {table} has a CUI and {width} fields; this has {found}", part.path, start)
    return pl.DataFrame(rows, dict.fromkeys(places, pl.String), orient="row")
