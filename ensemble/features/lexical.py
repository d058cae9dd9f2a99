"""Features of the words in and around a candidate's best mention, and of its document."""

import numpy as np

from ensemble.features.candidates import Block, Candidates
from ensemble.pool import Pool
from rysann.arrays import lexsort, offsets_of, reduce_ranges
from rysann.pipeline.lexicons import context_weights
from rysann.text.tokens import CAPITAL, FUNCTION, LINK, PAUSE, STOP, UPPER, Tokens

_COLUMNS = (
    *("words", "letters", "rarity", "top_rarity", "stop_words", "capitals", "context"),
    *("before", "after", "gap_before", "gap_after", "text_words", "found"),
    *("verbal", "participles", "function_words", "plural", "bracketed", "after_link", "before_link"),
)


def _lexical(candidates: Candidates) -> dict[str, np.ndarray]:
    place = candidates.tokens, candidates.first, candidates.last
    return _span_columns(candidates.pool, candidates.stems, *place) | _grammar_columns(*place)


def _total(counts: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    running = offsets_of(counts)
    return running[last] - running[first]


def _span_columns(
    pool: Pool, stems: tuple[np.ndarray, np.ndarray], tokens: Tokens, first: np.ndarray, last: np.ndarray
) -> dict[str, np.ndarray]:
    stop = tokens.flags & STOP > 0
    weight = np.where(stop, 0, stems[1])
    order = lexsort([first])
    context = np.empty(len(pool))
    context[order] = context_weights(
        tokens, pool.index, first[order], last[order], pool.concept[order], stems
    )
    words = np.diff(tokens.document_offsets)[pool.document]
    found = np.bincount(pool.document[pool.votes.mean(axis=1) >= 0.3], minlength=len(pool.documents))
    capital, upper = (_total(tokens.flags & flag > 0, first, last) > 0 for flag in (CAPITAL, UPPER))
    return {
        "words": last - first,
        "letters": _total(tokens.end - tokens.start, first, last),
        "rarity": reduce_ranges(np.add, weight, first, last),
        "top_rarity": reduce_ranges(np.maximum, weight, first, last),
        "stop_words": _total(stop, first, last),
        "capitals": capital + 2 * upper,
        "context": context,
        "before": np.where(tokens.gap[first] < PAUSE, weight[first - 1], -0.1),
        "after": np.where(tokens.gap[last] < PAUSE, weight[np.minimum(last, len(weight) - 1)], -0.1),
        "gap_before": tokens.gap[first],
        "gap_after": tokens.gap[last],
        "text_words": np.log1p(words),
        "found": np.log1p(found[pool.document]),
    }


def _grammar_columns(tokens: Tokens, first: np.ndarray, last: np.ndarray) -> dict[str, np.ndarray]:
    """Endings and small words stand in for parts of speech."""
    endings = [word[-3:].lower() if len(word) > 4 else "" for word in tokens.words]
    verbal = np.array([ending.endswith(("ed", "ing", "ly")) for ending in endings], int)[tokens.word]
    plural = np.array([ending.endswith("s") and ending[-2] not in "siu" for ending in endings])[tokens.word]
    function, link = tokens.flags & (FUNCTION | LINK) == FUNCTION, tokens.flags & LINK > 0
    signs = np.frombuffer(tokens.text.encode("utf-32-le", "surrogatepass"), np.uint32)
    marks = ((signs == ord("(")) | (signs == ord(")")) | (signs == 0)).nonzero()[0]
    opened = np.append(False, signs[marks] == ord("("))[marks.searchsorted(tokens.start[first])]
    spanned = last > first
    return {
        "verbal": verbal[last - 1] * spanned,
        "participles": _total(verbal, first, last),
        "function_words": _total(function, first, last),
        "plural": plural[last - 1] & spanned,
        "bracketed": opened,
        "after_link": link[first - 1] & (tokens.gap[first] < PAUSE),
        "before_link": link[np.minimum(last, len(link) - 1)] & (tokens.gap[last] < PAUSE),
    }


LEXICAL = Block("lexical", _COLUMNS, _lexical)
