"""Writing xlsx. A form is edited inside its archive, since openpyxl drops charts and formula results."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from lxml import etree
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils import column_index_from_string, get_column_letter

from rysann.errors import InputError
from rysann.formats.source import Source
from rysann.formats.syntax.xml import Element, legal, local_name, parse_xml

MAX_ROWS = 1_048_576
MAX_CELL = 32_767


def write_rows(path: Path, rows: Iterable[Sequence[object]]) -> None:
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Annotations")

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, legal(value))
        text.data_type = "s"  # Even if it starts with "=".
        return text

    try:
        for number, row in enumerate(rows, 1):
            if number > MAX_ROWS:
                raise InputError(f"a sheet holds {MAX_ROWS:,} rows; write .tsv instead")
            sheet.append([cell(value) for value in row])
    finally:
        book.save(path)  # Also after a failure: it removes openpyxl's own scratch file.


def with_cells(source: Source, sheet: str, values: Mapping[int, Mapping[int, str]], old_width: int) -> bytes:
    """The workbook with these values, by row number and column index. Columns from `old_width` on are new."""
    old, result = zipfile.ZipFile(io.BytesIO(source.data())), io.BytesIO()
    name = _sheet_part(old, sheet, source)
    root = parse_xml(old.read(name), source.path)
    number = 0
    for row in root.iterfind("{*}sheetData/{*}row"):
        number = int(row.get("r", number + 1))
        if number in values:
            _fill(row, number, values[number], old_width, source)
    for size in root.iterfind("{*}dimension"):
        if corner := re.fullmatch(r"(?:[A-Z]+\d+:)?([A-Z]+)(\d+)", size.get("ref", "")):
            width = max([column_index_from_string(corner[1]), *(max(row) + 1 for row in values.values())])
            size.set("ref", f"A1:{get_column_letter(width)}{corner[2]}")
    edited = etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)
    with zipfile.ZipFile(result, "w") as new:
        for part in old.infolist():
            new.writestr(part, edited if part.filename == name else old.read(part))
    return result.getvalue()


def _sheet_part(archive: zipfile.ZipFile, sheet: str, source: Source) -> str:
    def related(part: str, attribute: str, ending: str) -> str:
        folder, name = posixpath.split(part)
        links = parse_xml(archive.read(posixpath.join(folder, "_rels", f"{name}.rels")), source.path)
        target = next(link.get("Target") for link in links if ("/" + link.get(attribute)).endswith(ending))
        return posixpath.normpath(posixpath.join(folder, target)).lstrip("/")

    book = related("", "Type", "/officeDocument")
    entry = next(
        e for e in parse_xml(archive.read(book), source.path).iter("{*}sheet") if e.get("name") == sheet
    )
    return related(book, "Id", "/" + next(value for key, value in entry.items() if key.endswith("}id")))


def _fill(row: Element, number: int, values: Mapping[int, str], old_width: int, source: Source) -> None:
    namespace = row.tag.removesuffix(local_name(row))
    cells, column = {}, -1
    for cell in row.iterfind("{*}c"):
        column = (
            column_index_from_string(cell.get("r").rstrip("0123456789")) - 1 if cell.get("r") else column + 1
        )
        cells[column] = cell
    for column, value in values.items():
        place = f"{get_column_letter(column + 1)}{number}"
        cell = cells.setdefault(column, etree.Element(f"{namespace}c"))
        if cell.find("{*}f") is not None or (column >= old_width and len(cell)):
            raise InputError(
                f"codes would overwrite a formula or a value with no heading in {place}", source.path
            )
        cell[:] = []
        cell.attrib.update({"r": place, "t": "inlineStr"})
        etree.SubElement(etree.SubElement(cell, f"{namespace}is"), f"{namespace}t").text = legal(value)[
            :MAX_CELL
        ]
    row.attrib.pop("spans", None)
    row[:] = [cells[column] for column in sorted(cells)] + [
        child for child in row if local_name(child) != "c"
    ]
