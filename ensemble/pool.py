"""The candidates: every (document, concept) pair that some member proposed."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, compress, pairwise
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from ensemble.form_profile import FormProfile, Trust
from ensemble.members.hits import Hits
from ensemble.members.protocol import Traits
from ensemble.members.registry import BUILT_IN, LIBRARY, traits_of
from rysann.annotator import cards_for
from rysann.arrays import lexsort, locate, offsets_of, owners, pair_keys, run_offsets
from rysann.documents import Document
from rysann.exclusion import Exclusion
from rysann.parameters import Parameters
from rysann.text.context.reader import UNREAD, ContextReader
from rysann.text.tokens import Tokens, tokenize
from rysann.vocabulary.index import Index
from rysann.vocabulary.vocabulary import Vocabulary, index_of

if TYPE_CHECKING:
    from ensemble.rules.rule import Rules

Key = TypeVar("Key", bound=Hashable)
_PART, _CHARACTERS = 20_000, 32  # the candidates in a part, and the characters that cost as much as one


@dataclass(frozen=True)
class Setup:
    """What the members ran with. `learners` are the members that join once there are labels."""

    vocabulary: Vocabulary
    preset: str
    parameters: Parameters
    abbreviations: Mapping[str, str]
    learners: tuple[str, ...]
    nested: bool = False
    excluded: Exclusion = Exclusion()
    context: ContextReader = field(default_factory=ContextReader, compare=False)
    live: Mapping[str, str] = field(default_factory=dict)  # the settings of the tools that rysann runs
    rules: "Rules" = ()
    profile: FormProfile = FormProfile()


@dataclass(frozen=True, eq=False)
class Pool:
    """Candidates are in order of document and concept, and `hits` in order of candidate."""

    setup: Setup
    documents: Sequence[Document]
    members: tuple[str, ...]
    hits: Hits
    # For each member that learns from labels, its own columns for every candidate.
    recalled: Mapping[str, np.ndarray] = field(default_factory=dict, repr=False)
    _cache: dict[Hashable, np.ndarray] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, setup: Setup, documents: Sequence[Document], members: tuple[str, ...], hits: Hits) -> "Pool":
        if setup.excluded:
            hits = hits[setup.excluded.spares(hits.concept)]
        return cls(setup, documents, members, hits[lexsort((hits.concept, hits.document))])

    @classmethod
    def joined(cls, pools: Sequence["Pool"]) -> "Pool":
        """The documents of several pools, which have the same setup and members, in turn."""
        if len(pools) == 1:
            return pools[0]
        first, starts = pools[0], accumulate((len(pool.documents) for pool in pools), initial=0)
        hits = [
            replace(pool.hits, document=pool.hits.document + start)
            for pool, start in zip(pools, starts, strict=False)
        ]
        whole = replace(
            first,
            documents=[document for pool in pools for document in pool.documents],
            hits=Hits.join(hits),
            recalled={name: np.concatenate([p.recalled[name] for p in pools]) for name in first.recalled},
        )
        for key in first._cache:
            if all(key in pool._cache for pool in pools):
                whole._cache[key] = np.concatenate([pool._cache[key] for pool in pools])
        return whole

    def with_hits(self, member: str, hits: Hits) -> "Pool":
        """With further hits, of a new member or of one that it has."""
        members = tuple(dict.fromkeys((*self.members, member)))
        return Pool.of(
            self.setup, self.documents, members, Hits.join([self.hits, hits.by(members.index(member))])
        )

    def cached(self, key: Hashable, compute: Callable[[], np.ndarray]) -> np.ndarray:
        """An array with a row for each candidate, computed once however many models ask for it.

        A subset or a part of the pool inherits its rows, so they must not depend on other documents.
        """
        return self.cached_together([key], lambda _: [compute()])[0]

    def cached_together(
        self, keys: Sequence[Key], compute: Callable[[list[Key]], Sequence[np.ndarray]]
    ) -> list[np.ndarray]:
        """As `cached`, for arrays that share work. `compute` is given the keys that are missing."""
        if missing := [key for key in dict.fromkeys(keys) if key not in self._cache]:
            self._cache.update(zip(missing, compute(missing), strict=True))
        return [self._cache[key] for key in keys]

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def index(self) -> Index:
        return index_of(self.setup.vocabulary)

    @cached_property
    def tokens(self) -> Tokens:
        # The extra text gives every array a last token to point at, also after an empty document.
        return tokenize([*(document.text for document in self.documents), "end"])

    @property
    def tools(self) -> tuple[str, ...]:
        return tuple(name for name in self.members if name not in (*BUILT_IN, LIBRARY))

    @property
    def live(self) -> dict[str, str]:
        return {name: setting for name, setting in self.setup.live.items() if name in self.members}

    @property
    def trust(self) -> dict[str, Trust]:
        return {name: self.setup.profile.trust_in(name) for name in self.tools}

    @cached_property
    def offsets(self) -> np.ndarray:
        return run_offsets(self.hits.document, self.hits.concept)

    @cached_property
    def candidate(self) -> np.ndarray:
        """Each hit's candidate."""
        return owners(self.offsets)

    @cached_property
    def document(self) -> np.ndarray:
        return self.hits.document[self.offsets[:-1]]

    @cached_property
    def concept(self) -> np.ndarray:
        return self.hits.concept[self.offsets[:-1]]

    @cached_property
    def votes(self) -> np.ndarray:
        votes = np.zeros((len(self), len(self.members)), bool)
        votes[self.candidate[self.hits.voted], self.hits.member[self.hits.voted]] = True
        return votes

    @property
    def voted(self) -> np.ndarray:
        """The candidates that are some member's own result, and not just a weaker reading."""
        return np.bincount(self.candidate[self.hits.voted], minlength=len(self)) > 0

    @cached_property
    def spelled(self) -> np.ndarray:
        """The candidates that have a name in the text, as any dictionary would see."""
        return (
            np.bincount(self.candidate[self.hits_by(lambda member: member.literal)], minlength=len(self)) > 0
        )

    @cached_property
    def built_in(self) -> np.ndarray:
        """The candidates that a built-in member proposed."""
        return (
            np.bincount(self.candidate[self.hits_by(lambda member: member.graded)], minlength=len(self)) > 0
        )

    @cached_property
    def is_foreign(self) -> np.ndarray:
        """The candidates of the documents that are not in English."""
        return np.bincount(self.candidate[self.hits.context & UNREAD > 0], minlength=len(self)) > 0

    @cached_property
    def scores(self) -> np.ndarray:
        """Each member's best score for each candidate, on its own scale; minus infinity where it has none."""
        scores = np.full(len(self) * len(self.members), -np.inf)
        np.maximum.at(scores, self.candidate * len(self.members) + self.hits.member, self.hits.score)
        return scores.reshape(len(self), len(self.members))

    @cached_property
    def quality(self) -> np.ndarray:
        """One scale for all hits: exact spellings, then labelled phrases and stems, near misses, tools."""
        hits, graded = self.hits, self.hits_by(lambda member: member.graded)
        floor = np.array([traits_of(name).floor for name in self.members])[hits.member]
        # In another language, an outside member knows better where a mention begins and ends.
        floor = np.where(~graded & (hits.context & UNREAD > 0), 1, floor)
        return np.where(hits.start < 0, 0, floor + 0.6 * hits.score * graded + 0.1 * (hits.voted & graded))

    def having(self, trait: Callable[[Traits], bool]) -> np.ndarray:
        """Which members have a trait."""
        return np.array([trait(traits_of(name)) for name in self.members], bool)

    def hits_by(self, trait: Callable[[Traits], bool]) -> np.ndarray:
        return self.having(trait)[self.hits.member]

    def rows(self, document: np.ndarray, concept: np.ndarray) -> np.ndarray:
        """The candidates for these pairs, or -1."""
        return locate(pair_keys(self.document, self.concept), pair_keys(document, concept))

    def pairs(self) -> list[tuple[str, str]]:
        ids = [document.id for document in self.documents]
        return list(
            zip(
                map(ids.__getitem__, self.document.tolist()),
                cards_for(self.index, self.concept)[0],
                strict=True,
            )
        )

    def of_members(self, kept: np.ndarray) -> tuple["Pool", np.ndarray]:
        """The pool of some members alone, and its candidates' rows in this one."""
        if kept.all():
            return self, np.arange(len(self))
        hits = self.hits[kept[self.hits.member]]
        hits = replace(hits, member=(np.cumsum(kept) - 1).astype(np.int16)[hits.member])
        part = Pool(self.setup, self.documents, tuple(compress(self.members, kept)), hits)
        return part, self.rows(part.document, part.concept)

    def parts(self) -> Iterator["Pool"]:
        """Runs of whole documents, small enough for their tables to stay in the processor's cache."""
        reading = [len(document.text) // _CHARACTERS for document in self.documents]
        if len(self) + sum(reading) <= _PART:
            yield self
            return
        counts = np.bincount(self.document, minlength=len(self.documents))
        work, rows = offsets_of(counts + reading), offsets_of(counts)
        for first, last in pairwise(run_offsets(work[:-1] // _PART).tolist()):
            start, end = rows[first], rows[last]
            hits = self.hits[self.offsets[start] : self.offsets[end]]
            hits = replace(hits, document=hits.document - first)
            yield self._narrowed(self.documents[first:last], hits, slice(start, end))

    def subset(self, numbers: Sequence[int] | np.ndarray) -> "Pool":
        """The candidates of some documents, which keep their order in this pool."""
        kept = np.zeros(len(self.documents), bool)
        kept[np.asarray(numbers, np.int64)] = True
        hits = self.hits[kept[self.hits.document]]
        hits = replace(hits, document=(np.cumsum(kept) - 1)[hits.document])
        documents = [self.documents[number] for number in kept.nonzero()[0].tolist()]
        return self._narrowed(documents, hits, kept[self.document])

    def _narrowed(self, documents: Sequence[Document], hits: Hits, rows: np.ndarray | slice) -> "Pool":
        recalled = {name: table[rows] for name, table in self.recalled.items()}
        part = replace(self, documents=documents, hits=hits, recalled=recalled)
        part._cache.update({key: table[rows] for key, table in self._cache.items()})
        return part
