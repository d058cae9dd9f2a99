"""Texts as the arrays by which questions are compared."""

import zlib
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
from scipy import sparse

from ensemble.members.meaning.encoder import phrase_vectors, shipped_encoder, unit
from ensemble.members.reuse.neighbours import grams_of
from ensemble.members.reuse.wording import unnumbered
from ensemble.members.windows import content_tokens
from rysann.arrays import offsets_of, run_ranks, run_starts
from rysann.text.normal_forms import normal
from rysann.text.tokens import Tokens, tokenize

Arrays = Mapping[str, np.ndarray]
# A text's marks are bits for the words that make another question of it: negation, sides and numbers.
NEGATION, SIDES, NUMBERS = 1, 0b1110, (1 << 62) - 16
_MARKS = {
    **dict.fromkeys(("no", "not", "non", "never", "none", "without", "negative", "absent"), NEGATION),
    **dict.fromkeys(("cannot", "neither", "nor", "deny", "denied", "absence"), NEGATION),
    "left": 2,
    "right": 4,
    "bilateral": 8,
}
_COUNTS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_ORDINALS = {"first": "1", "second": "2", "third": "3", "fourth": "4", "fifth": "5"}
_WORDS_COMPARED = 32
STEM, STOP_WORD = 0, 2  # kinds of n-gram
_GRAM_WEIGHTS = np.array([1, 0.5, 0.25, 0.25])  # stems, their pairs, stop words and the opening word


def read(texts: Sequence[str]) -> dict[str, np.ndarray]:
    """Each text's vector, marks, distinct n-grams and first content words, and those words' own vectors."""
    tokens = tokenize([unnumbered(text) for text in texts])
    meanings = shipped_encoder().words(tokens.words)
    document, key, kind = grams_of(tokens, [""] * len(texts))
    gram = np.lexsort((key, document))
    gram = gram[run_starts(document[gram], key[gram])]
    token = content_tokens(tokens)
    token = token[run_ranks(tokens.document[token]) < _WORDS_COMPARED]
    # In the order of the text, so that the rounding of a sum does not depend on the batch.
    said = (np.ones(len(tokens), np.float32), tokens.word, tokens.document_offsets)
    sums = sparse.csr_array(said, (len(texts), len(meanings))) @ meanings.astype(np.float32)
    return {
        "sum": sums,
        "vector": phrase_vectors(meanings, tokens.word, said[2][:-1], said[2][1:]),
        "opening": np.append(tokens.keys("stem"), np.uint64(0))[
            np.where(np.diff(said[2]) > 0, said[2][:-1], -1)
        ],
        "asks": np.array(["?" in text for text in texts], bool),
        "marks": _marks(tokens),
        "gram.offsets": offsets_of(np.bincount(document[gram], minlength=len(texts))),
        "gram.key": key[gram],
        "gram.weight": _GRAM_WEIGHTS[kind[gram]].astype(np.float32),
        "gram.kind": kind[gram],
        "token.offsets": offsets_of(np.bincount(tokens.document[token], minlength=len(texts))),
        "token.word": tokens.word[token].astype(np.int32),
        "word.stem": tokens.forms["stem"].copy(),
        "word.vector": unit(meanings),
        "word.weight": np.sqrt(np.square(meanings, dtype=float).sum(axis=1)).astype(np.float32),
    }


def marks_and_vectors(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    tokens = tokenize(texts)
    bounds, meanings = tokens.document_offsets, shipped_encoder().words(tokens.words)
    return _marks(tokens), phrase_vectors(meanings, tokens.word, bounds[:-1], bounds[1:])


def _marks(tokens: Tokens) -> np.ndarray:
    marks = np.zeros(len(tokens.origins) - 1, np.int64)
    bits = np.array([_mark(word) for word in tokens.words], np.int64)[tokens.word]
    np.bitwise_or.at(marks, tokens.document[bits > 0], bits[bits > 0])
    return marks


@lru_cache(1 << 16)
def _mark(word: str) -> int:
    form = normal(word)
    form = _ORDINALS.get(form, form)
    if form in _COUNTS:
        form = str(_COUNTS.index(form))
    if form.isascii() and form.isdigit():
        return 16 << (int(form) if len(form) < 3 and int(form) < 32 else 32 + zlib.crc32(form.encode()) % 26)
    return NEGATION if word.casefold().endswith(("n't", "n’t")) else _MARKS.get(form, 0)
