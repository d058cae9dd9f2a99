"""Our search among NCIt's names beside a matrix product and usearch: python -m benchmarks.vector_search

Recall is the share of the ten nearest names that is found. Set OMP_NUM_THREADS=1, to compare single cores.
"""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from usearch.index import Index

from ensemble.vectors.encoder import shipped_encoder
from ensemble.vectors.ivf_index import (
    SAMPLED_A_CELL,
    Cells,
    cell_count,
    k_means,
    nearest_centres,
    one_cell,
    search,
    signs_of,
)
from rysann.arrays import offsets_of
from rysann.vocabulary.vocabulary import index_of
from training.datasets import SETS

K, PROBES, QUERIES = 10, 10, 1000
# From queries to rows of the vectors.
Search = Callable[[np.ndarray], np.ndarray]


def ours(vectors: np.ndarray, path: Path) -> Search:
    cells = cell_count(len(vectors))
    centres = k_means(np.random.default_rng(0).permutation(vectors)[: cells * SAMPLED_A_CELL], cells)
    cell = nearest_centres(vectors, centres)
    order, offsets = cell.argsort(kind="stable"), offsets_of(np.bincount(cell, minlength=cells))
    np.save(path, vectors[order])
    mapped = np.asarray(np.load(path, mmap_mode="r"))
    index = one_cell(centres), Cells(offsets, mapped, signs_of(mapped))
    return lambda queries: order[search(queries, *index, K, PROBES)]


def with_usearch(vectors: np.ndarray, path: Path, effort: int) -> Search:
    """`effort` is how many neighbours the build weighs for a name. Threads would make each build differ."""
    graph = Index(ndim=vectors.shape[1], metric="cos", dtype="i8", expansion_add=effort)
    graph.add(np.arange(len(vectors)), vectors, threads=1)
    graph.save(path)
    graph.view(path)
    graph.expansion_search = 32
    return lambda queries: graph.search(queries, K, threads=1).keys.reshape(-1, K)


def matrix_product(vectors: np.ndarray, path: Path) -> Search:
    np.save(path, vectors)
    columns = vectors.astype(np.float32).T

    def find(queries: np.ndarray) -> np.ndarray:
        parts = np.split(queries.astype(np.float32), range(100, len(queries), 100))
        return np.concatenate([np.sort((part @ columns).argpartition(-K)[:, -K:]) for part in parts])

    return find


CONTENDERS = {
    "rysann": ours,
    "matrix product": matrix_product,
    "usearch": partial(with_usearch, effort=128),
    "usearch, quick build": partial(with_usearch, effort=16),
}


def main() -> None:
    index, encoder = index_of(SETS["ec"].vocabulary()), shipped_encoder()
    vectors = encoder.encode(index.strings("name.text", np.arange(index.header["names"])))
    queries = encoder.encode([document.text for document in SETS["ec"].split("train")[:QUERIES]])
    queries = queries[queries.any(axis=1)]
    wide = vectors.astype(np.float32)
    tenth = np.concatenate([np.partition(part @ wide.T, -K)[:, -K] for part in np.array_split(queries, 20)])
    print(
        "| | Build, s | Query, µs | Recall | File, MB | Same alone as in a batch |\n|---|---|---|---|---|---|"
    )
    with tempfile.TemporaryDirectory() as folder:
        for name, build in CONTENDERS.items():
            path = Path(folder) / f"{name}.npy"
            build(vectors[:5000], path)(queries)  # imports and compiles
            start = time.process_time()
            find = build(vectors, path)
            built = time.process_time() - start
            find(queries)
            start = time.process_time()
            found = find(queries)
            each = (time.process_time() - start) / len(queries)
            recall = (np.einsum("qkd,qd->qk", wide[found], queries) >= tenth[:, None]).mean()
            same = np.mean(
                [(find(query[None]) == row).all() for query, row in zip(queries[:100], found, strict=False)]
            )
            size = path.stat().st_size / 1e6
            print(f"| {name} | {built:.1f} | {each * 1e6:.0f} | {recall:.2f} | {size:.0f} | {same:.1%} |")


if __name__ == "__main__":
    main()
