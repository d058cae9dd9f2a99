"""Runs of content words, as bags of stems. The word-order-free members look names up by them."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from rysann.arrays import Columns, locate, offsets_of, owners, ranges, scramble
from rysann.pipeline.lexicons import rarity
from rysann.text.normal_forms import key_bytes
from rysann.text.tokens import CAPITAL, CONJUNCTION, GLUED, NUMBER, PAUSE, SENTENCE, STOP, Tokens
from rysann.vocabulary.index import Index

# A word has dozens of possible queries, so those of a long document are not all held at once.
RUNS_AT_ONCE = 8192


@dataclass(frozen=True)
class Content:
    """The tokens that are not stop words. `reach` is where a word's sentence ends, in content words.

    The running totals let any run be summed by one subtraction; they have one more item than there are words.
    """

    token: np.ndarray
    stem: np.ndarray
    weight: np.ndarray
    reach: np.ndarray
    bags: np.ndarray
    weights: np.ndarray
    unknown: np.ndarray
    wordy: np.ndarray
    conjunctions: np.ndarray
    pauses: np.ndarray
    stop_words: np.ndarray

    def __len__(self) -> int:
        return len(self.token)


@dataclass(frozen=True)
class Matches(Columns):
    """Names whose bag is that of query `query`. `missing` is the IDF of a word that the name has besides."""

    query: np.ndarray
    concept: np.ndarray
    name: np.ndarray
    kind: np.ndarray
    missing: np.ndarray


def content_tokens(tokens: Tokens) -> np.ndarray:
    # A capital A inside a sentence is a letter, as in hepatitis A; at its start it is the article.
    article = (tokens.gap[:-1] >= SENTENCE) & (tokens.flags & CAPITAL > 0)
    article &= np.array([word == "A" for word in tokens.words], bool)[tokens.word]
    return ((tokens.flags & STOP == 0) & ~article).nonzero()[0]


def tokens_among(tokens: Tokens, words: frozenset[str]) -> np.ndarray:
    """In any letter case."""
    return (locate(_keys_of(words), tokens.forms["folded"]) >= 0)[tokens.word]


@cache
def _keys_of(words: frozenset[str]) -> np.ndarray:
    return np.sort(np.frombuffer(b"".join(map(key_bytes, words)), "<u8"))


def content_of(tokens: Tokens, index: Index) -> Content:
    token = content_tokens(tokens)
    stem = index.find("stem", tokens.forms["stem"].copy())[tokens.word[token]]
    # Whole thousandths, so that sums do not depend on what came before in the batch.
    weight = np.where(stem < 0, 1000, 1 + 999 * rarity(index, np.maximum(stem, 0))).astype(np.int64)
    sentence = tokens.sentence[token]
    return Content(
        token,
        stem,
        weight,
        sentence.searchsorted(sentence, "right"),
        np.append(np.uint64(0), np.cumsum(scramble(stem))),
        offsets_of(weight),
        offsets_of(stem < 0),
        offsets_of((tokens.flags[token] & NUMBER == 0) & (tokens.end[token] - tokens.start[token] > 2)),
        offsets_of(tokens.flags & CONJUNCTION > 0)[token],
        offsets_of(tokens.gap >= PAUSE)[token + 1],
        offsets_of(tokens.flags & (STOP | CONJUNCTION) == STOP)[token],
    )


def runs(content: Content, tokens: Tokens, longest: int) -> tuple[np.ndarray, np.ndarray]:
    """All runs start:end of up to `longest` content words within a sentence that split no word."""
    starts = (tokens.gap[content.token] != GLUED).nonzero()[0]
    offsets, end = ranges(starts + 1, np.minimum(starts + longest, content.reach[starts]) + 1)
    whole = tokens.gap[content.token[end - 1] + 1] != GLUED
    return starts[owners(offsets)][whole], end[whole]


def look_up(index: Index, bags: np.ndarray) -> Matches:
    rows = index.find("bags", bags)
    asked = (rows >= 0).nonzero()[0]
    offsets, entries = index.gather("bags", rows[asked])
    name, missing = entries.T
    concept, kind = index.take("name.facts", name).T
    lost = np.where(missing < 0, 0, np.maximum(rarity(index, np.maximum(missing, 0)), 0.01))
    return Matches(asked[owners(offsets)], concept, name, kind, lost)
