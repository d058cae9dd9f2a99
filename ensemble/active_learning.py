"""Which candidate to ask a person about next, and what their answers say about precision."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

__all__ = ["Estimate", "Request", "estimate_precision", "most_informative", "next_request", "spot_check"]

CHECK_EVERY = 5
CHECKS_KEPT = 100
_Z = 1.96


class Request(NamedTuple):
    """A candidate's row, and whether it was drawn at random to check precision."""

    row: int
    check: bool


class Estimate(NamedTuple):
    """`low` and `high` bound a 95% Wilson interval."""

    checks: int
    precision: float
    low: float
    high: float


def next_request(
    concept: np.ndarray,
    probability: np.ndarray,
    accepted: np.ndarray,
    judged: np.ndarray,
    unasked: np.ndarray,
    *,
    asked: int,
    seed: int = 0,
) -> Request | None:
    """The most informative candidate, or each fifth time a spot check. `asked` counts earlier requests."""
    if asked % CHECK_EVERY == CHECK_EVERY - 1:
        row = spot_check(accepted & unasked, (seed, asked))
        if row is not None:
            return Request(row, True)
    row = most_informative(concept, probability, judged, unasked)
    return None if row is None else Request(row, False)


def most_informative(
    concept: np.ndarray, probability: np.ndarray, judged: np.ndarray, unasked: np.ndarray
) -> int | None:
    """The `unasked` candidate in most doubt, of the concept whose candidates hold the most doubt together.

    An answer about a concept carries over to its other candidates, and each further answer says less.
    """
    rows = unasked.nonzero()[0]
    if not len(rows):
        return None
    doubt = (probability[rows] * (1 - probability[rows])) ** 2
    stake = np.bincount(concept[rows], doubt, concept.max() + 1)
    answers = np.bincount(concept[judged], minlength=len(stake))
    return int(rows[(doubt * stake[concept[rows]] / (1 + answers[concept[rows]]) ** 2).argmax()])


def spot_check(suggested: np.ndarray, seed: int | Sequence[int]) -> int | None:
    """One of the combiner's unjudged suggestions, each with the same chance."""
    rows = suggested.nonzero()[0]
    return int(np.random.default_rng(seed).choice(rows)) if len(rows) else None


def estimate_precision(checks: Sequence[bool]) -> Estimate | None:
    """From spot checks in the order of asking. Each was drawn before the combiner could learn its answer.

    Informative candidates would not do, since they are chosen for being hard. Old checks describe an old
    combiner, and are left out.
    """
    recent = checks[-CHECKS_KEPT:]
    if not (count := len(recent)):
        return None
    share = sum(recent) / count
    centre = (count * share + _Z**2 / 2) / (count + _Z**2)
    margin = _Z * math.sqrt(count * share * (1 - share) + _Z**2 / 4) / (count + _Z**2)
    return Estimate(count, share, max(centre - margin, 0.0), min(centre + margin, 1.0))
