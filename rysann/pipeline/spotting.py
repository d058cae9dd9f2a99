"""Stage 1: find the spans that spell a name (algorithm 1 of the RysannMD paper)."""

from dataclasses import dataclass

import numpy as np

from rysann.arrays import Columns, extend_key, kernel, pair_keys, phrase_keys
from rysann.text.tokens import DOCUMENT, GLUED, NUMBER, NUMERAL, SENTENCE, STOP, SYMBOL, UPPER, Tokens
from rysann.vocabulary import index as entry
from rysann.vocabulary.index import WINDOW, Index

# How a span relates to the name that it matched; each is one bit of `Readings.traits`.
TRAITS = ("synonym", "loose", "rearranged", "inflected", "same_case", "miscased", "acronym", "trivial")
SYNONYM, LOOSE, REARRANGED, INFLECTED, SAME_CASE, MISCASED, ACRONYM, TRIVIAL = (1 << bit for bit in range(8))


@dataclass(frozen=True)
class Readings(Columns):
    """One row for each concept that the tokens first:last may mean, in text order."""

    first: np.ndarray
    last: np.ndarray
    concept: np.ndarray
    name: np.ndarray
    traits: np.ndarray


def spot(tokens: Tokens, index: Index, *, literal: bool) -> Readings:
    """With `literal`, only case may differ, and names have at most four words."""
    words = tokens.keys("normal")
    first = (tokens.gap[:-1] != GLUED).nonzero()[0]
    keys, last = words[first], first + 1
    found = [(first[:0], last[:0], first[:0])]
    # Each round asks the store once, about all the spans that still begin some name.
    while len(first) and not (literal and len(found) > WINDOW):
        rows = index.find("spots", keys)
        known = (rows >= 0).nonzero()[0]
        gap = tokens.gap[last[known]]
        ended, open_ = known[gap != GLUED], known[gap != DOCUMENT]
        found.append((first[ended], last[ended], rows[ended]))
        first, keys, last = first[open_], extend_key(keys[open_], words[last[open_]]), last[open_] + 1
    first, last, rows = (np.concatenate(column) for column in zip(*found, strict=True))
    order = pair_keys(first, last).argsort(kind="stable")
    first, last = first[order], last[order]
    offsets, entries = index.gather("spots", rows[order])
    folded, surface = (
        phrase_keys(tokens.keys(form), first, last).astype(np.int32) for form in ("folded", "surface")
    )
    lengths = tokens.end - tokens.start
    span, row, traits = _best_names(
        first, last, folded, surface, offsets, entries, tokens.gap, tokens.flags, lengths, literal
    )
    return Readings(first[span], last[span], entries[row, entry.CONCEPT], entries[row, entry.NAME], traits)


@kernel
def _best_names(
    first: np.ndarray,
    last: np.ndarray,
    folded: np.ndarray,
    surface: np.ndarray,
    offsets: np.ndarray,
    entries: np.ndarray,
    gaps: np.ndarray,
    flags: np.ndarray,
    lengths: np.ndarray,
    literal: bool,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each span and concept, the name that fits best, and how it fits."""
    spans, rows, traits = (
        np.empty(len(entries), np.int64),
        np.empty(len(entries), np.int64),
        np.empty(len(entries), np.uint8),
    )
    count, best = 0, 0
    for span in range(len(first)):
        widest, letters, seen, meaningful = 0, 0, 0, False
        for token in range(first[span], last[span]):
            widest = max(widest, gaps[token] if token > first[span] else 0)
            letters += 0 if flags[token] & NUMBER else lengths[token]
            seen |= flags[token]
            meaningful |= not flags[token] & (STOP | NUMBER)
        capitals = seen & UPPER > 0 and letters <= 6
        for row in range(offsets[span], offsets[span + 1]):
            name = entries[row, entry.TRAITS]
            inflected = entries[row, entry.FOLDED] != folded[span]
            same_case = entries[row, entry.SURFACE] == surface[span]
            miscased = name & entry.ACRONYM > 0 and not seen & UPPER and not same_case
            if literal:
                if inflected or name & entry.REARRANGED or widest >= SENTENCE:
                    continue
            elif (
                widest > max(SYMBOL, name >> 4)
                or (miscased and (letters <= 3 or inflected or not meaningful))
                or (inflected and last[span] - first[span] == 1 and seen & (NUMBER | NUMERAL))
            ):
                continue
            fit = (
                name & 7
                | INFLECTED * inflected
                | SAME_CASE * same_case
                | MISCASED * miscased
                | ACRONYM * capitals
                | TRIVIAL
                * (
                    not meaningful
                    or (letters < 2 and last[span] - first[span] == 1)
                    or (letters < 3 and not seen & UPPER)
                )
            )
            cost = (
                16 * miscased + 4 * (name & 2) + 4 * (name & 1) + 2 * inflected + (name & 4) // 2 - same_case
            )
            repeat = (
                count > 0
                and spans[count - 1] == span
                and entries[rows[count - 1], entry.CONCEPT] == entries[row, entry.CONCEPT]
            )
            if not repeat:
                count += 1
            if not repeat or cost < best:
                spans[count - 1], rows[count - 1], traits[count - 1], best = span, row, fit, cost
    return spans[:count], rows[:count], traits[:count]
