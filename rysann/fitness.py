"""What tuning maximises. A task holds small samples of text, each spotted once."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from rysann.arrays import distinct, locate, pair_keys
from rysann.documents import Document, batches
from rysann.errors import InputError
from rysann.parameters import Parameters
from rysann.pipeline.analysis import Outcome, Spotted, decide, survey
from rysann.progress import track
from rysann.vocabulary.index import HAS_DEFINITION, Index
from rysann.vocabulary.vocabulary import concept_cards, concept_numbers

_DEFINITIONS_PER_SAMPLE, _MOST_DEFINITIONS = 10, 5_000
# Labelled samples are cut to about this many readings, so that a generation's cost is the same on any corpus.
_READINGS_PER_SAMPLE, _LONGEST_SAMPLE = 800, 100_000


class Task(Protocol):
    measure: str

    def __len__(self) -> int:
        """The number of samples."""

    def fitness(self, parameters: Parameters, sample: int) -> float: ...

    def overall(self, parameters: Parameters) -> float:
        """The `measure` over all samples. It ranks parameters as their fitness on that text would."""


class Definitions:
    """Each text is a concept's title and definition, and the title must be linked to that concept."""

    measure = "Share of titles found"

    def __init__(self, index: Index, preset: str, random: np.random.Generator):
        concepts = _defined_concepts(index, random)
        parts = np.split(concepts, range(_DEFINITIONS_PER_SAMPLE, len(concepts), _DEFINITIONS_PER_SAMPLE))
        self._sizes = [len(part) for part in parts]
        self._samples = [_spot_definitions(part, index, preset) for part in track(parts, "Spotting")]

    def __len__(self) -> int:
        return len(self._samples)

    def fitness(self, parameters: Parameters, sample: int) -> float:
        """Equation 11."""
        found = self._found(parameters, sample)
        return found**2 - (self._sizes[sample] - found) ** 2

    def overall(self, parameters: Parameters) -> float:
        return sum(self._found(parameters, sample) for sample in range(len(self))) / sum(self._sizes)

    def _found(self, parameters: Parameters, sample: int) -> int:
        spotted, known = self._samples[sample]
        outcome = _outcome(spotted, parameters)
        in_place = outcome.first == spotted.readings.first[outcome.chosen]
        return int(np.count_nonzero(known[outcome.chosen] & in_place))


class LabelledText:
    """Micro F1 over (document, concept) pairs."""

    measure = "F1 on the tuning documents"

    def __init__(self, documents: Sequence[Document], index: Index, preset: str, random: np.random.Generator):
        if unlabelled := [document.id for document in documents if document.concepts is None]:
            raise InputError(f"tuning needs labelled documents, and document {unlabelled[0]} has no labels")
        if not len(gold_keys(documents, index)[0]):
            raise InputError("the documents have no label that is a concept of this vocabulary")
        shuffled = [documents[row] for row in random.permutation(len(documents))]
        trial = [document.text for document in next(batches(shuffled, _LONGEST_SAMPLE))]
        density = (len(survey(trial, index, preset, {}).readings) + 1) / (sum(map(len, trial)) + 1)
        parts = list(batches(shuffled, min(int(_READINGS_PER_SAMPLE / density), _LONGEST_SAMPLE)))
        self._samples = [
            (survey([document.text for document in part], index, preset, {}), *gold_keys(part, index))
            for part in track(parts, "Spotting")
        ]

    def __len__(self) -> int:
        return len(self._samples)

    def fitness(self, parameters: Parameters, sample: int) -> float:
        shared, total = self._counts(parameters, sample)
        return 2 * shared / max(total, 1)

    def overall(self, parameters: Parameters) -> float:
        shared, total = np.sum([self._counts(parameters, sample) for sample in range(len(self))], axis=0)
        return float(2 * shared / total)

    def _counts(self, parameters: Parameters, sample: int) -> tuple[int, int]:
        spotted, gold, labels = self._samples[sample]
        outcome = _outcome(spotted, parameters)
        document, concept = spotted.tokens.document[outcome.first], spotted.readings.concept[outcome.chosen]
        found = distinct(pair_keys(document, concept))
        return int(np.count_nonzero(locate(gold, found) >= 0)), len(found) + labels


def gold_keys(documents: Sequence[Document], index: Index) -> tuple[np.ndarray, int]:
    """The sorted keys of the gold (document, concept) pairs, and their count with the unknown ids."""
    pairs = [(row, id) for row, document in enumerate(documents) for id in document.concepts or ()]
    concept = concept_numbers(index, [id for _, id in pairs])
    document = np.array([row for row, _ in pairs], np.int64)
    keys = distinct(pair_keys(document[concept >= 0], concept[concept >= 0]))
    return keys, len(keys) + int((concept < 0).sum())


def _outcome(spotted: Spotted, parameters: Parameters) -> Outcome:
    return decide(spotted.readings, spotted.evidence, spotted.uses, parameters, nested=False)


def _defined_concepts(index: Index, random: np.random.Generator) -> np.ndarray:
    order, found = random.permutation(index.header["concepts"]), np.zeros(0, np.int64)
    for part in np.array_split(order, len(order) // (10 * _MOST_DEFINITIONS) + 1):
        found = np.append(found, part[index.take("concept.facts", part)[:, HAS_DEFINITION] > 0])
        if len(found) >= _MOST_DEFINITIONS:
            break
    if not len(found):
        raise InputError("this vocabulary has no definitions to tune on; give labelled documents")
    return found[:_MOST_DEFINITIONS]


def _spot_definitions(concepts: np.ndarray, index: Index, preset: str) -> tuple[Spotted, np.ndarray]:
    """Also marks the readings that link a whole title to its own concept."""
    titles = concept_cards(index, concepts)[1]
    definitions = index.strings("concept.definition", concepts)
    spotted = survey([" ".join(pair) for pair in zip(titles, definitions, strict=True)], index, preset, {})
    tokens, readings = spotted.tokens, spotted.readings
    ends = tokens.start.searchsorted(tokens.origins[:-1] + [len(title) for title in titles])
    text = tokens.document[readings.first]
    whole = (readings.first == tokens.document_offsets[text]) & (readings.last == ends[text])
    return spotted, whole & (readings.concept == concepts[text])
