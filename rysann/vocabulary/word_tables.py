"""The words and stems of a vocabulary's names, with the tables that find names by them in any order."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from rysann.arrays import distinct, offsets_of, owners, pair_keys, run_ranks, run_starts, scramble
from rysann.text import normal_forms
from rysann.text.trigrams import trigram_keys
from rysann.vocabulary import layout
from rysann.vocabulary.index import LONGEST_BAG
from rysann.vocabulary.spellings import NameWords

_PARTIAL_NAMES_PER_BAG = 3
_SUBSTITUTES_PER_STEM = 4
_SUBSTITUTE_SAMPLE = 1_500_000  # names; more adds time and memory, and few new pairs


@dataclass
class Words:
    """Name i has the words `word[offsets[i]:offsets[i + 1]]`. A stop word's stem is -1."""

    text: list[str]
    offsets: np.ndarray
    word: np.ndarray
    stem: np.ndarray
    stem_keys: np.ndarray

    @classmethod
    def of(cls, names: NameWords) -> "Words":
        text = list(names.numbers)
        stems = b"".join(
            normal_forms.key_bytes(normal_forms.stem(normal_forms.normal(word))) for word in text
        )
        stem_keys, stem = np.unique(np.frombuffer(stems, "<u8"), return_inverse=True)
        # A lone "a" in a name is a letter, as in hepatitis A.
        stem[[word in normal_forms.STOP_WORDS and word != "a" for word in text]] = -1
        offsets = offsets_of(np.concatenate(names.lengths))
        return cls(text, offsets, np.concatenate(names.words), stem.astype(np.int32), stem_keys)

    def content(self) -> tuple[np.ndarray, np.ndarray]:
        """Each name's stems, stop words left out."""
        stem = self.stem[self.word]
        return offsets_of(stem >= 0)[self.offsets], stem[stem >= 0]


def word_tables(words: Words, concept: np.ndarray) -> layout.Arrays:
    """`concept` is each name's concept."""
    pairs = distinct(pair_keys(owners(words.offsets), words.word))
    word_names = np.bincount(pairs.astype(np.int32), minlength=len(words.text))
    offsets, stem = words.content()
    pairs = distinct(pair_keys(concept[owners(offsets)], stem))
    stem_concepts = np.bincount(pairs.astype(np.int32), minlength=len(words.stem_keys)).astype(np.int32)
    del pairs
    yield from layout.ragged("name.words", words.offsets, words.word)
    yield from layout.strings("word.text", pl.Series(words.text, dtype=pl.String))
    yield "word.stem", words.stem
    yield from _word_frequencies(words.text, word_names)
    yield from layout.hash_table("stem", words.stem_keys)
    yield "stem.concepts", stem_concepts
    yield from _trigram_table(words, word_names)
    yield from _postings(offsets, stem, len(words.stem_keys))
    bags = np.append(np.uint64(0), np.cumsum(scramble(stem)))
    bags = bags[offsets[1:]] - bags[offsets[:-1]]
    yield from _bag_table(bags, offsets, stem, concept, stem_concepts)
    yield from _substitutes(bags, offsets, stem, concept, stem_concepts)


def _word_frequencies(text: list[str], counts: np.ndarray) -> layout.Arrays:
    keys = np.frombuffer(b"".join(map(normal_forms.key_bytes, text)), "<u8")
    order = keys.argsort()
    yield "word.names", counts.astype(np.int32)
    yield from layout.hash_table("folded", keys[order])
    yield "folded.word", order.astype(np.int32)
    yield "word.alphabetical", np.array(sorted(range(len(text)), key=text.__getitem__), np.int32)


def _postings(offsets: np.ndarray, stem: np.ndarray, stems: int) -> layout.Arrays:
    """The names that hold each stem, shortest first."""
    by_length = np.diff(offsets).argsort(kind="stable").astype(np.int32)
    pairs = distinct(pair_keys(stem, by_length.argsort().astype(np.int32).repeat(np.diff(offsets))))
    yield from layout.grouped("stem.names", pairs >> 32, by_length[pairs.astype(np.int32)], stems)


