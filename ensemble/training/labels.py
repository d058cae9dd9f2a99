"""Which candidates are known to be right or wrong, and the folds and examples made from them."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ensemble.members.examples import LabelledExamples
from ensemble.members.reuse.learning import Label, learn_examples
from ensemble.pool import Pool
from ensemble.training.gold import current_ids
from rysann.documents import Document
from rysann.errors import InputError
from rysann.identity import wording
from rysann.vocabulary.vocabulary import concept_numbers

log = logging.getLogger("rysann")
Judgements = Mapping[tuple[str, str], bool]


@dataclass(frozen=True)
class Labels:
    """`added` holds the correct (document number, id) pairs that no member voted for."""

    rows: np.ndarray
    correct: np.ndarray
    added: Sequence[tuple[int, str]] = ()


def labelled_part(pool: Pool) -> Pool:
    numbers = [number for number, document in enumerate(pool.documents) if document.concepts is not None]
    if not any(document.concepts for document in pool.documents):
        raise InputError(
            "no document has gold concepts; give a labelled file, name its label column, or give judgements"
        )
    if len(numbers) == len(pool.documents):
        return pool
    log.warning("Training leaves out %d documents that have no labels.", len(pool.documents) - len(numbers))
    return pool.subset(numbers)


def gold_rows_of(pool: Pool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The candidates that meet a requirement, the number of that requirement, and the optional ones."""
    groups = [
        (number, ids)
        for number, document in enumerate(pool.documents)
        for ids in document.required or [[id] for id in sorted(document.concepts or ())]
    ]
    rows = _rows(pool, [(number, id) for number, ids in groups for id in sorted(ids)])
    group = np.arange(len(groups)).repeat([len(ids) for _, ids in groups])
    optional = _rows(
        pool, [(number, id) for number, item in enumerate(pool.documents) for id in item.optional]
    )
    return rows[rows >= 0], group[rows >= 0], np.setdiff1d(optional[optional >= 0], rows)


def gold_labels(pool: Pool) -> Labels:
    """An optional concept is neither right nor wrong, so it has no label."""
    required, _, optional = gold_rows_of(pool)
    rows = np.setdiff1d(np.arange(len(pool)), optional)
    return Labels(rows, np.isin(rows, required))


def judged_labels(pool: Pool, judgements: Judgements) -> Labels:
    numbers = {document.id: number for number, document in enumerate(pool.documents)}
    known = {
        (numbers[doc_id], id): bool(verdict)
        for (doc_id, id), verdict in judgements.items()
        if doc_id in numbers
    }
    if not known:
        raise InputError("no judgement names a document of the input; compare their document ids")
    if len(known) < len(judgements):
        log.warning("Training leaves out %d judgements on other documents.", len(judgements) - len(known))
    pairs, verdicts = list(known), np.array(list(known.values()), bool)
    rows = _rows(pool, pairs)
    if (rows < 0).any():
        log.info("%d judgements are on concepts that no member proposed.", (rows < 0).sum())
    if clash := set(rows[verdicts].tolist()) & set(rows[~verdicts].tolist()) - {-1}:
        doc_id, id = pool.pairs()[min(clash)]
        raise InputError(f"{id} in {doc_id!r} is judged both correct and wrong, under two of its ids")
    judged, first = np.unique(rows[rows >= 0], return_index=True)
    missed = verdicts & ~np.isin(rows, pool.voted.nonzero()[0])
    added = [pairs[place] for place in missed.nonzero()[0].tolist()]
    return Labels(judged, verdicts[rows >= 0][first], sorted(added))


def folds_of(documents: Sequence[Document], count: int, seed: int) -> np.ndarray:
    """Each document's fold. Rewordings of a question share one, or reuse would look better than it is."""
    marks: dict[object, int] = {}
    links, uses = [], Counter(document.concepts for document in documents)
    for number, document in enumerate(documents):
        alike: list[object] = [wording(document.text)]
        # Equal labels mark a rewording, unless they are so common that new forms will have them too.
        if document.concepts and not document.mentions and uses[document.concepts] <= len(documents) / 50:
            alike.append(document.concepts)
        links += [(number, marks.setdefault(mark, number)) for mark in alike]
    graph = sparse.coo_array((np.ones(len(links)), np.array(links).T), (len(documents),) * 2)
    groups, group = connected_components(graph, directed=False)
    return np.random.default_rng(seed).permutation(groups)[group] % count


def gold_rows(pool: Pool) -> list[Label]:
    rows = []
    for number, document in enumerate(pool.documents):
        rows += [(number, id, -1, -1) for id in sorted(document.concepts or ())]
        rows += [
            (number, m.concept_id, m.start, m.end) for m in document.mentions if m.start is not None and m.end
        ]
    ids = current_ids(pool.setup.vocabulary, [row[1] for row in rows])
    return [(number, id, start, end) for (number, _, start, end), id in zip(rows, ids, strict=True)]


def examples_of(
    pool: Pool, numbers: Iterable[int], rows: Iterable[Label], earlier: LabelledExamples | None = None
) -> LabelledExamples | None:
    """What is learnt from the documents with these numbers, or `earlier` if they have nothing to teach."""
    places = {number: place for place, number in enumerate(numbers)}
    labels = [(places[number], id, start, end) for number, id, start, end in rows if number in places]
    documents = [pool.documents[number] for number in places]
    if not labels or not any(character.isalnum() for document in documents for character in document.text):
        return earlier
    return learn_examples(documents, labels, pool.index, earlier)


def _rows(pool: Pool, pairs: Sequence[tuple[int, str]]) -> np.ndarray:
    ids = list({id for _, id in pairs})
    numbers = dict(zip(ids, concept_numbers(pool.index, ids).tolist(), strict=True))
    document, concept = np.array([(number, numbers[id]) for number, id in pairs], np.int64).reshape(-1, 2).T
    return pool.rows(document, concept)
