"""Abbreviations that a text defines (after Schwartz and Hearst, 2003) or that a user lists."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from rysann.arrays import (
    Columns,
    locate,
    offsets_of,
    phrase_keys,
    ranges,
    reduce_ranges,
    run_starts,
    scramble,
)
from rysann.text.tokens import GLUED, PAUSE, SPACE, UPPER, Tokens

_BRACKETED = re.compile(r"\( ?([^\W_][\w/-]{1,9}) ?[);,]")
_LONGEST_DEFINITION = 12  # tokens


@dataclass(frozen=True)
class Uses(Columns):
    """Tokens first:last abbreviate the tokens long_first:long_last. In text order, without overlaps."""

    first: np.ndarray
    last: np.ndarray
    long_first: np.ndarray
    long_last: np.ndarray
    listed: np.ndarray


_NONE = np.zeros(0, np.int64)
NO_USES = Uses(_NONE, _NONE, _NONE, _NONE, np.zeros(0, bool))


def listing(abbreviations: Mapping[str, str]) -> list[str]:
    """The texts to put after a batch's documents, so that a listed long form has tokens too."""
    return [form for pair in abbreviations.items() for form in pair]


def find_uses(tokens: Tokens, documents: int) -> Uses:
    """Texts past the first `documents` come from `listing`. A text's own definition overrides the list."""
    uses = Uses.join([_defined_uses(tokens, documents), _listed_uses(tokens, documents)])
    if not len(uses):
        return uses
    uses = uses[np.lexsort((uses.listed, -uses.last, uses.first))]
    clear = np.ones(len(uses), bool)
    clear[1:] = uses.first[1:] >= np.maximum.accumulate(uses.last)[:-1]
    return uses[clear]


def spelled_out(tokens: Tokens, uses: Uses, documents: int) -> Tokens:
    """The documents' tokens with each abbreviation replaced by its long form, which keeps the short span."""
    size = tokens.document_offsets[documents]
    if not len(uses) and size == len(tokens):
        return tokens
    source, counts, end = np.arange(size), np.ones(size, np.int64), tokens.end[:size].copy()
    counts[ranges(uses.first, uses.last)[1]] = 0
    # The bracket that follows a long form repeats it, and would only split the phrase.
    counts[uses.first] = np.where(uses.first == uses.long_last, 0, uses.long_last - uses.long_first)
    source[uses.first], end[uses.first] = uses.long_first, tokens.end[uses.last - 1]
    taken, place = ranges(source, source + counts)[1], np.arange(size).repeat(counts)
    gap = np.where(run_starts(place), tokens.gap[place], tokens.gap[taken])
    resumed = uses.last[(uses.first == uses.long_last) & (tokens.gap[uses.last] == PAUSE)]
    gap[offsets_of(counts)[resumed[counts[resumed] > 0]]] = SPACE
    return replace(
        tokens,
        start=tokens.start[place],
        end=end[place],
        gap=np.append(gap, tokens.gap[-1]),
        document=tokens.document[place],
        word=tokens.word[taken],
    )


def _defined_uses(tokens: Tokens, documents: int) -> Uses:
    text = tokens.text
    brackets = [m for m in _BRACKETED.finditer(text, 0, tokens.origins[documents]) if m[1] != m[1].lower()]
    if not brackets:
        return NO_USES
    first = tokens.start.searchsorted([match.start(1) for match in brackets])
    last = tokens.end.searchsorted([match.end(1) for match in brackets], "right")
    real = (last > first) & (tokens.gap[first] == PAUSE)
    first, last = first[real], last[real]
    earliest = np.maximum(first - _LONGEST_DEFINITION, tokens.sentence_offsets[tokens.sentence[first]])
    shorts = [match[1] for match, kept in zip(brackets, real.tolist(), strict=True) if kept]
    windows = zip(shorts, tokens.start[earliest].tolist(), tokens.end[first - 1].tolist(), strict=True)
    starts = np.array([_long_form_start(short, text, a, b) for short, a, b in windows], np.int64)
    long_first = tokens.start.searchsorted(starts)
    entries = Uses(first, last, long_first, first, np.zeros(len(first), bool))
    entries = entries[(starts >= 0) & (long_first < first)]
    return _occurrences(tokens, entries, scramble(tokens.document), tokens.document_offsets[documents])


def _long_form_start(short: str, text: str, start: int, end: int) -> int:
    """Match the short form's characters from the right; its first must begin a word."""
    letters = [letter for letter in short.removesuffix("s").lower() if letter.isalnum()]
    window = text[start:end].lower()
    at = len(window)
    if at != end - start or not letters:
        return -1
    for letter in letters[:0:-1]:
        at = window.rfind(letter, 0, at)
        if at < 0:
            break
    else:
        while (at := window.rfind(letters[0], 0, at)) > 0 and window[at - 1].isalnum():
            pass
    words = window.count(" ", at) + 1
    if at >= 0 and len(window) - at > len(short) + 1 and words <= min(len(letters) + 5, 2 * len(letters)):
        return start + at
    # Initials in another order, as in "myotonic dystrophy (DM)".
    tail = window.split(" ")[-len(letters) :]
    if len(letters) > 1 and sorted(word[:1] for word in tail) == sorted(letters):
        return end - len(" ".join(tail))
    return -1


def _listed_uses(tokens: Tokens, documents: int) -> Uses:
    offsets = tokens.document_offsets[documents:]
    if len(offsets) == 1:
        return NO_USES
    entries = Uses(
        offsets[:-1:2], offsets[1::2], offsets[1::2], offsets[2::2], np.ones(len(offsets) // 2, bool)
    )
    entries = entries[(entries.last > entries.first) & (entries.long_last > entries.long_first)]
    return _occurrences(tokens, entries, np.zeros(len(tokens), np.uint64), offsets[0])


def _occurrences(tokens: Tokens, entries: Uses, scope: np.ndarray, size: int) -> Uses:
    """Where the entries' short forms stand among the first `size` tokens of their scope.

    A short form with capitals is only found with capitals, so that WAS never stands for "was".
    """
    words = tokens.keys("normal") + scope
    entry_keys = phrase_keys(words, entries.first, entries.last)
    order = entry_keys.argsort(kind="stable")
    # Most tokens are ruled out by their spelling, of which there are far fewer.
    spellings = locate(np.sort(tokens.forms["normal"][tokens.word[entries.first]]), tokens.forms["normal"])
    openings = (spellings >= 0)[tokens.word[:size]].nonzero()[0]
    capitals = offsets_of(tokens.flags & UPPER > 0)
    found = [entries[:0]]
    for length in set((entries.last - entries.first).tolist()):
        first = openings[openings + length <= size]
        place = locate(entry_keys[order], phrase_keys(words, first, first + length))
        first, entry = first[place >= 0], entries[order[place[place >= 0]]]
        last = first + length
        whole = (tokens.gap[first] != GLUED) & (tokens.gap[last] != GLUED)
        together = reduce_ranges(np.maximum, tokens.gap, first + 1, last) < PAUSE
        cased = (capitals[last] > capitals[first]) | (capitals[entry.last] == capitals[entry.first])
        found.append(replace(entry, first=first, last=last)[whole & together & cased])
    return Uses.join(found)
