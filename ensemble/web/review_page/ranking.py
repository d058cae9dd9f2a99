"""From judgements to a probability for every candidate of the form."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

import numpy as np

from ensemble import Ensemble, Model
from ensemble.decoding.answer_choices import is_whole_term, merge_answer_choices, split_answer_choices
from ensemble.decoding.decision import Decision
from ensemble.decoding.mentions import best_mentions
from ensemble.pipeline import Pipeline
from ensemble.pool import Pool
from ensemble.precedents.combinations import combinations_at
from ensemble.training.sampling import PoolTooSmall
from ensemble.web.review_page.active_learning import priorities
from rysann.arrays import ranges, run_starts
from rysann.documents import MAIN, QUALIFIER, VALUE, Document
from rysann.vocabulary.combinations import are_combined, value_flags
from rysann.vocabulary.vocabulary import concept_numbers

ROLES = ("", MAIN, QUALIFIER, VALUE)
_SHARED = ("document", "probability", "accepted", "priority", "votes")  # by the concepts of one name
Judgements = Mapping[tuple[str, str], bool]
Pairs = Collection[tuple[str, str]]


@dataclass(frozen=True)
class ScoredCandidates:
    """Candidates in order of document and concept. Candidate i has the `spans` offsets[i]:offsets[i + 1].

    A `role` is a place in ROLES. `flags` has the context that a value takes from the name that holds it.
    A span is its start, its end, and the flags of context that a member set. `ready` says which questions
    the members have seen. `model` is None until judgements have trained one, and `problem` says why they
    could not.
    """

    members: tuple[str, ...]
    ready: np.ndarray
    document: np.ndarray
    concept: np.ndarray
    probability: np.ndarray
    accepted: np.ndarray
    role: np.ndarray
    priority: np.ndarray
    votes: np.ndarray
    offsets: np.ndarray
    spans: np.ndarray
    flags: np.ndarray
    reused_from: dict[int, str] = field(default_factory=dict)
    author: str = ""
    time: str = ""
    model: Model | None = None
    judgements: int = 0
    problem: str = ""

    @classmethod
    def empty(cls, questions: int) -> "ScoredCandidates":
        no, none = np.zeros(0, bool), np.zeros(0, np.int32)
        return cls(
            (),
            np.zeros(questions, bool),
            none,
            none,
            none,
            no,
            none,
            none,
            no,
            np.zeros(1, np.int32),
            none,
            none,
        )

    @classmethod
    def of(cls, decision: Decision, author: str, priority: np.ndarray | None = None) -> "ScoredCandidates":
        pool, lent = decision.pool, decision.reused_from
        best = np.sort(best_mentions(pool, np.arange(len(pool))))
        hit = best[pool.hits.start[best] >= 0]
        spans = np.column_stack([pool.hits.start[hit], pool.hits.end[hit], pool.hits.flags[hit]])
        ranking = cls(
            pool.members,
            np.ones(len(pool.documents), bool),
            pool.document.astype(np.int32),
            pool.concept.astype(np.int32),
            decision.probability.astype(np.float32),
            decision.accepted,
            np.zeros(len(pool), np.int8) if decision.main is None else 2 - decision.main.astype(np.int8),
            np.zeros(len(pool), np.float32) if priority is None else priority.astype(np.float32),
            pool.votes,
            pool.candidate[hit].searchsorted(np.arange(len(pool) + 1)).astype(np.int32),
            spans.astype(np.int32),
            np.zeros(len(pool), np.uint8),
            {} if lent is None else {row: source for row, source in enumerate(lent.tolist()) if source},
            author,
            datetime.now(UTC).isoformat(timespec="seconds"),
        )
        return ranking._with_all_parts(decision, best)

    def _with_all_parts(self, decision: Decision, hit: np.ndarray) -> "ScoredCandidates":
        """Each further concept of a name is a candidate like its first, to be judged and written as any."""
        pool, added = decision.pool, []
        hit = hit[self.accepted[pool.candidate[hit]] | are_combined(pool.index, pool.hits.name[hit])]
        for at, name, parts, others in combinations_at(decision, hit):
            row = pool.candidate[at]
            for concept, part in [(pool.concept[row], parts[0]), *others.items()]:
                if part.is_value:
                    flags = value_flags(part.name, name, parts, pool.setup.context)[0]
                    added.append((row, concept, ROLES.index(VALUE), flags))
                else:
                    added.append((row, concept, self.role[row], 0))
        if not added:
            return self
        own = np.column_stack([np.arange(len(pool)), self.concept, self.role, np.zeros(len(pool), int)])
        table = np.vstack([np.array(added, np.int64), own])
        # A concept that is a candidate already keeps the likelier of its two readings.
        row, concept = table[:, :2].T
        table = table[np.lexsort((-self.probability[row], ~self.accepted[row], concept, self.document[row]))]
        row, concept, role, flags = table[run_starts(self.document[table[:, 0]], table[:, 1])].T
        offsets, span = ranges(self.offsets[row], self.offsets[row + 1])
        return replace(
            self,
            **{name: getattr(self, name)[row] for name in _SHARED},
            concept=concept.astype(np.int32),
            role=role.astype(np.int8),
            offsets=offsets.astype(np.int32),
            spans=self.spans[span],
            flags=flags.astype(np.uint8),
            reused_from={at: self.reused_from[old] for at, old in enumerate(row) if old in self.reused_from},
        )


@dataclass(frozen=True)
class Ranker:
    """The members run once. Each ranking trains anew, so an undone judgement leaves no trace."""

    pool: Pool
    pipeline: Pipeline
    documents: Sequence[Document] = ()
    choices: Decision | None = None

    @classmethod
    def of(cls, ensemble: Ensemble, pool: Pool) -> "Ranker":
        """Answer choices are mapped once, as whole terms. They teach the combiner of text nothing."""
        _, choices = split_answer_choices(pool.documents)
        if not (choices and ensemble.maps_answers):
            return cls(pool, ensemble.for_text)
        questions = pool.subset(
            [place for place, item in enumerate(pool.documents) if not is_whole_term(item)]
        )
        return cls(questions, ensemble.for_text, pool.documents, ensemble.for_terms.run(choices))

    def untrained(self) -> ScoredCandidates:
        return ScoredCandidates.of(self._decide(self.pipeline), self._author)

    def rank(self, judgements: Judgements, settled: Pairs) -> ScoredCandidates:
        """The `settled` candidates and the mapped choices teach nothing, so they are asked about last."""
        judgements = self._of_questions(judgements)
        model, problem = self.learn(judgements)
        pipeline, author = self.pipeline, self._author
        if model:
            pipeline = replace(pipeline, policy=replace(pipeline.policy, model=model, merge=None))
            author = f"model trained on {len(judgements)} judgements" + " and library" * bool(
                pipeline.policy.library
            )
        decision = self._decide(pipeline)
        known = _among(decision.pool, [*judgements, *settled])
        mapped = (
            np.zeros(len(known), bool) if decision.whole is None else decision.whole[decision.pool.document]
        )
        return replace(
            ScoredCandidates.of(decision, author, priorities(decision, known, mapped)),
            model=model,
            judgements=len(judgements) if model else 0,
            problem=problem,
        )

    @property
    def _author(self) -> str:
        return self.pipeline.policy.name(self.pool.setup.preset, self.pool.members)

    def _of_questions(self, judgements: Judgements) -> Judgements:
        questions = {document.id for document in self.pool.documents}
        return {pair: right for pair, right in judgements.items() if pair[0] in questions}

    def _decide(self, pipeline: Pipeline) -> Decision:
        decision = pipeline.decide(self.pool)
        return merge_answer_choices(self.documents, decision, self.choices) if self.choices else decision

    def learn(self, judgements: Judgements) -> tuple[Model | None, str]:
        """A model, or the reason why there is none."""
        if not (judgements := self._of_questions(judgements)):
            return None, ""
        from ensemble.training.train import train

        start = self.pipeline.policy.model_for(whole_terms=False)
        if start and any(map(start._combiner.weighs, self.pool.setup.learners)):
            return None, "the given model reuses labelled forms, and is kept as it is"
        try:
            return train(self.pool, judgements, start=start, blind=True), ""
        except PoolTooSmall:
            return None, "training needs an accepted and a rejected candidate"


def _among(pool: Pool, pairs: Pairs) -> np.ndarray:
    places = {document.id: place for place, document in enumerate(pool.documents)}
    documents = np.array([places[doc_id] for doc_id, _ in pairs], np.int64)
    rows = pool.rows(documents, concept_numbers(pool.index, [id for _, id in pairs]))
    return np.isin(np.arange(len(pool)), rows)
