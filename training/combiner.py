"""Rebuild models/default.model: `python -m training.combiner`. models/default.md says from what."""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.datasets import CRAFT, SETS
from ensemble import Ensemble, Model
from ensemble.fusion.features import FEATURES, SIMILARITIES
from ensemble.fusion.labels import gold_labels
from ensemble.fusion.learners import boost
from ensemble.fusion.model import Combiner
from ensemble.fusion.vectors import vectors
from rysann import Document

SEED = 0
SOURCES = {"ec": 1.5, "qa": 1.5, "gsc": 1.0, "chebi": 0.5, "go_bp": 0.5, "go_cc": 0.5, "uberon": 1.0}
BLANK = Combiner((*SIMILARITIES, *FEATURES), (), (), 0, "soft-tfidf")
PASSAGES, PASSAGE_CHARACTERS = 500, 1000
# Directions that hold in any vocabulary. They keep the trees from learning one corpus's habits.
RISING = (
    *("rysann_score", "rysann_vote", "stems_score", "stems_vote", "fuzzy_score", "fuzzy_vote", "tool_share"),
    *("quality", "mentions", "spellings", "best_lead", "lead", "name_covered", "title_covered", "basic"),
    *("norm", "context", "rarity", "top_rarity", "letters", "words", "parent_quality", "names", "defined"),
)
FALLING = (
    "inside",
    "inside_solid",
    "least_inside",
    "crossed",
    "rivals",
    "loose",
    "miscased",
    "trivial",
    "skipped",
    "missing",
)


@dataclass(frozen=True)
class Examples:
    table: np.ndarray
    correct: np.ndarray
    weight: np.ndarray


def passages(articles: Sequence[Document]) -> Iterator[Document]:
    """Articles cut at paragraph ends to the size of abstracts, each labelled with its own mentions."""
    for article in articles:
        start = 0
        while (end := article.text.find("\n", start + PASSAGE_CHARACTERS)) > 0:
            ids = frozenset(
                m.concept_id for m in article.mentions if m.start is not None and start <= m.start < end
            )
            yield Document(f"{article.id}:{start}", article.text[start:end], concepts=ids)
            start = end + 1


@cache
def examples(name: str) -> Examples:
    """Each document is seen with the built-in members alone, and once more with a random choice of members."""
    random = np.random.default_rng(SEED)
    dataset = (SETS | CRAFT)[name]
    if name in CRAFT:
        cut = list(passages(dataset.split("all")))
        documents, tools = [cut[place] for place in random.permutation(len(cut))[:PASSAGES]], []
    else:
        documents = dataset.split("train")
        tools = dataset.tools(documents)
    runs = [(None, [], documents, 1.0)]
    choices = [
        None,
        None,
        None,
        [],
        ["rysann"],
        ["rysann", "stems"],
        None,
        None,
        None,
        [],
        ["rysann"],
        ["rysann", "fuzzy"],
    ]
    for turn, members in enumerate(choices if tools else []):
        count = random.integers(1 if members != [] else 2, len(tools) + 1)
        share = documents[turn :: len(choices)] if len(documents) > 100 else documents
        runs.append(
            (
                members,
                [tools[place] for place in random.permutation(len(tools))[:count]],
                share,
                len(documents) / len(share) / len(choices),
            )
        )
    parts = []
    for members, chosen, share, weight in runs:
        pool = Ensemble(dataset.vocabulary(), members=members, tools=chosen).pool(share)
        parts.append((vectors(pool, BLANK), gold_labels(pool).correct, np.full(len(pool), weight)))
    table, correct, weight = (np.concatenate(column) for column in zip(*parts, strict=True))
    return Examples(table, correct, weight * SOURCES[name] * 1500 / weight[correct].sum())


def fitted(parts: Sequence[Examples]) -> Model:
    table, correct, weight = (
        np.concatenate([getattr(part, name) for part in parts]) for name in ("table", "correct", "weight")
    )
    directions = [(name in RISING) - (name in FALLING) for name in BLANK.columns]
    trees = boost(
        table,
        correct,
        SEED,
        weight,
        monotonic_cst=directions,
        max_iter=200,
        max_depth=6,
        min_samples_leaf=100,
    )
    combiner = replace(BLANK, classifiers=(trees,), weights=(1.0,))
    return Model("default", (), "", None, {}, False, "boosting", len(correct), 0.3, None, combiner, 0.18)


@cache
def held_out(name: str) -> Model:
    """The default combiner, refitted without one benchmark."""
    return fitted([examples(source) for source in SOURCES if source != name])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", type=Path, default=Path(__file__).parents[1] / "models" / "default.model")
    model = held_out("")
    model.save(parser.parse_args().o)
    print(model)
