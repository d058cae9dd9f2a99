"""Which of a table's first rows is its header, when a title may stand above it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

# Names of columns that are also ordinary values, above all in a codebook.
COMMON_WORDS = {"id", "text", "form", "name", "code", "type", "label", "term", "value", "description"}
COMMON_WORDS |= {"short", "long", "meaning", "definition", "concept", "start", "end", "score"}
# A cell that only a title's rows hold: "Study:", a comment, a number or a date.
TITLE_CELL = re.compile(r".*:|# ?\w.*|[\d.,:/ -]+", re.DOTALL)
Numbered = tuple[int, list[str]]


class Header(NamedTuple):
    """Of two ways to read a file, the one with the greater `likeness` looks more like the table wanted."""

    at: int
    named: int
    likeness: tuple[int, int, int]


def column_key(name: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold()) or name


class HeaderFinder:
    """`names` are the columns sought. `hints` are other names, which count only between equals."""

    def __init__(self, names: Iterable[str], hints: Iterable[str] = ()):
        self._names = {column_key(name) for name in names}
        self._known = self._names | {column_key(name) for name in hints}

    def find(self, rows: Sequence[Numbered]) -> Header:
        if not rows:
            return Header(0, 0, (0, 0, 0))
        filled = [sum(map(bool, cells)) for _, cells in rows]
        keys = [{column_key(cell) for cell in cells if 0 < len(cell) < 200} for _, cells in rows]
        ranks = [(len(k & self._names), len(k & self._known), n) for k, n in zip(keys, filled, strict=True)]
        at = max(range(len(rows)), key=ranks.__getitem__)
        width, count = Counter(filled).most_common(1)[0]
        if not ranks[at][1]:
            at = next(i for i, n in enumerate(filled) if n >= width)
        else:
            # A row as full as the best one, above it, is the header unless the best one cannot be data.
            full = (i for i in range(at) if filled[i] >= max(filled[at], 2) or ranks[i][1] > 1)
            rival = next((i for i in full if not any(map(TITLE_CELL.fullmatch, rows[i][1]))), None)
            if rival is not None and not self._outranks(rows, keys, at, rival):
                at = rival
        named, known, _ = ranks[at]
        return Header(at, named, (known, named, filled[at]) if known else (0, 0, count if width > 1 else 0))

    def _outranks(self, rows: Sequence[Numbered], keys: list[set[str]], at: int, rival: int) -> bool:
        ours, theirs = keys[at] & self._known, keys[rival] & self._known
        telling = (ours & self._names) - COMMON_WORDS
        if len(telling) > 1 + (len(theirs) > 1):
            return True
        if len(theirs) > 1 or (theirs & self._names) - COMMON_WORDS or _has_values(rows, at, ours):
            return False
        apart = rows[at][0] - rows[at - 1][0] > 1 or len(keys[at - 1]) < len(keys[at])
        return ours == keys[at] or (apart and bool(telling))


def may_be_listed(rows: Sequence[Numbered], at: int) -> bool:
    """Whether a lone column's name is an ordinary word with rows just above it, as in Phone, Text, Letter."""
    line, (name, *others) = rows[at]
    if not at or any(others) or column_key(name) not in COMMON_WORDS:
        return False
    return rows[at - 1][0] == line - 1 and not TITLE_CELL.fullmatch(rows[at - 1][1][0])


def _has_values(rows: Sequence[Numbered], at: int, names: set[str]) -> bool:
    """Whether one of the row's names is found again in its column, as the type `text` would be."""
    row = rows[at][1]
    places = [i for i, cell in enumerate(row) if column_key(cell) in names]
    return any(cells != row and cells[i : i + 1] == [row[i]] for _, cells in rows for i in places)
