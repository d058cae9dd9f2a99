"""Rebuild models/library.npz, which weighs a library's codes against the policy's own.

python -m training.library [--check]

With --check it also reports F1 by cross-validation. models/library.md describes the method.
"""

import argparse
import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from ensemble import Ensemble
from ensemble.ensemble import candidates_of, policy_of
from ensemble.fusion.model.classifiers import Linear, sigmoid
from ensemble.fusion.policy import Decision
from ensemble.fusion.training.learners import boost, regress
from ensemble.library import search
from ensemble.library.calibration import Calibration
from ensemble.library.evidence import Evidence
from ensemble.library.library import Library, arrays_of, strings
from ensemble.members.reuse.wording import wording
from rysann import Document
from rysann.arrays import pair_keys, run_offsets, run_ranks
from rysann.formats import read_documents
from rysann.vocabulary.vocabulary import concept_numbers, index_of
from training.datasets import DATA, SETS

TARGET = Path(__file__).resolve().parents[1] / "models" / "library.npz"
CUT, FOLDS = 0.3, 3
BOOSTING = {
    "max_iter": 120,
    "learning_rate": 0.08,
    "max_leaf_nodes": 16,
    "max_depth": 5,
    "min_samples_leaf": 60,
}


@dataclass
class Trial:
    """Questions and a library that lacks their wordings. `free` pairs are neither right nor wrong."""

    name: str
    documents: Sequence[Document]
    library: Library
    members: str | None = None
    weight: float = 1.0

    def __post_init__(self) -> None:
        vocabulary = SETS["ec"].vocabulary()
        ensemble, index = Ensemble(vocabulary, members=self.members), index_of(vocabulary)
        self.held = held = arrays_of(self.library)
        ids = strings(held, "concept", np.arange(len(held["concept.codings"])))
        self.numbers = concept_numbers(index, ids)
        self.decision: Decision = policy_of(ensemble).decide(candidates_of(ensemble, self.documents))
        bounds, concepts = held["coding.offsets"].tolist(), held["coding.concept"].tolist()
        self.codings = [{ids[id] for id in concepts[a:b]} for a, b in zip(bounds, bounds[1:], strict=False)]
        self.fold = np.array(
            [int(document.id.encode().hex(), 16) % 1009 % FOLDS for document in self.documents]
        )

        def keys(sets: Sequence[frozenset[str] | None]) -> np.ndarray:
            document = np.arange(len(sets)).repeat([len(each or ()) for each in sets])
            return pair_keys(document, concept_numbers(index, [id for each in sets for id in each or ()]))

        self.gold = keys([document.concepts for document in self.documents])
        self.free = np.setdiff1d(keys([_ALLOWED.get(document.id) for document in self.documents]), self.gold)

    def overlap(self, pairs: search.Pairs) -> np.ndarray:
        """Dice's coefficient between each document's codes and its entry's."""
        ours = (self.documents[text].concepts or frozenset() for text in pairs.text.tolist())
        theirs = map(self.codings.__getitem__, self.held["coding"][pairs.entry].tolist())
        return np.array([2 * len(a & b) / max(len(a) + len(b), 1) for a, b in zip(ours, theirs, strict=True)])


_ALLOWED: dict[str, frozenset[str]] = {}


def trials() -> Iterator[Trial]:
    random, forms = np.random.default_rng(0), DATA / "forms"
    whole = read_documents(forms / "library.csv.gz")
    worded = [wording(document.text) for document in whole]

    def some(documents: Sequence[Document], count: int) -> list[Document]:
        return [documents[number] for number in np.sort(random.permutation(len(documents))[:count])]

    def without(asked: Sequence[Document]) -> list[Document]:
        texts, codings = {wording(each.text) for each in asked}, {each.concepts for each in asked}
        return [
            d
            for d, text in zip(whole, worded, strict=True)
            if text not in texts and d.concepts not in codings
        ]

    reworded = read_documents(forms / "rewordings" / "train.csv")
    yield Trial("rewordings", reworded, Library(whole), weight=2)
    for size, members in ((20, None), (60, "rysann"), (150, None), (400, "rysann")):
        asked = some(reworded, size)
        codings = {document.concepts for document in asked}
        known = [document for document in whole if document.concepts in codings]
        yield Trial("rewordings, small", asked, Library(known + some(whole, size)), members)
    houses = {name: SETS[name].split("train") for name in ("ec", "qa")}
    for part in range(3):
        # Questions with the same codes are rewordings of each other, and are held out together.
        codings = sorted({tuple(sorted(d.concepts or ())) for house in houses.values() for d in house})
        chosen = set(map(frozenset, codings[part::3]))
        asked_of = {name: [d for d in house if d.concepts in chosen] for name, house in houses.items()}
        library = Library(without([*asked_of["ec"], *asked_of["qa"]]))
        for name, asked in asked_of.items():
            yield Trial(name, asked, library)
            texts = {wording(document.text) for document in asked}
            rest = [d for d in houses[name] if d.concepts not in chosen and wording(d.text) not in texts]
            yield Trial(
                f"{name}, own", asked, Library(some(rest, 700 >> part)), "rysann" if part else None, 0.3
            )
    for name in ("criteria", "questions"):
        with (forms / name / "train.csv").open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                allowed = f"{row['required']}|{row['optional']}".replace("=", "|")
                _ALLOWED[row["item_id"]] = frozenset(allowed.split("|")) - {""}
        documents = [
            replace(d, concepts=d.concepts or frozenset()) for d in read_documents(forms / name / "train.csv")
        ]
        for part in range(4):
            asked = documents[part::4]
            texts = {wording(document.text) for document in asked}
            rest = [document for document in documents if wording(document.text) not in texts]
            yield Trial(f"{name}, own", asked, Library(rest), weight=1.5)
            yield Trial(f"{name}, few", asked, Library(some(rest, 30)), "rysann" if part % 2 else None)
        for size in (30, 300):
            yield Trial(f"{name}, unrelated", documents, Library(some(whole, size)))


