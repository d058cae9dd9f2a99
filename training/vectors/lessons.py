"""The words that get a row, and the texts that the teacher is asked about."""

from collections import Counter

import numpy as np
import polars as pl

from training.vectors.teacher import teacher_words
from training.vectors.texts import Texts

WORDS = 60_000
NAMES_TAUGHT = {"ncit": 24_000, "hp": 3_000, "efo": 3_000}


def chosen_words(counts: Counter[str]) -> list[str]:
    """The teacher's own words, and the commonest others. The commonest come first."""
    ranked = sorted(counts, key=lambda word: (-counts[word], word))
    words = dict.fromkeys(teacher_words())
    for word in ranked:
        if len(words) < WORDS and not (word.isdigit() and len(word) > 3):
            words[word] = None
    return sorted(words, key=lambda word: (-counts[word], word))


def taught_texts(texts: Texts) -> list[str]:
    """Every item, and a sample of the short names."""
    random, taught = np.random.default_rng(0), list(texts.items)
    short = pl.col("name").str.contains(r"^[A-Za-z'-]+( [A-Za-z0-9'-]+){1,4}$")
    for source, count in NAMES_TAUGHT.items():
        names = texts.names.filter(short, source=source)["name"]
        taught += names.gather(random.permutation(len(names))[:count]).to_list()
    return taught
