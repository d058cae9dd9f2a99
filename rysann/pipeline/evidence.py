"""What speaks for and against each reading. It does not depend on the parameters."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from rysann.arrays import Columns, distinct, locate, owners, pair_keys, ranges, run_offsets
from rysann.parameters import EVIDENCE
from rysann.pipeline import lexicons
from rysann.pipeline.spotting import ACRONYM, LOOSE, REWORDED, SYNONYM, TRAITS, TRIVIAL, Readings
from rysann.text.abbreviations import Uses
from rysann.text.tokens import FUNCTION, SENTENCE, SPACE, STOP, UPPER, Tokens
from rysann.vocabulary.index import (
    CHILD_COUNT,
    DEGREE,
    HAS_DEFINITION,
    LEXICON_STEMS,
    NAME_COUNT,
    WINDOW,
    Index,
)

# A word turns generic as the share of concepts with it in their names rises from the one to the other.
_GENERIC_SHARES = (0.03, 0.08)
# Shares are taken of at least this many concepts, since a small vocabulary says little about a word.
_FEWEST_CONCEPTS = 10_000
# With this many names, half the suspicion of a short match applies: it may spell one by chance.
_CROWDED = 50_000
_CONCEPT_SAMPLE = 256
_typical_standing: WeakKeyDictionary[Index, np.ndarray] = WeakKeyDictionary()

Signs = dict[str, np.ndarray]


@dataclass(frozen=True)
class Evidence(Columns):
    """Support is Z = V0 · (mass · Vt) · exp(signs · weights). `signs` has a column for each of EVIDENCE."""

    mass: np.ndarray
    signs: np.ndarray


def paper_evidence(tokens: Tokens, readings: Readings, index: Index) -> Evidence:
    return Evidence(lexicons.ngram_mass(tokens, readings, index), np.zeros((len(readings), 0), np.float32))


def default_evidence(
    tokens: Tokens, readings: Readings, uses: Uses, stems: tuple[np.ndarray, np.ndarray], index: Index
) -> Evidence:
    """The mass stands on the spot's own length, so a short question weighs as much as a long sentence."""
    mass = np.eye(WINDOW).take(np.minimum(readings.last - readings.first, WINDOW) - 1, axis=0)
    stem, weight = stems
    facts = index.take("concept.facts", readings.concept)
    spot = (tokens, index, readings.first, readings.last, readings.concept)
    found = {
        **_of_match(tokens, readings, index),
        **_of_word(tokens, readings, stem, index),
        **_of_concept(facts, index),
        **_of_rivals(tokens, readings, facts),
        "context": np.tanh(lexicons.context_weights(*spot, stems=(stem, weight))),
        "redefined": _redefined(readings, uses, stem, weight, index),
    }
    signs = np.array([found[name] for name in EVIDENCE], np.float32)
    return Evidence(mass, np.ascontiguousarray(signs.T))


def _of_match(tokens: Tokens, readings: Readings, index: Index) -> Signs:
    bits = np.unpackbits(readings.traits.astype(np.uint8)[None], axis=0, bitorder="little").view(bool)
    signs = dict(zip(TRAITS, bits, strict=True))
    acronym, characters = signs["acronym"], tokens.end[readings.last - 1] - tokens.start[readings.first]
    crowding = index.header["names"] / (index.header["names"] + _CROWDED)
    return signs | {
        "reworded": readings.traits & REWORDED > 0,
        # An acronym is hardly ever a preferred name, so that is not held against it twice.
        "synonym": signs["synonym"] & ~acronym,
        "acronym": crowding * acronym,
        "initials": crowding * (acronym & (characters <= 2)),
        "short": crowding * (~acronym & (characters <= 4)),
    }


def _of_word(tokens: Tokens, readings: Readings, stem: np.ndarray, index: Index) -> Signs:
    first, last = readings.first, readings.last
    # A spot that is a whole sentence, such as the answer "Other", is meant however little it says.
    alone = (tokens.gap[first] >= SENTENCE) & (tokens.gap[last] >= SENTENCE)
    passing = ~alone & (last - first == 1)
    users = np.where(passing & (stem[first] >= 0), index.take("stem.concepts", np.maximum(stem[first], 0)), 0)
    concepts = max(index.header["concepts"], _FEWEST_CONCEPTS)
    ending, letters = tokens.flags[last - 1], tokens.end[last - 1] - tokens.start[last - 1]
    # "Due to" only joins other words; "vitamin a" and "drop-in" do not.
    dangling = (ending & STOP > 0) & (letters > 1) & (tokens.gap[last - 1] == SPACE)
    return {
        "functional": (passing & (ending & (FUNCTION | UPPER) == FUNCTION)) | (~alone & dangling),
        "common": np.log1p(users) / np.log(concepts),
        "generic": np.interp(users / concepts, _GENERIC_SHARES, (0, 1)),
    }


def _of_concept(facts: np.ndarray, index: Index) -> Signs:
    """Concepts in common use gather synonyms and relations. Vocabularies differ, so each has its own mean."""
    if index not in _typical_standing:
        sample = distinct(np.linspace(0, index.header["concepts"] - 1, _CONCEPT_SAMPLE).astype(np.int64))
        _typical_standing[index] = _standing(index.take("concept.facts", sample)).mean(axis=1, keepdims=True)
    return dict(zip(("names", "relations"), _standing(facts) - _typical_standing[index], strict=True))


def _standing(facts: np.ndarray) -> np.ndarray:
    names, relations = facts[:, NAME_COUNT], facts[:, DEGREE] - facts[:, CHILD_COUNT]
    return np.array([np.log(names.clip(1, 16)) / 2, np.log1p(relations.clip(0, 8))])


def _of_rivals(tokens: Tokens, readings: Readings, facts: np.ndarray) -> Signs:
    spots = run_offsets(readings.first, readings.last)
    spot = owners(spots)
    ambiguous = (spots[1:] - spots[:-1])[spot] > 1
    meanings = pair_keys(tokens.document[readings.first], readings.concept)
    certain = distinct(meanings[~ambiguous & (readings.traits & (ACRONYM | TRIVIAL) == 0)])
    echo = ambiguous.copy()
    echo[ambiguous] = locate(certain, meanings[ambiguous]) >= 0
    preferred = readings.traits & (SYNONYM | LOOSE) == 0
    described = (facts[:, NAME_COUNT] > 1) | (facts[:, HAS_DEFINITION] > 0)
    return {"echo": echo, "outranked": ~preferred & (np.bincount(spot, preferred & described) > 0)[spot]}


def _redefined(
    readings: Readings, uses: Uses, stem: np.ndarray, weight: np.ndarray, index: Index
) -> np.ndarray:
    """True for a short form's reading that has little in common with the long form given for it."""
    use = locate(pair_keys(uses.first, uses.last), pair_keys(readings.first, readings.last))
    redefined = use >= 0
    rows = redefined.nonzero()[0]
    if len(rows):
        offsets, words = ranges(uses.long_first[use[rows]], uses.long_last[use[rows]])
        owner = owners(offsets)
        lexicon = index.take("concept.lexicon", readings.concept[rows])[:, :LEXICON_STEMS]
        shared = (lexicon[owner] == stem[words, None]).any(axis=1) & (stem[words] >= 0)
        redefined[rows] = np.bincount(owner, weight[words] * (shared - 0.6), len(rows)) <= 0
    return redefined
