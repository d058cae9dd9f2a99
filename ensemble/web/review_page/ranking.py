"""From judgements to a probability for every candidate of the form."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from ensemble import Ensemble, Model
from ensemble.ensemble import candidates_of
from ensemble.fusion.decisions import Decision, decide
from ensemble.fusion.mentions import best_mentions
from ensemble.fusion.merges import merge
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
    rule: str | int | None
    threshold: float | None

    @classmethod
    def of(cls, ensemble: Ensemble, documents: Sequence[Document]) -> "Ranker":
        ensemble.annotate([])  # Refuses settings that cannot work.
        return cls(candidates_of(ensemble, documents), ensemble.model, ensemble.merge, ensemble.threshold)

    def rank(self, judgements: Judgements, skipped: Pairs) -> Ranking:
        model, problem = self.learn(judgements)
        if model is None and self.rule is not None:
            decision = Decision(self.pool, self.pool.votes.mean(axis=1), merge(self.pool, self.rule))
        else:
            decision = decide(self.pool, model or self.start, self.threshold)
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
            f"model trained on {len(judgements)} judgements" if model else self._author(),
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
        if self.start and "nearest" in self.start._combiner.columns:
            return None, "the given model reuses labelled forms, and is kept as it is"
        try:
            return train(self.pool, judgements, start=self.start, blind=True), ""
        except PoolTooSmall:
            return None, "training needs an accepted and a rejected candidate"

    def _author(self) -> str:
        if self.rule is not None:
            return f"merge by {self.rule}"
        if self.start:
            return "given model"
        if len(self.pool.members) == 1:
            return self.pool.members[0]
        return "merge by majority" if self.pool.setup.preset == "paper" else "default model"


def _among(pool: Pool, pairs: Pairs) -> np.ndarray:
    places = {document.id: place for place, document in enumerate(pool.documents)}
    documents = np.array([places[doc_id] for doc_id, _ in pairs], np.int64)
    rows = pool.rows(documents, concept_numbers(pool.index, [id for _, id in pairs]))
    return np.isin(np.arange(len(pool)), rows)
