"""Train models/terms.model: python -m training.terms. It prints what cross-validation found."""

import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ensemble.fusion.model.classifiers import Trees
from ensemble.fusion.model.combiner import Combiner
from ensemble.fusion.model.model import Model
from ensemble.fusion.pool import Setup
from ensemble.fusion.training.learners import boost
from ensemble.terms.candidates import FEATURES, term_pool
from ensemble.terms.features import COLUMNS
from ensemble.terms.ranking import column, probabilities, ranked
from ensemble.terms.training import choosing, rightness
from rysann import Parameters
from rysann.arrays import Columns
from rysann.formats.mappings.links import THRESHOLD
from training.terms.lessons import Lesson, lessons

TARGET = Path(__file__).resolve().parents[2] / "models" / "terms.model"
FOLDS, EASY_KEPT = 3, 0.2
BOOSTING = {
    "max_iter": 200,
    "learning_rate": 0.08,
    "max_leaf_nodes": 24,
    "max_depth": 6,
    "max_features": 0.2,
    "min_samples_leaf": 30,
    "l2_regularization": 10,
}


@dataclass(frozen=True)
class Examples(Columns):
    """A row for each candidate. `drawn` is its weight in the sample that trees are grown on."""

    table: np.ndarray
    right: np.ndarray
    lesson: np.ndarray
    term: np.ndarray
    fold: np.ndarray
    weight: np.ndarray
    drawn: np.ndarray


def examples_of(lesson: Lesson, number: int) -> Examples:
    pool = term_pool(Setup(lesson.vocabulary, "default", Parameters(), {}, ()), lesson.terms)
    right, size = rightness(pool), len(pool)
    # A wording has one fold in all lessons.
    fold = np.array([zlib.crc32(term.text.lower().encode()) % FOLDS for term in lesson.terms])[pool.document]
    easy = (column(pool, "fit.lead") < -0.2) & ~right
    drawn = (
        np.where(easy, (np.random.default_rng(number).random(size) < EASY_KEPT) / EASY_KEPT, 1)
        * lesson.weight
    )
    place = np.full(size, number), (number << 32) + pool.document
    return Examples(pool.tables[FEATURES], right, *place, fold, np.full(size, lesson.weight), drawn)


def grown(examples: Examples) -> Trees:
    examples = examples[examples.drawn > 0]
    return boost(examples.table, examples.right, 0, examples.drawn, **BOOSTING)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        taught = list(lessons(Path(folder)))
        examples = Examples.join([examples_of(lesson, number) for number, lesson in enumerate(taught)])
        sizes = [
            sum(any(lesson.vocabulary.resolve(list(t.concepts or ()))) for t in lesson.terms)
            for lesson in taught
        ]
    outputs = np.zeros((len(examples), 1))
    for fold in range(FOLDS):
        held = examples.fold == fold
        outputs[held, 0] = grown(examples[~held]).output(examples.table[held])
    scale = choosing(outputs, examples.term, examples.right, np.ones(1), np.full(1, 5), examples.weight)
    term = np.unique(examples.term, return_inverse=True)[1]
    probability = probabilities(term, scale.output(outputs))
    order, rank = ranked(term, probability)
    print(
        "| Lesson | Terms with a concept | Right at rank 1 | Within 5 | Right at .9 |\n|---|---|---|---|---|"
    )
    for number, (lesson, size) in enumerate(zip(taught, sizes, strict=True)):
        own, right = examples.lesson[order] == number, examples.right[order]
        found = [len(set(term[order][own & right & (rank <= top)])) / max(size, 1) for top in (1, 5)]
        sure = right[own & (probability[order] >= 0.9)].mean()
        print(f"| {lesson.name} | {size:,} | {found[0]:.3f} | {found[1]:.3f} | {sure:.3f} |")
    combiner = Combiner(COLUMNS, (grown(examples),), (float(scale.weights[0]),), float(scale.bias), "none")
    Model("default", (), "any", None, {}, False, "boosting", len(examples), THRESHOLD, None, combiner).save(
        TARGET
    )


if __name__ == "__main__":
    main()
