"""Whether an item measures what a mention names, and whether a concept is the test for it."""

from functools import cache, lru_cache

import numpy as np

from ensemble.features.candidates import Block, Candidates
from ensemble.members.shorthand.implied_words import TEST_WORDS
from ensemble.members.windows import tokens_among
from ensemble.vectors.encoder import cosines, shipped_encoder
from rysann.arrays import locate
from rysann.documents import Document
from rysann.text.measures import lone_units
from rysann.text.quantities import VALUE, Quantity, quantities
from rysann.text.tokens import PAUSE, tokenize
from rysann.text.units import read_unit
from rysann.vocabulary.index import Index

_SPECIMENS = frozenset(["serum", "plasma", "blood", "urine", "urinary", "csf"])
_LABORATORY, _NEAR = "laboratory test results", 0.6  # a heading, and a cosine with it
_LONGEST_LABEL = 300  # characters
_REACH = 12  # characters from a mention to its value or unit


def _measured(candidates: Candidates) -> dict[str, np.ndarray]:
    pool, tokens, first = candidates.pool, candidates.tokens, candidates.first
    limits = [_limits(item.text) for item in pool.documents]
    results = [_results(item.text, own) for item, own in zip(pool.documents, limits, strict=True)]
    values = [[each.start for each in own if each.kind == VALUE] for own in limits]
    is_specimen = tokens_among(tokens, _SPECIMENS)
    after_specimen = is_specimen[first - 1] & (tokens.gap[first] < PAUSE)
    is_result = np.array([_is_result(item) for item in pool.documents], bool)[pool.document]
    return {
        "measured": _is_followed(candidates, results) | after_specimen | is_result,
        "its_test": _is_its_test(candidates),
        "limit_follows": _is_followed(candidates, values),
    }


def _is_followed(candidates: Candidates, places: list[list[int]]) -> np.ndarray:
    """`places` has some offsets in each document, in order."""
    pool, tokens = candidates.pool, candidates.tokens
    origins = zip(places, tokens.origins.tolist(), strict=False)
    starts = np.array([origin + start for own, origin in origins for start in own], np.int64)
    end = tokens.end[candidates.last - 1]
    reach = np.minimum(end + _REACH, tokens.origins[pool.document + 1] - 1)
    return starts.searchsorted(end) < starts.searchsorted(reach)


def _limits(text: str) -> list[Quantity]:
    return [each for each in quantities(text) if not each.bare]


def _is_result(item: Document) -> bool:
    return bool(item.specimen) or _is_of_a_result(item.unit) or _is_laboratory(item.section)


def _results(text: str, limits: list[Quantity]) -> list[int]:
    """Their starts. A bare amount may be a dose ("insulin 100 U/mL"), so only limits and lone units count."""
    units = lone_units(text) if len(text) <= _LONGEST_LABEL else ()
    places = [(each.start, each.unit) for each in limits] + [(each.start, each.unit) for each in units]
    return sorted(start for start, unit in places if _is_of_a_result(unit))


def _is_of_a_result(unit: str) -> bool:
    """A concentration, a share or a multiple of a normal limit. A dose has none of these."""
    found = read_unit(unit) if unit else None
    return found is not None and (found.kind.endswith("/volume") or found.code in ("%", "{ULN}", "{LLN}"))


@lru_cache(1 << 8)  # A form's items share a few sections.
def _is_laboratory(section: str) -> bool:
    return bool(section) and cosines(shipped_encoder().encode([section]), _laboratory())[0] >= _NEAR


@cache
def _laboratory() -> np.ndarray:
    return shipped_encoder().encode([_LABORATORY])


def _is_its_test(candidates: Candidates) -> np.ndarray:
    """The preferred name has a word for a test, and the matched name leaves nothing else unsaid."""
    tests, size = _test_stems(candidates.pool.index), len(candidates.pool)
    title, name = candidates.title_stems, candidates.name_stems
    is_test = np.bincount(title.candidate, locate(tests, title.stem) >= 0, size) > 0
    unsaid = ((name.stem >= 0) & ~name.is_said & is_test[name.candidate]).nonzero()[0]
    is_test[name.candidate[unsaid[locate(tests, name.stem[unsaid]) < 0]]] = False
    return is_test


@lru_cache(4)
def _test_stems(index: Index) -> np.ndarray:
    stems = index.find("stem", tokenize([TEST_WORDS]).keys("stem"))
    return np.sort(stems[stems >= 0])


MEASURED = Block("measured", ("measured", "its_test", "limit_follows"), _measured)
