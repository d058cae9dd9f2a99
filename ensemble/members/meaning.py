"""Concepts by meaning: the names whose vectors lie nearest to those of phrases and of whole sentences."""

import numpy as np

from ensemble.members.batch import Batch
from ensemble.members.hits import Hits, hits_at
from ensemble.members.protocol import Matcher
from ensemble.members.stems import outermost
from ensemble.members.whole_terms.searches import by_meaning
from ensemble.members.windows import runs
from ensemble.vectors.encoder import phrase_vectors, shipped_encoder
from ensemble.vectors.names import name_vectors
from rysann.arrays import (
    extend_key,
    interned,
    kernel,
    lexsort,
    locate,
    offsets_of,
    owners,
    pair_keys,
    phrase_keys,
    ranges,
    row_keys,
    run_offsets,
    run_starts,
)
from rysann.text.tokens import CONJUNCTION, FUNCTION, GLUED, PAUSE, STOP, Tokens
from rysann.vocabulary.index import Index

_LONGEST_RUN, _LONGEST_CHUNK, _LONGEST_SENTENCE = 3, 7, 40  # content words
_NEAREST, _FURTHER = 5, 30  # names
_SYNONYM = 0.72  # a cosine
_LONGEST_MENTION = 12  # tokens
_WHOLE, _LEAST, _SURE = 0.5, 0.6, 0.88  # cosines: for a phrase before it is trimmed, a candidate, and a vote


def meaning_hits(batch: Batch) -> Hits:
    tokens, index = batch.tokens, batch.index
    words, names = shipped_encoder().words(tokens.words), name_vectors(index)
    spelled = _spelled_names(batch)
    first, last = _phrases(batch, *spelled[:2])
    # Texts repeat themselves, and the search is the costly part.
    boundary, stop = tokens.gap != GLUED, tokens.flags & STOP > 0
    manner = (boundary[:-1] + 2 * boundary[1:] + 4 * stop).astype(np.uint64)
    one, same = interned(phrase_keys(extend_key(row_keys(words)[tokens.word], manner), first, last))
    queries = phrase_vectors(words, tokens.word, first[one], last[one])
    phrase, name = _nearest_names(index, queries, last[one] - first[one] == 1)
    own = one[phrase]
    start, end, cosine = _trimmed(words, tokens.word, boundary, stop, first[own], last[own], names.of(name))
    kept = (cosine > _LEAST).nonzero()[0]
    bounds = phrase[kept].searchsorted(np.arange(len(one) + 1))
    offsets, rows = ranges(bounds[same], bounds[same + 1])
    rows, first = kept[rows], first[owners(offsets)]
    found = (first + start[rows], first + end[rows], cosine[rows], name[rows])
    single = ~_joins_names(tokens, *found[:2], *spelled[:2])
    first, last, cosine, name = (np.concatenate([a[single], b]) for a, b in zip(found, spelled, strict=True))
    concept, kind = index.take("name.facts", name).T
    order = lexsort((name, -cosine, concept, last - first, first))
    order = order[run_starts(first[order], last[order], concept[order])]
    first, last, cosine, name, concept, kind = (
        column[order] for column in (first, last, cosine, name, concept, kind)
    )
    spans = run_offsets(first, last)
    sure = (cosine >= _SURE) & (cosine == np.maximum.reduceat(cosine, spans[:-1]).repeat(np.diff(spans)))
    voted = sure & outermost(first, last, sure)
    score = (cosine - _LEAST) / (1 - _LEAST)
    return hits_at(tokens, first, last, concept, score, voted, name, synonym=kind == 1, loose=kind == 2)


