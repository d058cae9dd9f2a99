"""From a pool's candidates to annotation vectors, and from those to probabilities."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from uuid import uuid4

import numpy as np

from ensemble.fusion.features.columns import KNOWN, features
from ensemble.fusion.features.label_rates import TALLIES, Tallies, tally_keys
from ensemble.fusion.features.recalled import RECALLED, only_recalled
from ensemble.fusion.model.classifiers import Classifier, sigmoid
from ensemble.fusion.pool import Pool
from ensemble.members.memory import Memory

_FLOOR = 0.1  # the lowest score of a member that found the candidate
_UNSEEN_ODDS = -3.0  # the prior knows nothing of a candidate that was only recalled


@dataclass(frozen=True, eq=False)
class Combiner:
    """From named columns to a probability: the classifiers' outputs are weighted, and `bias` is added.

    The sum is log odds, except where `logistic` is off. `prior` computes the column of that name.
    """

    columns: tuple[str, ...]
    classifiers: tuple[Classifier, ...]
    weights: tuple[float, ...]
    bias: float
    basic_score: str
    logistic: bool = True
    scaling: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    prior: "Combiner | None" = None
    tallies: Tallies | None = None
    memory: Memory | None = None
    cache_key: str = field(default_factory=lambda: uuid4().hex)

    def vectors(self, pool: Pool) -> np.ndarray:
        columns = features(pool, self.columns, self.basic_score)
        for member, (low, high) in self.scaling.items():
            scores = pool.scores[:, pool.members.index(member)]
            scaled = np.clip((scores - low) / (high - low), 0, 1) if high > low else 1
            columns[f"score:{member}"] = np.where(np.isfinite(scores), _FLOOR + (1 - _FLOOR) * scaled, 0)
        if self.prior:
            columns["prior"] = self.prior.prior_odds(pool)
        if self.tallies:
            columns.update(zip(TALLIES, self.tallies.table(tally_keys(pool)).T, strict=True))
        for member in RECALLED.keys() & pool.tables.keys():
            columns.update(zip(RECALLED[member], pool.tables[member].T, strict=True))
        table = np.zeros((len(self.columns), len(pool)), np.float32)
        for row, name in enumerate(self.columns):
            table[row] = columns.get(name, 0)
        return np.ascontiguousarray(table.T)

    def outputs(self, table: np.ndarray) -> np.ndarray:
        parts = zip(self.classifiers, self.weights, strict=True)
        return sum((weight * part.output(table) for part, weight in parts), np.full(len(table), self.bias))

    def probabilities(self, pool: Pool) -> np.ndarray:
        found = self.outputs(self.vectors(pool))
        return sigmoid(found) if self.logistic else np.clip(found, 0, 1)

    def prior_odds(self, pool: Pool) -> np.ndarray:
        """Its log odds for a combiner that starts from it."""
        if self.cache_key not in pool.tables:
            odds = np.where(only_recalled(pool), _UNSEEN_ODDS, self.outputs(self.vectors(pool)))
            pool.tables[self.cache_key] = odds
        return pool.tables[self.cache_key]

    def weighs(self, learner: str) -> bool:
        """Whether it was fitted to the columns of a member that learns."""
        return RECALLED[learner][0] in self.columns

    def unknown_columns(self) -> set[str]:
        return set(self.columns).difference(
            KNOWN,
            (f"score:{member}" for member in self.scaling),
            ["prior"] if self.prior else (),
            TALLIES if self.tallies else (),
            *(RECALLED.values() if self.memory else ()),
        )


def learn_scaling(pool: Pool) -> dict[str, tuple[float, float]]:
    """Each member's range of scores. It needs no labels."""
    found = [scores[np.isfinite(scores)] for scores in pool.scores.T]
    ranges = [(float(scores.min()), float(scores.max())) if len(scores) else (0.0, 0.0) for scores in found]
    return dict(zip(pool.members, ranges, strict=True))
