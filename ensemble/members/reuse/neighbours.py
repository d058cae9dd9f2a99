"""Concepts from similar labelled documents, also those that the wording only implies.

Three views of the same TF/IDF vectors: a ridge regression for each concept, the nearest documents, and the
association of single n-grams with concepts.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ensemble.members.windows import content_tokens
from rysann.arrays import distinct, extend_key, kernel, locate, owners, pair_keys, run_ranks, run_starts
from rysann.text.tokens import Tokens
from rysann.vocabulary.index import encode_strings, string_keys

EVIDENCE = ("ridge", "nearest", "neighbours", "implied", "associated", "form_rate")
MOST_REGRESSED = 5000  # the regression is cubic in documents, so it takes an even sample of this many
_NEIGHBOURS = 10
_PER_GRAM = 24
_PROPOSED = 12


class Neighbours:
    """`labels` is documents × concepts, with ones for the gold concepts."""

    def __init__(self, tokens: Tokens, forms: Sequence[str], labels: sparse.csr_array):
        document, key, _ = grams_of(tokens, forms)
        self._keys = distinct(key)
        present = self._presence(document, key, len(forms))
        self._idf = np.log((len(forms) + 1) / (present.sum(axis=0) + 0.5))
        self._unseen = np.log((len(forms) + 1) / 1.5)
        vectors = self._vectors(tokens, forms)[0]
        self._examples, self._labels = vectors.T.tocsr(), labels
        self.frequency = labels.sum(axis=0)

        together = (present.T @ labels).tocoo()
        seen, both = present.sum(axis=0)[together.row], together.data
        lift = both / (seen + 1) - self.frequency[together.col] / len(forms)
        dice = 2 * (both - 0.5) / (seen + self.frequency[together.col])
        self._implied, self._associated = (_strongest(together, weight) for weight in (lift, dice))
        self._by_form = sparse.csr_array((both / (seen + 2), together.coords), together.shape)
        self._ridge = _regress(vectors, labels)

    def evidence(self, tokens: Tokens, forms: Sequence[str]) -> tuple[list[sparse.csr_array], np.ndarray]:
        """Documents × concepts for each of EVIDENCE, and each document's similarity to its nearest."""
        vectors, worded, filed = self._vectors(tokens, forms)
        near = _neighbours(vectors, self._examples)
        closest = near.max(axis=1).toarray().ravel()
        shares = near.power(3)
        shares.data /= (shares.sum(axis=1) + 0.01)[owners(shares.indptr)]
        tables = [
            vectors @ self._ridge,
            _max_product(near, self._labels),
            shares @ self._labels,
            _max_product(worded, self._implied),
            _max_product(worded, self._associated),
            filed @ self._by_form,
        ]
        return tables, closest

    def _presence(self, document: np.ndarray, key: np.ndarray, documents: int) -> sparse.csr_array:
        column = locate(self._keys, key)
        cells = distinct(pair_keys(document[column >= 0], column[column >= 0]))
        return sparse.csr_array(
            (np.ones(len(cells)), (cells >> 32, cells & 0xFFFFFFFF)), (documents, len(self._keys))
        )

    def _vectors(self, tokens: Tokens, forms: Sequence[str]) -> tuple[sparse.csr_array, ...]:
        """Unit TF/IDF vectors, then which n-grams and which form each document has."""
        document, key, kind = grams_of(tokens, forms)
        order = np.lexsort((key, document))
        order = order[run_starts(document[order], key[order])]
        document, kind, column = document[order], kind[order], locate(self._keys, key[order])
        known = column >= 0
        weight = np.where(known, self._idf[column], self._unseen) * np.array([1, 0.6, 0.4, 0.6, 0.6])[kind]
        weight /= np.sqrt(np.bincount(document, weight**2, len(forms)))[document]
        shape, ones = (len(forms), len(self._keys)), np.ones(len(weight))
        parts = ((weight, known), (ones, known & (kind < 4)), (ones, known & (kind == 4)))
        return tuple(
            sparse.csr_array((data[kept], (document[kept], column[kept])), shape) for data, kept in parts
        )


