"""Which candidates are accepted."""

from dataclasses import dataclass

import numpy as np

from ensemble.fusion.features.candidate import FEATURES, features
from ensemble.fusion.mentions import annotations_at, best_mentions, voted_mentions
from ensemble.fusion.merges import merge
from ensemble.fusion.model.model import Model, shipped_model
from ensemble.fusion.model.vectors import REUSED, probabilities, reuse_only, with_reuse
from ensemble.fusion.pool import Pool
from ensemble.members.hits import DETAILS
from rysann.arrays import owners, pair_keys, run_offsets, run_starts
from rysann.documents import Annotation
from rysann.errors import InputError

_NEGLIGIBLE = 0.02
_LIKELY = 0.5  # two concepts that are both this likely may share a span, as in a composite label


@dataclass(frozen=True)
class Decision:
    """`pool` has more candidates than the one asked about if the model reuses labels.

    With no labels to say otherwise the decision is `strict`: one concept for a span, and no nested mentions.
    """

    pool: Pool
    probability: np.ndarray
    accepted: np.ndarray
    strict: bool = False

    def annotations(self, rows: np.ndarray | None = None) -> list[Annotation]:
        """One annotation for each mention of these candidates; by default, of the accepted ones."""
        pool, chosen = self.pool, self.accepted.nonzero()[0] if rows is None else np.asarray(rows, np.int64)
        if pool.setup.preset == "paper":
            return annotations_at(pool, best_mentions(pool, chosen), self.probability)
        strict = self.strict and rows is None
        hit = _outermost(pool, chosen, self.probability) if strict else best_mentions(pool, chosen)
        if rows is None and not strict:
            lost = _lost(pool, hit, self.probability)
            hit = hit[~lost | ~np.isin(pool.candidate[hit], pool.candidate[hit[~lost]])]
        return annotations_at(pool, hit, self.probability, rivals=True)


def decide(pool: Pool, model: Model | None = None, threshold: float | None = None) -> Decision:
    """With no model: a lone member's votes, the majority under the paper preset, or the shipped combiner."""
    if model is None:
        if len(pool.members) == 1 or pool.setup.preset == "paper":
            return Decision(pool, pool.votes.mean(axis=1), merge(pool, "majority"))
        model = shipped_model()
    combiner = model._combiner
    if missing := [name for name in combiner.scaling if name not in pool.members]:
        raise InputError(f"the model needs the member {', '.join(missing)}")
    if combiner.memory and len(pool.documents):
        pool = with_reuse(pool, {combiner.memory: np.arange(len(pool.documents))})
    probability = probabilities(pool, combiner)
    if "reused" in pool.tables and "nearest" not in combiner.columns:
        # Judgements hold no wrong examples of what reuse proposes, so only the texts' likeness counts.
        likeness = 0.9 * pool.tables["reused"][:, REUSED.index("nearest")].astype(float) ** 4
        probability = np.maximum(likeness, np.where(reuse_only(pool), 0, probability))
    cut = np.full(len(pool), model.threshold if threshold is None else threshold)
    if threshold is None and model._crowded_threshold is not None:
        cut[features(pool)[:, FEATURES.index("crowded")] > 0] = model._crowded_threshold
    if model.preset == "paper":
        return Decision(pool, probability, probability > cut)
    if model.members:
        return Decision(pool, probability, (probability >= cut) & ~beaten(pool, probability))
    probability = np.maximum(probability, _consensus(pool))
    accepted = np.zeros(len(pool), bool)
    accepted[pool.candidate[_outermost(pool, (probability >= cut).nonzero()[0], probability)]] = True
    return Decision(pool, probability, accepted, strict=True)


def merged(pool: Pool, rule: str | int) -> list[Annotation]:
    """A set merge, scored by the share of members. A lone member keeps its own scores."""
    hit = voted_mentions(pool, merge(pool, rule).nonzero()[0])
    return annotations_at(pool, hit, pool.votes.mean(axis=1), own_scores=len(pool.members) == 1)


def beaten(pool: Pool, probability: np.ndarray) -> np.ndarray:
    """The candidates that lose every one of their spans to a likelier rival."""
    rows = (probability >= _NEGLIGIBLE).nonzero()[0]
    hit = best_mentions(pool, rows)
    out = probability >= _NEGLIGIBLE
    out[pool.candidate[hit[~_lost(pool, hit, probability)]]] = False
    return out


def _consensus(pool: Pool) -> np.ndarray:
    """A floor for what several tools agree on, in words that the core could not read.

    Tools with names of their own find such concepts. Those in the training data had none to learn from.
    """
    column = dict(zip(FEATURES, features(pool).T, strict=True))
    unread = column["core_ran"] * (column["rysann_score"] + column["claimed"] == 0)
    return 0.6 * column["tool_share"] ** 3 * unread * (len(pool.tools) > 1)


def _lost(pool: Pool, hit: np.ndarray, probability: np.ndarray) -> np.ndarray:
    hits, chance = pool.hits, probability[pool.candidate[hit]]
    order = np.lexsort((hit, -chance, hits.end[hit], hits.start[hit], hits.document[hit]))
    offsets = run_offsets(*(column[hit[order]] for column in (hits.document, hits.start, hits.end)))
    lost = np.zeros(len(hit), bool)
    lost[order] = np.arange(len(hit)) > offsets[owners(offsets)]
    return lost & (hits.start[hit] >= 0) & (chance < _LIKELY)


def _outermost(pool: Pool, rows: np.ndarray, probability: np.ndarray) -> np.ndarray:
    """These candidates' mentions: the likeliest on each span, and none inside a longer, unbroken one."""
    hits, hit = pool.hits, best_mentions(pool, rows)
    spanless, hit = hit[hits.start[hit] < 0], hit[hits.start[hit] >= 0]
    hit = hit[
        np.lexsort((-probability[pool.candidate[hit]], -hits.end[hit], hits.start[hit], hits.document[hit]))
    ]
    hit = hit[run_starts(hits.document[hit], hits.start[hit], hits.end[hit])]
    if not pool.setup.nested:
        end = pair_keys(hits.document[hit], hits.end[hit])
        reach = np.maximum.accumulate(end * (hits.details[hit, DETAILS.index("skipped")] == 0))
        hit = hit[end > np.append(0, reach)[:-1]]
    return np.append(hit, spanless)
