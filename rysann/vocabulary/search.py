"""Search as you type."""

from bisect import bisect_left

import numpy as np
from rapidfuzz import fuzz, process, utils

from rysann.arrays import distinct, owners
from rysann.text.tokens import STOP, tokenize
from rysann.vocabulary.index import Index

_COMPLETIONS = 300
_NAMES_READ = 50_000
_NAMES_RANKED = 400


def search(index: Index, query: str, limit: int) -> list[int]:
    """The concepts whose names hold the most of the query's words; among those, the most alike first."""
    tokens = tokenize([query])
    if not len(tokens):
        return []
    stems = index.find("stem", tokens.keys("stem"))
    wanted = [stems[token : token + 1] for token in range(len(tokens) - 1) if not tokens.flags[token] & STOP]
    wanted.append(np.append(stems[-1:], _completions(index, tokens.words[tokens.word[-1]].casefold())))
    wanted = [distinct(choices[choices >= 0]) for choices in wanted if (choices >= 0).any()]
    if not wanted:
        return []
    # Postings are in order of name length, so a cut loses only long names.
    rarest = min(wanted, key=lambda choices: index.take("stem.concepts", choices).sum())
    names = distinct(index.gather("stem.names", rarest, max(_NAMES_READ // len(rarest), 1))[1])
    offsets, words = index.gather("name.words", names)
    name, stem = owners(offsets), index.take("word.stem", words)
    found = sum(np.bincount(name, np.isin(stem, choices), len(names)) > 0 for choices in wanted)
    letters = np.subtract(*index.bounds("name.text", names)[::-1])
    best = np.lexsort((letters, -np.asarray(found)))[:_NAMES_RANKED]
    texts = index.strings("name.text", names[best])
    alike = process.cdist([query], texts, scorer=fuzz.token_sort_ratio, processor=utils.default_process)[0]
    concept, kind = index.take("name.facts", names[best]).T
    return list(dict.fromkeys(concept[np.lexsort((kind, -alike, -np.asarray(found)[best]))].tolist()))[:limit]


def _completions(index: Index, beginning: str) -> np.ndarray:
    def word_at(place: int) -> str:
        return index.strings("word.text", index.take("word.alphabetical", np.array([place])))[0]

    places = range(index.header["arrays"]["word.alphabetical"]["length"])
    first, last = (bisect_left(places, bound, key=word_at) for bound in (beginning, beginning + "\uffff"))
    words = index.take("word.alphabetical", np.arange(first, last))
    return index.take(
        "word.stem", words[(-index.take("word.names", words)).argsort(kind="stable")[:_COMPLETIONS]]
    )
