"""Candidates with their best mentions, and the blocks of columns that describe them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ensemble.pool import Pool
from ensemble.vectors.encoder import cosines, phrase_vectors, shipped_encoder
from ensemble.vectors.names import name_vectors
from rysann.arrays import interned, is_among, kernel, offsets_of, owners, pair_keys, ranges, run_starts
from rysann.pipeline.lexicons import rarity, stem_rows


class NameStems(NamedTuple):
    """The stems of one name for each candidate, as a ragged array. A stop word has the stem -1.

    `is_said` marks the stems that the mention's sentence has.
    """

    offsets: np.ndarray
    candidate: np.ndarray
    stem: np.ndarray
    rarity: np.ndarray
    is_said: np.ndarray


class Candidates:
    """A pool of one batch. Candidate i has its `best` hit at the tokens first[i]:last[i]."""

    def __init__(self, pool: Pool):
        self.pool, self.tokens, quality = pool, pool.tokens, pool.quality
        best = (quality == np.maximum.reduceat(quality, pool.offsets[:-1])[pool.candidate]).nonzero()[0]
        self.best = best[run_starts(pool.candidate[best])]
        self.first, self.last = self.spans(self.best)

    @cached_property
    def title(self) -> np.ndarray:
        """The row of each concept's preferred name."""
        return self.pool.index.bounds("concept.names", self.pool.concept)[0]

    @cached_property
    def name(self) -> np.ndarray:
        """The row of the name that matched. Where a tool did not say, it is the nearest in meaning."""
        name = self.pool.hits.name[self.best].astype(np.int64)
        if len(unsaid := (name < 0).nonzero()[0]):
            offsets, rows = ranges(*self.pool.index.bounds("concept.names", self.pool.concept[unsaid]))
            near = cosines(
                name_vectors(self.pool.index).of(rows), self.mention_vectors[unsaid[owners(offsets)]]
            )
            name[unsaid] = rows[np.lexsort((-near, owners(offsets)))[offsets[:-1]]]
        return name

    @cached_property
    def stems(self) -> tuple[np.ndarray, np.ndarray]:
        return stem_rows(self.tokens, self.pool.index)

    @cached_property
    def title_stems(self) -> NameStems:
        return self._stems_of(self.title)

    @cached_property
    def name_stems(self) -> NameStems:
        return self._stems_of(self.name)

    def _stems_of(self, names: np.ndarray) -> NameStems:
        index, sentence = self.pool.index, self.tokens.sentence
        offsets, words = index.gather("name.words", names)
        candidate, stem = owners(offsets), index.take("word.stem", words)
        said = pair_keys(sentence, self.stems[0] + 1)
        is_said = is_among(pair_keys(sentence[self.first][candidate], stem + 1), said)
        return NameStems(offsets, candidate, stem, rarity(index, np.maximum(stem, 0)) * (stem >= 0), is_said)

    def unnamed(
        self, names: NameStems, first: np.ndarray, last: np.ndarray, weight: np.ndarray
    ) -> np.ndarray:
        """For each candidate, the `weight` of those of the tokens first:last whose stems its name lacks."""
        return _unnamed(first, last, self.stems[0], weight, names.offsets, names.stem)

    @cached_property
    def words(self) -> np.ndarray:
        """A vector for each of the tokens' distinct words."""
        return shipped_encoder().words(self.tokens.words)

    @cached_property
    def running_weight(self) -> np.ndarray:
        """The total length of the vectors of the tokens before each."""
        words = self.words.astype(float)
        return offsets_of(np.sqrt(np.einsum("ij,ij->i", words, words)).astype(np.int64)[self.tokens.word])

    @cached_property
    def title_vectors(self) -> np.ndarray:
        return name_vectors(self.pool.index).of(self.title)

    @cached_property
    def name_vectors(self) -> np.ndarray:
        return name_vectors(self.pool.index).of(self.name)

    @cached_property
    def mention_vectors(self) -> np.ndarray:
        return self.vectors_of(self.first, self.last)

    def vectors_of(self, first: np.ndarray, last: np.ndarray) -> np.ndarray:
        """For runs of tokens. Rivals share theirs, so each distinct run is summed once."""
        one, same = interned(pair_keys(first, last))
        return phrase_vectors(self.words, self.tokens.word, first[one], last[one]).take(same, 0)

    def spans(self, hit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The tokens that hits touch, kept inside their documents; an empty range for a hit with no span."""
        hits, tokens = self.pool.hits, self.tokens
        document, start = hits.document[hit], hits.start[hit]
        origin, bounds = tokens.origins[document], tokens.document_offsets
        first = np.minimum(
            tokens.end.searchsorted(origin + start, "right"),
            np.maximum(bounds[document + 1] - 1, bounds[document]),
        )
        last = np.maximum(first, tokens.start.searchsorted(origin + hits.end[hit]))
        return first, np.where(start < 0, first, last)


@kernel(plain_rows=5_000)
def _unnamed(
    first: np.ndarray,
    last: np.ndarray,
    stem: np.ndarray,
    weight: np.ndarray,
    name_offsets: np.ndarray,
    name_stem: np.ndarray,
) -> np.ndarray:
    totals = np.zeros(len(first))
    for row in range(len(first)):
        for token in range(first[row], last[row]):
            is_named = False
            for word in range(name_offsets[row], name_offsets[row + 1]):
                is_named |= name_stem[word] == stem[token]
            totals[row] += 0.0 if is_named else weight[token]
    return totals


@dataclass(frozen=True)
class Block:
    """Columns that are computed together, and only if a combiner asks for one of them."""

    name: str
    columns: tuple[str, ...]
    compute: Callable[[Candidates], Mapping[str, np.ndarray | float]]
    dtype: type = np.float32


def tabulated(pool: Pool, blocks: Sequence[Block]) -> list[np.ndarray]:
    """A table for each block, with a row for each candidate. Each is computed once for a pool."""
    by_name = {block.name: block for block in blocks}
    names = [block.name for block in blocks]
    return pool.cached_together(names, lambda missing: _computed(pool, [by_name[name] for name in missing]))


def _computed(pool: Pool, blocks: Sequence[Block]) -> list[np.ndarray]:
    tables: list[np.ndarray] = [np.empty((len(block.columns), len(pool)), block.dtype) for block in blocks]
    done = 0
    for part in filter(len, pool.parts()):
        candidates, rows = Candidates(part), slice(done, done + len(part))
        for block, table in zip(blocks, tables, strict=True):
            columns = block.compute(candidates)
            for row, name in enumerate(block.columns):
                table[row, rows] = columns[name]
        done += len(part)
    return [table.T for table in tables]
