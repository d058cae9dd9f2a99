"""The meta-annotator."""

import copy
import hashlib
import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ensemble.fusion.decisions import decide, merged
from ensemble.fusion.merges import votes_needed
from ensemble.fusion.model.model import Model, shipped_model
from ensemble.fusion.pool import BUILT_IN, Pool, Setup
from ensemble.members.hits import Hits, no_hits
from ensemble.members.protocol import Member
from ensemble.members.registry import run_members
from rysann import Annotation, Annotator, Document, InputError, Parameters, Vocabulary
from rysann.documents import as_documents, batches
from rysann.files import PathLike
from rysann.parameters import stored_form
from rysann.progress import track

log = logging.getLogger("rysann")


class Ensemble:
    """Runs its members, and decides which of their candidates are right.

    `members` names the built-in members: rysann, stems, fuzzy and reuse. `tools` are any other annotators.
    The decision is made by `model`, by a `merge` (union, intersection, majority, or a number of votes), or
    by the shipped combiner. A model brings its own members, preset, parameters and abbreviations.

    >>> [found.concept_id for found in Ensemble().annotate("History of asthma")]
    ['HP:0002099']
    """

    def __init__(
        self,
        vocabulary: Vocabulary | None = None,
        *,
        members: Sequence[str] | None = None,
        tools: Iterable[Member] = (),
        preset: str | None = None,
        parameters: Parameters | None = None,
        abbreviations: Mapping[str, str] | None = None,
        nested: bool = False,
        model: Model | PathLike | None = None,
        merge: str | int | None = None,
        threshold: float | None = None,
    ):
        self.model = model if model is None or isinstance(model, Model) else Model.load(model)
        self.merge, self.threshold = merge, threshold
        if self.model and merge is not None:
            raise InputError("give a model or a merge, not both")
        if threshold is not None and not 0 <= threshold <= 1:
            raise InputError(f"the threshold is a probability, from 0 to 1, not {threshold}")
        trained = self.model if self.model and self.model.members else None
        if self.model and preset not in (None, self.model.preset):
            raise InputError(f"the model was trained with the {self.model.preset} preset, not {preset}")
        self.preset = preset or (self.model or parameters or Parameters.of("default")).preset
        if parameters and parameters.preset != self.preset:
            raise InputError(f"the parameters are for the {parameters.preset} preset, not {self.preset}")
        if trained:
            parameters, nested = parameters or trained.parameters, nested or trained.nested
            abbreviations = {**trained.abbreviations, **(abbreviations or {})}
        self._built_in = _built_in(members, self.preset, trained)
        self._start = None if trained else self.model
        self._take(tools)
        self.core = Annotator(
            vocabulary, preset=self.preset, parameters=parameters, nested=nested, abbreviations=abbreviations
        )
        self.vocabulary = self.core.vocabulary
        if trained and trained.vocabulary != repr(self.vocabulary):
            log.warning(
                "The model was trained with %s, and now runs with %r.", trained.vocabulary, self.vocabulary
            )

    @property
    def members(self) -> tuple[str, ...]:
        """The names of the members that run, tools included. Reuse runs only once it has labels."""
        remembers = self.model is not None and "reuse" in self.model.members
        return (*self._matchers, *(tool.name for tool in self.tools), *["reuse"] * remembers)

    def annotate(self, documents: str | Document | Iterable[str | Document]) -> list[Annotation]:
        """The annotations of all documents, in text order."""
        self._check_decision()
        rule = self.merge
        if rule is None and self.model is None and (len(self.members) == 1 or self.preset == "paper"):
            if self.members == ("rysann",):
                return self.core.annotate(documents)
            rule = "majority"
        found = []
        for batch in batches(as_documents(documents)):
            pool = candidates_of(self, batch)
            found += (
                decide(pool, self.model, self.threshold).annotations() if rule is None else merged(pool, rule)
            )
        return found

    def fit(
        self,
        documents: Iterable[str | Document],
        judgements: Mapping[tuple[str, str], bool] | None = None,
        *,
        learner: str | None = None,
        size: int | None = None,
        tp_ratio: float | None = None,
        seed: int = 0,
        basic_score: str = "soft-tfidf",
        precision: float | None = None,
        recall: float | None = None,
    ) -> Model:
        """Train a combiner, use it from now on, and return it.

        The labels are the documents' gold concepts, or else only the `judgements`: whether each
        (document id, concept id) is correct. `size` and `tp_ratio` draw a sample of them. The threshold is
        set for F1, or for the `precision` or `recall` asked for.
        """
        from ensemble.fusion.training.train import train

        given = list(as_documents(documents))
        counts = Counter(document.id for document in given)
        if repeated := [id for id, _ in judgements or () if counts[id] > 1]:
            raise InputError(f"several documents have the id {repeated[0]!r}, so its judgements are unclear")
        self.model = train(
            candidates_of(self, given),
            judgements,
            learner=learner,
            size=size,
            tp_ratio=tp_ratio,
            seed=seed,
            basic_score=basic_score,
            precision=precision,
            recall=recall,
            start=self._start,
        )
        self.merge = None
        return self.model

    def with_tools(self, tools: Iterable[Member]) -> "Ensemble":
        """The same ensemble with other tool outputs, such as those for another input."""
        other = copy.copy(self)
        other._take(tools)
        return other

    @property
    def _matchers(self) -> tuple[str, ...]:
        return tuple(name for name in self._built_in if name != "reuse")

    def _take(self, tools: Iterable[Member]) -> None:
        self.tools = tuple(tools)
        names = [tool.name for tool in self.tools]
        if taken := [name for name, count in Counter([*BUILT_IN, *names]).items() if count > 1]:
            raise InputError(
                f"two members are named {taken[0]}; give the tool another name, as in --tool NAME=PATH"
            )
        if self.model and self.model.members:
            needed = [name for name in self.model.members if name not in BUILT_IN]
            if unknown := [name for name in names if name not in needed]:
                log.warning("The model was trained without %s, which is left out.", ", ".join(unknown))
            self.tools = tuple(self.tools[names.index(name)] for name in needed if name in names)

    def _check_decision(self) -> None:
        """Checked on use, so that `with_tools` can supply the tools later."""
        if missing := [
            name for name in (self.model.members if self.model else ()) if name not in self.members
        ]:
            raise InputError(
                f"the model needs the member {', '.join(missing)}; give its output with --tool NAME=PATH"
            )
        if not self.members:
            raise InputError("there is no member to run; name a built-in one, or give a tool's output")
        if self.merge is not None:
            votes_needed(self.merge, len(self.members))
        combined = self.model or (self.merge is None and len(self.members) > 1 and self.preset != "paper")
        if self.threshold is not None and not combined:
            raise InputError(
                "a threshold needs a combiner; a set merge or a lone member gives no probability"
            )