def proposals(tables: Sequence[sparse.csr_array]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each document's likeliest concepts, with scores."""
    ridge, _, neighbours, implied, _, _ = tables
    mixed = (0.6 * ridge + 0.25 * neighbours + 0.25 * implied).tocoo()
    document, concept, score = (column[mixed.data > 0.06] for column in (*mixed.coords, mixed.data))
    order = np.lexsort((concept, -score, document))
    order = order[run_ranks(document[order]) < _PROPOSED]
    return document[order].astype(np.int64), concept[order], np.minimum(score[order], 1)


def grams_of(tokens: Tokens, forms: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Documents, keys and kinds: content stems, their pairs, stop words, the opening words, and the form."""
    stem, document, content = tokens.keys("stem"), tokens.document, content_tokens(tokens)
    left, right = (side[np.diff(document[content]) == 0] for side in (content[:-1], content[1:]))
    stop = np.setdiff1d(np.arange(len(tokens)), content, assume_unique=True)
    opening = run_starts(document).nonzero()[0]
    filed = np.array([bool(form) for form in forms], bool).nonzero()[0]
    parts = (
        (document[content], stem[content]),
        (document[left], extend_key(stem[left], stem[right])),
        (document[stop], stem[stop]),
        (document[opening], ~stem[opening]),
        (filed, string_keys(*encode_strings([form for form in forms if form]))),
    )
    documents, keys = zip(*parts, strict=True)
    return np.concatenate(documents), np.concatenate(keys), np.arange(5).repeat([len(key) for key in keys])


def _strongest(cells: sparse.coo_array, weight: np.ndarray) -> sparse.csr_array:
    order = np.lexsort((cells.col, -np.abs(weight), cells.row))
    order = order[run_ranks(cells.row[order]) < _PER_GRAM]
    return sparse.csr_array((weight[order], (cells.row[order], cells.col[order])), cells.shape)


def _regress(vectors: sparse.csr_array, labels: sparse.csr_array) -> sparse.csr_array:
    """N-grams × concepts. Small weights are dropped, so that a query costs little."""
    rows = np.linspace(0, labels.shape[0] - 1, min(labels.shape[0], MOST_REGRESSED)).astype(int)
    vectors, labels = vectors[rows], labels[rows]
    inverse = np.linalg.inv((vectors @ vectors.T).toarray() + 0.3 * np.eye(len(rows)))
    dual, grams = (
        np.ascontiguousarray((labels.T @ inverse).T, np.float32),
        vectors.T.tocsr().astype(np.float32),
    )
    parts = []
    for start in range(0, grams.shape[0], 2000):
        weights = grams[start : start + 2000] @ dual
        weights[np.abs(weights) < 0.03] = 0
        cells = sparse.coo_array(weights)
        parts.append(_strongest(cells, cells.data.astype(float)))
    return sparse.vstack(parts, "csr")


def _neighbours(vectors: sparse.csr_array, examples: sparse.csr_array) -> sparse.csr_array:
    arrays = (vectors.indptr, vectors.indices, vectors.data, examples.indptr, examples.indices, examples.data)
    nearest, cosine = _nearest(*arrays, examples.shape[1])
    cells = (cosine > 0).nonzero()[0], nearest[cosine > 0]
    return sparse.csr_array((cosine[cosine > 0], cells), (vectors.shape[0], examples.shape[1]))


@kernel
def _nearest(
    offsets: np.ndarray,
    grams: np.ndarray,
    weights: np.ndarray,
    bounds: np.ndarray,
    examples: np.ndarray,
    values: np.ndarray,
    count: int,
) -> tuple[np.ndarray, np.ndarray]:
    nearest = np.zeros((len(offsets) - 1, _NEIGHBOURS + 1), np.int64)
    cosine, dots = np.zeros(nearest.shape), np.zeros(count)
    for row in range(len(nearest)):
        for at in range(offsets[row], offsets[row + 1]):
            for posting in range(bounds[grams[at]], bounds[grams[at] + 1]):
                dots[examples[posting]] += weights[at] * values[posting]
        for example in range(count):
            place = _NEIGHBOURS
            while place > 0 and cosine[row, place - 1] < dots[example]:
                cosine[row, place], nearest[row, place] = cosine[row, place - 1], nearest[row, place - 1]
                place -= 1
            cosine[row, place], nearest[row, place], dots[example] = dots[example], example, 0
    return nearest[:, :_NEIGHBOURS], cosine[:, :_NEIGHBOURS]


def _max_product(left: sparse.csr_array, right: sparse.csr_array) -> sparse.csr_array:
    """A matrix product with the largest term in place of the sum."""
    arrays = (left.indptr, left.indices, left.data, right.indptr, right.indices, right.data)
    return sparse.csr_array(_largest_terms(*arrays, right.shape[1]), (left.shape[0], right.shape[1]))


@kernel
def _largest_terms(
    offsets: np.ndarray,
    middle: np.ndarray,
    weights: np.ndarray,
    bounds: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    width: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    size = 0
    for inner in middle:
        size += bounds[inner + 1] - bounds[inner]
    data, indices = np.zeros(size), np.empty(size, np.int64)
    starts, slot, count = np.zeros(len(offsets), np.int64), np.full(width, -1), 0
    for row in range(len(offsets) - 1):
        for at in range(offsets[row], offsets[row + 1]):
            for cell in range(bounds[middle[at]], bounds[middle[at] + 1]):
                column = columns[cell]
                if slot[column] < starts[row]:
                    slot[column], indices[count] = count, column
                    count += 1
                data[slot[column]] = max(data[slot[column]], weights[at] * values[cell])
        starts[row + 1] = count
    return data[:count], indices[:count], starts
