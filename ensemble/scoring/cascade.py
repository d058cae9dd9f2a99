"""The combiner that needs no labels from the user. It works with any built-in members and any vocabulary.

A network grades each candidate as wrong, a qualifier or a main code. Trees then settle the contests among
those that have a chance. The rules come last. fusion.py weighs outside members over the result.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ensemble.features.candidates import tabulated
from ensemble.features.columns import features, table_of
from ensemble.features.contest import CONTEST, PLACES, contest
from ensemble.features.label_rates import WORD_KEYS, Tallies
from ensemble.members.hits import RareMatch
from ensemble.members.protocol import Matcher
from ensemble.pool import Pool
from ensemble.rules.lists import LISTING
from ensemble.rules.rule import Graded, apply_rules
from ensemble.scoring.classifiers import Trees, logit, sigmoid
from ensemble.scoring.network import Network
from ensemble.vectors.encoder import shipped_encoder
from ensemble.vectors.names import name_vectors
from rysann.arrays import locate

WRONG, OPTIONAL, REQUIRED = range(3)
# A qualifier is worth a fraction of a main code, so one is given only when it is nearly certain.
QUALIFIER_WORTH = 0.15
HOPELESS = -4.5  # log odds below which the trees are not asked
RECALLED_ODDS = -3.0  # nothing is known here of a candidate that was only recalled
MAIN_ODDS = -0.5  # a main code that is taken for a qualifier is the worse mistake
_SUBJECT_ODDS = -2.0  # the least that make a main code of an item's only codes
_TELLING = 0.95  # the rarity of a word that the vocabulary lacks, or of two that it has
_SURELY_MEANT = 0.7  # what a rule makes this likely is a main code
PAIR = WORD_KEYS.columns.index("pair")
GRADES = ("first_odds", "optional_odds", "required_odds")


class LogOdds(NamedTuple):
    """For each candidate: that it is right, that it is then a main code, and that a registry would give it.

    `rule` names the rule that changed the first, if one did.
    """

    right: np.ndarray
    main: np.ndarray
    rule: np.ndarray
    registry: np.ndarray | None = None


_ONLY_RECALLED = {"right": RECALLED_ODDS, "main": 0.0, "rule": "", "registry": RECALLED_ODDS}


@dataclass(frozen=True, eq=False)
class Cascade:
    """`vectors` is the digest of the table of vectors that the networks were fitted to."""

    columns: tuple[str, ...]
    vectors: str
    network: Network
    registry: Network
    tallies: Tallies
    filler: np.ndarray  # the keys of phrases that are nearly never a code, with their concepts' names
    trees: Trees

    def log_odds(self, pool: Pool, registry: bool = False) -> LogOdds:
        """The `registry` odds cost a second network, and are given only if they are asked for."""
        keys = [(self, name) for name in LogOdds._fields if registry or name != "registry"]
        found = pool.cached_together(keys, lambda missing: self._columns(pool, [name for _, name in missing]))
        return LogOdds(*found)

    def _columns(self, pool: Pool, names: Sequence[str]) -> list[np.ndarray]:
        """These fields of `LogOdds`."""
        matched, rows = pool.of_members(pool.having(lambda member: isinstance(member, Matcher)))
        parts = [self._log_odds(part, "registry" in names) for part in matched.parts() if len(part)]
        columns = []
        for name in names:
            column = np.full(len(pool), _ONLY_RECALLED[name], object if name == "rule" else float)
            if parts:
                column[rows] = np.concatenate([getattr(part, name) for part in parts])
            columns.append(column)
        return columns

    def _log_odds(self, pool: Pool, registry: bool) -> LogOdds:
        table, titles = inputs(pool, self.columns)
        grades = self.network.outputs(table, titles)
        odds, rule = settled_odds(pool, table, grades, self.tallies, self.trees), np.full(len(pool), "")
        found = self._ruled(pool, LogOdds(odds, grades[:, REQUIRED] - grades[:, OPTIONAL], rule))
        if registry:
            return found._replace(registry=np.diff(self.registry.outputs(table, titles))[:, 0])
        return found

    def _ruled(self, pool: Pool, learnt: LogOdds) -> LogOdds:
        is_filler = locate(self.filler, word_keys(pool)[:, PAIR]) >= 0
        learnt = learnt._replace(main=with_a_subject(pool, learnt.right, learnt.main))
        graded = Graded(pool, learnt.main > MAIN_ODDS, is_filler)
        probability, rule = apply_rules(pool.setup.rules, graded, sigmoid(learnt.right))
        changed = rule != ""
        # A name that is the whole item, or that a rule asks for, qualifies nothing.
        is_meant = changed | ((features(pool, ["whole"])["whole"] > 0) & ~is_filler)
        is_meant[pool.candidate[pool.hits.rare > RareMatch.NESTED_NAME]] = True
        is_main = is_meant & (probability >= _SURELY_MEANT)
        return LogOdds(
            np.where(changed, logit(probability), learnt.right),
            np.where(is_main, np.maximum(learnt.main, 0), learnt.main),
            np.where(changed, rule, learnt.rule),
        )

    def is_sound(self) -> bool:
        width, dimensions = len(self.columns), shipped_encoder().dimensions
        return (
            self.network.fits(width, dimensions, 3)
            and self.registry.fits(width, dimensions, 2)
            and self.tallies.sums.shape == (len(self.tallies.keys), 4)
            and self.filler.dtype == np.uint64
            and self.trees.fits(len(CONTEST) + len(GRADES) + width + 3 * len(WORD_KEYS.columns))
        )


def inputs(pool: Pool, columns: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
    """What a network reads: the features, and the vectors of the preferred names."""
    table = table_of(features(pool, columns, extra=(PLACES, LISTING, WORD_KEYS)), columns, len(pool))
    return table, name_vectors(pool.index).of(tabulated(pool, [PLACES])[0][:, -1])


def with_a_subject(pool: Pool, odds: np.ndarray, main: np.ndarray) -> np.ndarray:
    """An item is about something. So if none of its likely codes seems main, the nearest to it is.

    A word before a telling one only describes that, even where the vocabulary lacks it.
    """
    may_be = (odds >= 0) & (features(pool, ["dropped_after"])["dropped_after"] < _TELLING)
    may_be |= (odds >= 0) & (main > MAIN_ODDS)
    best = np.full(len(pool.documents), _SUBJECT_ODDS)
    np.maximum.at(best, pool.document[may_be], main[may_be])
    return np.where(may_be & (main == best[pool.document]), np.maximum(main, 0), main)


def word_keys(pool: Pool) -> np.ndarray:
    return tabulated(pool, [WORD_KEYS])[0]


def first_odds(grades: np.ndarray) -> np.ndarray:
    return np.logaddexp(grades[:, REQUIRED], grades[:, OPTIONAL] + np.log(QUALIFIER_WORTH)) - grades[:, WRONG]


def settled_odds(
    pool: Pool, table: np.ndarray, grades: np.ndarray, tallies: Tallies, trees: Trees
) -> np.ndarray:
    odds = first_odds(grades)
    rows = (odds > HOPELESS).nonzero()[0]
    rates = tallies.table(word_keys(pool)[rows])
    odds[rows] += trees.output(np.vstack([contest_table(pool, rows, table, grades).T, rates.T]).T)
    return odds


def contest_table(pool: Pool, rows: np.ndarray, table: np.ndarray, grades: np.ndarray) -> np.ndarray:
    grades = grades[rows]
    odds, main = first_odds(grades), np.exp(grades[:, REQUIRED] - np.logaddexp.reduce(grades, axis=1))
    columns = (contest(pool, rows, odds, main).T, odds, np.diff(grades).T, table.T.take(rows, axis=1))
    return np.vstack(columns, dtype=np.float32).T
