"""Finding concepts by name: exactly, or as the name is being typed."""

from bisect import bisect_left

import numpy as np

from rysann.arrays import distinct, owners, phrase_keys
from rysann.text.tokens import STOP, tokenize
from rysann.text.trigrams import trigram_keys
from rysann.vocabulary.index import Index, Spot

_QUERY_WORDS = 32  # of a pasted passage, only the beginning counts
_COMPLETIONS = 300
_SPELLINGS_COMPARED = 500
_NAMES_READ = 50_000
_NAMES_RANKED = 400


def named(index: Index, name: str) -> list[int]:
    """The concepts with this name; those that prefer it come first."""
    tokens = tokenize([name])
    row = index.find("spots", phrase_keys(tokens.keys("normal"), np.array([0]), np.array([len(tokens)])))
    entries = index.gather("spots", row[row >= 0])[1]
    return list(
        dict.fromkeys(entries[(entries[:, Spot.TRAITS] & 7).argsort(kind="stable"), Spot.CONCEPT].tolist())
    )


def search(index: Index, query: str, limit: int) -> list[int]:
    """Concepts of that very name, then those whose names hold most of its words, the most alike first."""
    wanted = _wanted_stems(index, query)
    ranked = _ranked(index, query, wanted, max(_NAMES_RANKED, 4 * limit)) if wanted else []
    return list(dict.fromkeys(named(index, query) + ranked))[:limit]


def _wanted_stems(index: Index, query: str) -> list[np.ndarray]:
    """For each word of the query that leads anywhere, the stems that it may stand for."""
    tokens = tokenize([query])
    stems, wanted = index.find("stem", tokens.keys("stem")), []
    for token in range(min(len(tokens), _QUERY_WORDS)):
        word, choices = tokens.words[tokens.word[token]].casefold(), stems[token : token + 1]
        if token == len(tokens) - 1:
            choices = np.append(choices, _completions(index, word))
        elif tokens.flags[token] & STOP:
            continue
        if (choices < 0).all():
            choices = _corrections(index, word)
        wanted.append(distinct(choices[choices >= 0]))
    return [choices for choices in wanted if len(choices)]


def _ranked(index: Index, query: str, wanted: list[np.ndarray], most: int) -> list[int]:
    from rapidfuzz import fuzz, process, utils

    # Postings are in order of name length, so a cut loses only long names.
    rarest = min(wanted, key=lambda choices: index.take("stem.concepts", choices).sum())
    names = distinct(index.gather("stem.names", rarest, max(_NAMES_READ // len(rarest), 1))[1])
    offsets, words = index.gather("name.words", names)
    name, stem = owners(offsets), index.take("word.stem", words)
    found = np.sum([np.bincount(name, np.isin(stem, each), len(names)) > 0 for each in wanted], axis=0)
    starts, ends = index.bounds("name.text", names)
    best = np.lexsort((ends - starts, -found))[:most]
    texts = index.strings("name.text", names[best])
    alike = process.cdist([query], texts, scorer=fuzz.token_sort_ratio, processor=utils.default_process)[0]
    concept, kind = index.take("name.facts", names[best]).T
    return concept[np.lexsort((kind, -alike, -found[best]))].tolist()


def _completions(index: Index, beginning: str) -> np.ndarray:
    def word_at(place: int) -> str:
        return index.strings("word.text", index.take("word.alphabetical", np.array([place])))[0]

    places = range(index.header["arrays"]["word.alphabetical"]["length"])
    first, last = (bisect_left(places, bound, key=word_at) for bound in (beginning, beginning + "\uffff"))
    words = index.take("word.alphabetical", np.arange(first, last))
    commonest = words[(-index.take("word.names", words)).argsort(kind="stable")[:_COMPLETIONS]]
    return index.take("word.stem", commonest)


def _corrections(index: Index, word: str) -> np.ndarray:
    """The stems of the nearest words: one edit away, or two for a long word."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    if len(word) < 5 or not word.isalpha():
        return np.empty(0, np.int64)
    rows = index.find("trigrams", trigram_keys([word])[1])
    words, shared = np.unique(index.gather("trigrams", rows[rows >= 0])[1], return_counts=True)
    words = words[(-shared).argsort(kind="stable")[:_SPELLINGS_COMPARED]]
    allowed = 1 if len(word) < 8 else 2
    edits = process.cdist([word], index.strings("word.text", words), scorer=OSA.distance)[0]
    return index.take("word.stem", words[edits <= edits.min(initial=allowed)])
