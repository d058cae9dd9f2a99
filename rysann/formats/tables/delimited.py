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
NO_SEPARATOR = "\x1f"  # For a table of one column, whose commas are text.


class Record(NamedTuple):
    line: int
    cells: list[str]
    ending: str
    unclosed: bool = False


def split_records(lines: Iterable[str], separator: str, plain_width: int = 0) -> Iterator[Record]:
    """In a line with `plain_width` cells as it stands, quotes are text."""
    rest = iter(lines)
    ahead: deque[str] = deque()

    def next_line() -> str:
        return ahead.popleft() if ahead else next(rest, "")

    number = 1
    while line := next_line():
        first, unclosed = number, False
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
                    if cell and whole[cell.end() : cell.end() + 1] in (separator, "\r", "\n", ""):
                        cells.append(cell[0])
                        line = whole[cell.end() :] if more else line
                        at = 1 if more else cell.end() + 1
                        number, limit = number + len(more), len(line.rstrip("\r\n"))
                        continue
                    ahead.extendleft(reversed(more))
                    unclosed |= bool(more) or not closed
                end = line.find(separator, at)
                cells.append(line[at : limit if end < 0 else end])
                at += len(cells[-1]) + 1
            ending = line[limit:]
        yield Record(first, cells, ending, unclosed)
        number += 1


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