def _built_in(asked: Sequence[str] | None, preset: str, trained: Model | None) -> tuple[str, ...]:
    if isinstance(asked, str):
        asked = [] if asked == "none" else [name.strip() for name in asked.split(",")]
    if unknown := [name for name in asked or () if name not in BUILT_IN]:
        raise InputError(f"unknown member {unknown[0]!r}; choose from {', '.join(BUILT_IN)}")
    if trained:
        own = tuple(name for name in BUILT_IN if name in trained.members)
        if asked is not None and set(asked) != set(own):
            if missing := [name for name in own if name not in asked]:
                raise InputError(f"the model needs the member {', '.join(missing)}")
            raise InputError(f"the model was trained without the member {min(set(asked) - set(own))}")
        return own
    allowed = BUILT_IN[:1] if preset == "paper" else BUILT_IN
    if extra := [name for name in asked or () if name not in allowed]:
        raise InputError(f"the paper preset combines only rysann and the tools, not {extra[0]}")
    return tuple(name for name in allowed if asked is None or name in asked)


def candidates_of(ensemble: Ensemble, documents: Iterable[str | Document]) -> Pool:
    """The members' candidates."""
    given, parts, done = list(as_documents(documents)), [no_hits()], 0
    steps = list(batches(given))
    for batch in track(steps, "Running the members") if len(steps) > 2 else steps:
        hits = run_members(ensemble.core, ensemble._matchers, ensemble.tools, batch)
        parts.append(replace(hits, document=hits.document + done))
        done += len(batch)
    core = ensemble.core
    setup = Setup(
        ensemble.vocabulary,
        ensemble.preset,
        core.parameters,
        core.abbreviations,
        "reuse" in ensemble._built_in,
        core.nested,
    )
    members = (*ensemble._matchers, *(tool.name for tool in ensemble.tools))
    return Pool.of(setup, given, members, Hits.join(parts))


def settings_of(ensemble: Ensemble) -> dict[str, Any]:
    """All that decides the result, apart from the documents and the tools' output."""
    from ensemble.fusion.model.model_file import model_bytes

    core = ensemble.core
    return {
        "vocabulary": repr(ensemble.vocabulary),
        "members": list(ensemble.members),
        "parameters": stored_form(core.parameters),
        "abbreviations": core.abbreviations,
        "nested": core.nested,
        "model": hashlib.sha256(model_bytes(ensemble.model or shipped_model())).hexdigest()[:16],
        "merge": ensemble.merge,
        "threshold": ensemble.threshold,
    }
