"""The passes of training: names of one concept are drawn together, and texts towards the teacher's."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import polars as pl

from rysann.arrays import offsets_of
from rysann.vocabulary.index import LOOSE
from training.vectors.student import Student, unit_rows
from training.vectors.texts import Texts

DIMENSIONS, BATCH, NEIGHBOURS, SHARPNESS = 128, 512, 32, 15
PAIRS_OF_A_CONCEPT = 6
TAUGHT_AT_ONCE, TEACHER_WEIGHT = 256, 4
DEFINITION_SHARE = 0.5


class Course:
    """Texts are numbered in one run: names, definitions, and those that the teacher was asked about."""

    def __init__(self, texts: Texts, taught: Sequence[str]):
        names = texts.names.filter(pl.col("kind") != LOOSE)
        definitions = texts.definitions["definition"].str.extract(r"(?s)^(.{1,200}?)(?:\. |$|\b[^.]{60})")
        self.texts = [*names["name"], *definitions.fill_null(""), *taught]
        self._concept, self._defined = names["concept"].to_numpy(), texts.definitions["concept"].to_numpy()
        self._offsets = offsets_of(np.bincount(self._concept))
        # Vocabularies overlap, and concepts with one preferred name must not be pushed apart.
        self._title = names["name"].gather(self._offsets[:-1]).str.to_lowercase().rank("dense").to_numpy()
        self._first_taught = len(self.texts) - len(taught)
        self.random = np.random.default_rng(0)

    def run_pass(self, student: Student, targets: np.ndarray) -> None:
        concept, left, right = self._pairs()
        order = self._hard_order(student.vectors(left))
        for batch in np.array_split(order, -(-len(order) // BATCH)):
            taught = self.random.integers(len(targets), size=TAUGHT_AT_ONCE)
            loss = partial(_gradient, self._title[concept[batch]], targets[taught])
            texts = np.concatenate([left[batch], right[batch], self._first_taught + taught])
            student.learn(texts, loss, self.random)

    def _pairs(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Two names of a concept, or a name and the definition."""
        sizes = np.diff(self._offsets)
        concept = np.arange(len(sizes)).repeat((sizes - 1).clip(0, PAIRS_OF_A_CONCEPT))
        first, size = self._offsets[concept], sizes[concept]
        left = self.random.integers(size) * (self.random.random(len(size)) < 0.6)
        right = (left + self.random.integers(1, size)) % size
        defined = (self.random.random(len(self._defined)) < DEFINITION_SHARE).nonzero()[0]
        return (
            np.append(concept, self._defined[defined]),
            np.append(first + left, self._offsets[self._defined[defined]]),
            np.append(first + right, len(self._concept) + defined),
        )

    def _hard_order(self, vectors: np.ndarray) -> np.ndarray:
        """Shuffled runs of similar names, so that "left" meets "right" and "type 1" meets "type 2"."""
        centres = vectors[self.random.permutation(len(vectors))[: len(vectors) // 100 + 1]]
        parts = np.array_split(vectors, len(vectors) // 1000 + 1)
        cell = np.concatenate([(part @ centres.T).argmax(axis=1) for part in parts])
        order = np.lexsort([self.random.random(len(cell)), cell])
        run = self.random.random(len(order) // NEIGHBOURS + 1).repeat(NEIGHBOURS)[: len(order)]
        return order[run.argsort(kind="stable")]


def reduced(words: np.ndarray, texts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The teacher's vectors of words and of texts on their common principal components."""
    words, texts = words - words.mean(axis=0), texts - texts.mean(axis=0)
    axes = np.linalg.eigh(words.T @ words / len(words) + texts.T @ texts / len(texts))[1][:, -DIMENSIONS:]
    return unit_rows(words @ axes), unit_rows(texts @ axes)


def _gradient(titles: np.ndarray, targets: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Of a softmax over the batch, in both directions, less the cosines with the teacher."""
    size = len(titles)
    left, right = vectors[:size], vectors[size : 2 * size]
    odds = np.exp(SHARPNESS * (left @ right.T - 1))
    odds[(titles[:, None] == titles) & ~np.eye(size, dtype=bool)] = 0
    errors = odds / odds.sum(axis=1, keepdims=True) + odds / odds.sum(axis=0)
    errors[np.diag_indices(size)] -= 2
    errors *= SHARPNESS / 2
    return np.vstack([errors @ right, errors.T @ left, -TEACHER_WEIGHT * targets])
