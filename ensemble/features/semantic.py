"""How well a concept's names fit its mention and the text around it, by meaning and by their words.

Nothing here looks beyond the mention's sentence, so an item is judged alike alone and in a paragraph.
"""

from functools import lru_cache

import numpy as np

from ensemble.features.candidates import Block, Candidates
from ensemble.members.hits import DETAILS
from ensemble.members.spelling import everyday_words
from ensemble.vectors.encoder import cosines, phrase_vectors
from rysann.text.tokens import FUNCTION, NUMBER, NUMERAL, PAUSE, SENTENCE, STOP, tokenize
from rysann.vocabulary.index import Index

_COMMONEST = 400
_MISCASED = DETAILS.index("miscased")
_UNITS = ("clause", "sentence")
_AROUND = tuple(
    f"{unit}_{what}" for unit in _UNITS for what in ("fit", "gap", "gain", "share", "before", "after")
)
_UNSAID = tuple(f"{kind}_unsaid{what}" for kind in ("title", "name") for what in ("", "_share", "_most"))


def _meaning(candidates: Candidates) -> dict[str, np.ndarray]:
    tokens, first, last = candidates.tokens, candidates.first, candidates.last
    title, name, mention = candidates.title_vectors, candidates.name_vectors, candidates.mention_vectors
    weights = candidates.running_weight
    weight = weights[last] - weights[first]
    columns = {
        "title_mention": cosines(title, mention),
        "name_mention": cosines(name, mention),
        "title_name": cosines(title, name),
        "mention_weight": np.log1p(weight),
    }
    for unit, least_gap in zip(_UNITS, (PAUSE, SENTENCE), strict=True):
        opens = tokens.gap >= least_gap
        offsets, own = opens.nonzero()[0], opens.cumsum()[first] - 1
        around = phrase_vectors(candidates.words, tokens.word, offsets[:-1], offsets[1:])
        titled = cosines(title, around, other_rows=own)
        fit = np.maximum(titled, cosines(name, around, other_rows=own), dtype=float)
        best = np.full(len(offsets), -1.0)
        np.maximum.at(best, own, fit)
        columns |= {
            f"{unit}_fit": fit,
            f"{unit}_gap": best[own] - fit,
            f"{unit}_gain": titled - cosines(mention, around, other_rows=own) * columns["title_mention"],
            f"{unit}_share": np.minimum(weight / (1 + weights[offsets[own + 1]] - weights[offsets[own]]), 1),
            f"{unit}_before": np.log1p(first - offsets[own]),
            f"{unit}_after": np.log1p(np.maximum(offsets[own + 1] - last, 0)),
        }
    return columns


def _coverage(candidates: Candidates) -> dict[str, np.ndarray | float]:
    """What a name says that the sentence does not, and what the mention says that the name does not."""
    pool, tokens, first, last = candidates.pool, candidates.tokens, candidates.first, candidates.last
    columns: dict[str, np.ndarray | float] = {"breadth": breadth(pool.index), "nested": pool.setup.nested}
    content = candidates.stems[1] * (tokens.flags & STOP == 0)
    for kind, names in (("title", candidates.title_stems), ("name", candidates.name_stems)):
        unsaid, most = names.rarity * ~names.is_said, np.zeros(len(pool))
        np.maximum.at(most, names.candidate, unsaid)
        total = np.bincount(names.candidate, unsaid, len(pool))
        columns |= {
            f"{kind}_unsaid": total,
            f"{kind}_unsaid_share": total / (np.bincount(names.candidate, names.rarity, len(pool)) + 1e-6),
            f"{kind}_unsaid_most": most,
            f"{kind}_unnamed": candidates.unnamed(names, first, last, content),
        }
    bounds, miscased = tokens.document_offsets, pool.hits.details[candidates.best, _MISCASED]
    spelled = pool.hits_by(lambda member: member.leads)[candidates.best] & (miscased == 0)
    columns["whole"] = spelled & (first == bounds[pool.document]) & (last == bounds[pool.document + 1])
    numbers = (tokens.flags & (NUMBER | NUMERAL) > 0).astype(float)
    columns["number_unnamed"] = candidates.unnamed(candidates.name_stems, first, last, numbers)
    return columns


@lru_cache(4)
def breadth(index: Index) -> float:
    """The share of common words that are names. Where it is high, most matches are beside the point."""
    words = tokenize(list(everyday_words())[:_COMMONEST])
    rows = index.find("spots", words.keys("normal")[words.flags & FUNCTION == 0])
    return float(np.greater(*index.bounds("spots", rows[rows >= 0])[::-1]).sum() / len(rows))


MEANING = Block(
    "meaning", ("title_mention", "name_mention", "title_name", "mention_weight", *_AROUND), _meaning
)
_UNNAMED = ("title_unnamed", "name_unnamed", "number_unnamed")
COVERAGE = Block("coverage", (*_UNSAID, *_UNNAMED, "breadth", "nested", "whole"), _coverage)
