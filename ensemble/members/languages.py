"""Which forms and items are not in English, so that the built-in members cannot read them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from ensemble.form_profile import JUDGED_CHARACTERS
from ensemble.members.hits import Hits
from ensemble.members.spelling import corrected_stems
from ensemble.vectors.encoder import shipped_encoder
from rysann.documents import Document
from rysann.text.context.language import english_words, foreign, foreign_words
from rysann.text.context.reader import UNREAD
from rysann.text.tokens import LONGEST_ACRONYM, Tokens, tokenize
from rysann.vocabulary.index import Index

_SHORTEST_TELLING = 4  # letters; most languages share the shorter words
_SAMPLED_NAMES = 500
_FEWEST_STRANGE = 2  # words
_VARIABLE_NAME = re.compile(r"[a-z\d_.]+|[A-Z\d_.]+")  # such as sysbp, which is in no language


def is_foreign_form(documents: Sequence[Document], index: Index) -> bool:
    """By its function words, or for a form of bare labels by how many of its words English lacks.

    A single item is no form, and is judged as any other item is.
    """
    texts = list(dict.fromkeys(document.text[:JUDGED_CHARACTERS] for document in documents))
    if len(texts) < 2:
        return False
    tokens = tokenize(texts)
    foreign_items, english_items = foreign(tokens).sum(), _is_english(tokens).sum()
    if english_items > max(foreign_items, len(texts) / 4):
        return False
    if foreign_items > len(texts) / 2:
        return True
    labels = [text for text in texts if not _VARIABLE_NAME.fullmatch(text)]
    return _has_mostly_strange_words(tokenize(labels), index, bool(foreign_items))


def _is_english(tokens: Tokens) -> np.ndarray:
    return english_words(tokens) > foreign_words(tokens)


def _has_mostly_strange_words(tokens: Tokens, index: Index, has_foreign_item: bool) -> bool:
    """A word of the vocabulary, such as a rare drug, or a typo for one, says nothing either way.

    It does count beside an evidently foreign item, if the vocabulary is foreign too.
    """
    is_plain = np.array([_is_plain(word) for word in tokens.words], bool)
    is_english = np.array([word.isascii() and shipped_encoder().knows(word) for word in tokens.words], bool)
    english, unknown = (is_plain & is_english).sum(), is_plain & ~is_english
    if unknown.sum() <= english:
        return False
    if has_foreign_item and is_foreign_vocabulary(index):
        return True
    strange = (unknown & (corrected_stems(tokens, index) < 0)).sum()
    return bool(strange >= _FEWEST_STRANGE and strange > english)


def _is_plain(word: str) -> bool:
    """Neither a number, an acronym nor a variable's name in mixed case."""
    is_shouted = word.isupper() and len(word) > LONGEST_ACRONYM
    return word.isalpha() and len(word) >= _SHORTEST_TELLING and (word[1:].islower() or is_shouted)


@lru_cache(4)
def is_foreign_vocabulary(index: Index) -> bool:
    """Whether most words in an even sample of its names are not English."""
    rows = np.arange(0, index.header["names"], index.header["names"] // _SAMPLED_NAMES + 1)
    tokens = tokenize(index.strings("name.text", rows))
    words = [word for word in map(tokens.words.__getitem__, tokens.word.tolist()) if _is_plain(word)]
    return 2 * sum(map(shipped_encoder().knows_as_written, words)) < len(words)


def foreign_items(tokens: Tokens, form_is_foreign: bool) -> np.ndarray:
    """An item is in the language of its form, unless it is evidently in another."""
    if not form_is_foreign:
        return foreign(tokens)
    return foreign(tokens) | ~(_is_english(tokens) | _is_english_label(tokens))


def _is_english_label(tokens: Tokens) -> np.ndarray:
    """Two words or more, of which English has all."""
    count, knows = len(tokens.origins) - 1, shipped_encoder().knows_as_written
    is_plain = np.array([_is_plain(word) for word in tokens.words], bool)[tokens.word]
    is_known = np.array([knows(word) for word in tokens.words], bool)[tokens.word]
    words, known = (np.bincount(tokens.document, kind, count) for kind in (is_plain, is_plain & is_known))
    return (words >= 2) & (known == words) & (foreign_words(tokens) == 0)


def marked_foreign(hits: Hits, is_foreign: np.ndarray) -> Hits:
    """The hits in foreign documents get the flag UNREAD, by which later steps know them."""
    return replace(hits, context=hits.context | (UNREAD * is_foreign[hits.document]).astype(np.uint8))
