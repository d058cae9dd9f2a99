"""Words that share a stem with an unrelated word, as limbic does with limb.

Stored indexes and models hold stems, so the stemmer stays as it is, and matches by stem are checked here.
"""

from weakref import WeakKeyDictionary

import numpy as np

from rysann.arrays import locate, reduce_ranges
from rysann.text.normal_forms import key_bytes
from rysann.text.tokens import Tokens
from rysann.vocabulary.index import Index

_WORDS = """apple candida capitate circular clonic concentric enema evening ferry formal formate generic genu
    globus graves later limbic minority organic pillar portal previa residence several species spinning
    static systemic"""
_KEYS = np.sort(np.frombuffer(b"".join(map(key_bytes, _WORDS.split())), "<u8"))
_in_index: WeakKeyDictionary[Index, tuple[np.ndarray, np.ndarray]] = WeakKeyDictionary()


def only_alike(
    tokens: Tokens, first: np.ndarray, last: np.ndarray, name: np.ndarray, index: Index
) -> np.ndarray:
    """Where either the tokens first:last or the name has such a word, and the other lacks it."""
    if index not in _in_index:
        rows = index.find("folded", _KEYS.copy())
        words = index.take("folded.word", rows[rows >= 0])
        _in_index[index] = np.sort(words), _bits(np.append((rows >= 0).nonzero()[0][words.argsort()], -1))
    known, bits = _in_index[index]
    offsets, words = index.gather("name.words", name)
    in_name = reduce_ranges(np.bitwise_or, bits[locate(known, words)], offsets[:-1], offsets[1:])
    in_text = _bits(locate(_KEYS, tokens.forms["folded"]))[tokens.word]
    return in_name != reduce_ranges(np.bitwise_or, in_text, first, last)


def _bits(places: np.ndarray) -> np.ndarray:
    return (1 << places + 1) >> 1
