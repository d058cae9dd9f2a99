"""Matches that are wrong whichever member makes them: a word taken for an acronym, and a word's opposite."""

import re
from functools import cache
from importlib.resources import files

import numpy as np

from rysann.text.tokens import LONGEST_ACRONYM
from rysann.vocabulary.index import Index

_NON = re.compile(
    r"[Nn][Oo][Nn](?<!\w...)[-\u2010\u2011 ]?([^\W\d_]{3,})"
)  # letters first are quicker to find
_ID_PREFIX = re.compile(r"[:_](?<=[A-Z].)[A-Z]?\d{5,}\b")
_NEGATIVE = re.compile(r"\b(non|(no|not|never|without|negative|absent|absence|lack)\b)", re.IGNORECASE)
# A typo that is as near to hyper as to hypo, or to micro as to macro.
_TORN = re.compile(r"yp(?<=\b[Hh]..)(?:r|e(?!.?r))\w{4}|cro(?:(?<=\b[Mm]...)|(?<=\b[Mm][^aiu]...))")
_POLAR = re.compile(r"\b(hyper|hypo|m[ai]cro)", re.IGNORECASE)


@cache
def everyday_words() -> dict[str, None]:
    """Short words of running text, the commonest first."""
    return dict.fromkeys((files("rysann_models") / "everyday.txt").read_text().split())


def misread(index: Index, text: str, start: np.ndarray, end: np.ndarray, name: np.ndarray) -> np.ndarray:
    """Which matches of text[start:end] with a name are misreadings. A name of -1 is unknown."""
    wrong, named = np.zeros(len(name), bool), (name >= 0).nonzero()[0]
    short = named[-np.subtract(*index.bounds("name.text", name[named])) <= LONGEST_ACRONYM + 1]
    everyday = everyday_words()
    for row, spelling in zip(short.tolist(), index.strings("name.text", name[short]), strict=True):
        if spelling.isupper() and spelling.lower() in everyday:
            wrong[row] = spelling not in text[start[row] : end[row]].replace(".", "")

    # The HP of HP:0001250 abbreviates nothing.
    if codes := [code.start() for code in _ID_PREFIX.finditer(text)]:
        wrong[named] |= np.isin(end[named], codes) & (end[named] - start[named] <= LONGEST_ACRONYM)

    if torn := [match.start() for match in _TORN.finditer(text)]:
        rows = named[np.searchsorted(torn, start[named]) < np.searchsorted(torn, end[named])]
        for row, spelling in zip(rows, index.strings("name.text", name[rows]), strict=True):
            wrong[row] |= bool(_POLAR.search(spelling))

    if denied := [(match.start(), match.start(1), match[1]) for match in _NON.finditer(text)]:
        prefix, word = np.array([match[:2] for match in denied]).T
        nearest = np.minimum(word.searchsorted(start[named]), len(word) - 1)
        covers = (start[named] <= word[nearest]) & (word[nearest] < end[named])
        rows = named[covers]
        for row, at, spelling in zip(
            rows, nearest[covers], index.strings("name.text", name[rows]), strict=True
        ):
            stem = re.escape(denied[at][2][:5])
            affirmed = start[row] > prefix[at] or re.search(rf"\b{stem}", spelling, re.IGNORECASE)
            wrong[row] |= bool(affirmed) and not _NEGATIVE.search(spelling)
    return wrong
