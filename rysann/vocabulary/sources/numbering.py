"""Row numbers for ids, quick enough for the 120 million that the relations of UMLS mention."""

from collections.abc import Sequence
from itertools import count

import numpy as np
import polars as pl

from rysann.vocabulary.identifiers import keys_of

_DIGITS = 18  # as in the longest ids of SNOMED CT


class Lookup:
    """Distinct strings and their rows, held as sorted 64-bit hashes.

    A join, or a cast to an enum, would hash all the strings again for every block that is looked up.
    """

    def __init__(self, strings: pl.Series, rows: pl.Series):
        for seed in count():
            self.seed = seed
            hashes = strings.hash(self.seed).to_numpy()
            order = np.argsort(hashes)
            self.hashes = np.append(hashes[order], np.uint64(2**64 - 1))
            if (self.hashes[1:] != self.hashes[:-1]).all():
                break
        self.rows = np.append(rows.to_numpy()[order], -1).astype(np.int32)
        bits = len(strings).bit_length() + 1
        self.shift = np.uint64(64 - bits)
        # Where the hashes with each value of the leading bits start.
        self.starts = np.searchsorted(self.hashes >> self.shift, np.arange(1 << bits, dtype=np.uint64))
        self.starts = self.starts.astype(np.int32)

    def __call__(self, strings: pl.Series) -> pl.Series:
        """Null for a string that is not among them."""
        wanted = strings.hash(self.seed).to_numpy()
        at = self.starts[wanted >> self.shift]
        behind = np.flatnonzero(self.hashes[at] < wanted)
        while len(behind):
            at[behind] += 1
            behind = behind[self.hashes[at[behind]] < wanted[behind]]
        return pl.Series(self.rows[at]).scatter(np.flatnonzero(self.hashes[at] != wanted), None)


def number_ids(ids_by_source: Sequence[pl.Series]) -> tuple[pl.DataFrame, Lookup]:
    """The concepts in order of `id`, each with the `position` at which the sources first name it.

    Sources that spell one id in two ways share the concept.
    """
    table = pl.concat(
        ids.unique(maintain_order=True).to_frame("id").with_columns(source=number)
        for number, ids in enumerate(ids_by_source)
    ).filter(pl.col("id").is_first_distinct())
    # Numbers compare as numbers once they are all equally wide.
    padded = pl.col("id").str.replace_all("[0-9]+", "0" * _DIGITS + "$0")
    padded = padded.str.replace_all(f"0*([0-9]{{{_DIGITS},}})", "$1")
    table = table.with_row_index("position").sort(padded, "id")
    if len(ids_by_source) == 1:
        return table, Lookup(table["id"], pl.int_range(table.height, eager=True))
    # Within one source, ids that differ only in case are different concepts.
    is_new = pl.col("source") == pl.col("source").min().over("key")
    table = table.with_columns(key=keys_of(table["id"])).with_columns(is_new=is_new)
    table = table.with_columns(row=pl.when("is_new").then(pl.col("is_new").cast(pl.Int32).cum_sum() - 1))
    rows = table.select(pl.coalesce("row", pl.col("row").min().over("key")))
    return table.filter("is_new"), Lookup(table["id"], rows.to_series())
