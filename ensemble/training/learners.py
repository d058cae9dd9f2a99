"""Fit classifiers, and turn scikit-learn's into plain arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController, threadpool_limits

from ensemble.scoring.classifiers import Classifier, Linear, SupportVectors, Trees, sigmoid
from rysann.arrays import offsets_of

LEARNERS = ("forest", "svm", "tree", "boosting", "adapted")
MOST_SVM_LABELS = 3000  # its cost is more than quadratic, so it takes a sample of this many


def fit(
    learner: str, table: np.ndarray, correct: np.ndarray, seed: int, *, stock: bool = False
) -> Classifier:
    """The output is log odds for boosting, a margin for the SVM, and else a share of correct labels."""
    if correct.all() or not correct.any():
        return Linear(np.zeros(table.shape[1]), np.array(float(correct.any())))
    if learner == "boosting":
        return boost(table, correct, seed)
    if learner == "svm":
        return _svm(table, correct, seed, stock)
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.tree import DecisionTreeClassifier

    leaf = 1 if stock else max(2, round(len(table) ** 0.5 / 30))
    if learner == "tree":
        trees = [
            DecisionTreeClassifier(min_samples_leaf=1 if stock else 5 * leaf, random_state=seed).fit(
                table, correct
            )
        ]
    else:
        drawn = 10_000 if len(table) > 10_000 else None
        forest = RandomForestClassifier(100, min_samples_leaf=leaf, max_samples=drawn, random_state=seed)
        trees = forest.fit(table, correct).estimators_
    nodes = [estimator.tree_ for estimator in trees]
    shares = [tree.value[:, 0, 1] / tree.value[:, 0].sum(axis=1) / len(nodes) for tree in nodes]
    return joined_trees(
        [
            (t.feature, t.threshold, t.children_left, t.children_right, s)
            for t, s in zip(nodes, shares, strict=True)
        ]
    )


def boost(
    table: np.ndarray, correct: np.ndarray, seed: int, weight: np.ndarray | None = None, **settings: Any
) -> Trees:
    from sklearn.ensemble import HistGradientBoostingClassifier

    defaults = {
        "max_iter": 200 if len(table) > 2000 else 80,
        "learning_rate": 0.05,
        "max_leaf_nodes": 20 if len(table) > 2000 else 6,
        "max_depth": 7,
        "max_features": 0.25,
        "max_bins": 63,
        "l2_regularization": 5.0,
        "min_samples_leaf": min(20, max(2, len(table) // 10)),
    }
    booster = HistGradientBoostingClassifier(**defaults | settings, early_stopping=False, random_state=seed)
    # One thread gives the same sums on every machine, and does not stall when the cores are busy.
    with threadpool_limits(1, "openmp"):
        booster.fit(table, correct, sample_weight=weight)
    # scikit-learn has no public view of these trees. The check below tells when the private one changes.
    trees = [stage[0].nodes for stage in booster._predictors]
    start = booster._baseline_prediction.item() / len(trees)
    joined = joined_trees(
        [
            (
                np.where(t["is_leaf"], -1, t["feature_idx"].astype(int)),
                t["num_threshold"],
                t["left"],
                t["right"],
                t["value"] + start,
            )
            for t in trees
        ]
    )
    if not np.allclose(joined.output(table[:50]), booster.decision_function(table[:50]), atol=1e-4):
        raise RuntimeError(
            "this release of scikit-learn stores its boosted trees in a way that rysann cannot read"
        )
    return joined


def regress(
    table: np.ndarray, correct: np.ndarray, expected: np.ndarray, spread: np.ndarray, level: float = 5.0
) -> Linear:
    """Logistic regression whose weights have normal priors. `level` is the intercept's deviation."""
    return _posterior(table, correct, expected, spread, level)[0]


def evidence(
    table: np.ndarray, correct: np.ndarray, expected: np.ndarray, spread: np.ndarray, level: float
) -> float:
    """The log probability of the labels under the priors of `regress`, by Laplace's approximation."""
    return _posterior(table, correct, expected, spread, level)[1]


# On a busy machine, threads that wait for each other make these small systems many times slower to solve.
@ThreadpoolController().wrap(limits=1, user_api="blas")
def _posterior(
    table: np.ndarray, correct: np.ndarray, expected: np.ndarray, spread: np.ndarray, level: float
) -> tuple[Linear, float]:
    """By Newton's method with step halving."""
    centre = table.mean(axis=0, dtype=float)
    design = np.column_stack([(table - centre) * spread, np.full(len(table), level)])
    offset, steps = table @ expected, np.zeros(design.shape[1])

    def loss(at: np.ndarray) -> float:
        odds = offset + design @ at
        return float((np.logaddexp(0, odds) - correct * odds).sum() + at @ at / 2)

    for _ in range(30):
        chance = sigmoid(offset + design @ steps)
        curvature = (design.T * (chance * (1 - chance))) @ design + np.eye(len(steps))
        move, before = np.linalg.solve(curvature, design.T @ (correct - chance) - steps), loss(steps)
        while np.abs(move).max() > 1e-4 and loss(steps + move) > before:
            move /= 2
        steps += move
        if np.abs(move).max() < 1e-3:
            break
    change = steps[:-1] * spread
    fitted = Linear(expected + change, np.array(level * steps[-1] - centre @ change))
    return fitted, -loss(steps) - np.linalg.slogdet(curvature)[1] / 2


def _svm(table: np.ndarray, correct: np.ndarray, seed: int, stock: bool) -> SupportVectors:
    from sklearn.svm import SVC

    rows = np.random.default_rng(seed).permutation(len(table))
    rows = np.union1d(rows[:MOST_SVM_LABELS], [correct.argmax(), correct.argmin()])
    # Stock learners see scores, which share one scale already; other columns are standardised.
    spread = np.full(table.shape[1], table.std(dtype=float)) if stock else table.std(axis=0, dtype=float)
    scale = 1 / np.where(spread > 1e-6, spread, 1) / np.sqrt(table.shape[1])
    machine = SVC(gamma=1.0).fit(table[rows] * scale, correct[rows])
    return SupportVectors(
        scale, machine.support_vectors_, machine.dual_coef_[0], np.array(machine.intercept_[0])
    )


def joined_trees(trees: Sequence[tuple[np.ndarray, ...]]) -> Trees:
    feature, threshold, left, right, value = (np.concatenate(column) for column in zip(*trees, strict=True))
    offsets = offsets_of([len(tree[0]) for tree in trees])
    children = np.column_stack([left, right]) + offsets[:-1].repeat(np.diff(offsets))[:, None]
    roots, feature, children = (
        array.astype(np.int32) for array in (offsets[:-1], np.maximum(feature, -1), children)
    )
    return Trees(roots, feature, threshold, children, value)
