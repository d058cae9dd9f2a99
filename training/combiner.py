"""Rebuild models/default.model: `python -m training.combiner`. models/default.md says from what, and why."""

import argparse
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from ensemble import Ensemble, Member, Model
from ensemble.ensemble import candidates_of
from ensemble.fusion.features.columns import FEATURES
from ensemble.fusion.model.classifiers import Trees
from ensemble.fusion.model.combiner import Combiner
from ensemble.fusion.training.gold import gold_pairs
from ensemble.fusion.training.labels import gold_labels
from ensemble.fusion.training.learners import boost
from rysann import Document
from training.datasets import CRAFT, SETS

SEED = 0
BLANK = Combiner(("basic", "name_covered", "title_covered", *FEATURES), (), (), 0, "soft-tfidf")
PASSAGES, PASSAGE_CHARACTERS = 400, 1000
# Directions that hold in any vocabulary. They keep the trees from learning one corpus's habits.
RISING = (
    *("rysann_score", "rysann_vote", "stems_score", "stems_vote", "fuzzy_score", "fuzzy_vote", "tool_share"),
    *("quality", "mentions", "spellings", "best_lead", "lead", "name_covered", "title_covered", "basic"),
    *("tool_backing", "tool_backers"),
    *("norm", "context", "rarity", "top_rarity", "letters", "words", "parent_quality", "names", "defined"),
)
FALLING = (
    *(
        "inside",
        "inside_solid",
        "least_inside",
        "crossed",
        "claimed",
        "rivals",
        "loose",
        "miscased",
        "trivial",
    ),
    *("skipped", "strained", "missing", "function_words", "found", "rank"),
)


@dataclass(frozen=True)
class Expert:
    """`trust` multiplies the odds of what the core voted for."""

    sources: Mapping[str, float]
    columns: tuple[str, ...]
    depth: int
    trust: float = 1


CROWDED = Expert({"ec": 1, "qa": 1}, tuple(name for name in BLANK.columns if name != "text_words"), 4)
SPARSE = Expert(
    {"gsc": 2, "uberon": 1, "chebi": 0.5, "go_bp": 0.5, "go_cc": 0.5, "ec": 0.2, "qa": 0.2},
    (
        *("rysann_score", "rysann_vote", "stems_vote", "fuzzy_vote", "fuzzy_score", "core_ran"),
        *(
            "tool_backing",
            "tool_backers",
            "spellings",
            "best_lead",
            "least_inside",
            "inside_solid",
            "crossed",
        ),
        *("claimed", "parts", "skipped", "coordinated", "strained", "missing", "respelled", "substituted"),
        *("name_covered", "participles", "function_words", "after", "name_words"),
    ),
    3,
    trust=2,
)


@dataclass(frozen=True)
class Examples:
    """`cut` is where a probability pays for F1: half the F1 to be had (Lipton et al. 2014)."""

    table: np.ndarray
    correct: np.ndarray
    weight: np.ndarray
    cut: float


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


def lineups(tools: Sequence[Member]) -> Iterator[tuple[Sequence[str] | None, list[Member]]]:
    """Other choices of members that a user may make."""
    random = np.random.default_rng(SEED)
    for members in (["stems", "fuzzy"], ["rysann", "stems"], ["rysann", "fuzzy"]):
        yield members, []
    for chosen in [None, None, None, [], ["rysann"]] * 2 if tools else []:
        count = random.integers(2 if chosen == [] else 1, len(tools) + 1)
        yield chosen, [tools[place] for place in random.permutation(len(tools))[:count]]


