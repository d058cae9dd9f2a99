"""What a combiner knows about a candidate, beside the members' scores. None of it depends on labels."""

from collections.abc import Callable, Iterator

import numpy as np

from ensemble.fusion.features import basic_score
from ensemble.fusion.features.lexical import WORDING, wording_columns
from ensemble.fusion.features.spans import ENCLOSURE, SURROUNDINGS, surroundings
from ensemble.fusion.mentions import hit_quality
from ensemble.fusion.pool import Pool
from ensemble.members.hits import DETAILS
from rysann.arrays import offsets_of, owners, pair_keys, ranges, reduce_ranges, run_ranks, run_starts
from rysann.documents import batches
from rysann.text.tokens import Tokens, tokenize
from rysann.vocabulary.index import Index

MATCHERS = ("rysann", "stems", "fuzzy")
CONCEPT_FEATURES = ("names", "degree", "children", "defined", "age", "title_words")
SIMILARITIES = ("basic", "name_covered", "title_covered")
FEATURES = (
    *(f"{member}_{what}" for member in MATCHERS for what in ("score", "vote")),
    *(
        "tool_share",
        "tool_count",
        "tool_backing",
        "tool_backers",
        "core_ran",
        "quality",
        "mentions",
        "spellings",
        "least_inside",
        "claimed",
        "best_lead",
    ),
    *DETAILS,
    *SURROUNDINGS,
    *WORDING,
    *("name_words", "position", "first_sentence"),
    *("parent_quality", "child_quality", "sibling_quality", "rank"),
    *CONCEPT_FEATURES,
)


def features(pool: Pool) -> np.ndarray:
    return tabulated(pool, "features", _features)


def similarities(pool: Pool, measure: str) -> np.ndarray:
    """The columns SIMILARITIES. Only soft TF/IDF fills more than the first."""
    if measure == "none":
        return np.zeros((len(pool), len(SIMILARITIES)), np.float32)

    def compute(part: Pool, tokens: Tokens) -> np.ndarray:
        best = best_hits(part)
        token = np.where(part.hits.start[best] < 0, -1, token_spans(part, tokens, best)[0])
        arguments = (tokens, part.index, *basic_score.contexts(tokens, part.document, token), part.concept)
        if measure == "qgram":
            return np.pad(basic_score.qgram(*arguments)[:, None], ((0, 0), (0, 2)))
        return basic_score.soft_tfidf(*arguments)

    return tabulated(pool, measure, compute)


def best_hits(pool: Pool) -> np.ndarray:
    quality = hit_quality(pool)
    best = (quality == np.maximum.reduceat(quality, pool.offsets[:-1])[pool.candidate]).nonzero()[0]
    return best[run_starts(pool.candidate[best])]


