"""The records of a CSV or TSV file, with each cell as it was written.

The `csv` module cannot give a form back byte for byte, nor tell Excel's quoting from a quote in a plain TSV.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

QUOTED = re.compile(r' *"((?:[^"]++|"")*+)" *')
CLOSING = re.compile(r'(?:[^"]++|"")*+"')
OPENING = re.compile(r' *"')
FORMULA = re.compile(r"""'*[=+\-@"]""")
UNCLOSED = "a quote opens a cell and is not closed at its end"
STRAY = "a quote opens a cell that holds what look like further rows; remove it, or close it on this line"
NO_SEPARATOR = "\x1f"  # For a table of one column, whose commas are text.


class Record(NamedTuple):
    line: int
    cells: list[str]
    ending: str
    fault: str = ""  # A quote that was taken as text, since it does not hold one cell together.


def split_records(lines: Iterable[str], separator: str, plain_width: int = 0) -> Iterator[Record]:
    """In a line with `plain_width` cells as it stands, quotes are text."""
    rest = iter(lines)
    ahead: deque[str] = deque()

    def next_line() -> str:
        return ahead.popleft() if ahead else next(rest, "")

    number, width = 1, 0
    while line := next_line():
        first, fault = number, ""
        if '"' not in line or line.count(separator) + 1 == plain_width:
            body = line.rstrip("\r\n")
            cells, ending = body.split(separator), line[len(body) :]
        else:
            cells, at, limit = [], 0, len(line.rstrip("\r\n"))
            while at <= limit:
                if opening := OPENING.match(line, at):
                    more, closed = [], CLOSING.match(line, opening.end())
                    while not closed and (further := next_line()):
                        more.append(further)
                        closed = CLOSING.match(further)
                    whole = line + "".join(more)
                    cell = QUOTED.match(whole, at)
                    whole_cell = cell and whole[cell.end() : cell.end() + 1] in (separator, "\r", "\n", "")
                    if cell and whole_cell and more and _holds_rows(cell[1], len(cells), width, separator):
                        fault = STRAY
                    elif cell and whole_cell:
                        cells.append(cell[0])
                        line = whole[cell.end() :] if more else line
                        at = 1 if more else cell.end() + 1
                        number, limit = number + len(more), len(line.rstrip("\r\n"))
                        continue
                    elif more or not closed:
                        fault = UNCLOSED
                    ahead.extendleft(reversed(more))
                end = line.find(separator, at)
                cells.append(line[at : limit if end < 0 else end])
                at += len(cells[-1]) + 1
            ending = line[limit:]
        yield Record(first, cells, ending, fault)
        number += 1
        width = len(cells) if any(cells) and not fault else width


def _holds_rows(text: str, column: int, width: int, separator: str) -> bool:
    """Whether a quoted cell's lines are rather rows of this width, between a stray quote and an inch mark."""
    lines = [line for line in text.splitlines() if line.strip()]
    inch = text[-1:].isdigit()
    if len(lines) < 2 or '""' in text or not width:
        return False
    if width == 1:
        # A list's rows mostly start in one case, while a sentence goes on in small letters.
        alike = sum(s[0].isupper() == lines[0][0].isupper() for s in lines[1:])
        return separator == NO_SEPARATOR and inch and len(lines) > 2 and 2 * alike >= len(lines)
    # In prose, a space follows a comma.
    first, *between, last = (
        s.count(separator) - (separator != "\t") * s.count(f"{separator} ") for s in lines
    )
    if column + first < width - 1 or not (first or last or between):
        return False
    # A list in prose may have a comma on each line too, but no id beside it.
    if width == 2 and not all(any(len(c.split()) == 1 for c in s.split(separator)) for s in lines[1:-1]):
        return False
    if between:
        return 2 * between.count(width - 1) > len(between)
    return inch and last < width


def unquote(cell: str) -> str:
    match = '"' in cell and QUOTED.fullmatch(cell)
    return match[1].replace('""', '"') if match else cell


def quote(cell: str, separator: str, always: bool = False) -> str:
    needed = always or any(mark in cell for mark in (separator, '"', "\r", "\n"))
    return '"' + cell.replace('"', '""') + '"' if needed else cell


def as_text(cell: str) -> str:
    """With an apostrophe before what a spreadsheet would take for a formula or a quoted cell."""
    return "'" + cell if FORMULA.match(cell) else cell


def from_text(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell
