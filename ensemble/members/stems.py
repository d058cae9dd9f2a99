"""Word-order-free matching of stems, with gaps and coordination.

"Kidney function impaired" finds impaired kidney function, and "breast or ovarian cancer" finds breast cancer.
"""

import numpy as np

from ensemble.members.hits import Hits, hits_at
from ensemble.members.windows import Content, look_up, runs
from rysann.arrays import owners, ranges
from rysann.text.tokens import Tokens
from rysann.vocabulary.index import LONGEST_BAG, Index

_SIDE = 3  # words on each side of a gap
_GAP = 4


def stem_hits(tokens: Tokens, content: Content, index: Index) -> Hits:
    """A query is the content words start:end without the words gap_start:gap_end."""
    start, end = runs(content, tokens, LONGEST_BAG)
    known = content.unknown[end] == content.unknown[start]
    start, end = start[known], end[known]
    left, right = _sides(content, start, end)
    start, gap_start = np.append(start, start[left]), np.append(end, end[left])
    gap_end, end = np.append(end, start[right]), np.append(end, end[right])

    def total(running: np.ndarray) -> np.ndarray:
        return running[end] - running[gap_end] + running[gap_start] - running[start]

    found = look_up(index, total(content.bags))
    found = found[(found.missing == 0) & (total(content.wordy)[found.query] > 0)]
    start, gap_start, gap_end, end = (column[found.query] for column in (start, gap_start, gap_end, end))
    skipped, words = gap_end - gap_start, end - start - (gap_end - gap_start)
    coordinated = content.conjunctions[end - 1] > content.conjunctions[start]
    pauses = content.pauses[end - 1] - content.pauses[start]
    score = (
        (1 - 0.5 / words)
        * np.array([1, 0.9, 0.7])[found.kind]
        * np.where(coordinated, np.where(skipped > 0, 0.93**skipped, 0.7), 0.8**skipped)
        * np.where(pauses > 0, np.where(coordinated & (skipped > 0), 0.9, 0.6), 1)
    )
    first, last = content.token[start], content.token[end - 1] + 1
    return hits_at(
        tokens,
        first,
        last,
        found.concept,
        score,
        (score > 0.44) & outermost(start, end, skipped == 0),
        found.name,
        synonym=found.kind == 1,
        loose=found.kind == 2,
        skipped=skipped,
        coordinated=coordinated,
        rearranged=pauses > 0,
    )


def outermost(start: np.ndarray, end: np.ndarray, solid: np.ndarray) -> np.ndarray:
    """Which runs lie inside no longer solid run."""
    furthest = np.zeros(end.max(initial=0) + 1, np.int64)
    np.maximum.at(furthest, start[solid], end[solid])
    before = np.append(0, np.maximum.accumulate(furthest))
    return (furthest[start] <= end) & (before[start] < end)


def _sides(content: Content, start: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of short runs with a gap between them."""
    short = (end - start <= _SIDE).nonzero()[0]
    latest = np.minimum(end[short] + _GAP, content.reach[start[short]] - 1)
    begin = start[short].searchsorted(end[short] + 1)
    offsets, right = ranges(begin, np.maximum(begin, start[short].searchsorted(latest, "right")))
    return short[owners(offsets)], short[right]
