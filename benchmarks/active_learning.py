"""A simulated user answers from the gold labels: `python -m benchmarks.active_learning`.

The user judges candidates of the training split, in the review page's order or at random. The combiner starts
from the default one, refitted without that benchmark. `--develop` scores a third of the training split
instead of the test split.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ensemble import Ensemble, Model
from ensemble.ensemble import candidates_of
from ensemble.fusion.policy import decide
from ensemble.fusion.pool import Pool
from ensemble.fusion.training.gold import gold_pairs
from ensemble.fusion.training.labels import folds_of, gold_labels
from ensemble.web.review_page.active_learning import estimate_precision, next_request, priorities
from ensemble.web.review_page.ranking import Ranker
from training.combiner.recipe import held_out
from training.datasets import SETS

SIZES = (0, 20, 50, 100, 150, 200)
RETRAIN_EVERY = 10
# Without a seed's own share of the documents, the active order would hardly vary between seeds.
SHARE = 0.9


@dataclass
class Task:
    pool: Pool
    test: Pool
    start: Model

    def __post_init__(self) -> None:
        self.pairs, self.correct = self.pool.pairs(), gold_labels(self.pool).correct
        self.ranker = Ranker(self.pool, self.start, None, None)
        self.gold = len(gold_pairs(self.test.documents, self.test.setup.vocabulary))

    def learn(self, rows: np.ndarray) -> Model:
        judgements = {self.pairs[row]: bool(self.correct[row]) for row in rows}
        return self.ranker.learn(judgements)[0] or self.start

    def f1(self, model: Model) -> float:
        decision = decide(self.test, model)
        right = gold_labels(decision.pool).correct[decision.accepted]
        return 2 * right.sum() / (len(right) + self.gold)


def tasks(name: str, start: Model, seeds: int, develop: bool) -> Iterator[Task]:
    dataset = SETS[name]
    ensemble = Ensemble(dataset.vocabulary())
    whole = candidates_of(ensemble, dataset.split("train"))
    test = None if develop else candidates_of(ensemble, dataset.split("test"))
    for seed in range(seeds):
        if test is None:
            held = folds_of(whole.documents, 3, seed) == 0
            yield Task(whole.subset((~held).nonzero()[0]), whole.subset(held.nonzero()[0]), start)
        else:
            kept = np.random.default_rng(seed).random(len(whole.documents)) < SHARE
            yield Task(whole.subset(kept.nonzero()[0]), test, start)


def at_random(task: Task, seed: int) -> list[float]:
    """Among the candidates that a member voted for. The many weaker ones would make a feebler baseline."""
    rows = np.random.default_rng(seed).permutation(task.pool.votes.any(axis=1).nonzero()[0])
    return [task.f1(task.learn(rows[:size]) if size else task.start) for size in SIZES]


def actively(task: Task, seed: int) -> tuple[list[float], list[float]]:
    """The learning curve, and the final precision: true, as the page estimates it, and from all answers.

    Spot checks count as judgements.
    """
    judged, model = np.zeros(len(task.pool), bool), task.start
    curve, checks, answers = [task.f1(model)], [], []
    for asked in range(SIZES[-1]):
        if asked % RETRAIN_EVERY == 0:
            decision = decide(task.pool, model)
            priority = priorities(decision, judged)
        request = next_request(priority, decision.accepted, ~judged, asked=asked, seed=seed)
        assert request
        judged[request.row] = True
        checks += [task.correct[request.row]] * request.check
        answers += [task.correct[request.row]] * int(decision.accepted[request.row])
        if (asked + 1) % RETRAIN_EVERY == 0:
            model = task.learn(judged.nonzero()[0])
        if asked + 1 in SIZES:
            curve.append(task.f1(model))
    truth, estimate = (
        task.correct[decide(task.pool, model).accepted & ~judged].mean(),
        estimate_precision(checks),
    )
    assert estimate
    return curve, [truth, estimate.precision, estimate.low <= truth <= estimate.high, np.mean(answers)]


def plot(curves: dict[str, dict[str, np.ndarray]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((10, 3), layout="constrained")
    for axes, (name, orders) in zip(
        figure.subplots(1, len(curves), squeeze=False)[0], curves.items(), strict=True
    ):
        for (order, runs), colour in zip(orders.items(), ("#2160b7", "#8a6d3b"), strict=True):
            mean, error = runs.mean(axis=0), runs.std(axis=0, ddof=1) / len(runs) ** 0.5
            axes.plot(SIZES, mean, "o-", color=colour, markersize=4, label=order)
            axes.fill_between(SIZES, mean - error, mean + error, color=colour, alpha=0.15, linewidth=0)
        axes.set(title=name.upper(), xlabel="Judgements")
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].set_ylabel("F1")
    figure.axes[0].legend(frameon=False)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=["ec", "qa", "ncbi"])
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--develop", action="store_true")
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--starts", type=Path, help="a folder of SET.model, to save refitting them")
    options = parser.parse_args()
    curves = {}
    for name in options.sets:
        start = Model.load(options.starts / f"{name}.model") if options.starts else held_out(name)
        runs = [
            (*actively(task, seed), at_random(task, seed))
            for seed, task in enumerate(tasks(name, start, options.seeds, options.develop))
        ]
        active, precision, random = map(np.array, zip(*runs, strict=True))
        curves[name] = {"Most informative": active, "Random": random}
        print(f"{name:18}", *(f"{size:5}" for size in SIZES))
        for order, scores in curves[name].items():
            print(f"  {order:16}", *(f"{score:.3f}" for score in scores.mean(axis=0)))
        lead = active[:, SIZES.index(100)] - random[:, SIZES.index(200)]
        print(f"  100 active less 200 random: {lead.mean():+.3f} ± {lead.std(ddof=1) / len(lead) ** 0.5:.3f}")
        report = (
            "  precision: true {:.2f}, spot checks {:.2f} (interval holds it in {:.0%}), all answers {:.2f}"
        )
        print(report.format(*precision.mean(axis=0)), flush=True)
    if options.plot:
        plot(curves, options.plot)


if __name__ == "__main__":
    main()