def choose(
    tables: Sequence[np.ndarray], runs: Sequence[np.ndarray], overlaps: Sequence[np.ndarray]
) -> Linear:
    """A conditional logit over each question's entries and "none". A partial overlap counts a little."""
    table, gain = np.vstack(tables).astype(float), np.concatenate(overlaps) ** 6
    run = np.cumsum(np.concatenate([run_ranks(each) == 0 for each in runs])) - 1
    centre, spread = table.mean(axis=0), table.std(axis=0) + 1e-3
    design = np.column_stack([(table - centre) / spread, np.ones(len(table))])
    none = np.maximum(1 - np.maximum.reduceat(gain, run_offsets(run)[:-1]), 0) * 0.05

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(np.minimum(design @ weights, 50))
        total, right = np.bincount(run, odds) + 1, np.bincount(run, odds * gain) + none + 1e-12
        slope = (odds / total[run] - odds * gain / right[run]) @ design
        return np.log(total / right).sum() + 2 * weights @ weights, slope + 4 * weights

    fitted = minimize(loss, np.zeros(design.shape[1]), jac=True, method="L-BFGS-B", options={"maxiter": 80}).x
    return Linear(fitted[:-1] / spread, np.array(fitted[-1] - centre @ (fitted[:-1] / spread)))


def fit(check: bool) -> Calibration:
    every = list(trials())
    near = [
        search.near_pairs(t.held, [d.text for d in t.documents], np.ones(len(t.library), bool)) for t in every
    ]
    overlaps = [trial.overlap(pairs) for trial, pairs in zip(every, near, strict=True)]
    alike = choose([pairs.table for pairs in near], [pairs.text for pairs in near], overlaps)
    # The score that people see is the share of codes that two questions are expected to have in common.
    odds = np.concatenate([alike.output(pairs.table) for pairs in near])[:, None]
    closeness = regress(odds, np.concatenate(overlaps), np.zeros(1), np.ones(1))
    evidence = [Evidence(t.held, t.numbers, t.decision, np.arange(len(t.documents)), alike) for t in every]
    lender = choose(
        [each.table for each in evidence],
        [each.pairs.text for each in evidence],
        [trial.overlap(each.pairs) for trial, each in zip(every, evidence, strict=True)],
    )
    found = [each.candidates(lender) for each in evidence]
    table, keys = np.vstack([each.table for each in found]), [pair_keys(c.document, c.concept) for c in found]
    correct = np.concatenate([np.isin(own, t.gold) for t, own in zip(every, keys, strict=True)])
    weight = np.concatenate([t.weight * ~np.isin(own, t.free) for t, own in zip(every, keys, strict=True)])
    if check:
        order = np.lexsort((-alike.output(near[0].table), near[0].text))
        right = order[(run_ranks(near[0].text[order]) < 5) & (overlaps[0][order] == 1)]
        print(f"Right in the top 5: {len(set(near[0].text[right])) / len(every[0].documents):.3f}")
        fold = np.concatenate([t.fold[each.document] for t, each in zip(every, found, strict=True)])
        chance = np.zeros(len(table))
        for k in range(FOLDS):
            trees = boost(table[fold != k], correct[fold != k], 0, weight[fold != k], **BOOSTING)
            chance[fold == k] = sigmoid(trees.output(table[fold == k]))
        _report(every, keys, np.split(chance, np.cumsum([len(own) for own in keys])[:-1]))
    return Calibration(alike, closeness, lender, boost(table, correct, 0, weight, **BOOSTING), CUT)


def _report(every: Sequence[Trial], keys: Sequence[np.ndarray], chances: Sequence[np.ndarray]) -> None:
    cuts, counts = (0.2, 0.25, 0.3, 0.35, 0.4), {}
    for trial, own, chance in zip(every, keys, chances, strict=True):
        pool = trial.decision.pool
        alone = pair_keys(pool.document, pool.concept)[trial.decision.accepted]
        untouched = alone[~np.isin(alone >> 32, own >> 32)]
        results = [
            np.setdiff1d(each, trial.free)
            for each in (alone, *(np.append(untouched, own[chance >= cut]) for cut in cuts))
        ]
        rows = [(2 * np.isin(each, trial.gold).sum(), len(each) + len(trial.gold)) for each in results]
        rows.append((len(set(own >> 32)), len(trial.documents)))
        counts[trial.name] = counts.get(trial.name, 0) + np.array(rows)
    print(f"{'F1':22}alone", *(f"{cut:5}" for cut in cuts), "related")
    for name, rows in counts.items():
        print(f"{name:21}", *(f"{part / whole:.3f}" for part, whole in rows))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    fit(parser.parse_args().check).save(TARGET)
