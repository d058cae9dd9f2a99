"""Which format a file is in, told from its content."""

import re
from importlib import import_module

from rysann.errors import InputError
from rysann.formats import pubtator, questions
from rysann.formats.delimited import unquote
from rysann.formats.reading import Entries, Options
from rysann.formats.source import Source
from rysann.formats.tables import Table, column_key, read_table

TABLES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls")


def recognise(source: Source, options: Options) -> str:
    """`table`, `text`, or the name of the module that reads it."""
    if source.suffix == ".ann" or (source.suffix == ".txt" and source.path.with_suffix(".ann").is_file()):
        return "brat"
    if source.magic.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return "table"
    head = source.head.lstrip()
    if not head:
        raise InputError("the file is empty", source.path)
    lines = [line for line in head.split("\n", 20)[:20] if line.strip()]
    if source.suffix == ".pubtator" or pubtator.PASSAGE.match(lines[0]):
        return "pubtator"
    return "table" if source.suffix in TABLES or _has_header(lines, options) else "text"


def _has_header(lines: list[str], options: Options) -> bool:
    """Whether a file with no telling extension, such as Excel's "Unicode text", is a table."""
    known = {column_key(name) for name in (*questions.COLUMNS, "concept_id")}
    chosen = column_key(options.text_column or "question")
    for number, line in enumerate(lines):
        cells = {column_key(unquote(cell.strip())) for cell in re.split("[\t,;]", line[:5000])}
        if len(cells & known) > 1 or (chosen in cells and (options.text_column or "\t" in line)):
            return True
        if number == 0 and line.strip() == "question":
            return True
    return False


def open_table(source: Source, options: Options) -> Table:
    chosen = filter(None, (options.text_column, options.id_column, options.label_column))
    return read_table(source, (*questions.COLUMNS, *chosen), on_skip=options.skip)


def read(source: Source, options: Options) -> Entries:
    from rysann.documents import Document

    kind = recognise(source, options)
    if kind == "text":
        return iter([(None, Document(source.stem, source.text()))])
    if kind == "table":
        return questions.read(open_table(source, options), options)
    return import_module(f"rysann.formats.{kind}").read(source, options)
