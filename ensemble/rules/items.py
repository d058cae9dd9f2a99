"""Rules about what an item is about: its test, its main code, and a denial that it does not make."""

import numpy as np

from ensemble.decoding.mentions import best_mentions
from ensemble.features.candidates import tabulated
from ensemble.features.columns import features
from ensemble.features.contest import PLACES
from ensemble.pool import Pool
from ensemble.rules.floors import raised
from ensemble.rules.rule import Graded
from rysann.arrays import run_starts

_ACCEPTED, _POSSIBLE, _REJECTED = 0.5, 0.2, 0.01  # probabilities
_SETTLED = 0.55  # a little above the cut, so that a tool's silence does not undo it
_NEARLY = 0.1  # a gap between two probabilities


def _spans(pool: Pool) -> tuple[np.ndarray, np.ndarray]:
    _, first, last, _ = tabulated(pool, [PLACES])[0].T
    return first, last


def _likeliest(rows: np.ndarray, group: np.ndarray, probability: np.ndarray) -> np.ndarray:
    """One of the rows for each group, in the order of the groups."""
    rows = rows[np.lexsort((-probability[rows], group[rows]))]
    return rows[run_starts(group[rows])]


def reject_unsaid_denials(graded: Graded, probability: np.ndarray) -> np.ndarray:
    """ "EGFR T790M positive" is near in meaning to "EGFR T790M negative", and is its opposite."""
    pool, reader = graded.pool, graded.pool.setup.context
    columns = features(pool, ["name_unsaid", "spelled_out"])
    is_loose = (columns["name_unsaid"] > 0) & (columns["spelled_out"] == 0) & ~pool.spelled
    rows = (is_loose & (probability >= _POSSIBLE)).nonzero()[0]
    if not len(rows):
        return probability
    hit = best_mentions(pool, rows)
    hit = hit[pool.hits.name[hit] >= 0]
    hit = hit[reader.are_denials(pool.index.strings("name.text", pool.hits.name[hit]))]
    hit = hit[~reader.are_denials([pool.documents[number].text for number in pool.hits.document[hit]])]
    probability = probability.copy()
    probability[pool.candidate[hit]] = _REJECTED
    return probability


def prefer_tests(graded: Graded, probability: np.ndarray) -> np.ndarray:
    """Where a substance is measured, it and its test change places, if it was the likelier."""
    pool, (first, last) = graded.pool, _spans(graded.pool)
    columns = features(pool, ["measured", "its_test"])
    measured = (columns["measured"] > 0).nonzero()[0]
    if not len(measured):
        return probability
    span = np.zeros(len(pool), np.int64)
    places = np.column_stack([pool.document, first, last])[measured]
    span[measured] = np.unique(places, axis=0, return_inverse=True)[1].ravel()
    tests = _likeliest(measured[columns["its_test"][measured] > 0], span, probability)
    winners = _likeliest(measured, span, probability)[span[tests]]
    accepted = probability[winners] >= _ACCEPTED
    tests, winners = tests[accepted], winners[accepted]
    swapped = probability.copy()
    swapped[tests], swapped[winners] = probability[winners], probability[tests]
    return swapped


def settle_split_odds(graded: Graded, probability: np.ndarray) -> np.ndarray:
    """An item with no main code gets its best one, if its possible ones are together more likely than not.

    Of those that are nearly as likely, the best covers the most words.
    """
    pool, (first, last) = graded.pool, _spans(graded.pool)
    chance = np.where(graded.is_main & ~graded.is_filler, probability, 0)
    best = np.zeros(len(pool.documents))
    np.maximum.at(best, pool.document, chance)
    total = np.bincount(pool.document, chance * (chance > _REJECTED), len(pool.documents))
    is_split = ((best < _ACCEPTED) & (total > _ACCEPTED))[pool.document]
    rows = (is_split & (chance >= _POSSIBLE) & (chance + _NEARLY >= best[pool.document])).nonzero()[0]
    return raised(probability, _likeliest(rows, pool.document, last - first + chance), _SETTLED)
