"""Intervals and paired tests. The document is the unit that is resampled."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ensemble.evaluation.metrics import f_measure, ratio

MEASURES = ("precision", "recall", "f1")
BOOTSTRAPS = 2_000
PERMUTATIONS = 9_999
_CELLS = 2_000_000  # Resamples are drawn in blocks of this many weights, to bound the memory.


@dataclass(frozen=True)
class Counts:
    """What a method did in each document. `right` and `answered` have a row for each training sample."""

    right: np.ndarray
    answered: np.ndarray
    gold: np.ndarray

    def __getitem__(self, documents: np.ndarray) -> "Counts":
        return Counts(self.right[:, documents], self.answered[:, documents], self.gold[documents])

    def scores(self) -> tuple[float, float, float]:
        """Mean precision and mean recall over the samples, and the F-measure of those two."""
        precision, recall, f1 = _macro(self.right.sum(axis=1), self.answered.sum(axis=1), self.gold.sum())
        return float(precision), float(recall), float(f1)

    def row(self) -> dict[str, float]:
        return dict(zip(MEASURES, self.scores(), strict=True))

    @property
    def f1(self) -> float:
        return self.scores()[2]

    @property
    def usable(self) -> float:
        """The share of documents with nothing missed and nothing wrong."""
        return float(((self.right == self.gold) & (self.answered == self.right)).mean())

    def f1_by_document(self) -> np.ndarray:
        """No answer where there is no label is a perfect answer."""
        total = self.answered + self.gold
        return np.where(total, ratio(2 * self.right, total), 1).mean(axis=0)


def stacked(samples: Sequence[Counts]) -> Counts:
    right, answered = np.vstack([s.right for s in samples]), np.vstack([s.answered for s in samples])
    return Counts(right, answered, samples[0].gold)


def bootstrap(methods: Sequence[Counts], seed: int, measure: str = "f1") -> np.ndarray:
    """The measure by method and resample. All get the same resamples, so their differences are paired."""
    at = MEASURES.index(measure)
    random, size = np.random.default_rng(seed), len(methods[0].gold)
    blocks = []
    for rows in _blocks(BOOTSTRAPS, size):
        drawn = random.integers(size, size=(rows, size)) + size * np.arange(rows)[:, None]
        weights = np.bincount(drawn.ravel(), minlength=rows * size).reshape(rows, size).T.astype(float)
        blocks.append(
            [_macro(m.right @ weights, m.answered @ weights, m.gold @ weights)[at] for m in methods]
        )
    return np.hstack(blocks)


def interval(resampled: np.ndarray) -> tuple[float, float]:
    """The 95% percentile interval."""
    low, high = np.percentile(resampled, [2.5, 97.5])
    return float(low), float(high)


def difference(first: Counts, second: Counts, seed: int, measure: str = "f1") -> dict[str, float]:
    """The first's lead, with its paired interval."""
    at = MEASURES.index(measure)
    low, high = interval(np.subtract(*bootstrap([first, second], seed, measure)))
    return {"difference": first.scores()[at] - second.scores()[at], "low": low, "high": high}


def t_test(first: Counts, second: Counts) -> float:
    """The two-tailed p of the paired t-test on each document's F1."""
    from scipy import stats

    differences = first.f1_by_document() - second.f1_by_document()
    if len(differences) < 2 or np.abs(differences).max() < 1e-12:
        return 1.0
    error = differences.std(ddof=1) / np.sqrt(len(differences))
    return float(2 * stats.t.sf(abs(differences.mean()) / error, len(differences) - 1)) if error else 0.0


def permutation_test(first: Counts, second: Counts, seed: int, resamples: int = PERMUTATIONS) -> float:
    """The two-tailed p for the difference in micro F1, when the methods swap answers in random documents.

    It is exact where `resamples` covers every way to swap.
    """
    right_a, answered_a, right_b, answered_b = np.broadcast_arrays(
        first.right, first.answered, second.right, second.answered
    )
    differ = ((right_a != right_b) | (answered_a != answered_b)).any(axis=0)
    size, gold = int(differ.sum()), first.gold.sum()

    def gaps(swapped: np.ndarray) -> np.ndarray:
        right, answered = (
            (right_b - right_a)[:, differ] @ swapped,
            (answered_b - answered_a)[:, differ] @ swapped,
        )
        one, other = (
            _macro(r.sum(axis=1)[:, None] + sign * right, a.sum(axis=1)[:, None] + sign * answered, gold)[2]
            for r, a, sign in ((right_a, answered_a, 1), (right_b, answered_b, -1))
        )
        return np.abs(one - other)

    observed = gaps(np.zeros((size, 1)))[0] - 1e-12
    if 2**size <= resamples:
        return float((gaps(np.arange(2**size) >> np.arange(size)[:, None] & 1) >= observed).mean())
    random = np.random.default_rng(seed)
    draws = (random.integers(2, size=(size, rows), dtype=bool) for rows in _blocks(resamples, size))
    return (1 + sum(int((gaps(draw.astype(float)) >= observed).sum()) for draw in draws)) / (1 + resamples)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction, which bounds the chance of any false finding among the tests."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1).tolist()


def _macro(right: np.ndarray, answered: np.ndarray, gold: np.ndarray) -> tuple[np.ndarray, ...]:
    precision, recall = ratio(right, answered).mean(axis=0), ratio(right, gold).mean(axis=0)
    return precision, recall, f_measure(precision, recall)


def _blocks(resamples: int, size: int) -> Iterator[int]:
    step = max(1, _CELLS // size)
    return (min(step, resamples - start) for start in range(0, resamples, step))
