"""Rebuild models/everyday.txt: `python -m training.everyday`. models/default.md says from what."""

import re
from collections import Counter
from pathlib import Path

import polars as pl

from rysann.text.tokens import LONGEST_ACRONYM
from rysann.vocabulary.sources import read_terminology
from training.datasets import DATA


def everyday_words() -> list[str]:
    """Short words that running text has in lower case, and seldom in capitals; the commonest first."""
    texts: list[str] = []
    for name in ("ncit", "hp", "uberon"):
        texts += read_terminology([DATA / "vocabularies" / f"{name}.obo.gz"]).concepts["definition"].to_list()
    for name in ("criteria", "questions"):
        texts += pl.read_csv(DATA / "forms" / name / "unlabelled.csv")["question"].to_list() * 3
    counts = Counter(re.findall(rf"(?<![\w/-])[A-Za-z]{{2,{LONGEST_ACRONYM}}}(?![\w/-])", " ".join(texts)))
    words = [w for w, count in counts.items() if w.islower() and count >= max(4, counts[w.upper()] / 2)]
    return sorted((w for w in words if re.search("[aeiouy]", w)), key=lambda word: (-counts[word], word))


if __name__ == "__main__":
    (Path(__file__).parents[1] / "models" / "everyday.txt").write_text("\n".join(everyday_words()) + "\n")