def _trigram_table(words: Words, counts: np.ndarray) -> layout.Arrays:
    """Postings from character trigrams to each stem's commonest word, with the words' TF/IDF lengths."""
    order = np.lexsort((-counts, words.stem))
    chosen = [
        w
        for w in order[run_starts(words.stem[order])].tolist()
        if len(words.text[w]) > 3 and words.text[w].isalpha()
    ]
    owner, keys = trigram_keys([words.text[word] for word in chosen])
    order = keys.argsort(kind="stable")
    word, keys = np.array(chosen, np.int32)[owner[order]], keys[order]
    sizes = np.unique(keys, return_counts=True)[1]
    weights = np.log1p(len(words.text) / sizes).repeat(sizes)
    yield from layout.multimap("trigrams", keys, word)
    yield "word.length", np.sqrt(np.bincount(word, weights**2, len(words.text))).astype(np.float32)


def _bag_table(
    bags: np.ndarray, offsets: np.ndarray, stem: np.ndarray, concept: np.ndarray, frequency: np.ndarray
) -> layout.Arrays:
    """From a bag of stems to (name, missing stem or -1). A name is also filed without its commonest stem."""
    lengths = np.diff(offsets)
    whole = ((lengths > 0) & (lengths <= LONGEST_BAG)).nonzero()[0]
    partial = whole[lengths[whole] > 1]
    commonest = np.maximum.reduceat(np.append(pair_keys(frequency[stem], stem), 0), offsets[:-1])[partial]
    missing = commonest.astype(np.int32)
    keys = np.concatenate([bags[whole], bags[partial] - scramble(missing)])
    rows = np.column_stack([np.concatenate([whole, partial]), np.append(np.full(len(whole), -1), missing)])
    rows = rows.astype(np.int32)
    order = np.lexsort((concept[rows[:, 0]], keys))
    order = order[run_starts(keys[order], concept[rows[order, 0]])]
    keys, rows = keys[order], rows[order]
    # Whole names come first, then the names that lose the least.
    order = np.lexsort((np.where(rows[:, 1] < 0, -len(concept) - 1, -frequency[rows[:, 1]]), keys))
    keys, rows = keys[order], rows[order]
    kept = (rows[:, 1] < 0) | (run_ranks(keys) < _PARTIAL_NAMES_PER_BAG)
    yield from layout.multimap("bags", keys[kept], rows[kept])


def _substitutes(
    bags: np.ndarray, offsets: np.ndarray, stem: np.ndarray, concept: np.ndarray, frequency: np.ndarray
) -> layout.Arrays:
    """Stems that stand for each other, such as renal and kidney: the one difference between synonyms."""
    name = owners(offsets[: _SUBSTITUTE_SAMPLE + 1])
    table = pl.DataFrame(
        {
            "concept": concept[name],
            "stem": stem[: len(name)],
            "rest": bags[name] - scramble(stem[: len(name)]),
        }
    )
    table = table.unique().filter(pl.len().over("concept", "rest").is_between(2, 8))
    pairs = table.join(table, on=["concept", "rest"]).filter(pl.col("stem") != pl.col("stem_right"))
    counted = (
        pairs.group_by("stem", "stem_right").agg(pl.col("concept").n_unique()).filter(pl.col("concept") > 1)
    )
    source, target, count = (counted[column].to_numpy() for column in counted.columns)
    strength = count / np.sqrt((frequency[source] + 2.0) * (frequency[target] + 2.0))
    order = np.lexsort((target, -strength, source))
    order = order[(run_ranks(source[order]) < _SUBSTITUTES_PER_STEM) & (strength[order] > 0.02)]
    rows = np.column_stack([target[order], np.rint(1000 * strength[order])]).astype(np.int32)
    yield from layout.grouped("stem.substitutes", source[order], rows, len(frequency))
