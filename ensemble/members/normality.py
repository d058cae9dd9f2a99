"""What is called normal is not the finding that a loose match makes of it: "normal gait"."""

import re

import numpy as np

from rysann.arrays import ranges
from rysann.vocabulary.index import Index

_NORMAL = re.compile(r"\b(?:normal|intact|unremarkable|wnl)\b", re.IGNORECASE)
_BREAK = re.compile(r"[,;.()\n\0]|\b(?:but|with|except|not|no|than|limit of)\b", re.IGNORECASE)
_DEPARTURE = re.compile(
    r"""\b(?:abnormal|anomal|impair|disturb|disorder|dys|defect|defici|deform|difficult|problem|poor|loss
    |limit|increas|decreas|reduc|elevat|diminish|delay|weak|enlarg|hyper|hypo
    |(?:high|low|large|small|long|short)\b)""",
    re.IGNORECASE | re.VERBOSE,
)
_REACH = 30  # characters between the word and a mention


def called_normal(
    index: Index, text: str, start: np.ndarray, end: np.ndarray, name: np.ndarray
) -> np.ndarray:
    """Which matches have a name that tells of a fault, where text[start:end] is only called normal."""
    normal = np.zeros(len(name), bool)
    cues = [found.span() for found in _NORMAL.finditer(text)]
    if not cues:
        return normal
    begin, stop = np.array(cues, np.int64).reshape(-1, 2).T
    offsets, near = ranges(stop.searchsorted(start - _REACH), begin.searchsorted(end + _REACH))
    rows = ((np.diff(offsets) > 0) & (name >= 0)).nonzero()[0]
    for row, spelling in zip(rows.tolist(), index.strings("name.text", name[rows]), strict=True):
        if _DEPARTURE.search(spelling) and not _NORMAL.search(spelling):
            for cue in near[offsets[row] : offsets[row + 1]].tolist():
                around = text[min(start[row], begin[cue]) : max(end[row], stop[cue])]
                normal[row] |= not (_BREAK.search(around) or _DEPARTURE.search(around))
    return normal
