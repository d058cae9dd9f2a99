"""Concepts by meaning: the names whose vectors lie nearest to those of phrases and of whole sentences."""

import numpy as np

from ensemble.members.batch import Batch
from ensemble.members.hits import Hits, hits_at
from ensemble.members.meaning.encoder import phrase_vectors, shipped_encoder
from ensemble.members.meaning.names import name_vectors
from ensemble.members.protocol import Matcher
from ensemble.members.stems import outermost
from ensemble.members.windows import runs
from rysann.arrays import kernel, locate, pair_keys, phrase_keys, ranges, run_offsets, run_starts
from rysann.text.tokens import GLUED, PAUSE, STOP

_LONGEST_RUN, _LONGEST_CHUNK, _LONGEST_SENTENCE = 3, 7, 40  # content words
_NEAREST = 5
_LEAST, _SURE = 0.6, 0.88  # cosines: for a candidate, and for a vote


def meaning_hits(batch: Batch) -> Hits:
    tokens, index = batch.tokens, batch.index
    words, names = shipped_encoder().words(tokens.words), name_vectors(index)
    spelled = _spelled_names(batch)
    first, last = _phrases(batch, *spelled[:2])
    # Forms repeat themselves, and the search is the costly part.
    keys = phrase_keys(tokens.keys("folded"), first, last)
    _, one, same = np.unique(keys, return_index=True, return_inverse=True)
    name, cosine = names.nearest(
        phrase_vectors(words, tokens.word, first[one], last[one]), _NEAREST, least=_LEAST - 0.1
    )
    phrase, rank = (cosine[same] > _LEAST - 0.1).nonzero()
    name = name[same[phrase], rank]
    bounds = (tokens.gap != GLUED, tokens.flags & STOP > 0)
    found = (*_trimmed(words, tokens.word, *bounds, first[phrase], last[phrase], names.of(name)), name)
    first, last, cosine, name = (np.append(a, b) for a, b in zip(found, spelled, strict=True))
    concept, kind = index.take("name.facts", name).T
    order = np.lexsort((name, -cosine, concept, pair_keys(first, last)))
    order = order[run_starts(first[order], last[order], concept[order]) & (cosine[order] > _LEAST)]
    first, last, cosine, name, concept, kind = (
        column[order] for column in (first, last, cosine, name, concept, kind)
    )
    spans = run_offsets(first, last)
    sure = (cosine >= _SURE) & (cosine == np.maximum.reduceat(cosine, spans[:-1]).repeat(np.diff(spans)))
    voted = sure & outermost(first, last, sure)
    score = (cosine - _LEAST) / (1 - _LEAST)
    return hits_at(tokens, first, last, concept, score, voted, name, synonym=kind == 1, loose=kind == 2)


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
    """Each phrase cut down to the words that lie nearest to its name, and that cosine."""
    first, last, cosine = first.copy(), last.copy(), np.zeros(len(first))
    sums, squares, begin, size = np.zeros((1, vectors.shape[1])), np.zeros((1, 1)), -1, 0
    for row in range(len(first)):
        if first[row] != begin or last[row] - begin != size:
            begin, size = first[row], last[row] - first[row]
            sums, squares = np.zeros((size + 1, vectors.shape[1])), np.zeros((size + 1, size + 1))
            for at in range(size):
                for column in range(vectors.shape[1]):
                    sums[at + 1, column] = sums[at, column] + vectors[word[begin + at], column]
        dots, own = np.zeros(size + 1), 0
        for column in range(names.shape[1]):
            own += np.int32(names[row, column]) * np.int32(names[row, column])
        for at in range(size):
            dot, vector = 0, vectors[word[begin + at]]
            for column in range(names.shape[1]):
                dot += vector[column] * np.int32(names[row, column])
            dots[at + 1] = dots[at] + dot
        for a in range(size):
            for b in range(a + 1, min(size, a + 12) + 1):
                if (
                    stop[begin + a]
                    or stop[begin + b - 1]
                    or not (boundary[begin + a] and boundary[begin + b])
                ):
                    continue
                if not squares[a, b]:
                    for column in range(vectors.shape[1]):
                        squares[a, b] += (sums[b, column] - sums[a, column]) ** 2
                near = min(1.0, (dots[b] - dots[a]) / np.sqrt(squares[a, b] * own + 1e-9))
                if near > cosine[row]:
                    cosine[row], first[row], last[row] = near, begin + a, begin + b
    return first, last, cosine


MEMBER = Matcher(find=meaning_hits, floor=0.0)
