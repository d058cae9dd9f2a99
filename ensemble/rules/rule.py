"""The two kinds of rule: one corrects the members' matches, and the other changes probabilities."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ensemble.members.batch import Batch
from ensemble.members.hits import Hits
from ensemble.members.registry import traits_of
from ensemble.pool import Pool
from rysann.annotator import names_for
from rysann.text.context.reader import ContextReader
from rysann.text.tokens import Tokens
from rysann.vocabulary.index import Index


@dataclass(frozen=True)
class Matches:
    """Each matches tokens.text[start:end] with a name of the index."""

    index: Index
    context: ContextReader
    tokens: Tokens
    start: np.ndarray
    end: np.ndarray
    name: np.ndarray

    def spellings(self, rows: np.ndarray) -> list[str]:
        return names_for(self.index, self.name[rows]) if len(rows) else []

    def texts(self) -> Iterator[tuple[int, str]]:
        """Each document's text, after the place where it starts."""
        for origin, following in pairwise(self.tokens.origins.tolist()):
            yield origin, self.tokens.text[origin : following - 1]


@dataclass(frozen=True)
class MatchRule:
    """`finds` marks the matches that are wrong. They are dropped before they are pooled, or else negated.

    It holds for built-in members, whatever makes the decision.
    """

    name: str
    finds: Callable[[Matches], np.ndarray]
    negates: bool = False


@dataclass(frozen=True)
class Rule:
    """`apply` takes the candidates and a probability for each, and gives new probabilities.

    The candidates are a `Pool` for whole terms, and `Graded` for text. A rule `for_tools` applies once
    outside members have been weighed in.
    """

    name: str
    apply: Callable[[Any, np.ndarray], np.ndarray]
    for_tools: bool = False


Rules = Sequence[MatchRule | Rule]


class Graded(NamedTuple):
    """A pool of text, with what the base model knows of each candidate beside its probability."""

    pool: Pool
    is_main: np.ndarray  # if it is right, it is a main code and no qualifier
    is_filler: np.ndarray  # its words are nearly never a code, as "Other" is not


def apply_match_rules(rules: Rules, batch: Batch, hits: Hits, members: Sequence[str]) -> Hits:
    """`members` has the names that the hits' member numbers stand for."""
    match_rules = [rule for rule in rules if isinstance(rule, MatchRule)]
    is_built_in = np.array([traits_of(name).graded for name in members], bool)
    rows = (is_built_in[hits.member] & (hits.name >= 0)).nonzero()[0]
    if not (match_rules and len(rows)):
        return hits
    tokens = batch.analysis[0].tokens
    origin = tokens.origins[hits.document[rows]]
    places = origin + hits.start[rows], origin + hits.end[rows]
    matches = Matches(batch.index, batch.core.context, tokens, *places, hits.name[rows])
    kept, negated = np.ones(len(hits), bool), hits.negated.copy()
    for rule in match_rules:
        wrong = rows[rule.finds(matches)]
        if rule.negates:
            negated[wrong] = 1
        else:
            kept[wrong] = False
    return replace(hits, negated=negated)[kept]


def apply_rules(rules: Rules, candidates: Any, probability: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The probabilities after all rules, and the name of the last rule that changed each, if one did."""
    changed_by = np.full(len(probability), "", object)
    for rule in rules:
        if isinstance(rule, Rule):
            changed = rule.apply(candidates, probability)
            changed_by[changed != probability] = rule.name
            probability = changed
    return probability, changed_by
