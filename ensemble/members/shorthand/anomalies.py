"""Body parts that share a word for a fault: "otic and renal anomalies", "defects of the eye or ear"."""

import re
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from ensemble.members.batch import Batch
from ensemble.members.hits import Hits, RareMatch, hits_at, no_hits
from ensemble.members.windows import tokens_among
from ensemble.vectors.encoder import shipped_encoder
from ensemble.vectors.likeness import Words
from ensemble.vectors.names import name_vectors
from rysann.text.tokens import CONJUNCTION, FUNCTION, PAUSE, SENTENCE, Tokens
from rysann.vocabulary.index import Index

_FAULTS = frozenset(
    """anomaly anomalies abnormality abnormalities malformation malformations defect defects manifestation
    manifestations involvement""".split()  # noqa: SIM905
)
_GENERAL = re.compile(r"\b(abnormal|anomal)\w*", re.IGNORECASE)
_EMPTY = frozenset(["of", "the", "morphology", "system", "tract"])
# In a phrase that reads away from the word for a fault, w is a word and o is "of the".
_ITEM = re.compile("w+")
_LISTS = {
    -1: re.compile("w{1,2}&,?w{1,3}(,w{1,3})*|w{1,2}"),
    1: re.compile("o+(w{1,3}(,o?w{1,3})*,?&o?w{1,2}|w{1,2})"),
}
_REACH, _NEAREST = 20, 6  # tokens, and names
_NEAR, _ALIKE = 0.6, 0.6  # cosines: of a name, and of each of its words

Part = tuple[str, ...]  # its words


def anomaly_hits(batch: Batch) -> Hits:
    """Each part gets the concept that says only that it is abnormal."""
    tokens, index = batch.tokens, batch.index
    parts = [
        (fault, *part)
        for fault in tokens_among(tokens, _FAULTS).nonzero()[0].tolist()
        for side in _LISTS
        for part in _parts(tokens, fault, side)
    ]
    if not parts:
        return no_hits()
    phrases = [tuple(tokens.words[word] for word in tokens.word[start:end]) for *_, start, end in parts]
    best, found = _best_names(index, list(dict.fromkeys(phrases))), dict[tuple[int, int, bool], tuple]()
    for (fault, place, start, end), words in zip(parts, phrases, strict=True):
        if words in best:
            span = min(start, fault), max(end, fault + 1)
            between = (span[1] - span[0] - 1 - len(words)) * (place > 0)
            found.setdefault((fault, place, start < fault), (*span, between, *best[words]))
    if not found:
        return no_hits()
    first, last, skipped, score, name = map(np.array, zip(*found.values(), strict=True))
    concept, kind = index.take("name.facts", name).T
    named = batch.is_named(tokens.start[first], tokens.end[last - 1])
    return hits_at(
        *(tokens, first, last, concept, score, True, name),
        synonym=kind == 1,
        loose=kind == 2,
        skipped=skipped,
        coordinated=skipped > 0,
        rare=RareMatch.ANOMALY,
    )[~named]


def _best_names(index: Index, parts: list[Part]) -> dict[Part, tuple[float, int]]:
    """A score and a name for each part that has a general abnormality. A preferred name wins a tie."""
    queries = shipped_encoder().encode([" ".join([*words, "abnormality"]) for words in parts])
    nearest, cosine = name_vectors(index).nearest(queries, _NEAREST)
    names, best = nearest[cosine >= _NEAR], dict[Part, tuple[float, int]]()
    spellings, kinds = index.strings("name.text", names), index.take("name.facts", names)[:, 1]
    for row, name, spelling, kind in zip(
        (cosine >= _NEAR).nonzero()[0], names, spellings, kinds, strict=True
    ):
        score = _fit(parts[row], spelling) - 0.01 * kind
        if score > best.get(parts[row], (_ALIKE,))[0]:
            best[parts[row]] = score, name
    return best


def _fit(part: Part, name: str) -> float:
    """How alike the least alike word is, if the name only calls something abnormal."""
    if not _GENERAL.search(name):
        return 0
    rest = [word for word in re.findall(r"\w+", _GENERAL.sub("", name).lower()) if word not in _EMPTY]
    if not rest:
        return 0
    alike = _words(part).likeness(_words(tuple(rest)))
    return min(alike.max(axis=0).min(), alike.max(axis=1).min())


@lru_cache(1 << 12)  # The same few parts and names meet again and again.
def _words(spelled: Part) -> Words:
    return Words.of(list(spelled), np.full(len(spelled), -1))


def _parts(tokens: Tokens, fault: int, side: int) -> Iterator[tuple[int, int, int]]:
    """Each item's place in the list, and its tokens: two words, and then the one nearer to the fault."""
    phrase, places = "", []
    for at in range(fault + side, fault + side * _REACH, side):
        right = at + (side < 0)
        if tokens.gap[right] >= SENTENCE:
            break
        if tokens.gap[right] == PAUSE:
            phrase += "," if tokens.text[tokens.end[right - 1]] == "," else "x"
            places.append(at)
        word, flags = tokens.words[tokens.word[at]].lower(), tokens.flags[at]
        phrase += (
            "&" if flags & CONJUNCTION else "o" if word in ("of", "the") else "x" if flags & FUNCTION else "w"
        )
        places.append(at)
    if listed := _LISTS[side].match(phrase):
        for place, item in enumerate(_ITEM.finditer(listed[0])):
            for words in dict.fromkeys([tuple(places[item.start() : item.end()][:size]) for size in (2, 1)]):
                yield place, min(words), max(words) + 1
