"""RysannMD alone: `python -m benchmarks.core [accuracy] [disambiguation] [tuning]`.

`--split train` is for development; the test splits are only for reporting.
"""

import argparse
import time
from collections.abc import Iterator

import numpy as np
from sklearn.metrics import roc_auc_score

from ensemble.evaluation.metrics import evaluate
from rysann import Annotation, Annotator, Document, Vocabulary, tune
from rysann.annotator import analyse
from rysann.arrays import locate, pair_keys, run_offsets
from rysann.fitness import gold_keys
from rysann.parameters import PRESETS
from rysann.pipeline.overlap import longest_first
from rysann.pipeline.spotting import LOOSE, SYNONYM
from rysann.vocabulary.vocabulary import index_of
from training.datasets import SETS

F1_TARGETS = {"ec": 0.27, "qa": 0.43, "ncbi": 0.70, "gsc": 0.66}
GENERATIONS, MOST_SECONDS = 10_000, 300


def accuracy(name: str, vocabulary: Vocabulary, documents: list[Document]) -> Iterator[str]:
    for preset in PRESETS:
        found = Annotator(vocabulary, preset=preset).annotate(documents)
        scores = evaluate(found, documents, vocabulary)
        line = f"{preset:8} P {scores.precision:.3f}  R {scores.recall:.3f}  F1 {scores.f1:.4f}"
        line += f"  AUC {ranking(found, documents, vocabulary):.3f}"
        if preset == "default":
            line += f"  F1 of {F1_TARGETS[name]:.2f}: {verdict(scores.f1 >= F1_TARGETS[name])}"
        yield line


def ranking(found: list[Annotation], documents: list[Document], vocabulary: Vocabulary) -> float:
    """The chance that a right (document, concept) pair outscores a wrong one. A pair has its best score."""
    gold = {(item.id, id) for item in documents for id in vocabulary.resolve(list(item.concepts or ()))}
    best = {(item.doc_id, item.concept_id): item.score for item in sorted(found, key=lambda item: item.score)}
    return roc_auc_score([pair in gold for pair in best], list(best.values()))


def disambiguation(name: str, vocabulary: Vocabulary, documents: list[Document]) -> Iterator[str]:
    for preset in PRESETS:
        ours, preferred, blind = choices(Annotator(vocabulary, preset=preset), documents).T
        if not len(ours):
            yield f"{preset:8}    0 spots"
            continue
        lead = ours - preferred
        line = (
            f"{preset:8} {len(ours):4} spots  right {ours.mean():.3f}  preferred name {preferred.mean():.3f}"
        )
        line += (
            f"  at random {blind.mean():.3f}  lead {lead.mean():+.3f} ± {lead.std() / len(lead) ** 0.5:.3f}"
        )
        yield line + (f"  {verdict(lead.mean() > 0)}" if preset == "default" else "")


def choices(annotator: Annotator, documents: list[Document]) -> np.ndarray:
    """A row for each outermost spot with both a right and a wrong meaning, counted once in a document.

    It holds how often each of these is right: the annotator's winner, a draw among the concepts whose
    preferred name the spot is (among all, if it is nobody's), and a draw among all.
    """
    spotted, outcome = analyse(annotator, documents)
    readings = spotted.readings
    keys = pair_keys(spotted.tokens.document[readings.first], readings.concept)
    right = locate(gold_keys(documents, index_of(annotator.vocabulary))[0], keys) >= 0
    preferred = readings.traits & (SYNONYM | LOOSE) == 0
    spots = run_offsets(readings.first, readings.last)
    heads = readings[spots[:-1]]
    rows: dict[bytes, tuple[float, float, float]] = {}
    for spot in longest_first(heads.first, heads.last, np.zeros(len(heads))):
        own = slice(spots[spot], spots[spot + 1])
        if right[own].any() and not right[own].all():
            named = right[own][preferred[own]] if preferred[own].any() else right[own]
            row = (right[own][outcome.scores.best[own]].item(), named.mean(), right[own].mean())
            rows.setdefault(keys[own].tobytes(), row)
    return np.array(list(rows.values()), np.float64).reshape(-1, 3)


def tuning(name: str, vocabulary: Vocabulary, documents: list[Document]) -> Iterator[str]:
    """Tuned on the training split or on definitions, and scored on `documents`."""
    train = SETS[name].split("train")
    for preset, labelled in (("default", train), ("paper", train), ("paper", None)):
        began = time.process_time()
        tuned = tune(vocabulary, labelled, preset=preset, generations=GENERATIONS)
        seconds = time.process_time() - began
        before, after = (
            evaluate(annotator.annotate(documents), documents, vocabulary).f1
            for annotator in (Annotator(vocabulary, preset=preset), Annotator(vocabulary, parameters=tuned))
        )
        yield (
            f"{preset:8} on {'labels' if labelled else 'definitions':12} F1 {before:.3f} to {after:.3f}"
            f"  {seconds:.0f} CPU s, under {MOST_SECONDS}: {verdict(seconds < MOST_SECONDS)}"
        )


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def main() -> None:
    parts = {part.__name__: part for part in (accuracy, disambiguation, tuning)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--sets", nargs="+", choices=list(F1_TARGETS), default=list(F1_TARGETS))
    parser.add_argument("--split", choices=["train", "test"], default="test")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"no part is called {', '.join(unknown)}")
    for part in options.parts:
        print(part.capitalize())
        for name in options.sets:
            for line in parts[part](name, SETS[name].vocabulary(), SETS[name].split(options.split)):
                print(f"  {name:5}{line}", flush=True)


if __name__ == "__main__":
    main()
