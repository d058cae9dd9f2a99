"""Headings, and the text that stands under them."""

import re

import numpy as np

_COLON = re.compile(r":(?![\d/])")
_LONGEST = 60  # characters
_PARAGRAPH_END = re.compile(r"\0|(?<=\S)[ \t]*\r?\n[ \t]*\r?\n")
_SPACE = re.compile(r":\s*")


def sections(text: str) -> np.ndarray:
    """A row for each heading: its start, its colon, and the next heading or the end of the paragraph.

    NULs separate documents.
    """
    rows = []
    for colon in _COLON.finditer(text):
        at = colon.start()
        window = text[max(at - _LONGEST, 0) : at]
        start = (
            max(window.rfind("\0"), window.rfind("\n"), *(window.rfind(f"{c} ") + 1 or -1 for c in ".;?!"))
            + 1
        )
        words = window[start:].lstrip(" \t*#•-")
        if (start or at < _LONGEST) and words[:1].isalpha() and words.count(" ") < 6 and ":" not in words:
            rows.append([at - len(words), at, len(text)])
    for row, following in zip(rows, [*rows[1:], [len(text)]], strict=False):
        opening = _SPACE.match(text, row[1])
        end = _PARAGRAPH_END.search(text, opening.end() if opening else row[1], following[0])
        row[2] = end.start() if end else following[0]
    return np.array(rows, np.int64).reshape(-1, 3)