def token_spans(pool: Pool, tokens: Tokens, hit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The tokens that hits touch, kept inside their documents; an empty range for a hit with no span."""
    document, start = pool.hits.document[hit], pool.hits.start[hit]
    origin, bounds = tokens.origins[document], tokens.document_offsets
    first = np.minimum(
        tokens.end.searchsorted(origin + start, "right"),
        np.maximum(bounds[document + 1] - 1, bounds[document]),
    )
    return first, np.where(
        start < 0, first, np.maximum(first, tokens.start.searchsorted(origin + pool.hits.end[hit]))
    )


def concept_features(index: Index, concept: np.ndarray) -> np.ndarray:
    """Vocabularies mostly number their concepts as they add them, and add the common ones first."""
    start, end = index.bounds("name.words", index.bounds("concept.names", concept)[0])
    return np.column_stack(
        [np.log1p(index.take("concept.facts", concept)), concept / index.header["concepts"], end - start]
    )


def tabulated(pool: Pool, name: str, compute: Callable[[Pool, Tokens], np.ndarray]) -> np.ndarray:
    if name not in pool.tables:
        # The extra text gives every array a last token to point at, also after an empty document.
        parts = [compute(part, tokenize([*(d.text for d in part.documents), "end"])) for part in _parts(pool)]
        table = np.concatenate(parts)
        pool.tables[name] = table.astype(np.float32) if table.dtype.kind == "f" else table
    return pool.tables[name]


def _parts(pool: Pool) -> Iterator[Pool]:
    bounds = offsets_of([len(batch) for batch in batches(pool.documents)])
    if len(bounds) <= 2:
        yield pool
        return
    for start, end in zip(bounds, bounds[1:], strict=False):
        yield pool.subset(np.arange(start, end))


def _features(pool: Pool, tokens: Tokens) -> np.ndarray:
    if not len(pool):
        return np.zeros((0, len(FEATURES)), np.float32)
    hits, quality, best = pool.hits, hit_quality(pool), best_hits(pool)
    start, end = (tokens.origins[hits.document] + column for column in (hits.start, hits.end))
    solid = pool.hits_by("rysann") | (
        pool.hits_by("stems") & (hits.details[:, DETAILS.index("skipped")] == 0)
    )
    around = np.zeros((len(hits), len(SURROUNDINGS)), np.float32)
    spanned = (hits.start >= 0).nonzero()[0]
    around[spanned] = surroundings(
        start[spanned], end[spanned], hits.concept[spanned], quality[spanned], solid[spanned]
    )

    if pool.setup.nested:
        around[:, [SURROUNDINGS.index(name) for name in ENCLOSURE]] = 0

    strong = (quality >= quality[best][pool.candidate] - 0.15) & (
        hits.member == hits.member[best][pool.candidate]
    )
    first, last = token_spans(pool, tokens, best)
    place = np.minimum.reduceat(np.where(strong, hits.start, 1 << 40), pool.offsets[:-1])
    names = np.sort(pair_keys(pool.candidate, hits.name + 1)[solid])
    columns = {
        **_member_columns(pool),
        "quality": quality[best],
        "mentions": np.log(np.add.reduceat(strong, pool.offsets[:-1], dtype=float)),
        "spellings": np.bincount(names[run_starts(names)] >> 32, minlength=len(pool)),
        "least_inside": np.minimum.reduceat(
            np.where(strong, around[:, SURROUNDINGS.index("inside")], 2), pool.offsets[:-1]
        ),
        "claimed": _claimed(pool, tokens, first, last),
        "best_lead": np.maximum.reduceat(around[:, SURROUNDINGS.index("lead")], pool.offsets[:-1]),
        **dict(zip(DETAILS, hits.details[best].T, strict=True)),
        **dict(zip(SURROUNDINGS, around[best].T, strict=True)),
        **wording_columns(pool, tokens, first, last),
        "name_words": np.where(
            hits.name[best] < 0,
            0,
            -np.subtract(*pool.index.bounds("name.words", np.maximum(hits.name[best], 0))),
        ),
        "position": place / np.diff(tokens.origins)[pool.document],
        "first_sentence": tokens.sentence[
            tokens.end.searchsorted(tokens.origins[pool.document] + place, "right")
        ]
        == tokens.sentence[tokens.document_offsets[pool.document]],
        **_kin_columns(pool, quality[best]),
        **dict(zip(CONCEPT_FEATURES, concept_features(pool.index, pool.concept).T, strict=True)),
    }
    # Tools look names up too, so they add nothing on a name that the core read and chose to leave out.
    news = (columns["rysann_vote"] > 0) | (columns["rysann_score"] == 0) | (columns["claimed"] > 0)
    columns["tool_backing"] = columns["tool_share"] * news
    columns["tool_backers"] = columns["tool_backing"] * len(pool.tools)
    table = np.empty((len(FEATURES), len(pool)), np.float32)
    for row, name in enumerate(FEATURES):
        table[row] = columns[name]
    return table.T


def _member_columns(pool: Pool) -> dict[str, np.ndarray | float]:
    columns: dict[str, np.ndarray | float] = {
        "core_ran": "rysann" in pool.members,
        "tool_count": len(pool.tools),
    }
    for name in MATCHERS:
        place = pool.members.index(name) if name in pool.members else None
        columns[f"{name}_score"] = 0 if place is None else np.maximum(pool.scores[:, place], 0)
        columns[f"{name}_vote"] = 0 if place is None else pool.votes[:, place]
    tools = [pool.members.index(name) for name in pool.tools]
    columns["tool_share"] = pool.votes[:, tools].mean(axis=1) if tools else 0
    return columns


def _claimed(pool: Pool, tokens: Tokens, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """The share of a span's words that the core gave to other concepts."""
    if "rysann" not in pool.members:
        return np.zeros(len(pool))
    taken = np.zeros(len(tokens), int)
    taken[ranges(*token_spans(pool, tokens, (pool.hits_by("rysann") & pool.hits.voted).nonzero()[0]))[1]] = 1
    share = reduce_ranges(np.add, taken, first, last) / np.maximum(last - first, 1)
    return share * ~pool.votes[:, pool.members.index("rysann")]


def _kin_columns(pool: Pool, quality: np.ndarray) -> dict[str, np.ndarray]:
    """The best evidence for a candidate's parents, children and siblings in its document."""
    offsets, parent = pool.index.gather("parents", pool.concept)
    child = owners(offsets)
    row = pool.rows(pool.document[child], parent)
    above, below, beside = np.zeros((3, len(pool)))
    np.maximum.at(above, child[row >= 0], quality[row[row >= 0]])
    np.maximum.at(below, row[row >= 0], quality[child[row >= 0]])
    family = np.unique(pair_keys(pool.document[child], parent), return_inverse=True)[1]
    np.maximum.at(beside, child, np.bincount(family, quality[child])[family] - quality[child])
    order = np.lexsort((-quality, pool.document))
    rank = np.empty(len(pool))
    rank[order] = run_ranks(pool.document[order])
    return {
        "parent_quality": above,
        "child_quality": below,
        "sibling_quality": beside,
        "rank": np.log1p(rank),
    }
