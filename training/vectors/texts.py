"""What the table learns from: names, definitions and unlabelled items of forms."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl

from rysann.text.tokens import tokenize
from rysann.vocabulary.sources import read_terminology
from training.datasets import DATA

VOCABULARIES = ("ncit", "hp", "efo", "uberon", "go")
POOLS = ("criteria", "questions")


@dataclass(frozen=True)
class Texts:
    """`concept` numbers the concepts of all vocabularies in one run. Names are sorted by it."""

    names: pl.DataFrame  # concept, name, kind, source
    definitions: pl.DataFrame  # concept, definition, source
    items: list[str]

    def word_counts(self) -> Counter[str]:
        """Items count several times: there are few of them, and their filler must come to weigh little."""
        counts: Counter[str] = Counter()
        names = self.names.unique(["concept", "name"], maintain_order=True)["name"].to_list()
        for texts, weight in ((names, 1), (self.definitions["definition"].to_list(), 1), (self.items, 5)):
            tokens = tokenize(texts)
            for word, count in zip(tokens.words, np.bincount(tokens.word).tolist(), strict=True):
                counts[word.casefold()] += weight * count
        return counts


def read_texts() -> Texts:
    names, definitions, first = [], [], 0
    for source in VOCABULARIES:
        terminology = read_terminology([DATA / "vocabularies" / f"{source}.obo.gz"])
        placed = {"concept": pl.col("concept").cast(pl.Int32) + first, "source": pl.lit(source)}
        names.append(terminology.names.sort("concept", "kind", "name").with_columns(**placed))
        defined = terminology.concepts.with_row_index("concept").filter(pl.col("definition") != "")
        definitions.append(defined.select("concept", "definition").with_columns(**placed))
        first += len(terminology.concepts)
    items = {
        item for pool in POOLS for item in pl.read_csv(DATA / "forms" / pool / "unlabelled.csv")["question"]
    }
    return Texts(pl.concat(names), pl.concat(definitions), sorted(items))
