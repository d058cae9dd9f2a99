"""Matches that are wrong whichever member makes them: a word taken for an acronym, or for its opposite."""

import re

import numpy as np

from ensemble.features.candidates import Block, Candidates, tabulated
from ensemble.members.spelling import everyday_words, unclear_stems
from ensemble.rules.rule import Graded, Matches
from ensemble.vectors.encoder import shipped_encoder
from rysann.arrays import locate, numbered
from rysann.text.tokens import LONGEST_ACRONYM

# Letters first are quicker to find.
_NON = re.compile(r"[Nn][Oo][Nn](?<!\w...)[-\u2010\u2011 ]?([^\W\d_]{3,})")
_ID_PREFIX = re.compile(r"[:_](?<=[A-Z].)[A-Z]?\d{5,}\b")
_REJECTED = 0.001  # a probability


def everyday_word_as_acronym(matches: Matches) -> np.ndarray:
    """The name WAS does not match "was"."""
    wrong, everyday = np.zeros(len(matches.name), bool), everyday_words()
    begin, stop = matches.index.bounds("name.text", matches.name)
    short = (stop - begin <= LONGEST_ACRONYM + 1).nonzero()[0]
    names, place = numbered(matches.name[short])
    spellings = matches.index.strings("name.text", names)
    is_a_word = np.array([name.isupper() and name.lower() in everyday for name in spellings], bool)[place]
    for row, name in zip(short[is_a_word].tolist(), place[is_a_word].tolist(), strict=True):
        written = matches.tokens.text[matches.start[row] : matches.end[row]]
        wrong[row] = spellings[name] not in written.replace(".", "")
    return wrong


def id_prefix_as_acronym(matches: Matches) -> np.ndarray:
    """The HP of HP:0001250 abbreviates nothing."""
    prefix_ends = [code.start() for code in _ID_PREFIX.finditer(matches.tokens.text)]
    ends_prefix = locate(np.array(prefix_ends, np.int64), matches.end) >= 0
    return ends_prefix & (matches.end - matches.start <= LONGEST_ACRONYM)


def unclear_typo(matches: Matches) -> np.ndarray:
    """A typo is read as neither of two words that it is equally near to, such as hyper- and hypotension."""
    tokens, index, knows = matches.tokens, matches.index, shipped_encoder().knows
    unread = (index.find("stem", tokens.forms["stem"].copy()) < 0).nonzero()[0].tolist()
    typos = [word for word in unread if not knows(tokens.words[word])]
    wrong = np.zeros(len(matches.name), bool)
    if not typos:
        return wrong
    rivals = unclear_stems([tokens.words[word].casefold() for word in typos], index)
    rivals_of = {word: stems for word, stems in zip(typos, rivals, strict=True) if stems}
    if not rivals_of:
        return wrong

    unclear = np.isin(tokens.word, list(rivals_of)).nonzero()[0]
    first, last = (tokens.start[unclear].searchsorted(at) for at in (matches.start, matches.end))
    rows = (first < last).nonzero()[0]
    offsets, words = index.gather("name.words", matches.name[rows])
    stems = index.take("word.stem", words).tolist()
    for row, begin, end in zip(rows, offsets, offsets[1:], strict=False):
        covered = tokens.word[unclear[first[row] : last[row]]].tolist()
        is_the_typo = matches.start[row] == tokens.start[unclear[first[row]]]
        is_the_typo &= matches.end[row] == tokens.end[unclear[first[row]]]
        wrong[row] = is_the_typo or any(rivals_of[word].intersection(stems[begin:end]) for word in covered)
    return wrong


def lost_non(matches: Matches) -> np.ndarray:
    """The text says "non-smoker", and the name says "smoker" with no denial of its own."""
    wrong = np.zeros(len(matches.name), bool)
    denied = list(_NON.finditer(matches.tokens.text))
    if not denied:
        return wrong
    word_starts = np.array([found.start(1) for found in denied])
    nearest = np.minimum(word_starts.searchsorted(matches.start), len(denied) - 1)
    rows = ((matches.start <= word_starts[nearest]) & (word_starts[nearest] < matches.end)).nonzero()[0]
    spellings = matches.spellings(rows)
    for row, spelling, is_denial in zip(rows, spellings, matches.context.are_denials(spellings), strict=True):
        found = denied[nearest[row]]
        leaves_prefix_out = matches.start[row] > found.start()
        has_the_word = re.search(rf"\b{re.escape(found[1][:5])}", spelling, re.IGNORECASE)
        wrong[row] = bool(leaves_prefix_out or has_the_word) and not (is_denial or _NON.search(spelling))
    return wrong


def _misread(candidates: Candidates) -> dict[str, np.ndarray]:
    pool, tokens, spanned = candidates.pool, candidates.tokens, candidates.last > candidates.first
    origin, best = tokens.origins[pool.document[spanned]], candidates.best[spanned]
    places = origin + pool.hits.start[best], origin + pool.hits.end[best]
    matches = Matches(pool.index, pool.setup.context, tokens, *places, candidates.name[spanned])
    wrong = np.zeros(len(pool), bool)
    for misreading in (everyday_word_as_acronym, id_prefix_as_acronym, unclear_typo, lost_non):
        wrong[spanned] |= misreading(matches)
    return {"misread": wrong}


_MISREAD = Block("misread", ("misread",), _misread, bool)


def reject_tools_misreadings(graded: Graded, probability: np.ndarray) -> np.ndarray:
    """A tool does not say which name it matched, so the nearest in meaning is checked."""
    pool = graded.pool
    if not pool.tools:
        return probability
    wrong = tabulated(pool, [_MISREAD])[0][:, 0] & ~pool.built_in & ~pool.is_foreign
    return np.where(wrong, np.minimum(probability, _REJECTED), probability)
