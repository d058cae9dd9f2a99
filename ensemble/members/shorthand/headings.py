"""A heading supplies the body part that its findings leave out: "EARS: low set"."""

import numpy as np

from ensemble.members.batch import Batch
from ensemble.members.hits import Hits, hits_at, no_hits
from ensemble.members.meaning.encoder import cosines, phrase_vectors, shipped_encoder, unit
from ensemble.members.meaning.names import name_vectors
from ensemble.members.stems import outermost
from ensemble.members.windows import runs
from rysann.arrays import offsets_of, owners, ranges, run_offsets, run_starts
from rysann.text.layout import marks_of, sections

_LONGEST_RUN, _LONGEST_CLAUSE, _LONGEST_HEADING, _LONGEST_BODY = 3, 6, 3, 60  # content words
_NEAREST = 3
_LEAST, _SURE, _GAIN = 0.7, 0.85, 0.05  # cosines; the last is what the heading and the phrase must each add


def heading_hits(batch: Batch) -> Hits:
    tokens, content, index = batch.tokens, batch.content, batch.index
    head, body, stop = content.token.searchsorted(sections(marks_of(tokens)))
    short = (body - head <= _LONGEST_HEADING) & (body > head) & (stop - body <= _LONGEST_BODY)
    head, body, stop = head[short], body[short], stop[short]
    if not len(head):
        return no_hits()
    # Running prose names its own subjects, so only terse clauses are read.
    clauses = run_offsets(content.pauses + content.conjunctions)
    terse = np.diff(clauses).repeat(np.diff(clauses)) <= _LONGEST_CLAUSE
    start, end = runs(content, tokens, _LONGEST_RUN)
    section = np.maximum(body.searchsorted(start, "right") - 1, 0)
    wanted = (start >= body[section]) & (end <= stop[section]) & terse[start]
    wanted &= (owners(clauses)[start] == owners(clauses)[end - 1]) & (
        content.wordy[end] > content.wordy[start]
    )
    offsets, part = ranges(head[section[wanted]], body[section[wanted]])
    known = content.stem[part] >= 0
    start, end, part = start[wanted][owners(offsets)][known], end[wanted][owners(offsets)][known], part[known]
    first, last = content.token[start], content.token[end - 1] + 1

    words, names = shipped_encoder().words(tokens.words), name_vectors(index)
    bounds, inner = ranges(first, last)
    joined = np.insert(tokens.word[inner], bounds[:-1], tokens.word[content.token[part]])
    bounds = offsets_of(last - first + 1)
    name, cosine = names.nearest(phrase_vectors(words, joined, bounds[:-1], bounds[1:]), _NEAREST)
    row, rank = (cosine > _LEAST).nonzero()
    name, cosine, first, last = name[row, rank], cosine[row, rank], first[row], last[row]
    alone = (
        phrase_vectors(words, tokens.word, first, last),
        unit(words[tokens.word[content.token[part[row]]]]),
    )
    gained = cosine - np.maximum(*(cosines(each, names.of(name)) for each in alone)) > _GAIN
    concept, kind = index.take("name.facts", name).T
    order = np.lexsort((name, -cosine, last, first))
    order = order[gained[order] & batch.core.excluded.spares(concept[order])]
    first, last, cosine, name, concept, kind = (c[order] for c in (first, last, cosine, name, concept, kind))
    sure = run_starts(first, last) & (cosine >= _SURE)
    voted = sure & outermost(first, last, sure)
    score = (cosine - 0.6) / 0.4
    return hits_at(
        tokens, first, last, concept, score, voted, name, synonym=kind == 1, loose=kind == 2, headed=1
    )
