"""From labelled documents to what a model may keep of them.

A model is shared, so no document may be rebuilt from it. N-grams are known only by buckets that many share,
and a bucket is tied to a concept only if several wordings have both. A dictionary can read a mention's hash,
so it is kept only if several wordings have it, or if it tells no more than its concept does.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from ensemble.members.examples import LabelledExamples
from ensemble.members.reuse.grams import Grams, readings
from ensemble.members.reuse.neighbours import coarse_vectors
from ensemble.members.reuse.phrases import count_mentions, say_only_their_concept
from rysann.arrays import run_ranks
from rysann.documents import Document
from rysann.identity import WORDING, hashed, salt_for
from rysann.vocabulary.index import Index

Label = tuple[int, str, int, int]  # a document's number, an id, and a span, which is -1 to -1 for none
_BUCKETS = 4096
_FEWEST_WORDINGS = 2
_MOST_REGRESSED = 5000  # the regression is cubic in documents, so it takes an even sample of this many
_PENALTY = 0.5
_LEAST_WEIGHT, _PER_BUCKET = 0.03, 24  # other weights are dropped, so that a query costs little


def learn_examples(
    documents: Sequence[Document],
    labels: Sequence[Label],
    index: Index | None,
    earlier: LabelledExamples | None = None,
) -> LabelledExamples:
    """The `earlier` examples stay as neighbours. Their weights cannot be added to, and are replaced.

    An old model is read with no `index`. It was fitted with all its mentions, and keeps them.
    """
    ids = {id: place for place, id in enumerate(earlier.ids.tolist() if earlier else ())}
    rows = np.array([(number, ids.setdefault(id, len(ids)), *span) for number, id, *span in labels], np.int64)
    pairs = np.unique(rows[:, :2], axis=0)
    gold = sparse.csr_array((np.ones(len(pairs), np.float32), pairs.T), (len(documents), len(ids)))
    salt = earlier.salt.tobytes() if earlier else salt_for(documents)
    items = hashed(documents, salt)
    written, spelled = readings([document.text for document in documents], {})
    grams = Grams(spelled, [document.form for document in documents], _BUCKETS)
    idf, cells, weights = _weights(grams, gold, items[:, WORDING])
    spans = rows[rows[:, 2] >= 0]
    mentions, wordings = count_mentions([written, spelled], spans, items[:, WORDING])
    if index and len(mentions):
        is_plain = say_only_their_concept(mentions, [written, spelled], spans, list(ids), index)
        mentions = mentions[is_plain | (wordings >= _FEWEST_WORDINGS)]
    learnt = LabelledExamples(
        np.array(list(ids)),
        pairs,
        coarse_vectors(spelled, len(documents)),
        np.frombuffer(salt, np.uint8),
        items,
        idf,
        cells,
        weights,
        mentions,
    )
    if not earlier:
        return learnt
    return replace(
        learnt,
        labels=np.vstack([earlier.labels, pairs + [len(earlier.vectors), 0]]),
        vectors=np.vstack([earlier.vectors, learnt.vectors]),
        items=np.vstack([earlier.items, items]),
    )


def _weights(grams: Grams, gold: sparse.csr_array, wordings: np.ndarray) -> tuple[np.ndarray, ...]:
    """The `idf`, `cells` and `weights` of LabelledExamples."""
    from sklearn.feature_extraction.text import TfidfTransformer

    present, first = grams.weighted.sign(), np.unique(wordings, return_index=True)[1]
    shared = present[first].sum(axis=0) >= _FEWEST_WORDINGS
    present = sparse.csr_array(present * shared)
    present.eliminate_zeros()
    # The root, since rare words have no weights here and would only dilute the others.
    idf = np.sqrt(TfidfTransformer().fit(present).idf_).astype(np.float32)
    # A form's name is no part of a question, so one use ties it to a concept.
    only_form = sparse.csr_array(grams.form * (grams.words.sum(axis=0) == 0) * shared)
    supported = (present[first].T @ gold[first] >= _FEWEST_WORDINGS) + (only_form.T @ gold > 0)

    together = sparse.coo_array((present.T @ gold) * supported)
    seen, uses, both = present.sum(axis=0)[together.row], gold.sum(axis=0)[together.col], together.data
    lift = both / (seen + 1) - uses / gold.shape[0]
    dice = 2 * (both - 0.5) / (seen + uses)
    ridge = _regression(sparse.csr_array(grams.tf_idf(idf) * shared), gold, supported)
    tables = [
        _strongest(ridge, ridge.data),
        _strongest(together, lift),
        _strongest(together, dice),
        sparse.csr_array((both / (seen + 2), together.coords), together.shape),
    ]
    tables[-1] = sparse.csr_array(tables[-1] * (grams.form.sum(axis=0) > 0)[:, None])
    bucket, concept = sparse.csr_array(sum(map(abs, tables))).nonzero()
    weights = np.zeros((len(bucket), len(tables)), np.float32)
    if len(bucket):
        weights[:] = np.column_stack([table[bucket, concept] for table in tables])
    return idf, np.column_stack([bucket, concept]), weights


def _regression(
    vectors: sparse.csr_array, gold: sparse.csr_array, supported: sparse.csr_array
) -> sparse.coo_array:
    """Buckets × concepts, by a ridge regression for each concept that some bucket is tied to."""
    from sklearn.linear_model import ridge_regression

    buckets, concepts = np.unique(vectors.nonzero()[1]), np.unique(supported.nonzero()[1])
    if not len(concepts):
        return sparse.coo_array(supported.shape)
    rows = np.linspace(0, gold.shape[0] - 1, min(gold.shape[0], _MOST_REGRESSED)).astype(int)
    targets = gold[rows][:, concepts].toarray()
    weights = ridge_regression(vectors[rows][:, buckets], targets, _PENALTY, solver="cholesky")
    weights = weights.reshape(len(concepts), len(buckets)).T
    tied = supported[buckets][:, concepts].toarray()
    row, column = ((weights <= -_LEAST_WEIGHT) | (weights >= _LEAST_WEIGHT) & tied).nonzero()
    return sparse.coo_array((weights[row, column], (buckets[row], concepts[column])), supported.shape)


def _strongest(cells: sparse.coo_array, weight: np.ndarray) -> sparse.csr_array:
    order = np.lexsort((cells.col, -np.abs(weight), cells.row))
    order = order[run_ranks(cells.row[order]) < _PER_BUCKET]
    return sparse.csr_array((weight[order], (cells.row[order], cells.col[order])), cells.shape)
