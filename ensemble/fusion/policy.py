"""A policy turns a pool into a decision. Set merges and combiners are both policies."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ensemble.fusion.features.columns import features
from ensemble.fusion.features.recalled import only_recalled, with_learner
from ensemble.fusion.mentions import annotations_at, voted_mentions
from ensemble.fusion.merges import merge, votes_needed
from ensemble.fusion.model.model import Model, shipped_model
from ensemble.fusion.pool import Pool
from ensemble.fusion.presets import PRESETS
from ensemble.fusion.remembering import remembered
from ensemble.fusion.selection import outermost
from ensemble.members.hits import DETAILS
from ensemble.members.registry import LEARNERS
from rysann.documents import Annotation
from rysann.errors import InputError


@dataclass(frozen=True)
class Decision:
    """`pool` has more candidates than the one asked about if the model remembers labelled documents.

    `mentions` are the hits to show, `scores` has one for every hit, and `rivals` asks for runners-up.
    """

    pool: Pool
    probability: np.ndarray
    mentions: np.ndarray
    scores: np.ndarray | None = None
    rivals: bool = False
    reused_from: np.ndarray | None = None  # for each candidate, the id of the coded question that lent it

    @property
    def accepted(self) -> np.ndarray:
        return np.bincount(self.pool.candidate[self.mentions], minlength=len(self.pool)) > 0

    def annotations(self) -> list[Annotation]:
        attributes = {"reused_from": self.reused_from}
        return annotations_at(
            self.pool, self.mentions, self.probability, self.scores, rivals=self.rivals, **attributes
        )


class Policy(Protocol):
    @property
    def name(self) -> str: ...

    def decide(self, pool: Pool) -> Decision: ...


@dataclass(frozen=True)
class SetMerge:
    """Scored by the share of members that voted. A lone member keeps its own scores."""

    rule: str | int
    name: str

    def decide(self, pool: Pool) -> Decision:
        mentions = voted_mentions(pool, merge(pool, self.rule).nonzero()[0])
        return Decision(
            pool, pool.votes.mean(axis=1), mentions, pool.hits.score if len(pool.members) == 1 else None
        )


@dataclass(frozen=True)
class Learned:
    model: Model
    threshold: float | None = None
    name: str = "given model"

    def decide(self, pool: Pool) -> Decision:
        model, combiner, preset = self.model, self.model._combiner, PRESETS[self.model.preset]
        learners = [name for name in model.members if name in LEARNERS and combiner.memory and pool.documents]
        for name in learners:
            assert combiner.memory
            pool = with_learner(pool, name, {combiner.memory: np.arange(len(pool.documents))})
        probability = combiner.probabilities(pool)
        # Judgements hold no wrong examples of what is recalled, so a combiner cannot learn to weigh it.
        for name in (name for name in learners if not combiner.weighs(name)):
            guess = LEARNERS[name].guess(pool.tables[name])
            probability = np.maximum(guess, np.where(only_recalled(pool), 0, probability))
        cut = np.full(len(pool), model.threshold if self.threshold is None else self.threshold)
        if self.threshold is None and model._crowded_threshold is not None:
            cut[features(pool, ["crowded"])["crowded"] > 0] = model._crowded_threshold
        if not model.members:
            probability = np.maximum.reduce([probability, _consensus(pool), _assured(pool)])
        # With no labels to say otherwise, a span has one concept, and mentions do not nest.
        select = preset.select if model.members else outermost
        decision = Decision(pool, probability, select(pool, probability, cut), rivals=preset.cut is None)
        # Only a combiner that was trained on whole documents weighs what it recalls.
        for name in filter(combiner.weighs, learners):
            assert combiner.memory
            decision = remembered(decision, combiner.memory, name)
        return decision


def policy_for(
    preset: str,
    members: Sequence[str],
    model: Model | None = None,
    rule: str | int | None = None,
    threshold: float | None = None,
) -> Policy:
    """The model or the merge that was asked for. Else a lone member decides, or the preset's own policy."""
    if missing := [name for name in (model.members if model else ()) if name not in (*members, *LEARNERS)]:
        raise InputError(
            f"the model needs the member {', '.join(missing)}; give its output with --tool NAME=PATH"
        )
    if not members:
        raise InputError("there is no member to run; name a built-in one, or give a tool's output")
    if model:
        return Learned(model, threshold)
    if rule is None:
        rule = "union" if len(members) == 1 else PRESETS[preset].merge
    if rule is None:
        return Learned(shipped_model(), threshold, "default model")
    votes_needed(rule, len(members))
    if threshold is not None:
        raise InputError("a threshold needs a combiner; a set merge or a lone member gives no probability")
    return SetMerge(rule, members[0] if len(members) == 1 else f"merge by {rule}")


def decide(pool: Pool, model: Model | None = None, threshold: float | None = None) -> Decision:
    return policy_for(pool.setup.preset, pool.members, model, threshold=threshold).decide(pool)


def _assured(pool: Pool) -> np.ndarray:
    """A floor for what a member vouches for."""
    floor = np.zeros(len(pool))
    np.maximum.at(floor, pool.candidate, pool.hits.details[:, DETAILS.index("assured")])
    return floor


def _consensus(pool: Pool) -> np.ndarray:
    """A floor for what several tools agree on, in words that the core could not read."""
    column = features(pool, ["core_ran"])
    read = (pool.scores[:, pool.having(lambda member: member.leads)] > 0).any(axis=1)
    unread = column["core_ran"] * ~read * (column["claimed"] == 0)
    return 0.6 * column["tool_share"] ** 3 * unread * (len(pool.tools) > 1)
