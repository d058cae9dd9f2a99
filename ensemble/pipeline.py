"""The one flow: documents, members, pool, scorer, decoder, precedents. Start reading here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ensemble.decoding.decision import Decision
from ensemble.decoding.follow_ups import PARENT, follow_ups, lent_codes
from ensemble.features.outside import Opinion
from ensemble.form_profile import FormProfile, first_part, is_single_item
from ensemble.members.batch import Batch
from ensemble.members.hits import no_hits
from ensemble.members.languages import foreign_items, is_foreign_form, marked_foreign
from ensemble.members.outside import outside_hits, prior_trust, share_of
from ensemble.members.protocol import Member
from ensemble.members.registry import MATCHERS, run_members
from ensemble.policy import Policy
from ensemble.pool import Pool, Setup
from ensemble.precedents.overruling import overruled, verdicts
from ensemble.rules.rule import apply_match_rules
from ensemble.scoring.doubt import doubts, least_doubt
from ensemble.scoring.model import Model
from ensemble.scoring.trust import track_record
from ensemble.tasks import TEXT, Task
from ensemble.tools.live.member import settings_of_live
from rysann import Annotator, Document
from rysann.documents import batches
from rysann.formats.frames import as_documents
from rysann.progress import track
from rysann.vocabulary.vocabulary import index_of

# A term has some thirty candidates, many more than a stretch of text of its length.
TERM_CHARACTERS = 40_000


@dataclass(frozen=True)
class Pipeline:
    """`core` holds the vocabulary and its settings. `built_in` names the members that run beside `tools`.

    `profile` is what was judged of the form. Without one, the documents of each call are taken as a form.
    """

    task: Task
    core: Annotator
    built_in: tuple[str, ...]
    tools: tuple[Member, ...] = ()
    policy: Policy = Policy()
    profile: FormProfile | None = None

    @property
    def members(self) -> tuple[str, ...]:
        """The members that need no labels, in the order in which they run."""
        return (*self._matchers, *(tool.name for tool in self.tools))

    def check(self) -> None:
        self.policy.check(self.core.parameters.preset, self.members, self.task.whole_terms)

    def run(self, documents: Sequence[Document]) -> Decision:
        self.check()
        return self.decide(self.pool(documents))

    def pool(self, documents: Iterable[str | Document]) -> Pool:
        """The candidates that the members propose."""
        given = list(as_documents(documents))
        setup = self._setup(self.profile or self.judge(first_part(given)))
        steps = list(batches(given, TERM_CHARACTERS) if self.task.whole_terms else batches(given))
        pools = [] if steps else [Pool.of(setup, given, self.members, no_hits())]
        for step in track(steps, "Running the members") if len(steps) > 2 else steps:
            pools.append(self._pool_of(step, setup))
        return Pool.joined(pools)

    def judge(self, form: Sequence[Document], items: Sequence[Document] | None = None) -> FormProfile:
        """The profile of a form. `items` are those of its documents that this task reads, if not all."""
        items = [] if is_single_item(form) else form if items is None else items
        stored = self.policy.model.trust if self.policy.model else {}
        priors = {tool.name: prior_trust(tool, stored) for tool in self.tools}
        profile = FormProfile(is_foreign_form(form, index_of(self.core.vocabulary)), priors)
        if (share := min(map(share_of, self.tools), default=1)) < 1:
            own = replace(self, tools=(), profile=profile).pool(items)
            profile = replace(profile, least_doubt=least_doubt(doubts(own, self.task.base(own)), share))
        if not (self._weighs_tools and items):
            return profile
        pool = replace(self, profile=profile).pool(items)
        probability, spelled = self.task.base(pool), self.task.spelled(pool)
        earned = {name: track_record(Opinion(pool, name, probability), spelled).trust() for name in priors}
        return replace(profile, earned=earned).starting_from(priors)

    def decide(self, pool: Pool) -> Decision:
        return decided(pool, self.task, self.policy)

    def _pool_of(self, documents: list[Document], setup: Setup) -> Pool:
        batch = Batch(self.core, documents, self._matchers)
        own, foreign = _built_in_pool(batch, setup, self.task, self._matchers)
        if foreign.any():
            self.core.context.note_foreign()
        pool = own
        for tool in self.tools:
            asked = self._doubtful(own) if share_of(tool) < 1 else np.arange(len(documents))
            found = outside_hits(tool, [documents[number] for number in asked.tolist()], batch.index)
            found = replace(found, document=asked[found.document])
            pool = pool.with_hits(tool.name, marked_foreign(found, foreign))
        return pool

    def _doubtful(self, own: Pool) -> np.ndarray:
        return (doubts(own, self.task.base(own)) >= own.setup.profile.least_doubt).nonzero()[0]

    @property
    def _weighs_tools(self) -> bool:
        """A set merge and the paper's combiner need no trust, and tools alone have no judge."""
        is_learnt = self.core.parameters.preset == "default" and self.policy.merge is None
        return bool(self.tools and self._matchers) and (is_learnt or self.task.whole_terms)

    @property
    def _matchers(self) -> tuple[str, ...]:
        return tuple(name for name in self.built_in if name in MATCHERS)

    def _setup(self, profile: FormProfile) -> Setup:
        core = self.core
        return Setup(
            vocabulary=core.vocabulary,
            preset=core.parameters.preset,
            parameters=core.parameters,
            abbreviations=core.abbreviations,
            learners=tuple(name for name in self.built_in if name not in MATCHERS),
            nested=core.nested,
            excluded=core.excluded,
            context=core.context,
            live=settings_of_live(self.tools),
            rules=self.task.rules,
            profile=profile,
        )


