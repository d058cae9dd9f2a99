"""What is called normal is not the finding that a loose match makes of it: "normal gait"."""

import re

import numpy as np

from ensemble.members.windows import tokens_among
from ensemble.rules.rule import Matches
from rysann.arrays import ranges
from rysann.text.context.triggers import NEGATED

_CUES = frozenset(["normal", "intact", "unremarkable", "wnl"])
_NORMAL = re.compile(rf"\b(?:{'|'.join(_CUES)})\b", re.IGNORECASE)
_BREAK = re.compile(r"[,;.()\n\0]|\b(?:but|with|except|than|limit of)\b", re.IGNORECASE)
_DEPARTURE = re.compile(
    r"""\b(?:abnormal|anomal|impair|disturb|disorder|dys|defect|defici|deform|difficult|problem|poor|loss
    |limit|increas|decreas|reduc|elevat|diminish|delay|weak|enlarg|hyper|hypo
    |(?:high|low|large|small|long|short)\b)""",
    re.IGNORECASE | re.VERBOSE,
)
_REACH = 30  # characters between the word and a mention


def called_normal(matches: Matches) -> np.ndarray:
    """Which matches have a name that tells of a fault, where their words are only called normal."""
    tokens, start, end = matches.tokens, matches.start, matches.end
    normal = np.zeros(len(start), bool)
    cues = tokens_among(tokens, _CUES).nonzero()[0]
    if not len(cues):
        return normal
    cues = cues[matches.context.of_tokens(tokens, cues, cues + 1) & NEGATED == 0]
    begin, stop = tokens.start[cues], tokens.end[cues]

    offsets, near = ranges(stop.searchsorted(start - _REACH), begin.searchsorted(end + _REACH))
    rows = np.diff(offsets).nonzero()[0]
    for row, spelling in zip(rows.tolist(), matches.spellings(rows), strict=True):
        if _DEPARTURE.search(spelling) and not _NORMAL.search(spelling):
            for cue in near[offsets[row] : offsets[row + 1]].tolist():
                around = tokens.text[min(start[row], begin[cue]) : max(end[row], stop[cue])]
                normal[row] |= not (_BREAK.search(around) or _DEPARTURE.search(around))
    return normal
