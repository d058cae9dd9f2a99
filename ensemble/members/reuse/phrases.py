"""The mentions that people have marked in a corpus, found again in new text by their hashes."""

from collections.abc import Sequence

import numpy as np

from rysann.arrays import extend_key, owners, pair_keys, phrase_keys, ranges, run_offsets
from rysann.text.tokens import GLUED, SENTENCE, STOP, UPPER, Tokens
from rysann.vocabulary.index import Index
from rysann.vocabulary.vocabulary import concept_numbers

_LONGEST = 12  # words


def count_mentions(
    readings: Sequence[Tokens], spans: np.ndarray, wordings: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of `LabelledExamples.mentions`, and how many differently worded documents have each.

    `spans` has rows of document, concept, start and end.
    """
    if not len(spans):
        return np.zeros((0, 4), np.int64), np.zeros(0, np.int64)
    labelled = [_marked(tokens, spans)[0] for tokens in readings]
    # Counted in documents, since one text repeats its own habits.
    rows = np.unique(np.concatenate(labelled), axis=0)
    offsets = run_offsets(rows[:, 0], rows[:, 1])
    (key, concept), times = rows[offsets[:-1], :2].T, np.diff(offsets)
    seen = []
    for tokens in readings:
        first, _, found = _spans(tokens, key)
        seen.append(np.column_stack([found, tokens.document[first]]))
    found, document = np.concatenate(seen).T
    times_seen = np.maximum(_distinct_uses(key, found, document), times)
    return np.column_stack([key, concept, times, times_seen]), _distinct_uses(key, found, wordings[document])


def say_only_their_concept(
    mentions: np.ndarray, readings: Sequence[Tokens], spans: np.ndarray, ids: Sequence[str], index: Index
) -> np.ndarray:
    """Which mentions have no word, stop words aside, that the names of their own concept lack."""
    numbers = concept_numbers(index, ids)
    known = (numbers >= 0).nonzero()[0]
    by_concept, names = ranges(*index.bounds("concept.names", numbers[known]))
    by_name, words = index.gather("name.words", names)
    stems = index.take("word.stem", words)
    named = pair_keys(known[owners(by_concept)][owners(by_name)], stems)[stems >= 0]
    plain = set()
    for tokens in readings:
        rows, first, last = _marked(tokens, spans)
        offsets, token = ranges(first, last)
        row, stem = owners(offsets), index.find("stem", tokens.keys("stem")[token])
        is_named = (stem >= 0) & np.isin(pair_keys(rows[row, 1], stem), named)
        telling = row[~is_named & (tokens.flags[token] & STOP == 0)]
        plain |= set(map(tuple, np.delete(rows[:, :2], telling, axis=0).tolist()))
    return np.array([(key, concept) in plain for key, concept in mentions[:, :2].tolist()], bool)


def find_mentions(mentions: np.ndarray, tokens: Tokens) -> tuple[np.ndarray, ...]:
    """First and last tokens, concepts, and in how many documents the phrase was labelled, and seen."""
    keys = np.ascontiguousarray(mentions[:, 0])
    first, last, key = _spans(tokens, keys)
    offsets, row = ranges(keys.searchsorted(key), keys.searchsorted(key, "right"))
    span = owners(offsets)
    return first[span], last[span], *mentions[row, 1:].T


def _marked(tokens: Tokens, spans: np.ndarray) -> tuple[np.ndarray, ...]:
    """Rows of a hash, a concept and a document, with their first and last tokens."""
    document, concept, start, end = spans.T
    origin = tokens.origins[document]
    first, last = tokens.end.searchsorted(origin + start, "right"), tokens.start.searchsorted(origin + end)
    fit = (last > first) & (last - first <= _LONGEST)
    keys = phrase_keys(_words(tokens), first[fit], last[fit]).view(np.int64)
    return np.column_stack([keys, concept[fit], document[fit]]), first[fit], last[fit]


def _distinct_uses(keys: np.ndarray, found: np.ndarray, user: np.ndarray) -> np.ndarray:
    used = np.unique(np.column_stack([found, user.astype(np.int64)]), axis=0)[:, 0]
    return used.searchsorted(keys, "right") - used.searchsorted(keys)


def _spans(tokens: Tokens, known: np.ndarray) -> tuple[np.ndarray, ...]:
    """The spans within a sentence that have one of the `known` hashes."""
    words = _words(tokens)
    first = (tokens.gap[:-1] != GLUED).nonzero()[0]
    key, found = words[first], []
    for length in range(1, _LONGEST + 1):
        gap = tokens.gap[first + length]
        kept = (gap != GLUED) & np.isin(key.view(np.int64), known)
        found.append((first[kept], first[kept] + length, key[kept].view(np.int64)))
        first = first[gap < SENTENCE]
        key = extend_key(key[gap < SENTENCE], words[first + length])
    return tuple(np.concatenate(column) for column in zip(*found, strict=True))


def _words(tokens: Tokens) -> np.ndarray:
    """Case counts in short words only, where it tells AS from as."""
    short = (tokens.flags & UPPER > 0) & np.array([len(word) < 5 for word in tokens.words], bool)[tokens.word]
    return np.where(short, ~tokens.keys("folded"), tokens.keys("normal"))
