"""How a concept fits what stands around its item: the section, the parent, the specimen and the choices."""

import numpy as np

from ensemble.features.candidates import Block, Candidates
from ensemble.members.shorthand.implied_words import heading_of
from ensemble.vectors.encoder import cosines, shipped_encoder
from rysann.arrays import is_among, pair_keys
from rysann.documents import Document
from rysann.pipeline.lexicons import stem_rows
from rysann.text.tokens import tokenize

_LONGEST = 300  # characters of the choices that are read
_PARTS = ("heading", "choices")


def _texts(item: Document) -> tuple[str, str]:
    return heading_of(item), ", ".join(item.choices)[:_LONGEST]


def _surroundings(candidates: Candidates) -> dict[str, np.ndarray | float]:
    pool = candidates.pool
    columns: dict[str, np.ndarray | float] = dict.fromkeys(SURROUNDINGS.columns, 0.0)
    for part, texts in zip(_PARTS, zip(*map(_texts, pool.documents), strict=True), strict=True):
        if not any(texts):
            continue
        vectors = shipped_encoder().encode(texts)
        fit = cosines(candidates.title_vectors, vectors, other_rows=pool.document)
        columns[f"{part}_fit"] = fit
        # What the concept shares with them beyond the mention's own words is what settles its sense.
        columns[f"{part}_gain"] = fit - cosines(candidates.mention_vectors, vectors, other_rows=pool.document)
        columns[f"{part}_supplies"] = _supplied(candidates, texts)
    return columns


def _supplied(candidates: Candidates, texts: tuple[str, ...]) -> np.ndarray:
    """The share of a name's unsaid words, by their rarity, that its document's text in `texts` has."""
    pool, index, tokens = candidates.pool, candidates.pool.index, tokenize(texts)
    names = candidates.name_stems
    row, wanted = names.candidate, pair_keys(pool.document[names.candidate], names.stem + 1)
    is_said = is_among(wanted, pair_keys(candidates.tokens.document, candidates.stems[0] + 1))
    unsaid = names.rarity * ~is_said
    is_supplied = is_among(wanted, pair_keys(tokens.document, stem_rows(tokens, index)[0] + 1))
    return np.bincount(row, unsaid * is_supplied, len(pool)) / (np.bincount(row, unsaid, len(pool)) + 1e-6)


SURROUNDINGS = Block(
    "surroundings",
    tuple(f"{part}_{what}" for part in _PARTS for what in ("fit", "gain", "supplies")),
    _surroundings,
)
