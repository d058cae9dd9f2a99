"""The grid of Christen et al. (2018), the effect of each of its factors, and whether their findings hold."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from ensemble.evaluation.experiments import Trial, Trials
from ensemble.evaluation.methods import LEARNERS, Combiner, Row
from ensemble.evaluation.significance import MEASURES, Counts, difference, stacked

SIZES = (50, 100, 200)
TP_RATIOS = (0.2, 0.3, 0.4, 0.5)
BASIC_SCORES = ("none", "soft-tfidf")
SAMPLES = 3
_FACTORS: dict[str, Sequence] = {
    "learner": LEARNERS,
    "size": SIZES,
    "tp_ratio": TP_RATIOS,
    "basic_score": BASIC_SCORES,
}
_FOREST_ONLY = ("size", "tp_ratio")  # as in the paper's figures 2 and 3

Effects = dict[str, dict[Any, Counts]]


def cells(lineups: Sequence[str]) -> list[Combiner]:
    return [Combiner(*cell) for cell in product(lineups, *_FACTORS.values())]


def grid_rows(trials: Trials, grid: Mapping[Combiner, Trial], titles: Mapping[str, str]) -> list[Row]:
    return [
        {
            "configuration": titles[cell.lineup],
            **{factor: getattr(cell, factor) for factor in _FACTORS},
            **(dict.fromkeys(MEASURES) if trials.refusal(trial) else trials.counts(trial).row()),
            "note": trials.refusal(trial),
        }
        for cell, trial in grid.items()
    ]


def effects_of(trials: Trials, grid: Mapping[Combiner, Trial]) -> Effects:
    """All samples at each level of each factor.

    A cell counts only if its counterparts at the other levels were supplied too, so like is set against like.
    """
    counts = {cell: trials.counts(trial) for cell, trial in grid.items() if not trials.refusal(trial)}
    effects: Effects = {}
    for factor, levels in _FACTORS.items():
        usable = [cell for cell in counts if cell.learner == "forest" or factor not in _FOREST_ONLY]
        usable = [cell for cell in usable if cell.basic_score != "none" or factor == "basic_score"]
        levels = [level for level in levels if any(getattr(cell, factor) == level for cell in usable)]
        whole = [cell for cell in usable if all(replace(cell, **{factor: at}) in counts for at in levels)]
        effects[factor] = {
            level: stacked([counts[cell] for cell in whole if getattr(cell, factor) == level])
            for level in levels
            if whole
        }
    return effects


def effect_rows(effects: Effects) -> list[Row]:
    return [
        {"factor": factor, "level": level, "samples": len(counts.right), **counts.row()}
        for factor, levels in effects.items()
        for level, counts in levels.items()
    ]


def finding_rows(effects: Effects, fusions: Mapping[str, Counts], seed: int) -> list[Row]:
    """`fusions` has the best learned fusion and the best set merge of the same members."""
    ratios, sizes, learners = effects["tp_ratio"], effects["size"], effects["learner"]
    low, high = min(ratios, default=TP_RATIOS[0]), max(ratios, default=TP_RATIOS[-1])
    small, large = min(sizes, default=SIZES[0]), max(sizes, default=SIZES[-1])
    claims: list[tuple[str, str, Mapping, Any, Any]] = [
        ("A higher tpRatio raises recall", "recall", ratios, high, low),
        ("A lower tpRatio raises precision", "precision", ratios, low, high),
        ("Larger samples help", "f1", sizes, large, small),
        ("The forest beats the SVM", "f1", learners, "forest", "svm"),
        ("The forest beats the tree", "f1", learners, "forest", "tree"),
        ("The basic score helps", "f1", effects["basic_score"], "soft-tfidf", "none"),
        ("Learned fusion beats set fusion", "f1", fusions, "learned", "set merge"),
    ]
    rows = []
    for finding, measure, levels, better, worse in claims:
        row: Row = {"finding": finding, "measure": measure, "first": better, "second": worse}
        if better != worse and better in levels and worse in levels:
            row |= difference(levels[better], levels[worse], seed, measure)
            row["verdict"] = "holds" if row["low"] > 0 else "reversed" if row["high"] < 0 else "not shown"
        else:
            row |= dict.fromkeys(("difference", "low", "high")) | {"verdict": "too few candidates"}
        rows.append(row)
    return rows
