"""People's verdicts on items, from a library or from training labels. The same item gets them again."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from hashlib import blake2b
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ensemble.decoding.decision import Decision
from ensemble.precedents.combinations import as_coded
from ensemble.precedents.overruling import overruled, verdicts
from rysann.arrays import offsets_of
from rysann.documents import Document
from rysann.identity import FORM, HASHED_COLUMNS, OUTLINE, WORDING, hashed, is_same, salt_for
from rysann.vocabulary.combinations import combinations_named
from rysann.vocabulary.index import Index, encode_strings
from rysann.vocabulary.vocabulary import concept_numbers

TRAINING_LABELS = "reuse"  # the member that votes for the codes of a model's store


class Precedent(NamedTuple):
    """A person accepted the `item`'s concepts. It is not `whole` if they left other candidates unjudged.

    A later `turn` amends an earlier one.
    """

    item: Document
    rejected: frozenset[str] = frozenset()
    whole: bool = True
    turn: int = 0
    file: str = ""
    reviewer: str = ""


class Ruling(NamedTuple):
    """What an item gets, as places among the store's ids. `precedent` is the one that decided."""

    precedent: int
    accepted: frozenset[int] = frozenset()
    rejected: frozenset[int] = frozenset()
    whole: bool = False


@dataclass(frozen=True, eq=False)
class PrecedentStore:
    """It holds hashes of the items, and no text. `member` is the name under which its codes are voted for."""

    member: str
    arrays: Mapping[str, np.ndarray]

    @classmethod
    def of(cls, member: str, precedents: Sequence[Precedent]) -> "PrecedentStore":
        """An annotation's `reused_from` is the id of the item."""
        items = [precedent.item for precedent in precedents]
        salt = salt_for(items)
        keys = hashed(items, salt)
        order = keys[:, WORDING].argsort(kind="stable")
        arrays = {
            "salt": np.frombuffer(salt, np.uint8),
            "keys": keys,
            "wordings": keys[order, WORDING],
            "order": order,
            "whole": np.array([precedent.whole for precedent in precedents], bool),
            "turn": np.array([precedent.turn for precedent in precedents], np.int64),
        }
        ids: dict[str, int] = {}
        for name, sets in (
            ("accepted", [item.concepts or () for item in items]),
            ("rejected", [precedent.rejected for precedent in precedents]),
        ):
            places = [ids.setdefault(id, len(ids)) for each in sets for id in sorted(each)]
            arrays[name] = np.array(places, np.int64)
            arrays[f"{name}.offsets"] = offsets_of([len(each) for each in sets])
        for name, values in (("ids", list(ids)), ("sources", [item.id for item in items])):
            arrays[f"{name}.offsets"], arrays[name] = encode_strings(values)
        return cls(member, arrays)

    def __len__(self) -> int:
        return len(self.arrays["keys"])

    def override(self, decision: Decision) -> Decision:
        """Accepted codes get a probability of 1. Rejected ones get 0, as do all others if it is whole."""
        numbers = _concept_numbers(self, decision.pool.index)
        rows, settled, closed = [], [], set()
        for document, ruling in self.rulings(decision.pool.documents).items():
            source = self.source(ruling.precedent)
            accepted = {numbers[id] for id in ruling.accepted} - {-1}
            rejected = {numbers[id] for id in ruling.rejected} - {-1}
            rows += [(document, concept, True, source) for concept in accepted]
            rows += [(document, concept, False, "") for concept in rejected]
            # Codes that the vocabulary lacks settle nothing, but a person's "no code" does.
            if ruling.whole and (accepted or not ruling.accepted):
                settled.append(document)
                # The source code of a combination stands for all its concepts, but resolves to the first.
                if not combinations_named(decision.pool.index, [self.ids[id] for id in ruling.accepted]):
                    closed.add(document)
        documents, concepts, right, sources = ([row[at] for row in rows] for at in range(4))
        given = verdicts(documents, concepts, right, right, right, sources)
        decision = overruled(decision, given, np.array(settled, np.int64), self.member)
        return as_coded(decision, closed, {(row[0], row[1]) for row in rows if not row[2]})

    def rulings(self, documents: Sequence[Document]) -> dict[int, Ruling]:
        """By the number of each document that has a precedent."""
        asked = hashed(documents, self.arrays["salt"].tobytes())
        starts = self.arrays["wordings"].searchsorted(asked[:, WORDING], "left")
        ends = self.arrays["wordings"].searchsorted(asked[:, WORDING], "right")
        found = {}
        for document in (starts < ends).nonzero()[0].tolist():
            rows = self.arrays["order"][starts[document] : ends[document]]
            rows = rows[is_same(self.arrays["keys"][rows], asked[document])]
            if len(rows):
                found[document] = self._ruling(rows, asked[document])
        return found

    def _ruling(self, rows: np.ndarray, asked: np.ndarray) -> Ruling:
        """Those that share most of the item's surroundings have the last word, then the latest."""
        keys, form = self.arrays["keys"][rows, :OUTLINE], asked[FORM]
        shared = ((keys == asked[:OUTLINE]) & (keys != 0)).sum(axis=1).tolist()
        ranked = sorted(zip(shared, self.arrays["turn"][rows].tolist(), rows.tolist(), strict=True))
        ruling = Ruling(int(rows[0]))
        for _, group in groupby(ranked, lambda each: each[:2]):
            peers = [self.verdict(row) for _, _, row in group]
            if whole := [peer for peer in peers if peer.whole]:
                own = [peer for peer in whole if form and self.arrays["keys"][peer.precedent, FORM] == form]
                ruling = _commonest(own or whole)
            else:
                ruling = _amended(ruling, peers)
        return ruling

    def verdict(self, row: int) -> Ruling:
        accepted, rejected = (frozenset(self._part(name, row).tolist()) for name in ("accepted", "rejected"))
        return Ruling(row, accepted, rejected, bool(self.arrays["whole"][row]))

    def _part(self, name: str, row: int) -> np.ndarray:
        offsets = self.arrays[f"{name}.offsets"]
        return self.arrays[name][offsets[row] : offsets[row + 1]]

    def _string(self, name: str, row: int) -> str:
        return self._part(name, row)[:-1].tobytes().decode()

    def source(self, precedent: int) -> str:
        return self._string("sources", precedent)

    @cached_property
    def ids(self) -> list[str]:
        return [self._string("ids", row) for row in range(len(self.arrays["ids.offsets"]) - 1)]

    def is_sound(self) -> bool:
        arrays, ids = self.arrays, len(self.ids)
        return (
            arrays["keys"].shape == (len(self), HASHED_COLUMNS)
            and len(arrays["salt"]) == blake2b.SALT_SIZE
            and np.array_equal(arrays["keys"][arrays["order"], WORDING], arrays["wordings"])
            and len(arrays["whole"]) == len(arrays["turn"]) == len(self)
            and all(
                len(arrays[f"{name}.offsets"]) == len(self) + 1
                for name in ("accepted", "rejected", "sources")
            )
            and all((arrays[name] < ids).all() for name in ("accepted", "rejected"))
        )


def training_precedents(documents: Sequence[Document]) -> PrecedentStore:
    """A model is meant to be shared, so it keeps no id of a document."""
    return PrecedentStore.of(TRAINING_LABELS, [Precedent(replace(document, id="")) for document in documents])


def _commonest(verdicts: Sequence[Ruling]) -> Ruling:
    uses = Counter(verdict.accepted for verdict in verdicts)
    return max(verdicts, key=lambda verdict: uses[verdict.accepted])


def _amended(ruling: Ruling, partial: Sequence[Ruling]) -> Ruling:
    """Verdicts on single candidates change what was ruled before, and leave the rest of it."""
    precedent = next((verdict.precedent for verdict in partial if verdict.accepted), ruling.precedent)
    accepted = frozenset[int]().union(*(verdict.accepted for verdict in partial))
    rejected = (ruling.rejected - accepted).union(*(verdict.rejected for verdict in partial))
    left = (ruling.accepted | accepted) - rejected
    return Ruling(precedent, left, rejected, ruling.whole and bool(left or not ruling.accepted))


@lru_cache(4)
def _concept_numbers(store: PrecedentStore, index: Index) -> list[int]:
    return concept_numbers(index, store.ids).tolist()
