"""The spellings under which names are found, and the table that spotting looks them up in."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from rysann.arrays import distinct, extend_key, phrase_keys, run_starts
from rysann.progress import track
from rysann.text.tokens import DOCUMENT, NUMBER, UPPER, Tokens, tokenize
from rysann.vocabulary import layout
from rysann.vocabulary.index import Spelling, Spot

_CHUNK = 200_000
_LONGEST_ACRONYM = 6  # letters; longer words in capitals are mostly just a source's house style
_QUALIFIER = r"(?:,? NOS| \([A-Za-z /]{4,}\)| \[[^\]]+\])$|^\[[A-Z]\] ?"
_PREFIXED = r"(?i)\b(non|pre|post|anti|intra|inter|extra|hyper|hypo|micro|multi|peri|sub|co|re)([a-z]{6,})"


@dataclass
class NameWords:
    """Each name as a run of word numbers: the input of the word tables."""

    numbers: dict[str, int] = field(default_factory=dict)
    lengths: list[np.ndarray] = field(default_factory=list)
    words: list[np.ndarray] = field(default_factory=list)

    def add(self, tokens: Tokens) -> None:
        numbers = [self.numbers.setdefault(word.casefold(), len(self.numbers)) for word in tokens.words]
        self.words.append(np.array(numbers, np.int32)[tokens.word])
        self.lengths.append(np.diff(tokens.document_offsets).astype(np.int32))


def spot_table(names: pl.DataFrame, name_words: NameWords) -> layout.Arrays:
    """Key each name by its words' normal forms. Its beginnings get empty rows, so that spotting goes on."""
    keys, rows, beginnings = [], [], []
    for chunk in track(list(names.with_row_index("row").iter_slices(_CHUNK)), "Indexing names"):
        for rearranged, spellings in ((False, chunk), (True, _rearranged(chunk))):
            tokens = tokenize(spellings["name"].to_list())
            if not rearranged:
                name_words.add(tokens)
            key, row = _entries(spellings, tokens, rearranged)
            keys.append(key)
            rows.append(row)
            beginnings.append(_beginnings(tokens))
    key, row, bare = np.concatenate(keys), np.concatenate(rows), distinct(np.concatenate(beginnings))
    del keys, rows, beginnings
    order = np.lexsort((row[:, Spot.TRAITS] & 7, row[:, Spot.CONCEPT], key))
    key, row = key[order], row[order]
    kept = run_starts(key, row[:, Spot.CONCEPT], row[:, Spot.SURFACE], row[:, Spot.TRAITS] >> 4)
    yield from layout.multimap("spots", key[kept], row[kept], bare)


def name_keys(names: pl.DataFrame) -> np.ndarray:
    """Equal for names that spotting takes for the same, and 0 for one with no word."""
    keys = np.zeros(len(names), np.uint64)
    for chunk in names.with_row_index("row").iter_slices(_CHUNK):
        key, row = _entries(chunk, tokenize(chunk["name"].to_list()), False)
        keys[row[:, Spot.NAME]] = key + (
            row[:, Spot.SURFACE] * (row[:, Spot.TRAITS] & Spelling.ACRONYM > 0)
        ).astype(np.uint64)
    return keys


def _rearranged(names: pl.DataFrame) -> pl.DataFrame:
    name = pl.col("name")
    plain = name.str.replace(_QUALIFIER, "")
    variants = [
        plain,
        plain.str.split(", ").list.reverse().list.join(" "),
        plain.str.replace(r"^([^,]+), ([^,]+), ([^,]+)$", "$2 $1 $3"),
        plain.str.replace_all(r"([A-Za-z]{2})-([a-z]{3})", "$1$2"),
        plain.str.replace_all(_PREFIXED, "$1-$2"),
    ]
    changed = [
        names.with_columns(variant.alias("variant")).filter(pl.col("variant") != name) for variant in variants
    ]
    return (
        pl.concat(changed).with_columns(name=pl.col("variant")).unique(["row", "name"], maintain_order=True)
    )


def _entries(names: pl.DataFrame, tokens: Tokens, rearranged: bool) -> tuple[np.ndarray, np.ndarray]:
    first, last = tokens.document_offsets[:-1], tokens.document_offsets[1:]

    def of_each(how: np.ufunc, values: np.ndarray) -> np.ndarray:
        return how.reduceat(np.append(values, 0), first)

    letters = of_each(np.add, (tokens.end - tokens.start) * (tokens.flags & NUMBER == 0))
    acronym = (of_each(np.bitwise_or, tokens.flags) & UPPER > 0) & (letters <= _LONGEST_ACRONYM)
    widest = of_each(np.maximum, tokens.gap[:-1] * (tokens.gap[:-1] != DOCUMENT))
    traits = (
        names["kind"].to_numpy() | Spelling.REARRANGED * rearranged | Spelling.ACRONYM * acronym | widest << 4
    )
    rows = np.zeros((len(names), 5), np.int32)
    rows[:, :2], rows[:, Spot.TRAITS] = names.select("concept", "row").to_numpy(), traits
    for column, form in ((Spot.FOLDED, "folded"), (Spot.SURFACE, "surface")):
        rows[:, column] = phrase_keys(tokens.keys(form), first, last).astype(np.int32)
    return phrase_keys(tokens.keys("normal"), first, last)[last > first], rows[last > first]


def _beginnings(tokens: Tokens) -> np.ndarray:
    words = tokens.keys("normal")
    at, last = tokens.document_offsets[:-1], tokens.document_offsets[1:]
    keys = np.zeros(len(at), np.uint64)
    found = [keys[:0]]
    while (longer := at + 1 < last).any():
        at, last = at[longer], last[longer]
        keys = extend_key(keys[longer], words[at])
        found.append(keys)
        at = at + 1
    return distinct(np.concatenate(found))
