"""The relation graph and the title n-grams, from which depth-2 lexicons are worked out on demand."""

import numpy as np
import polars as pl

from rysann.arrays import distinct, extend_key, kernel, offsets_of, owners, pair_keys, ranges, run_starts
from rysann.text.normal_forms import key_bytes
from rysann.vocabulary import layout
from rysann.vocabulary.index import LEXICON_NEIGHBOURS, LEXICON_STEMS, WINDOW
from rysann.vocabulary.word_tables import Words


def relation_tables(
    concepts: pl.DataFrame, relations: pl.DataFrame, words: Words, name_offsets: np.ndarray
) -> layout.Arrays:
    count = len(concepts)
    relations = relations.filter(pl.col("concept") != pl.col("other"))
    upward = relations.filter("is_parent")
    parents = distinct(pair_keys(upward["concept"].to_numpy(), upward["other"].to_numpy()))
    yield from layout.grouped("parents", parents >> 32, parents.astype(np.int32), count)
    offsets, neighbours = _graph(relations["concept"].to_numpy(), relations["other"].to_numpy(), count)
    del relations, upward
    yield from layout.ragged("neighbours", offsets, neighbours)
    degree = np.diff(offsets)
    children = np.bincount(parents.astype(np.int32), minlength=count)
    defined = (concepts["definition"] != "").to_numpy()
    yield (
        "concept.facts",
        np.column_stack([np.diff(name_offsets), degree, children, defined]).astype(np.int32),
    )
    stem_offsets, stem = words.content()
    yield "concept.lexicon", _short_lexicons(offsets, neighbours, name_offsets, stem_offsets, stem)
    # A title counts in its own lexicon, in its neighbours', and once for each walk of two steps.
    reach = offsets_of(degree[neighbours])[offsets]
    yield from _title_ngrams(words, name_offsets[:-1], 1.0 + degree + np.diff(reach))


def _graph(concept: np.ndarray, other: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    edges = distinct(pair_keys(np.minimum(concept, other), np.maximum(concept, other)))
    edges = np.concatenate([edges, pair_keys(edges.astype(np.int32), edges >> 32)])
    edges.sort()
    return edges.searchsorted(np.arange(count + 1) << 32), edges.astype(np.int32)


def _title_ngrams(words: Words, titles: np.ndarray, uses: np.ndarray) -> layout.Arrays:
    """Each concept's title n-grams, and each n-gram's count in all lexicons: |Q| of equation 2."""
    offsets, places = ranges(words.offsets[titles], words.offsets[titles + 1])
    folded = np.frombuffer(b"".join(map(key_bytes, words.text)), "<u8")[words.word[places]]
    title = owners(offsets).astype(np.int32)
    at, keys = np.arange(len(folded)), folded
    all_keys, all_titles = [keys], [title]
    for length in range(1, WINDOW):
        fits = at + length < offsets[title[at] + 1]
        at = at[fits]
        keys = extend_key(keys[fits], folded[at + length])
        all_keys.append(keys)
        all_titles.append(title[at])
    keys, title = np.concatenate(all_keys), np.concatenate(all_titles)
    del all_keys, all_titles, places, folded, at
    order = keys.argsort()
    keys, title = keys[order], title[order]
    del order
    starts = run_starts(keys)
    ngram = np.cumsum(starts, dtype=np.int32) - 1
    yield from layout.hash_table("ngrams", keys[starts])
    del keys
    yield "ngrams.total", np.bincount(ngram, uses[title]).astype(np.float64)
    yield from layout.grouped("concept.ngrams", title, ngram[title.argsort(kind="stable")], len(titles))


@kernel
def _short_lexicons(
    offsets: np.ndarray, neighbours: np.ndarray, names: np.ndarray, stem_offsets: np.ndarray, stem: np.ndarray
) -> np.ndarray:
    """For each concept, a few stems of depth 1 and a few neighbours to reach depth 2 by; -1 pads.

    Neighbours with the fewest relations come first: they say the most, and a hub says nothing.
    """
    rows = np.empty((len(offsets) - 1, LEXICON_STEMS + LEXICON_NEIGHBOURS), np.int32)
    closest, degrees = np.empty(LEXICON_STEMS + 1, np.int64), np.empty(LEXICON_STEMS + 1, np.int64)
    for concept in range(len(rows)):
        for column in range(rows.shape[1]):
            rows[concept, column] = -1
        count = 0
        for at in range(offsets[concept], offsets[concept + 1]):
            other = neighbours[at]
            degree, place = offsets[other + 1] - offsets[other], count
            while place > 0 and degrees[place - 1] > degree:
                closest[place], degrees[place] = closest[place - 1], degrees[place - 1]
                place -= 1
            closest[place], degrees[place] = other, degree
            count = min(count + 1, LEXICON_STEMS)
        size = 0
        for step in range(-1, count):
            own = step < 0
            source = concept if own else closest[step]
            if not own and step < LEXICON_NEIGHBOURS:
                rows[concept, LEXICON_STEMS + step] = source
            for at in range(
                stem_offsets[names[source]], stem_offsets[names[source + 1] if own else names[source] + 1]
            ):
                new = size < (LEXICON_STEMS * 2 // 3 if own and count else LEXICON_STEMS)
                for known in range(size):
                    new = new and rows[concept, known] != stem[at]
                if new:
                    rows[concept, size] = stem[at]
                    size += 1
    return rows
