"""Which words the library uses with each concept. They tie a rewording to codes that it never had."""

import numpy as np
from scipy import sparse

from ensemble.library.readings import Arrays
from rysann.arrays import kernel, owners

USAGE = ("said", "implied", "likelihood", "pointed", "least_pointed", "tied", "untied", "log_pointed")


def build(stems: sparse.csr_array, coding: np.ndarray, labels: sparse.csr_array) -> dict[str, np.ndarray]:
    """From entries × n-grams. A row of "usage" is a concept or, after those, a coding; it counts codings."""
    coded = (coding >= 0).nonzero()[0]
    members = sparse.csr_array(
        (np.ones(len(coded), np.int32), (coding[coded], coded)), (labels.shape[0], len(coding))
    )
    said = (members @ stems > 0).astype(np.int32)
    usage = sparse.vstack([labels.T.tocsr() @ said, said], "csr")
    usage.sort_indices()
    size = np.bincount(coding[coded], minlength=labels.shape[0])
    return {
        "usage.offsets": usage.indptr.astype(np.int64),
        "usage.gram": usage.indices.astype(np.int32),
        "usage.count": usage.data.astype(np.int32),
        "posting.codings": np.bincount(said.indices, minlength=stems.shape[1]).astype(np.int32),
        "concept.codings": np.bincount(
            labels.indices[size[owners(labels.indptr)] > 0], minlength=labels.shape[1]
        ),
        "coding.size": size,
    }


def usage_arrays(held: Arrays) -> tuple[np.ndarray, ...]:
    names = ("usage.offsets", "usage.gram", "usage.count", "posting.codings", "concept.codings")
    return tuple(held[name] for name in (*names, "coding.offsets", "coding.concept"))


@kernel
def compare_usage(text: np.ndarray, coding: np.ndarray, asked: tuple, held: tuple, table: np.ndarray) -> None:
    """The columns USAGE, for each text's stems and a coding. They stay 0 where there is no code."""
    (offsets, grams, weights), (by_gram, by_concept, bounds, concepts) = asked, held[3:]
    total = len(bounds) + 100
    said, share = np.zeros(len(grams)), np.zeros(len(grams))
    for pair in range(len(text)):
        first, last = offsets[text[pair]], offsets[text[pair] + 1]
        if coding[pair] < 0 or first == last or bounds[coding[pair]] == bounds[coding[pair] + 1]:
            continue
        codes = concepts[bounds[coding[pair]] : bounds[coding[pair] + 1]]
        for at in range(first, last):
            said[at], share[at] = _count(held, len(by_concept) + coding[pair], grams[at]), 0
        table[4, pair] = 1
        for concept in codes:
            pointed = tied = 0.0
            for at in range(first, last):
                both = _count(held, concept, grams[at])
                if both > 0:
                    share[at] = max(share[at], (both - said[at]) / (by_concept[concept] + 1))
                    pointed = max(pointed, both / (by_gram[grams[at]] + 2))
                    tied = max(tied, 2 * both / (by_gram[grams[at]] + by_concept[concept]))
            table[3, pair] += pointed / len(codes)
            table[4, pair] = min(table[4, pair], np.sqrt(pointed))
            table[5, pair] += np.sqrt(tied) / len(codes)
            table[6, pair] += (1 - np.sqrt(tied)) * np.log(total / by_concept[concept]) / 10
            table[7, pair] += np.log(1 + 100 * pointed) / len(codes)
        whole = weights[first:last].sum()
        for at in range(first, last):
            usual = 0.3 * (by_gram[grams[at]] if grams[at] >= 0 else 0) / total + 0.002
            table[0, pair] += said[at] * weights[at] / whole
            table[1, pair] += max(said[at], np.sqrt(share[at])) * weights[at] / whole
            table[2, pair] += np.log(1 + (0.4 * said[at] + 0.5 * share[at]) / usual) / np.sqrt(last - first)


@kernel
def association(text: np.ndarray, concept: np.ndarray, asked: tuple, held: tuple) -> np.ndarray:
    """How strongly some stem of each text points to a concept: as a share of its uses, and by Dice."""
    (offsets, grams, _), by_gram, by_concept = asked, held[3], held[4]
    table = np.zeros((2, len(text)), np.float32)
    for row in range(len(text)):
        for gram in grams[offsets[text[row]] : offsets[text[row] + 1]]:
            both = _count(held, concept[row], gram) if concept[row] >= 0 else 0
            if both > 0:
                table[0, row] = max(table[0, row], both / (by_gram[gram] + 2))
                table[1, row] = max(table[1, row], 2 * both / (by_gram[gram] + by_concept[concept[row]] + 2))
    return table


@kernel
def _count(held: tuple, row: int, gram: int) -> int:
    grams, at, size = held[1], held[0][row], held[0][row + 1] - held[0][row]
    if size == 0:
        return 0
    while size > 1:
        half = size >> 1
        at += half * (grams[at + half] <= gram)
        size -= half
    return held[2][at] if grams[at] == gram else 0
