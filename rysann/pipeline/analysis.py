"""The four stages in turn, on one batch."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rysann.arrays import locate, owners, pair_keys, ranges
from rysann.parameters import Parameters
from rysann.pipeline import disambiguation, filtering, overlap
from rysann.pipeline.disambiguation import Scores
from rysann.pipeline.evidence import Evidence, default_evidence, paper_evidence
from rysann.pipeline.lexicons import stem_rows
from rysann.pipeline.spotting import Readings, spot
from rysann.pipeline.word_order import with_rewordings
from rysann.text.abbreviations import NO_USES, Uses, find_uses, listing
from rysann.text.tokens import Tokens, tokenize
from rysann.vocabulary.index import Index


class Stages(NamedTuple):
    """Where the presets differ. A `literal` one reads names only as they are written, as the paper does."""

    literal: bool
    resolve_overlaps: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


STAGES = {
    "default": Stages(False, overlap.longest_first),
    "paper": Stages(True, overlap.surest_of_each_group),
}


@dataclass(frozen=True)
class Spotted:
    """All that does not depend on the parameters, so that tuning computes it once."""

    tokens: Tokens
    uses: Uses
    readings: Readings
    evidence: Evidence


@dataclass(frozen=True)
class Outcome:
    """The readings `chosen` are annotations at the tokens first:last, in text order."""

    scores: Scores
    passed: np.ndarray
    chosen: np.ndarray
    first: np.ndarray
    last: np.ndarray


def survey(texts: Sequence[str], index: Index, preset: str, abbreviations: Mapping[str, str]) -> Spotted:
    tokens = tokenize([*texts, *listing(abbreviations)])
    readings = spot(tokens, index, literal=STAGES[preset].literal)
    if STAGES[preset].literal:
        return Spotted(tokens, NO_USES, readings, paper_evidence(tokens, readings, index))
    uses = find_uses(tokens, len(texts))
    stems = stem_rows(tokens, index)
    readings = with_rewordings(readings, tokens, stems[0], index)
    return Spotted(tokens, uses, readings, default_evidence(tokens, readings, uses, stems, index))


def decide(
    readings: Readings, evidence: Evidence, uses: Uses, parameters: Parameters, nested: bool
) -> Outcome:
    scores = disambiguation.disambiguate(readings, evidence, parameters)
    passed = filtering.passes(scores, parameters)
    chosen = (passed & scores.best).nonzero()[0]
    if not nested:
        resolve = STAGES[parameters.preset].resolve_overlaps
        chosen = chosen[resolve(readings.first[chosen], readings.last[chosen], scores.uncertainty[chosen])]
    first, last = readings.first[chosen], readings.last[chosen]
    if len(uses):
        chosen, first, last = _carry_to_short_forms(chosen, first, last, uses, nested)
    return Outcome(scores, passed, chosen, first, last)


def _carry_to_short_forms(
    chosen: np.ndarray, first: np.ndarray, last: np.ndarray, uses: Uses, nested: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A short form means what its long form means: all of a listed one, and a defined one as a whole."""
    offsets, spot = ranges(first.searchsorted(uses.long_first - 2), first.searchsorted(uses.long_last))
    use = uses[owners(offsets)]
    whole = (first[spot] <= use.long_first) & (last[spot] == use.long_last)
    carried = np.where(use.listed, first[spot] >= use.long_first, whole)
    if not nested and len(first):
        # A short form that is part of a longer name stays part of it.
        around = np.maximum(first.searchsorted(use.first, "right") - 1, 0)
        longer = last[around] - first[around] > use.last - use.first
        carried &= ~(longer & (first[around] <= use.first) & (last[around] >= use.last))
    spot, use = spot[carried], use[carried]
    kept = locate(pair_keys(use.first, use.last), pair_keys(first, last)) < 0
    first, last = np.append(first[kept], use.first), np.append(last[kept], use.last)
    order = pair_keys(first, last).argsort(kind="stable")
    return np.append(chosen[kept], chosen[spot])[order], first[order], last[order]
