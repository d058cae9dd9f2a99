"""From judgements to a probability for every candidate of the form."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from ensemble import Ensemble, Model
from ensemble.ensemble import candidates_of, policy_of
from ensemble.fusion.mentions import best_mentions
from ensemble.fusion.policy import Learned, Policy
from ensemble.fusion.pool import Pool
from ensemble.fusion.training.sampling import PoolTooSmall
from ensemble.web.review_page.active_learning import priorities
from rysann import Document
from rysann.vocabulary.vocabulary import concept_numbers

Judgements = Mapping[tuple[str, str], bool]
Pairs = Collection[tuple[str, str]]


@dataclass(frozen=True)
class Ranking:
    """Candidates in order of document and concept. Candidate i has the `spans` offsets[i]:offsets[i + 1].

    A span is its start, its end, and whether a tool marked it as negated. `model` is None until
    judgements have trained one, and `problem` says why they could not.
    """

    members: tuple[str, ...]
    document: np.ndarray
    concept: np.ndarray
    probability: np.ndarray
    accepted: np.ndarray
    priority: np.ndarray
    votes: np.ndarray
    offsets: np.ndarray
    spans: np.ndarray
    author: str
    time: str
    model: Model | None
    judgements: int
    problem: str


@dataclass(frozen=True)
class Ranker:
    """The members run once. Each ranking trains anew from `start`, so an undone judgement leaves no trace."""

    pool: Pool
    start: Model | None
    policy: Policy
    threshold: float | None

    @classmethod
    def of(cls, ensemble: Ensemble, documents: Sequence[Document]) -> "Ranker":
        policy = policy_of(ensemble)
        return cls(candidates_of(ensemble, documents), ensemble.model, policy, ensemble.threshold)

    def rank(self, judgements: Judgements, skipped: Pairs) -> Ranking:
        model, problem = self.learn(judgements)
        trained = f"model trained on {len(judgements)} judgements"
        policy = Learned(model, self.threshold, trained) if model else self.policy
        decision = policy.decide(self.pool)
        pool = decision.pool
        hit = np.sort(best_mentions(pool, np.arange(len(pool))))
        hit = hit[pool.hits.start[hit] >= 0]
        return Ranking(
            pool.members,
            pool.document.astype(np.int32),
            pool.concept.astype(np.int32),
            decision.probability.astype(np.float32),
            decision.accepted,
            priorities(decision, _among(pool, [*judgements, *skipped])).astype(np.float32),
            pool.votes,
            pool.candidate[hit].searchsorted(np.arange(len(pool) + 1)).astype(np.int32),
            np.column_stack([pool.hits.start[hit], pool.hits.end[hit], pool.hits.negated[hit]]).astype(
                np.int32
            ),
            policy.name,
            datetime.now(UTC).isoformat(timespec="seconds"),
            model,
            len(judgements) if model else 0,
            problem,
        )

    def learn(self, judgements: Judgements) -> tuple[Model | None, str]:
        """A model, or the reason why there is none."""
        from ensemble.fusion.training.train import train

        if not judgements:
            return None, ""
        if self.start and any(map(self.start._combiner.weighs, self.pool.setup.learners)):
            return None, "the given model reuses labelled forms, and is kept as it is"
        try:
            return train(self.pool, judgements, start=self.start, blind=True), ""
        except PoolTooSmall:
            return None, "training needs an accepted and a rejected candidate"


def _among(pool: Pool, pairs: Pairs) -> np.ndarray:
    places = {document.id: place for place, document in enumerate(pool.documents)}
    documents = np.array([places[doc_id] for doc_id, _ in pairs], np.int64)
    rows = pool.rows(documents, concept_numbers(pool.index, [id for _, id in pairs]))
    return np.isin(np.arange(len(pool)), rows)
