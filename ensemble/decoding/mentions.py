"""From accepted candidates back to spans of text."""

from itertools import compress, repeat

import numpy as np

from ensemble.decoding.absence import by_language_model, with_absences
from ensemble.members.whole_terms.wordings import LONGEST_TERM
from ensemble.pool import Pool
from rysann.annotator import cards_for, collector_paused, names_for, new_runner_up
from rysann.arrays import (
    is_among,
    kernel,
    lexsort,
    offsets_of,
    owners,
    pair_keys,
    ranges,
    run_offsets,
    run_starts,
)
from rysann.documents import QUALIFIER, Annotation, RunnerUp, annotations_from
from rysann.text.context.reader import context_columns
from rysann.text.item_limits import Mentions, limit_columns
from rysann.vocabulary.combinations import are_combined

_RUNNERS_UP = 3


def voted_mentions(pool: Pool, rows: np.ndarray) -> np.ndarray:
    """One hit for each span with a vote for these candidates, nested and rival spans included."""
    hit = ranges(pool.offsets[rows], pool.offsets[rows + 1])[1]
    hit = hit[pool.hits.voted[hit]]
    hit = hit[lexsort((-pool.quality[hit], -pool.hits.end[hit], -pool.hits.start[hit], pool.candidate[hit]))]
    start, candidate = pool.hits.start[hit], pool.candidate[hit]
    return hit[run_starts(candidate, start, pool.hits.end[hit]) & ((start >= 0) | run_starts(candidate))]


def best_mentions(pool: Pool, rows: np.ndarray) -> np.ndarray:
    """For each candidate its best hit, and its other voted hits that overlap no better one."""
    hit = ranges(pool.offsets[rows], pool.offsets[rows + 1])[1]
    hits = pool.hits
    # A name of several concepts beats a plain one inside it.
    quality = pool.quality[hit] + (hits.voted[hit] & are_combined(pool.index, hits.name[hit]))
    order = lexsort((-quality, pool.candidate[hit]))
    hit, quality = hit[order], quality[order]
    best = run_starts(pool.candidate[hit])
    # Where the core saw the same words and preferred another reading, a weaker member's vote adds no mention.
    voters = pool.hits_by(lambda member: member.decisive)[hit]
    sure = np.zeros(len(pool), bool)
    sure[pool.candidate[hit[voters & hits.voted[hit]]]] = True
    alike = quality >= quality[best][best.cumsum() - 1] - 0.05
    hit = hit[
        best | ((hits.start[hit] >= 0) & np.where(sure[pool.candidate[hit]], voters & hits.voted[hit], alike))
    ]
    return hit[_apart(pool.candidate[hit], hits.start[hit], hits.end[hit])]


