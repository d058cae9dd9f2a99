"""Names that stand together in a list, such as "urea, albumin or glucose"."""

import numpy as np

from ensemble.fusion.features.candidates import Block, Candidates, tabulated
from ensemble.fusion.pool import Pool
from rysann.arrays import pair_keys
from rysann.text.tokens import CONJUNCTION, PAUSE

_SHORTEST = 3  # members; two names with "or" between them are often a noun's modifiers


def _listing(candidates: Candidates) -> dict[str, np.ndarray]:
    tokens, first = candidates.tokens, candidates.first
    joins = tokens.flags & CONJUNCTION > 0
    joint = first - joins[first - 1] - (joins[first - 1] & joins[first - 2])
    linked = ((joint < first) | (tokens.gap[first] == PAUSE)) & (tokens.gap[joint] <= PAUSE)
    return {"first": first, "last": candidates.last, "follows": np.where(linked, joint, -1)}


LISTING = Block("listing", ("first", "last", "follows"), _listing, np.int64)


def left_out(pool: Pool, accepted: np.ndarray, main: np.ndarray) -> np.ndarray:
    """The names that have no accepted reading, in lists where another name is an accepted main code."""
    rows = np.flatnonzero(pool.votes[:, pool.having(lambda member: member.leads)].any(axis=1))
    if len(rows) < _SHORTEST:
        return rows[:0]
    first, last, follows = (pair_keys(pool.document, at + 1) for at in tabulated(pool, [LISTING])[0].T)
    rows = rows[first[rows].argsort(kind="stable")]
    group = np.cumsum(np.append(False, follows[rows[1:]] != last[rows[:-1]]))
    coded = np.bincount(group, (accepted & main)[rows]) > 0
    rows = rows[(coded & (np.bincount(group) >= _SHORTEST))[group]]
    taken = accepted.nonzero()[0]
    taken = taken[first[taken].argsort(kind="stable")]
    reach = np.maximum.accumulate(np.append(0, last[taken]))
    return rows[reach[first[taken].searchsorted(last[rows])] <= first[rows]]
