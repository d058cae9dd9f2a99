"""Numbers and units that a match has taken for a name, or for a part of one."""

import re

import numpy as np

from ensemble.rules.rule import Matches
from rysann.text.measures import measure_spans

_SIGN = re.compile(r"[<>≤≥=]")
_ITEM_NUMBER = re.compile(r"^[ \t(]*(\d{1,3})[.)]?[ \t]+(?=\w)", re.MULTILINE)


def takes_unit_or_value(matches: Matches) -> np.ndarray:
    """A unit is no concept, and the 2 of "ALT ≤ 2.5" belongs to no name. "Haloperidol 0.5 mg" may."""
    wrong = np.zeros(len(matches.name), bool)
    spans = [
        (origin + span.start, origin + span.end)
        for origin, text in matches.texts()
        for span in measure_spans(text)
    ]
    if not spans:
        return wrong
    starts, ends = np.array(spans).T
    first, last = ends.searchsorted(matches.start, "right"), starts.searchsorted(matches.end)
    rows = (first < last).nonzero()[0]
    start, end = matches.start[rows], matches.end[rows]
    measures_start, measures_end, count = starts[first[rows]], ends[last[rows] - 1], (last - first)[rows]
    is_only_a_measure = (measures_start <= start) & (end <= measures_end) & (count <= 2)
    cuts_one = (measures_start < start) | (end < measures_end)
    wrong[rows] = is_only_a_measure | cuts_one

    signs = np.array([sign.start() for sign in _SIGN.finditer(matches.tokens.text)], np.int64)
    crossing = rows[signs.searchsorted(start) < signs.searchsorted(end)]
    wrong[crossing] |= np.array([not _SIGN.search(name) for name in matches.spellings(crossing)], bool)
    return wrong


def takes_item_number(matches: Matches) -> np.ndarray:
    """In a numbered list, "2 Diabetes" is no diabetes of type 2. A name may itself open with a number."""
    wrong = np.zeros(len(matches.name), bool)
    if numbers := [origin + start for origin, text in matches.texts() for start in _item_numbers(text)]:
        rows = (np.searchsorted(numbers, matches.start) < np.searchsorted(numbers, matches.end)).nonzero()[0]
        wrong[rows] = [not name[0].isdigit() for name in matches.spellings(rows)]
    return wrong


def _item_numbers(text: str) -> list[int]:
    """One number after a line break may be wrapped text, so it counts only beside another."""
    found = list(_ITEM_NUMBER.finditer(text))
    return [each.start(1) for each in found if len(found) > 1 or each.start() == 0]