@kernel(plain_rows=5_000)
def _apart(candidate: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    size = 0
    for at in end:
        size = max(size, at)
    owner, kept = np.full(size, -1, np.int32), np.ones(len(start), np.bool_)
    for row in range(len(start)):
        for at in range(start[row], end[row]):
            kept[row] &= owner[at] != candidate[row]
        for at in range(start[row], end[row] if kept[row] else 0):
            owner[at] = candidate[row]
    return kept


@collector_paused()
def annotations_at(
    pool: Pool,
    hit: np.ndarray,
    score: np.ndarray,
    own: np.ndarray | None = None,
    *,
    rivals: bool = False,
    whole: np.ndarray | None = None,
    **attributes: np.ndarray | None,
) -> list[Annotation]:
    """`score` and `attributes` are per candidate, and `own` per hit. `rivals` asks for runners-up.

    A mention in one of the `whole` documents spans all of it.
    """
    if not len(hit):
        return []
    hits = pool.hits
    spanless = hits.start[hit] < 0
    hit = hit[
        lexsort((-score[pool.candidate[hit]], -hits.end[hit], hits.start[hit], spanless, hits.document[hit]))
    ]
    candidate, document, start, end = pool.candidate[hit], hits.document[hit], hits.start[hit], hits.end[hit]
    texts = [item.text for item in pool.documents]
    origins = offsets_of([len(text) + 1 for text in texts])
    is_term = np.zeros(len(hit), bool) if whole is None else whole[document]
    read = np.minimum(np.diff(origins)[document] - 1, LONGEST_TERM)
    start, end = np.where(is_term, 0, start), np.where(is_term, read, end)
    starts, ends = ([None if at < 0 else at for at in column.tolist()] for column in (start, end))
    ids, names, types = cards_for(pool.index, hits.concept[hit])
    place = pair_keys(origins[hits.document] + hits.start, np.maximum(hits.end - hits.start, 0))
    matched = names_for(pool.index, hits.name[hit])
    reported = _reported(pool, hit, place)
    flags = reported.copy()
    flags[~is_term] |= _context(pool, hit[~is_term], list(compress(matched, (~is_term).tolist())))
    terms = is_term.nonzero()[0].tolist()
    if terms:
        flags[terms] |= pool.setup.context.of_terms(
            [texts[document[at]] for at in terms], [matched[at] or names[at] for at in terms]
        )
    flags = np.where(pool.is_foreign[candidate], reported, flags)
    role = attributes.get("role")
    is_main = np.ones(len(hit), bool) if role is None else role[candidate] != QUALIFIER
    limits = limit_columns(pool.documents, Mentions(document, start, end, is_main, is_term), flags)
    context = context_columns(flags | reported)  # The limits may have lifted a denial, but not a member's.
    context["negated"] = with_absences(pool, candidate, context["negated"])
    places = zip(document.tolist(), starts, ends, strict=True)
    return annotations_from(
        doc_id=[pool.documents[number].id for number in document.tolist()],
        start=starts,
        end=ends,
        text=["" if first is None else texts[number][first:last] for number, first, last in places],
        concept_id=ids,
        score=(score[candidate] if own is None else own[hit]).tolist(),
        name=names,
        types=types,
        matched_name=matched,
        runners_up=_runners_up(pool, hit, place, score) if rivals else repeat(()),
        votes=[tuple(compress(pool.members, row)) for row in pool.votes[candidate].tolist()],
        **context,
        **limits,
        **{name: values[candidate].tolist() for name, values in attributes.items() if values is not None},
    )


def _context(pool: Pool, hit: np.ndarray, matched: list[str]) -> np.ndarray:
    """A loose match may take in a denial that its name lacks, as "no fever" would for fever."""
    if not len(hit):
        return np.zeros(0, np.uint8)
    hits, reader = pool.hits, pool.setup.context
    names = pool.hits_by(lambda member: member.decisive)[hit]
    names[~names] = reader.are_denials(list(compress(matched, (~names).tolist())))
    spans = hits.document[hit], hits.start[hit], hits.end[hit]
    return reader.of_spans(pool.tokens, *spans, names, pool.documents)


def _reported(pool: Pool, hit: np.ndarray, place: np.ndarray) -> np.ndarray:
    """The flags that any member set on these mentions. Many tools write "not negated" without checking."""
    flags = np.where(by_language_model(pool), pool.hits.context, pool.hits.flags)
    if not flags.any():
        return flags[hit]
    rows = np.append(hit, flags.nonzero()[0])
    order = rows[lexsort((place[rows], pool.candidate[rows]))]
    offsets = run_offsets(pool.candidate[order], place[order])
    flags[order] = np.bitwise_or.reduceat(flags[order], offsets[:-1]).repeat(np.diff(offsets))
    return flags[hit]


def _runners_up(
    pool: Pool, hit: np.ndarray, place: np.ndarray, score: np.ndarray
) -> list[tuple[RunnerUp, ...]]:
    """A runner-up's support is its probability here, and its uncertainty the rest."""
    other = ((pool.hits.start >= 0) & (score[pool.candidate] >= 0.01)).nonzero()[0]
    other = other[is_among(place[other], place[hit])]
    other = other[lexsort((pool.candidate[other], -score[pool.candidate[other]], place[other]))]
    other = other[run_starts(place[other], pool.candidate[other])]
    begin = place[other].searchsorted(place[hit])
    offsets, at = ranges(
        begin, np.minimum(place[other].searchsorted(place[hit], "right"), begin + _RUNNERS_UP + 1)
    )
    rival = pool.candidate[other[at]]
    distinct = rival != pool.candidate[hit][owners(offsets)]
    if not distinct.any():
        return [()] * len(hit)
    bounds, rival = offsets_of(distinct)[offsets].tolist(), rival[distinct]
    ids, names, _ = cards_for(pool.index, pool.concept[rival])
    columns = (ids, names, score[rival].tolist(), (1 - score[rival]).tolist())
    flat = tuple(map(new_runner_up, zip(*columns, strict=True)))
    return [flat[a:b] for a, b in zip(bounds, bounds[1:], strict=False)]
