"""The vocabulary's words that a word of the text may be a misspelling of.

Character trigram TF/IDF retrieves them, and rapidfuzz checks them. Retrieving words and not whole names
keeps the cost the same for nine million names.
"""

import re
from collections import Counter
from functools import cache
from importlib.resources import files
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA, JaroWinkler, Prefix

from ensemble.vectors.encoder import shipped_encoder
from rysann.arrays import (
    distinct,
    kernel,
    pair_keys,
    run_ranks,
    run_starts,
)
from rysann.text.normal_forms import key_bytes, normal
from rysann.text.normal_forms import stem as stem_of
from rysann.text.tokens import Tokens
from rysann.text.trigrams import trigram_keys
from rysann.vocabulary.index import Index

_RETRIEVED = 6
_RESPELLINGS = 3
_LONGEST_POSTINGS = 3000  # a trigram in more words than this says little, and costs much
_SHARED_ROOT, _LONG_STEM, _SHORT = 6, 7, 8  # letters
_LEAST_KEPT = 5  # letters of a word that a typo must keep; with fewer, it fits too many words
_PREFIX_PAIRS = [("hyper", "hypo"), ("micro", "macro"), ("inter", "intra"), ("endo", "exo"), ("ecto", "endo")]
_OPPOSITES = dict([pair[::-1] for pair in _PREFIX_PAIRS] + _PREFIX_PAIRS)
# A letter or two in these reverses the meaning.
_OPPOSED = re.compile(
    "hyp(?:er|o)|m[ai]cro|int(?:er|ra)|e(?:nd|x|ct)o|a[bd]d|[ae]ff|un|non|dys|[ie][nx]|a(?=[^aeiou])|"
)
# Each word's respellings, as rows of three float64. Texts soon repeat nearly all their words.
_respelled: WeakKeyDictionary[Index, dict[str, bytes]] = WeakKeyDictionary()
_ROW_BYTES, _WORDS_KEPT = 24, 1 << 17


@cache
def everyday_words() -> dict[str, None]:
    """Short words of running text, the commonest first."""
    return dict.fromkeys((files("rysann_models") / "everyday.txt").read_text().split())


def corrected_stems(tokens: Tokens, index: Index) -> np.ndarray:
    """The index's stem for each of the batch's words, or for the word that it is a typo for, or -1."""
    stems = index.find("stem", tokens.forms["stem"].copy())
    unknown = (stems < 0).nonzero()[0]
    owner, meant, _, typo = respellings([tokens.words[word].casefold() for word in unknown.tolist()], index)
    stems[unknown[owner[typo]]] = index.take("word.stem", meant[typo])
    return stems


def unclear_stems(words: list[str], index: Index) -> list[set[int]]:
    """For each word that is one edit from two of the vocabulary's, the stems of all that it resembles.

    Endings do not count. Nor do short stems, which all have close neighbours.
    """
    owner, meant, _, _ = respellings(words, index)
    spellings, stems = index.strings("word.text", meant), index.take("word.stem", meant).tolist()
    resembled: list[set[int]] = [set() for _ in words]
    nearest: list[set[int]] = [set() for _ in words]
    for place, spelling, row in zip(owner.tolist(), spellings, stems, strict=True):
        resembled[place].add(row)
        typed, other = stem_of(normal(words[place])), stem_of(normal(spelling))
        if len(other) >= _LONG_STEM and OSA.distance(typed, other) == 1:
            nearest[place].add(row)
    return [rows if len(rivals) > 1 else set() for rows, rivals in zip(resembled, nearest, strict=True)]


