"""Phrases that people have labelled, found again in new text."""

from collections.abc import Sequence

import numpy as np

from rysann.arrays import distinct, extend_key, locate, owners, phrase_keys, ranges, run_offsets
from rysann.text.tokens import GLUED, SENTENCE, UPPER, Tokens

_LONGEST = 12


class Phrases:
    """From mentions (document, start, end, concept), read in each of `readings` of the labelled texts."""

    def __init__(
        self,
        readings: Sequence[Tokens],
        document: np.ndarray,
        start: np.ndarray,
        end: np.ndarray,
        concept: np.ndarray,
    ):
        labelled, prefixes = [], []
        for tokens in readings:
            origin = tokens.origins[document]
            first, last = (
                tokens.end.searchsorted(origin + start, "right"),
                tokens.start.searchsorted(origin + end),
            )
            fit = (last > first) & (last - first <= _LONGEST)
            first, last, words = first[fit], last[fit], _words(tokens)
            offsets, ends = ranges(first + 1, last + 1)
            prefixes.append(phrase_keys(words, first[owners(offsets)], ends))
            labelled.append(
                np.column_stack([phrase_keys(words, first, last).view(np.int64), concept[fit], document[fit]])
            )
        # Counted in documents, since one text repeats its own habits.
        rows = np.unique(np.concatenate(labelled), axis=0)
        offsets = run_offsets(rows[:, 0], rows[:, 1])
        self._key, self._concept = rows[offsets[:-1], :2].T
        self._prefixes, self._labelled = distinct(np.concatenate(prefixes)), np.diff(offsets)
        seen = []
        for tokens in readings:
            first, _, key = self._spans(tokens)
            seen.append(np.column_stack([key, tokens.document[first]]))
        keys = np.unique(np.concatenate(seen), axis=0)[:, 0]
        self._seen = np.maximum(
            keys.searchsorted(self._key, "right") - keys.searchsorted(self._key), self._labelled
        )

    def find(self, tokens: Tokens) -> tuple[np.ndarray, ...]:
        """First and last tokens, concepts, and in how many documents the phrase was labelled, and seen."""
        first, last, key = self._spans(tokens)
        offsets, row = ranges(self._key.searchsorted(key), self._key.searchsorted(key, "right"))
        span = owners(offsets)
        return first[span], last[span], self._concept[row], self._labelled[row], self._seen[row]

    def _spans(self, tokens: Tokens) -> tuple[np.ndarray, ...]:
        """The spans that begin some phrase."""
        words = _words(tokens)
        first = (tokens.gap[:-1] != GLUED).nonzero()[0]
        key, found = words[first], []
        for length in range(1, _LONGEST + 1):
            known = locate(self._prefixes, key) >= 0
            first, key = first[known], key[known]
            gap = tokens.gap[first + length]
            found.append(
                (first[gap != GLUED], first[gap != GLUED] + length, key[gap != GLUED].view(np.int64))
            )
            first = first[gap < SENTENCE]
            key = extend_key(key[gap < SENTENCE], words[first + length])
        return tuple(np.concatenate(column) for column in zip(*found, strict=True))


def _words(tokens: Tokens) -> np.ndarray:
    """Case counts in short words only, where it tells AS from as."""
    short = (tokens.flags & UPPER > 0) & np.array([len(word) < 5 for word in tokens.words], bool)[tokens.word]
    return np.where(short, ~tokens.keys("folded"), tokens.keys("normal"))