@cache
def examples(name: str) -> Examples:
    """Each document is seen with the default members, and once more with another line-up."""
    dataset, random = (SETS | CRAFT)[name], np.random.default_rng(SEED)
    if name in CRAFT:
        cut = list(passages(dataset.split("all")))
        documents, tools = [cut[place] for place in random.permutation(len(cut))[:PASSAGES]], []
    else:
        documents = dataset.split("train")
        tools = dataset.tools(documents)
    others = list(lineups(tools))
    parts = []
    for turn, (members, chosen) in enumerate([(None, []), *others]):
        share = documents[turn - 1 :: len(others)] if turn and len(documents) > 100 else documents
        ensemble = Ensemble(dataset.vocabulary(), members=members, tools=chosen)
        pool = candidates_of(ensemble, share)
        correct, voted = gold_labels(pool).correct, pool.votes[:, 0]
        if not turn:
            f1 = 2 * correct[voted].sum() / (voted.sum() + len(gold_pairs(documents, dataset.vocabulary())))
        weight = np.full(len(pool), len(documents) / len(share) / 13 if turn else 1.0)
        weight[easy := ~correct & ~pool.votes.any(axis=1)] *= 3
        kept = ~easy | (random.random(len(pool)) < 1 / 3)
        parts.append((BLANK.vectors(pool)[kept], correct[kept], weight[kept]))
    table, correct, weight = (np.concatenate(column) for column in zip(*parts, strict=True))
    return Examples(table, correct, weight, cut=0.55 * f1)  # a combiner gains about a tenth on the core


def fitted(expert: Expert, without: str) -> tuple[Trees, float, int]:
    """The trees, their threshold and the number of labels. Weights move each source's own cut to one half."""
    shares = {name: share for name, share in expert.sources.items() if name != without}
    tables, labels, weights = [], [], []
    for name, share in shares.items():
        source = examples(name)
        trusted = expert.trust ** source.table[:, BLANK.columns.index("rysann_vote")]
        weight = source.weight * np.where(source.correct, trusted * (1 - source.cut) / source.cut, 1)
        tables.append(source.table[:, [BLANK.columns.index(name) for name in expert.columns]])
        labels.append(source.correct)
        weights.append(weight * share * 2000 / weight[source.correct].sum())
    trees = boost(
        np.concatenate(tables),
        np.concatenate(labels),
        SEED,
        np.concatenate(weights),
        monotonic_cst=[(name in RISING) - (name in FALLING) for name in expert.columns],
        max_iter=120,
        learning_rate=0.08,
        max_depth=expert.depth,
        min_samples_leaf=100,
    )
    cut = float(np.average([examples(name).cut for name in shares], weights=list(shares.values())))
    places = np.array([*(BLANK.columns.index(name) for name in expert.columns), -1], np.int32)
    value = trees.value + np.log(cut / (1 - cut)) / len(trees.roots)
    return replace(trees, feature=places[trees.feature], value=value), round(cut, 3), sum(map(len, labels))


def gated(column: int, low: Trees, high: Trees) -> Trees:
    """Tree by tree, a new root sends a row to `high` if the column is set."""
    count = len(low.roots)
    shifts = np.array([count, count + len(low.value)])
    children = [
        np.column_stack([low.roots, high.roots]) + shifts,
        low.children + shifts[0],
        high.children + shifts[1],
    ]
    return Trees(
        np.arange(count, dtype=np.int32),
        np.concatenate([np.full(count, column), low.feature, high.feature]).astype(np.int32),
        np.concatenate([np.full(count, 0.5), low.threshold, high.threshold]),
        np.concatenate(children).astype(np.int32),
        np.concatenate([np.zeros(count), low.value, high.value]),
    )


@cache
def held_out(name: str) -> Model:
    """The default combiner, refitted without one benchmark."""
    (sparse, cut, labels), (crowded, crowded_cut, _) = fitted(SPARSE, name), fitted(CROWDED, name)
    trees = gated(BLANK.columns.index("crowded"), sparse, crowded)
    combiner = replace(BLANK, classifiers=(trees,), weights=(1.0,))
    return Model("default", (), "", None, {}, False, "boosting", labels, cut, None, combiner, crowded_cut)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", type=Path, default=Path(__file__).parents[1] / "models" / "default.model")
    model = held_out("")
    model.save(parser.parse_args().o)
    print(model)
