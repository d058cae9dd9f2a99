"""Concepts that the user never wants. They leave the candidates, so that their rivals can win."""

import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from rysann.arrays import locate, owners
from rysann.errors import InputError
from rysann.files import PathLike
from rysann.formats.reading import counted
from rysann.formats.tables.id_lists import read_ids
from rysann.vocabulary.index import Index
from rysann.vocabulary.vocabulary import Vocabulary, concept_numbers, index_of

Excluded = PathLike | Iterable[str] | None
_NAMED = 10
log = logging.getLogger("rysann")


@dataclass(frozen=True, eq=False)
class Exclusion:
    """`concepts` are sorted rows of one vocabulary's index. With none, it is false."""

    concepts: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))

    @classmethod
    def of(cls, given: Excluded, vocabulary: Vocabulary, descendants: bool = False) -> Self:
        """`given` is a file, one id or several. Those that the vocabulary lacks are named in a warning."""
        if given is None:
            if descendants:
                raise InputError("there is nothing whose descendants to exclude; name a file with --exclude")
            return cls()
        index, where = index_of(vocabulary), ""
        if isinstance(given, str) and not os.path.exists(given) and vocabulary.resolve([given])[0]:
            given = [given]
        elif isinstance(given, str | os.PathLike):
            given, where = read_ids(given), f"{given}: "
        ids = list(dict.fromkeys(given))
        if where and not ids:
            log.warning("%sit lists no concept to exclude", where)
        if wrong := [id for id in ids if not isinstance(id, str)]:
            raise InputError(f"the concepts to exclude must be ids as strings, not {wrong[0]!r:.60}")
        numbers = concept_numbers(index, ids)
        if unknown := [id for id, number in zip(ids, numbers.tolist(), strict=True) if number < 0]:
            named = ", ".join(id[:60] for id in unknown[:_NAMED]) + ", …" * (len(unknown) > _NAMED)
            log.warning("%sthe vocabulary lacks %s to exclude: %s", where, counted(len(unknown), "id"), named)
        concepts = np.unique(numbers[numbers >= 0])
        concepts = _with_descendants(index, concepts) if descendants else concepts
        log.info("Excluding %s", counted(len(concepts), "concept"))
        return cls(concepts)

    def __len__(self) -> int:
        return len(self.concepts)

    def spares(self, concepts: np.ndarray) -> np.ndarray:
        """Which of these rows of the index may be given."""
        if not self:
            return np.ones(concepts.shape, bool)
        return locate(self.concepts, concepts.astype(np.int64).ravel()).reshape(concepts.shape) < 0


def _with_descendants(index: Index, roots: np.ndarray) -> np.ndarray:
    offsets, parent = index.gather("parents", np.arange(index.header["concepts"]))
    child, reached = owners(offsets), np.zeros(len(offsets) - 1, bool)
    reached[roots] = True
    while (new := reached[parent]).any():
        reached[child[new]] = True
        child, parent = child[~new], parent[~new]
    return reached.nonzero()[0]
