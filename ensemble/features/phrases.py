"""How much of its phrase a concept covers. A phrase is a run of words with no function word or pause."""

import numpy as np

from ensemble.features.candidates import Block, Candidates
from ensemble.vectors.encoder import cosines
from rysann.text.tokens import FUNCTION, NUMBER, PAUSE

_REACH = 6  # tokens on each side of a mention


def _phrases(candidates: Candidates) -> dict[str, np.ndarray]:
    tokens, first, last = candidates.tokens, candidates.first, candidates.last
    is_word = np.append(tokens.flags & (FUNCTION | NUMBER) == 0, False)
    opens = (tokens.gap >= PAUSE) | ~is_word  # where a token does not continue the phrase before it
    opens[1:] |= ~is_word[:-1]
    breaks, phrase_number = opens.nonzero()[0], opens.cumsum() - 1
    begin = np.maximum(breaks[phrase_number[first]], first - _REACH)
    end = np.minimum(breaks[phrase_number[last] + ~opens[last]], last + _REACH)
    end = np.where(last > first, end, begin)

    names, rarity, weights = candidates.name_stems, candidates.stems[1], candidates.running_weight
    phrase = candidates.vectors_of(begin, end)
    fit = np.maximum(cosines(candidates.title_vectors, phrase), cosines(candidates.name_vectors, phrase))
    sentence_ends = tokens.end[tokens.sentence_offsets[1:] - 1].tolist()
    asks = np.array([tokens.text[at : at + 1] == "?" for at in sentence_ends])
    return {
        "dropped_before": candidates.unnamed(names, begin, np.minimum(first, end), rarity),
        "dropped_after": candidates.unnamed(names, last, end, rarity),
        "phrase_fit": fit,
        "phrase_gain": fit - cosines(candidates.mention_vectors, phrase),
        "phrase_share": (weights[last] - weights[first]) / (1 + weights[end] - weights[begin]),
        "ends_phrase": end == last,
        "number_follows": np.append(tokens.flags & NUMBER > 0, False)[end] & (tokens.gap[end] <= PAUSE),
        "asks": asks[tokens.sentence[first]],
    }


_COLUMNS = ("dropped_before", "dropped_after", "phrase_fit", "phrase_gain", "phrase_share", "ends_phrase")
PHRASES = Block("phrases", (*_COLUMNS, "number_follows", "asks"), _phrases)
