"""The ensemble's F1 on the test splits: `python -m benchmarks.accuracy [PART...] [--sets SET...]`.

It prints the tables of docs/accuracy.md, in about twenty minutes. It is for reporting, not for development.
"""

import argparse
import logging
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from ensemble import Ensemble, Member
from ensemble.ensemble import candidates_of
from ensemble.evaluation import evaluate
from ensemble.fusion.policy import decide
from ensemble.fusion.training.labels import gold_labels
from ensemble.fusion.training.train import drawn_labels
from ensemble.members.registry import BUILT_IN
from rysann import Annotation, Annotator, Document
from training.combiner.recipe import held_out
from training.datasets import CRAFT, SETS

JUDGED, TP_RATIO, SEEDS = {"gsc": 100}, 0.4, 3
Row = tuple[str, float]


@cache
def documents(name: str, split: str) -> list[Document]:
    return SETS[name].split(split)


@cache
def tools(name: str, split: str) -> Sequence[Member]:
    return SETS[name].tools(documents(name, split))


def untrained(name: str, with_tools: bool = False, **settings: Any) -> Ensemble:
    """The default ensemble, with a combiner that has not seen this benchmark."""
    outputs = tools(name, "train") if with_tools else ()
    return Ensemble(SETS[name].vocabulary(), tools=outputs, model=held_out(name), **settings)


def judged(name: str, seed: int, with_tools: bool = False) -> Ensemble:
    """Trained on judgements of unlabelled text, so no other label can reach the model."""
    ensemble = untrained(name, with_tools)
    pool = candidates_of(ensemble, documents(name, "train"))
    drawn = drawn_labels(pool, gold_labels(pool), JUDGED.get(name, 200), TP_RATIO, seed, voted_only=True)
    pairs = pool.pairs()
    judgements = {pairs[row]: bool(correct) for row, correct in zip(drawn.rows, drawn.correct, strict=True)}
    ensemble.fit(
        [replace(item, concepts=None, mentions=()) for item in pool.documents], judgements, seed=seed
    )
    return ensemble


@cache
def trained(
    name: str, with_tools: bool = False, members: tuple[str, ...] = tuple(BUILT_IN), **settings: Any
) -> tuple[Ensemble, float]:
    ensemble, clock = untrained(name, with_tools, members=members), time.process_time()
    ensemble.fit(documents(name, "train"), **settings)
    return ensemble, time.process_time() - clock


def answers(name: str, ensemble: Ensemble) -> list[Annotation]:
    runner = ensemble.with_tools(tools(name, "test")) if ensemble.tools else ensemble
    return runner.annotate([replace(item, concepts=None, mentions=()) for item in documents(name, "test")])


def f1(name: str, found: Ensemble | list[Annotation], level: str = "concept") -> float:
    found = answers(name, found) if isinstance(found, Ensemble) else found
    return evaluate(found, documents(name, "test"), SETS[name].vocabulary(), level=level).f1


def headline(name: str) -> Iterator[Row]:
    yield "The core alone", f1(name, Ensemble(SETS[name].vocabulary(), members=["rysann"]))
    for with_tools, suffix in ((False, ""), (True, ", with tools")):
        yield f"No labels{suffix}", f1(name, untrained(name, with_tools))
        runs = [f1(name, judged(name, seed, with_tools)) for seed in range(SEEDS)]
        yield f"Judged candidates{suffix}", float(np.mean(runs))
        yield f"All labels{suffix}", f1(name, trained(name, with_tools)[0])
    yield "No labels, --nested", f1(name, untrained(name, nested=True))
    yield "CPU seconds to train on all labels", trained(name, False)[1]
    yield "Calibration error, all labels", calibration_error(name, trained(name, False)[0])


def calibration_error(name: str, ensemble: Ensemble) -> float:
    """The mean gap between probability and share correct, in ten bins, over candidates at 0.1 or more."""
    decision = decide(candidates_of(ensemble, documents(name, "test")), ensemble.model)
    likely = decision.probability >= 0.1
    chance, correct = decision.probability[likely], gold_labels(decision.pool).correct[likely]
    return float(np.abs(np.bincount((chance * 10).astype(int), correct - chance)).sum() / len(chance))


def ablations(name: str) -> Iterator[Row]:
    for member in BUILT_IN:
        rest = tuple(other for other in BUILT_IN if other != member)
        if member != "reuse":
            yield f"No labels, without {member}", f1(name, untrained(name, members=rest))
        yield f"All labels, without {member}", f1(name, trained(name, False, rest)[0])
    yield "All labels, without the basic score", f1(name, trained(name, basic_score="none")[0])


def mentions(name: str) -> Iterator[Row]:
    if name in CRAFT:
        vocabulary, articles = CRAFT[name].vocabulary(), CRAFT[name].split("all")
        for label, annotator in (
            ("paper preset", Annotator(vocabulary, preset="paper")),
            ("the core alone", Annotator(vocabulary)),
            ("no labels", Ensemble(vocabulary, model=held_out(name))),
        ):
            yield (
                f"Mentions, {label}",
                evaluate(annotator.annotate(articles), articles, vocabulary, level="mention").f1,
            )
    elif any(item.mentions for item in documents(name, "train")):
        for label, ensemble in (
            ("paper preset", Ensemble(SETS[name].vocabulary(), preset="paper")),
            ("the core alone", Ensemble(SETS[name].vocabulary(), members=["rysann"])),
            ("no labels", untrained(name)),
            ("all labels", trained(name, False)[0]),
        ):
            yield f"Mentions, {label}", f1(name, ensemble, "mention")


def main() -> None:
    parts = {"headline": headline, "mentions": mentions, "ablations": ablations}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--sets", nargs="+", default=[*SETS, *CRAFT], choices=[*SETS, *CRAFT])
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    for part in arguments.parts:
        names = [name for name in arguments.sets if name in SETS or part == "mentions"]
        columns = {name: column for name in names if (column := dict(parts[part](name)))}
        print("", "| | " + " | ".join(columns) + " |", "|---" * (len(columns) + 1) + "|", sep="\n")
        for label in dict.fromkeys(label for column in columns.values() for label in column):
            cells = (f"{column[label]:.3f}" if label in column else "" for column in columns.values())
            print(f"| {label} | " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()