def _built_in_pool(
    batch: Batch, setup: Setup, task: Task, members: tuple[str, ...]
) -> tuple[Pool, np.ndarray]:
    """The built-in members' candidates, and which documents are not in English."""
    hits = apply_match_rules(setup.rules, batch, run_members(batch, task.whole_terms), members)
    pool = Pool.of(setup, batch.documents, members, hits)
    foreign = foreign_items(pool.tokens, setup.profile.is_foreign)[: len(batch.documents)]
    return replace(pool, hits=marked_foreign(pool.hits, foreign)) if foreign.any() else pool, foreign


def decided(pool: Pool, task: Task, policy: Policy) -> Decision:
    """What people have coded comes last, so it stands. A library wins over a model's labels."""
    policy.check(pool.setup.preset, pool.members, task.whole_terms)
    decision = task.decoder(task.scorer(pool, policy), policy)
    if not task.whole_terms and decision.main is not None:
        decision = _with_parents_codes(decision, pool, task, policy)
    for source in (policy.model, policy.library):
        if source and source.precedents:
            decision = source.precedents.override(decision)
    return decision


def _with_parents_codes(decision: Decision, pool: Pool, task: Task, policy: Policy) -> Decision:
    """A parent is coded by itself, so that no result depends on which items share a batch."""
    numbers, parents = follow_ups(pool.documents)
    if not parents:
        return decision
    setup = pool.setup
    core = Annotator(setup.vocabulary, parameters=setup.parameters, abbreviations=setup.abbreviations)
    batch = Batch(core, parents, [name for name in pool.members if name in MATCHERS])
    coded = decided(_built_in_pool(batch, setup, task, pool.members)[0], task, policy)
    item, concept, probability = lent_codes(numbers, coded)
    given = verdicts(item, concept, probability, accepted=True, reused=True)
    decision = overruled(decision, given, settled=numbers[:0], member=PARENT)
    assert decision.main is not None and decision.rule is not None
    rows = decision.pool.rows(item, concept)
    rows = rows[rows >= 0]  # An excluded concept has none.
    decision.main[rows], decision.rule[rows] = True, PARENT
    return decision


def decide(pool: Pool, model: Model | None = None, threshold: float | None = None) -> Decision:
    """The decision on a pool of text, for training and evaluation, which try many models on one pool."""
    return decided(pool, TEXT, Policy(model, threshold=threshold))
