"""The basic score: how alike a question and a concept's best name are, whatever the members said.

Soft TF/IDF is that of Cohen, Ravikumar and Fienberg (2003). The alternative is trigram Dice.
"""

from collections import defaultdict

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import JaroWinkler

from rysann.arrays import distinct, kernel, offsets_of, owners, pair_keys, ranges
from rysann.text.tokens import Tokens
from rysann.vocabulary.index import Index

BASIC_SCORES = ("soft-tfidf", "qgram", "none")
_CLOSE = 0.9
LONGEST_QUESTION = 80  # tokens; in a longer text the mention's sentence stands for it


def contexts(tokens: Tokens, document: np.ndarray, token: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The tokens to compare with, for mentions that start at `token` (-1 for none)."""
    first, last = tokens.document_offsets[document], tokens.document_offsets[document + 1]
    long = ((last - first > LONGEST_QUESTION) & (token >= 0)).nonzero()[0]
    sentence = tokens.sentence[token[long]]
    first[long], last[long] = tokens.sentence_offsets[sentence], tokens.sentence_offsets[sentence + 1]
    return first, last


def soft_tfidf(
    tokens: Tokens, index: Index, first: np.ndarray, last: np.ndarray, concept: np.ndarray
) -> np.ndarray:
    """Three columns: the score, and how much the text covers of any name, and of the preferred one."""
    concepts, own = np.unique(concept, return_inverse=True)
    name_offsets, names = ranges(*index.bounds("concept.names", concepts))
    word_offsets, words = index.gather("name.words", names)
    name_words, words = np.unique(words, return_inverse=True)
    keys, example, spelling = np.unique(tokens.forms["folded"], return_index=True, return_inverse=True)
    rows = index.find("folded", keys)
    counts = np.where(rows < 0, 0, index.take("word.names", index.take("folded.word", np.maximum(rows, 0))))
    text_idf, name_idf = (
        np.log((index.header["names"] + 1) / (n + 0.5))
        for n in (counts, index.take("word.names", name_words))
    )
    close = _close_words(
        [tokens.words[word].casefold() for word in example.tolist()], index.strings("word.text", name_words)
    )
    order = pair_keys(first, last).argsort(kind="stable")
    scores = np.empty((len(order), 3))
    context = (first[order], last[order], own[order], spelling[tokens.word], text_idf)
    scores[order] = _compare(*context, *close, name_offsets, word_offsets, words, name_idf)
    return scores


def qgram(
    tokens: Tokens, index: Index, first: np.ndarray, last: np.ndarray, concept: np.ndarray
) -> np.ndarray:
    def grams(text: str) -> set[str]:
        padded = f"  {' '.join(text.casefold().split())}  "
        return {padded[at : at + 3] for at in range(len(padded) - 2)}

    concepts = distinct(concept)
    offsets, rows = ranges(*index.bounds("concept.names", concepts))
    names = defaultdict(list)
    for number, name in zip(
        concepts[owners(offsets)].tolist(), index.strings("name.text", rows), strict=True
    ):
        names[number].append(grams(name))
    spans = list(zip(first.tolist(), last.tolist(), strict=True))
    texts = {
        (a, b): grams(tokens.text[tokens.start[a] : tokens.end[b - 1]] if b > a else "")
        for a, b in set(spans)
    }
    pairs = zip(map(texts.__getitem__, spans), concept.tolist(), strict=True)
    return np.array(
        [max(2 * len(text & name) / (len(text) + len(name)) for name in names[c]) for text, c in pairs]
    )


def _close_words(ours: list[str], theirs: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each of our words, the close words of theirs, as a ragged array with similarities."""
    left, right = _may_be_close(_letter_sets(ours), _letter_sets(theirs))
    pairs = np.array(ours, object)[left].tolist(), np.array(theirs, object)[right].tolist()
    similarity = process.cpdist(*pairs, scorer=JaroWinkler.similarity, dtype=np.float64)
    close = similarity >= _CLOSE
    return left[close].searchsorted(np.arange(len(ours) + 1)), right[close], similarity[close]


def _letter_sets(words: list[str]) -> np.ndarray:
    """Rows of length, first letter, and the letters as bits."""
    offsets = offsets_of([len(word) for word in words])
    letters = np.frombuffer("".join(words).encode("utf-32-le"), np.uint32).astype(np.int64)
    bits = np.bitwise_or.reduceat(1 << (letters & 31), offsets[:-1])
    return np.stack([np.diff(offsets), letters[offsets[:-1]], bits]).astype(np.int32)


@kernel
def _count_bits(bits: np.int32) -> np.int32:
    bits = np.int32(bits - (bits >> 1 & 0x55555555))
    bits = np.int32((bits & 0x33333333) + (bits >> 2 & 0x33333333))
    return np.int32((bits + (bits >> 4) & 0x0F0F0F0F) * 0x01010101) >> 24


@kernel
def _may_be_close(ours: np.ndarray, theirs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rule out pairs by the letters that they cannot share. The bound is safe, and spares most of them."""
    left, right = [0][:0], [0][:0]
    possible = np.empty(theirs.shape[1], np.bool_)
    for a in range(ours.shape[1]):
        size, initial, bits = ours[0, a], ours[1, a], ours[2, a]
        for b in range(len(possible)):
            other = theirs[0, b]
            shared = min(size - _count_bits(bits & ~theirs[2, b]), other - _count_bits(theirs[2, b] & ~bits))
            # Jaro must reach 0.9, or 5/6 where a common beginning earns Winkler's bonus.
            possible[b] = (
                10 * shared * (size + other) >= (15 if theirs[1, b] == initial else 17) * size * other
            )
        for b in range(len(possible)):
            if possible[b]:
                left.append(a)
                right.append(b)
    return np.array(left), np.array(right)


@kernel
def _compare(
    first: np.ndarray,
    last: np.ndarray,
    own: np.ndarray,
    text: np.ndarray,
    text_idf: np.ndarray,
    close_offsets: np.ndarray,
    close: np.ndarray,
    similarity: np.ndarray,
    name_offsets: np.ndarray,
    word_offsets: np.ndarray,
    words: np.ndarray,
    name_idf: np.ndarray,
) -> np.ndarray:
    scores = np.zeros((len(first), 3))
    counts, name_counts = np.zeros(len(text_idf)), np.zeros(len(name_idf))
    # For each word of the names: the context that it was last paired in, how closely, and with what weight.
    paired, likeness, partner = np.full(len(name_idf), -1), np.zeros(len(name_idf)), np.zeros(len(name_idf))
    context, length = -1, 0.0
    for row in range(len(first)):
        if row == 0 or first[row] != first[row - 1] or last[row] != last[row - 1]:
            context, length = row, 0.0
            for token in range(first[row], last[row]):
                counts[text[token]] += 1
            for token in range(first[row], last[row]):
                word = text[token]
                weight, counts[word] = np.log2(1 + counts[word]) * text_idf[word], 0
                length += weight**2
                for at in range(close_offsets[word], close_offsets[word + 1]):
                    other = close[at]
                    if paired[other] != context or similarity[at] > likeness[other]:
                        paired[other], likeness[other], partner[other] = context, similarity[at], weight
        for name in range(name_offsets[own[row]], name_offsets[own[row] + 1]):
            dot, covered, name_length = 0.0, 0.0, 0.0
            for at in range(word_offsets[name], word_offsets[name + 1]):
                name_counts[words[at]] += 1
            for at in range(word_offsets[name], word_offsets[name + 1]):
                word = words[at]
                weight = name_idf[word] * (1.0 if name_counts[word] == 1 else np.log2(1 + name_counts[word]))
                name_counts[word] = 0
                name_length += weight**2
                if paired[word] == context:
                    dot += weight * partner[word] * likeness[word]
                    covered += weight**2 * likeness[word]
            if dot > 0:
                scores[row, 0] = max(scores[row, 0], min(1.0, dot / np.sqrt(length * name_length)))
                scores[row, 1] = max(scores[row, 1], covered / name_length)
                if name == name_offsets[own[row]]:
                    scores[row, 2] = covered / name_length
    return scores
