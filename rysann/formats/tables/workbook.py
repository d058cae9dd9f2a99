"""Excel workbooks."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from rysann.errors import InputError
from rysann.formats.source import Source

MAX_UNPACKED_BYTES = 1 << 30


class Sheet(NamedTuple):
    name: str
    hidden: bool
    rows: Iterator[tuple[int, list[str]]]  # Numbered, and without the empty ones.


def read_sheets(source: Source) -> list[Sheet]:
    import openpyxl

    stream = io.BytesIO(source.data())
    with _as_input_error(source), warnings.catch_warnings(action="ignore"):
        if sum(part.file_size for part in zipfile.ZipFile(stream).infolist()) > MAX_UNPACKED_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_UNPACKED_BYTES >> 30} GB")
        book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
    return [Sheet(each.title, each.sheet_state != "visible", _rows(each, source)) for each in book.worksheets]


@contextmanager
def _as_input_error(source: Source) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # openpyxl lets every error of zipfile and of its XML parser through.
        reason = " ".join(str(error).split())[:200]
        raise InputError(f"cannot read it as an xlsx workbook: {reason}", source.path) from error


def _rows(sheet: Any, source: Source) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # Some writers state them wrongly.
    with _as_input_error(source):
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            cells = [_cell(value) for value in values]
            if any(cells):
                yield number, cells


def _cell(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).replace("_x000D_", "\r").strip()
