"""The combiner's ranking with people's verdicts laid over it, and the ways to walk through it."""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from ensemble.web.review_page.active_learning import Request, next_request, spot_check
from ensemble.web.review_page.ranking import Ranking
from rysann.arrays import locate, pair_keys

Filter = Literal["all", "open", "uncoded", "unconfirmed", "skipped"]
Order = Literal["form", "informative", "check"]
ACTIONS = (None, "accept", "reject", "skip")
UNJUDGED, ACCEPTED, REJECTED, SKIPPED = range(4)


class Queue:
    """Questions go by their place in the form."""

    def __init__(self, ranking: Ranking, questions: int):
        self.ranking = ranking
        self.bounds = ranking.document.searchsorted(np.arange(questions + 1))
        self.verdict = np.zeros(len(ranking.concept), np.int8)
        self.counts = np.zeros((questions, len(ACTIONS)), np.int32)
        self.confirmed = np.zeros(questions, bool)
        self._keys = pair_keys(ranking.document, ranking.concept)
        self._proposed = ranking.accepted.nonzero()[0]

    def mark(self, verdicts: Mapping[int, list[tuple[int, str]]], confirmed: list[bool]) -> None:
        """Replace all verdicts of some questions. A concept is its number, or -1 if it is unknown."""
        for place in verdicts:
            self.verdict[self.bounds[place] : self.bounds[place + 1]] = UNJUDGED
        self.counts[list(verdicts)], self.confirmed[list(verdicts)] = 0, confirmed
        marks = [
            (place, c, ACTIONS.index(action)) for place, pairs in verdicts.items() for c, action in pairs
        ]
        places, concepts, actions = np.array(marks, np.int64).reshape(-1, 3).T
        np.add.at(self.counts, (places, actions), 1)
        rows = locate(self._keys, pair_keys(places, concepts))
        self.verdict[rows[rows >= 0]] = actions[rows >= 0]

    def suggestions(self) -> np.ndarray:
        """The rows that become codes with no person behind them."""
        rows = self._proposed
        unjudged = (self.verdict[rows] == UNJUDGED) | (self.verdict[rows] == SKIPPED)
        return rows[unjudged & ~self.confirmed[self.ranking.document[rows]]]

    def suggested(self) -> np.ndarray:
        """How many suggestions each question has."""
        return np.bincount(self.ranking.document[self.suggestions()], minlength=len(self.confirmed))

    def matching(self, kind: Filter) -> np.ndarray:
        if kind == "all":
            return np.ones(len(self.confirmed), bool)
        if kind == "open":
            return ~self.confirmed
        if kind == "skipped":
            return self.counts[:, SKIPPED] > 0
        unconfirmed = self.counts[:, ACCEPTED] == 0
        return unconfirmed if kind == "unconfirmed" else unconfirmed & (self.suggested() == 0)

    def neighbour(self, kind: Filter, place: int, backwards: bool) -> int | None:
        """The next matching question, going round at the end."""
        places = self.matching(kind).nonzero()[0]
        if not len(places):
            return None
        at = places.searchsorted(place) - 1 if backwards else places.searchsorted(place, "right")
        return int(places[at % len(places)])

    def request(self, order: Order, kind: Filter, asked: int) -> Request | None:
        ranking = self.ranking
        if kind == "skipped" and order == "informative":
            rows = (self.verdict == SKIPPED).nonzero()[0]
            return Request(int(rows[asked % len(rows)]), False) if len(rows) else None
        unasked = (self.verdict == UNJUDGED) & ~self.confirmed[ranking.document]
        # Checks ignore the filter, or they would not be a fair sample.
        suggested = ranking.accepted & unasked
        if order == "check":
            row = spot_check(suggested, asked)
            return None if row is None else Request(row, True)
        if kind not in ("all", "open"):
            unasked &= self.matching(kind)[ranking.document]
            suggested = np.zeros_like(suggested)
        return next_request(ranking.priority, suggested, unasked, asked=asked)
