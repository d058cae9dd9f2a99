"""Trained classifiers as plain arrays. No release of scikit-learn can change what they predict."""

from dataclasses import dataclass

import numpy as np

from ensemble.scoring.network import Network
from rysann.arrays import kernel

_BLOCK = 512  # rows, which stay in the processor's cache


@dataclass(frozen=True)
class Trees:
    """A sum of trees. Node i sends a row to `children[i, 0]` if its feature is at most the threshold.

    Children come after their parent, and a leaf has feature -1.
    """

    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    children: np.ndarray
    value: np.ndarray

    def output(self, vectors: np.ndarray) -> np.ndarray:
        totals, columns = np.zeros(len(vectors)), np.ascontiguousarray(vectors.T, np.float32)
        _add_trees(totals, columns, self.roots, self.feature, self.threshold, self.children, self.value)
        return totals

    def fits(self, width: int) -> bool:
        nodes, inner = len(self.value), (self.feature >= 0).nonzero()[0]
        return bool(
            self.feature.shape == self.threshold.shape == self.value.shape == (nodes,)
            and self.children.shape == (nodes, 2)
            and self.roots.ndim == 1
            and all(array.dtype == np.int32 for array in (self.roots, self.feature, self.children))
            and ((self.roots >= 0) & (self.roots < nodes)).all()
            and (self.feature < width).all()
            and ((self.children[inner] > inner[:, None]) & (self.children[inner] < nodes)).all()
        )


@dataclass(frozen=True)
class SupportVectors:
    """An SVM with a Gaussian kernel. `scale` holds the kernel's width and the features' units."""

    scale: np.ndarray
    points: np.ndarray
    weights: np.ndarray
    bias: np.ndarray

    def output(self, vectors: np.ndarray) -> np.ndarray:
        from scipy.spatial.distance import cdist  # slow to import, and only the paper's preset needs it

        totals = np.empty(len(vectors))
        for start in range(0, len(vectors), _BLOCK):
            distances = cdist(vectors[start : start + _BLOCK] * self.scale, self.points, "sqeuclidean")
            totals[start : start + _BLOCK] = (np.exp(-distances) * self.weights).sum(axis=1)
        return totals + self.bias

    def fits(self, width: int) -> bool:
        return self.scale.shape == (width,) and self.points.shape == (len(self.weights), width)


@dataclass(frozen=True)
class Linear:
    weights: np.ndarray
    bias: np.ndarray

    def output(self, vectors: np.ndarray) -> np.ndarray:
        # Not a matrix product, whose rounding depends on the number of rows.
        return (np.ascontiguousarray(vectors) * self.weights).sum(axis=1) + self.bias

    def fits(self, width: int) -> bool:
        return self.weights.shape == (width,)


@dataclass(frozen=True)
class Perceptron:
    """The arrays of a `Network` that sees only the features, and has one output."""

    centre: np.ndarray
    scale: np.ndarray
    hidden: np.ndarray
    last: np.ndarray

    def output(self, vectors: np.ndarray) -> np.ndarray:
        rows = np.asarray(vectors, np.float32)
        return Network(*vars(self).values()).outputs(rows, np.zeros((len(rows), 0), np.int8))[:, 0]

    def fits(self, width: int) -> bool:
        return Network(*vars(self).values()).fits(width, 0, 1)


Classifier = Trees | SupportVectors | Linear | Perceptron


def sigmoid(odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.clip(odds, -30, 30)))


def logit(share: np.ndarray | float) -> np.ndarray:
    share = np.clip(share, 1e-3, 1 - 1e-3)
    return np.log(share / (1 - share))


@kernel
def _add_trees(
    totals: np.ndarray,
    columns: np.ndarray,
    roots: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
    children: np.ndarray,
    value: np.ndarray,
) -> None:
    """A block of rows is split at each node, as in quicksort, so that no branch depends on a row."""
    order, above = np.empty(_BLOCK, np.uint32), np.empty(_BLOCK, np.uint32)
    waiting = np.empty((_BLOCK + 1, 3), np.int64)  # nodes, each with its own stretch of `order`
    for block in range(0, len(totals), _BLOCK):
        size = min(_BLOCK, len(totals) - block)
        for at in range(size):
            order[at] = block + at
        for root in roots:
            waiting[0, 0], waiting[0, 1], waiting[0, 2], left = root, 0, size, 1
            while left:
                left -= 1
                node, start, end = waiting[left, 0], waiting[left, 1], waiting[left, 2]
                while feature[node] >= 0:
                    column, limit, low, high = np.uint32(feature[node]), threshold[node], start, 0
                    for at in range(start, end):
                        row = order[np.uint32(at)]
                        order[np.uint32(low)] = above[np.uint32(high)] = row
                        high += columns[column, row] > limit
                        low = at + 1 - high
                    for at in range(high):
                        order[np.uint32(low + at)] = above[at]
                    if low > start and high:
                        waiting[left, 0], waiting[left, 1], waiting[left, 2] = children[node, 1], low, end
                        left, end = left + 1, low
                    node = children[node, int(low == start)]
                for at in range(start, end):
                    totals[order[np.uint32(at)]] += value[node]