def respellings(words: list[str], index: Index) -> tuple[np.ndarray, ...]:
    """For each word in turn, the vocabulary's words that it resembles, how closely, and if it is a typo."""
    if len(known := _respelled.setdefault(index, {})) > _WORDS_KEPT:
        known = _respelled[index] = {}
    if new := [word for word in dict.fromkeys(words) if word not in known]:
        owner, *columns = _respellings(new, index)
        packed = np.column_stack(columns).tobytes()
        bounds = (owner.searchsorted(np.arange(len(new) + 1)) * _ROW_BYTES).tolist()
        known.update(zip(new, [packed[a:b] for a, b in pairwise(bounds)], strict=True))
    rows = [known[word] for word in words]
    meant, likeness, typo = np.frombuffer(b"".join(rows)).reshape(-1, 3).T
    owner = np.arange(len(words)).repeat([len(row) // _ROW_BYTES for row in rows])
    return owner, meant.astype(np.int64), likeness, typo > 0


def _respellings(words: list[str], index: Index) -> tuple[np.ndarray, ...]:
    places = [place for place, word in enumerate(words) if 4 < len(word) < 40 and word.isalpha()]
    is_real = np.zeros(len(words), bool)
    is_real[places] = [_is_real(words[place]) for place in places]
    # In alphabetical order, one word's postings are still in the processor's cache for the next.
    asked = np.array(sorted(places, key=words.__getitem__), np.int64)
    owner, keys = trigram_keys([words[place] for place in asked.tolist()])
    rows = index.find("trigrams", keys)
    owner, rows = owner[rows >= 0], rows[rows >= 0]
    starts, ends = index.bounds("trigrams", rows)
    owner, starts, ends = (column[ends - starts <= _LONGEST_POSTINGS] for column in (owner, starts, ends))
    count = index.header["arrays"]["word.length"]["length"]
    postings = index.store.read("trigrams", starts, ends)
    lengths = index.store.read("word.length", np.array([0]), np.array([count]))
    bounds = owner.searchsorted(np.arange(len(asked) + 1))
    nearest = _nearest_words(bounds, starts, ends, np.log1p(count / (ends - starts)) ** 2, postings, lengths)
    owner, other = asked[(nearest >= 0).nonzero()[0]], nearest[nearest >= 0]
    short = [place for place in places if len(words[place]) <= _SHORT and not is_real[place]]
    found = distinct(np.append(pair_keys(owner, other), _one_edit_away(words, short, index)))
    owner, other = found >> 32, found & 0xFFFFFFFF
    pairs = [words[place] for place in owner.tolist()], index.strings("word.text", other)
    edits = process.cpdist(*pairs, scorer=OSA.normalized_similarity, dtype=np.float64)
    beginnings = process.cpdist(*pairs, scorer=JaroWinkler.similarity, dtype=np.float64)
    likeness, stem = (edits + beginnings) / 2, index.take("word.stem", other)
    order = np.lexsort((-likeness, owner))
    order = order[(likeness[order] >= 0.78) & (likeness[order] < 1) & (stem[order] >= 0)]
    real = is_real[owner[order]]
    # A real word is no typo, but it may be another form of the vocabulary's word.
    kept = ~real | (process.cpdist(*pairs, scorer=Prefix.similarity)[order] >= _SHARED_ROOT)
    typo = ~real & run_starts(owner[order])
    typo[typo] = [_is_slip(pairs[0][row], pairs[1][row]) for row in order[typo].tolist()]
    order, typo = order[kept], typo[kept]
    kept = run_ranks(owner[order]) < _RESPELLINGS
    return owner[order[kept]], other[order[kept]], likeness[order[kept]], typo[kept]


def _is_real(word: str) -> bool:
    """The table of vectors lacks some regular forms of words that it has, such as "brewed"."""
    knows = shipped_encoder().knows
    return knows(word) or (word.endswith("ed") and knows(word[:-2] + "ing"))


def _one_edit_away(words: list[str], places: list[int], index: Index) -> np.ndarray:
    """Pairs of a place and the vocabulary's word. A swap or a lost vowel leaves a short word few trigrams."""
    tried = [
        (place, word[:at] + mended)
        for place, word in zip(places, map(words.__getitem__, places), strict=True)
        for at in range(1, len(word) - 1)
        for mended in (word[at + 1] + word[at] + word[at + 2 :], *(vowel + word[at:] for vowel in "aeiouh"))
    ]
    rows = index.find("folded", np.frombuffer(bytearray().join(key_bytes(word) for _, word in tried), "<u8"))
    owner = np.array([place for place, _ in tried], np.int64)
    return pair_keys(owner[rows >= 0], index.take("folded.word", rows[rows >= 0]))


def _is_slip(word: str, meant: str) -> bool:
    if (Counter(word) & Counter(meant)).total() < _LEAST_KEPT:
        return False
    return _is_near(word, meant) or _is_near(normal(word), normal(meant))


def _is_near(word: str, meant: str) -> bool:
    """One edit, or two in a long word, that leave its first letter alone and make no other prefix."""
    if word.endswith("ly") and not meant.endswith("ly"):
        return False
    edits, (own, other) = OSA.distance(word, meant), (_OPPOSED.findall(each)[0] for each in (word, meant))
    if own != other:
        # A broken prefix is mended, unless it is as near to its opposite, as in "hyprtension".
        opposite = _OPPOSITES.get(other, "") + meant[len(other) :]
        if len(own) > 1 or len(other) < 4 or OSA.distance(word, opposite) <= edits:
            return False
    return word[0] == meant[0] and edits <= 1 + (len(meant) > 7)


@kernel
def _nearest_words(
    bounds: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    weights: np.ndarray,
    postings: np.ndarray,
    lengths: np.ndarray,
) -> np.ndarray:
    """For each query, the words with the highest TF/IDF cosine; -1 pads."""
    nearest = np.full((len(bounds) - 1, _RETRIEVED + 1), -1, np.int64)
    dots, cosines = np.zeros(len(lengths), np.float32), np.zeros(_RETRIEVED + 1)
    for query in range(len(nearest)):
        own = 0.0
        for gram in range(bounds[query], bounds[query + 1]):
            own += weights[gram]
            weight = weights[gram]
            for word in postings[starts[gram] : ends[gram]]:
                dots[word] += weight
        for place in range(_RETRIEVED):
            cosines[place] = 0.3 * np.sqrt(own)
        for gram in range(bounds[query], bounds[query + 1]):
            # A word's vector is no shorter than this trigram's part of it, which rules most words out.
            shortest = 0.999 * np.sqrt(weights[gram])
            for word in postings[starts[gram] : ends[gram]]:
                dot, dots[word] = dots[word], 0
                if dot <= shortest * cosines[_RETRIEVED - 1]:
                    continue
                cosine, place = dot / lengths[word], _RETRIEVED
                while place > 0 and cosines[place - 1] < cosine:
                    cosines[place], nearest[query, place] = cosines[place - 1], nearest[query, place - 1]
                    place -= 1
                cosines[place], nearest[query, place] = cosine, word
    return nearest[:, :_RETRIEVED]
