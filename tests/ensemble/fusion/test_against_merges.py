"""A combiner learns whom to trust, which no count of votes can express."""

import random

import pytest

from ensemble import Ensemble
from ensemble.evaluation import evaluate
from ensemble.tools import ToolOutput
from rysann import Annotation, Document, Vocabulary

TOOLS = ("careful", "first", "second")
# One tool is right even alone, and the two others only when they agree.
RIGHT, WRONG = [("careful",), ("first", "second")], [("first",), ("second",)]


@pytest.mark.parametrize("preset", ["paper", "default"])
def test_a_combiner_beats_the_best_set_merge_on_new_documents(tmp_path, preset):
    (tmp_path / "terms.csv").write_text("".join(f"X:{n},finding {n}\n" for n in range(400)))
    vocabulary, draw = Vocabulary.open(tmp_path / "terms.csv"), random.Random(0)
    documents, found = [], {name: {} for name in TOOLS}
    for number in range(80):
        ids = [f"X:{n}" for n in draw.sample(range(400), 4)]
        documents.append(Document(str(number), f"Question {number}", concepts=ids[:2]))
        for id, voters in zip(ids, RIGHT + WRONG, strict=True):
            for name in voters:
                found[name].setdefault(str(number), []).append(Annotation(str(number), None, None, "", id))
    settings = {"members": [], "preset": preset, "tools": [ToolOutput(name, found[name]) for name in TOOLS]}

    def f1(ensemble):
        return evaluate(ensemble.annotate(documents[60:]), documents[60:]).f1

    assert max(f1(Ensemble(vocabulary, merge=votes, **settings)) for votes in (1, 2, 3)) == pytest.approx(
        2 / 3
    )
    learner = Ensemble(vocabulary, **settings)
    learner.fit(documents[:60], learner="forest")
    assert f1(learner) > 0.95