def _nearest_names(index: Index, queries: np.ndarray, is_word: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a query and a name, in order of query.

    The names nearest to "bleeding" all hold that word, so a word also looks further for names of one word.
    """
    names = name_vectors(index)
    query, name = names.near(queries, _NEAREST, _WHOLE)
    may_have_more = np.bincount(query, minlength=len(queries)) == _NEAREST
    words = (is_word & may_have_more).nonzero()[0]
    word, synonym = names.near(queries[words], _FURTHER, _SYNONYM)
    begin, end = index.bounds("name.words", synonym)
    query, name = np.append(query, words[word[end - begin == 1]]), np.append(name, synonym[end - begin == 1])
    order = query.argsort(kind="stable")
    return query[order], name[order]


def _joins_names(
    tokens: Tokens, first: np.ndarray, last: np.ndarray, named_first: np.ndarray, named_last: np.ndarray
) -> np.ndarray:
    """Which phrases are a list of names: "glucose or creatinine" is no ratio of the two."""
    opens, closes = np.zeros((2, len(tokens) + 1), bool)
    opens[named_first], closes[named_last] = True, True
    joins = offsets_of(tokens.flags & CONJUNCTION > 0)
    return (joins[last] > joins[first]) & opens[first] & closes[last]


def _spelled_names(batch: Batch) -> tuple[np.ndarray, ...]:
    """First and last tokens, cosines and names. A phrase that spells a name needs no search for it."""
    (spotted, outcome), tokens = batch.analysis, batch.tokens
    own = outcome.first < spotted.tokens.document_offsets[len(batch.documents)]
    first = tokens.start.searchsorted(spotted.tokens.start[outcome.first[own]])
    last = tokens.end.searchsorted(spotted.tokens.end[outcome.last[own] - 1], "right")
    kept = last > first
    return first[kept], last[kept], np.ones(kept.sum()), spotted.readings.name[outcome.chosen[own]][kept]


def _phrases(batch: Batch, named_first: np.ndarray, named_last: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Short runs of content words, the chunks between stop words, and sentences; none splits a name."""
    tokens, content = batch.tokens, batch.content
    start, end = runs(content, tokens, _LONGEST_RUN)
    unbroken = (content.pauses[end - 1] == content.pauses[start]) & (
        content.conjunctions[end - 1] == content.conjunctions[start]
    )
    # A word that is in no name is sought alone, and with its whole chunk.
    unbroken &= (content.unknown[end] == content.unknown[start]) | (end - start == 1)
    # A run that starts or ends with a word such as "within" finds little that a shorter one does not.
    is_function_word = tokens.flags[content.token] & FUNCTION > 0
    unbroken &= ~(is_function_word[start] | is_function_word[end - 1]) | (end - start == 1)
    apart = np.diff(content.token, prepend=-2) > 1
    chunks = np.append((apart | (tokens.gap[content.token] >= PAUSE)).nonzero()[0], len(content))
    chunk, sentences = np.diff(chunks) <= _LONGEST_CHUNK, run_offsets(content.reach)
    sentence = np.diff(sentences) <= _LONGEST_SENTENCE
    start = np.concatenate([start[unbroken], chunks[:-1][chunk], sentences[:-1][sentence]])
    end = np.concatenate([end[unbroken], chunks[1:][chunk], sentences[1:][sentence]])
    first, last = content.token[start], content.token[end - 1] + 1
    within = np.zeros(len(tokens) + 1, bool)
    within[ranges(named_first + 1, named_last)[1]] = True
    named = locate(np.sort(pair_keys(named_first, named_last)), pair_keys(first, last)) >= 0
    whole = np.arange(len(first)) >= len(first) - sentence.sum()
    wanted = (content.wordy[end] > content.wordy[start]) & (whole | ~(within[first] | within[last] | named))
    return first[wanted], last[wanted]


@kernel
def _trimmed(
    vectors: np.ndarray,
    word: np.ndarray,
    boundary: np.ndarray,
    stop: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
    names: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Start and end, within each phrase, of the words that lie nearest to its name, and that cosine.

    Where no words reach _LEAST, the cosine is just that.
    """
    start, end, cosine = np.zeros(len(first), np.int64), np.zeros(len(first), np.int64), np.empty(len(first))
    longest = 0
    for row in range(len(first)):
        longest = max(longest, last[row] - first[row])
    squares, dots = np.empty((longest, _LONGEST_MENTION)), np.zeros(longest + 1)
    total = np.empty(vectors.shape[1], np.int32)
    for row in range(len(first)):
        begin, size = first[row], last[row] - first[row]
        if row == 0 or begin != first[row - 1] or last[row] != last[row - 1]:
            _measure(vectors, word, boundary, stop, begin, last[row], total, squares)
        own = np.int32(0)
        for column in range(len(total)):
            own = np.int32(own + np.int32(names[row, column]) * np.int32(names[row, column]))
        for at in range(size):
            dot, vector = np.int32(0), np.uint32(word[begin + at])
            for column in range(len(total)):
                dot = np.int32(dot + vectors[vector, column] * np.int32(names[row, column]))
            dots[at + 1] = dots[at] + dot
        best = _LEAST
        for a in range(size):
            for b in range(a + 1, min(size, a + _LONGEST_MENTION) + 1):
                rise, square = dots[b] - dots[a], squares[a, b - a - 1] * own
                # Squares are quicker to compare, and rule out nearly all.
                if rise * abs(rise) > 0.999 * best * best * square > 0:
                    near = min(1.0, rise / np.sqrt(square + 1e-9))
                    if near > best:
                        best, start[row], end[row] = near, a, b
        cosine[row] = best
    return start, end, cosine


@kernel
def _measure(
    vectors: np.ndarray,
    word: np.ndarray,
    boundary: np.ndarray,
    stop: np.ndarray,
    first: int,
    last: int,
    total: np.ndarray,
    squares: np.ndarray,
) -> None:
    """The squared length of each run of a phrase's words, by start and size; 0 if it cannot be a mention."""
    for start in range(first, last):
        opens = boundary[start] and not stop[start]
        for column in range(len(total)):
            total[column] = 0
        for token in range(start, min(last, start + _LONGEST_MENTION)):
            square, vector = np.int64(0), np.uint32(word[token])
            for column in range(len(total) if opens else 0):
                total[column] += vectors[vector, column]
                square += np.int64(total[column]) * np.int64(total[column])
            squares[start - first, token - start] = square if boundary[token + 1] and not stop[token] else 0


MEMBER = Matcher(find=meaning_hits, find_whole=by_meaning, floor=0.0)
