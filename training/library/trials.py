"""Questions paired with libraries of many sizes and styles, none of which has their wordings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from zlib import crc32

import numpy as np

from ensemble import Ensemble, Library
from ensemble.ensemble import candidates_of, policy_of
from ensemble.library import search
from ensemble.library.library import arrays_of, strings
from ensemble.members.reuse.wording import wording
from rysann import Document
from rysann.arrays import pair_keys
from rysann.documents import groups_of
from rysann.formats import read_documents
from rysann.vocabulary.vocabulary import concept_numbers, index_of
from training.datasets import DATA, SETS

FOLDS = 3
FORMS = DATA / "forms"
_ALONE = "rysann"  # a member whose decisions come with no probability


@dataclass
class Trial:
    """`right` and `free` are keys of documents and concepts. The free ones are neither right nor wrong."""

    name: str
    documents: Sequence[Document]
    library: Library
    members: str | None = None
    weight: float = 1.0

    def __post_init__(self) -> None:
        vocabulary, documents = SETS["ec"].vocabulary(), self.documents
        ensemble, index = Ensemble(vocabulary, members=self.members), index_of(vocabulary)
        self.held = held = arrays_of(self.library)
        self._ids = strings(held, "concept", np.arange(len(held["concept.codings"])))
        self.numbers = concept_numbers(index, self._ids)
        self.decision = policy_of(ensemble).decide(candidates_of(ensemble, documents))
        self.fold = np.array([crc32(wording(document.text).encode()) % FOLDS for document in documents])

        def keys(sets: Sequence[frozenset[str]]) -> np.ndarray:
            document = np.arange(len(sets)).repeat([len(each) for each in sets])
            return pair_keys(document, concept_numbers(index, [id for each in sets for id in each]))

        self.right = keys([frozenset().union(*groups_of(document)) for document in documents])
        self.free = np.setdiff1d(keys([document.optional for document in documents]), self.right)
        self.needed = sum(len(groups_of(document)) for document in documents)

    def overlap(self, pairs: search.Pairs) -> np.ndarray:
        """Dice's coefficient between each document's codes and its entry's."""
        bounds, concepts, found = self.held["coding.offsets"], self.held["coding.concept"], []
        for text, coding in zip(pairs.text.tolist(), self.held["coding"][pairs.entry].tolist(), strict=True):
            ours = self.documents[text].concepts or frozenset()
            theirs = [self._ids[id] for id in concepts[bounds[coding] : bounds[coding + 1]].tolist()]
            found.append(2 * len(ours.intersection(theirs)) / max(len(ours) + len(theirs), 1))
        return np.array(found)


def trials() -> Iterator[Trial]:
    whole, random = read_documents(FORMS / "library.csv.gz"), np.random.default_rng(0)
    yield from _rewordings(whole, random)
    yield from _new_questions(whole, random)
    yield from _other_styles(whole, random)


def _rewordings(whole: Sequence[Document], random: np.random.Generator) -> Iterator[Trial]:
    reworded = read_documents(FORMS / "rewordings" / "train.csv")
    yield Trial("rewordings", reworded, Library(FORMS / "library.csv.gz"), weight=2)
    for size, members in ((5, None), (10, _ALONE), (20, None), (60, _ALONE), (150, None), (400, _ALONE)):
        asked = _some(reworded, size, random)
        codings = {document.concepts for document in asked}
        known = [document for document in whole if document.concepts in codings]
        yield Trial("rewordings, small", asked, Library(known + _some(whole, size, random)), members)


def _new_questions(whole: Sequence[Document], random: np.random.Generator) -> Iterator[Trial]:
    """Questions with the same codes are rewordings of each other, and are held out together."""
    houses = {name: SETS[name].split("train") for name in ("ec", "qa")}
    codings = sorted({tuple(sorted(d.concepts or ())) for house in houses.values() for d in house})
    worded = [wording(document.text) for document in whole]
    for part in range(3):
        chosen = set(map(frozenset, codings[part::3]))
        texts = {wording(d.text) for house in houses.values() for d in house if d.concepts in chosen}
        pairs = zip(whole, worded, strict=True)
        library = Library([d for d, text in pairs if text not in texts and d.concepts not in chosen])
        for name, house in houses.items():
            asked = [d for d in house if d.concepts in chosen]
            rest = [d for d in house if d.concepts not in chosen and wording(d.text) not in texts]
            own = Library(_some(rest, 700 >> part, random))
            yield Trial(name, asked, library)
            yield Trial(f"{name}, own", asked, own, None if part else _ALONE, 0.3)


def _other_styles(whole: Sequence[Document], random: np.random.Generator) -> Iterator[Trial]:
    for name in ("criteria", "questions"):
        read = read_documents(FORMS / name / "train.csv")
        documents = [replace(document, concepts=document.concepts or frozenset()) for document in read]
        for part in range(4):
            asked = documents[part::4]
            texts = {wording(document.text) for document in asked}
            rest = [document for document in documents if wording(document.text) not in texts]
            yield Trial(f"{name}, own", asked, Library(rest), weight=1.5)
            yield Trial(f"{name}, few", asked, Library(_some(rest, 30, random)), None if part else _ALONE)
        for size in (30, 300):
            yield Trial(f"{name}, unrelated", documents, Library(_some(whole, size, random)))


def _some(documents: Sequence[Document], count: int, random: np.random.Generator) -> list[Document]:
    return [documents[number] for number in np.sort(random.permutation(len(documents))[:count])]
