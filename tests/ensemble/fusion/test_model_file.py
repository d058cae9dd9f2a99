import io
import json
import pickle
import re
import subprocess
import sys
import zipfile
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from ensemble import Ensemble, Model
from ensemble.training import learners
from rysann import Annotation, Document, InputError

STORED = Path(__file__).parent / "stored"
TEXT = "Has the patient a history of asthma and smokes cigarettes?"


def rewritten(source, target, change):
    with zipfile.ZipFile(source) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    header = json.loads(entries["model.json"])
    change(header, entries)
    with zipfile.ZipFile(target, "w") as archive:
        for name, data in (entries | {"model.json": json.dumps(header)}).items():
            archive.writestr(name, data)
    return target


def packed(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


@pytest.mark.parametrize("preset, learner", [("default", None), ("default", "svm"), ("paper", "forest")])
def test_a_saved_model_gives_the_same_annotations(vocabulary, questions, tmp_path, preset, learner):
    ensemble = Ensemble(vocabulary, preset=preset)
    ensemble.fit(questions, learner=learner).save(tmp_path / "m")
    expected = ensemble.annotate(questions)
    assert expected and Ensemble(vocabulary, model=tmp_path / "m").annotate(questions) == expected


@pytest.mark.parametrize("name", ["format-1-forest", "format-1-svm", "format-1-judged", "format-1-paper"])
def test_format_1_still_opens(vocabulary, name):
    found = Ensemble(vocabulary, model=STORED / f"{name}.model", threshold=0).annotate(TEXT)
    expected = json.loads((STORED / "probabilities.json").read_text())[name]
    likely = {each.concept_id for each in found if each.score >= 0.5}
    assert likely == {id for id, score in expected.items() if score >= 0.5}


def test_predicting_needs_no_scikit_learn(tmp_path):
    Model.load(STORED / "format-1-forest.model").save(tmp_path / "m")
    program = (
        "import sys; sys.modules['sklearn'] = None\n"
        "from ensemble import Ensemble; from rysann import Vocabulary\n"
        "ensemble = Ensemble(Vocabulary.open(sys.argv[1]), model=sys.argv[2])\n"
        "print(ensemble.annotate('History of asthma')[0].concept_id)"
    )
    arguments = [sys.executable, "-c", program, STORED / "terms.csv", tmp_path / "m"]
    assert subprocess.run(arguments, capture_output=True, text=True, check=True).stdout == "X:1\n"


@pytest.mark.parametrize("seed", range(3))
def test_stored_classifiers_agree_with_scikit_learn(seed):
    draw = np.random.default_rng(seed)
    table, new = draw.random((2, 200, 4), np.float32)
    correct = table[:, 0] + table[:, 1] * draw.random(200) > 0.8
    for name, theirs in (("forest", RandomForestClassifier), ("tree", DecisionTreeClassifier)):
        expected = theirs(random_state=seed).fit(table, correct).predict_proba(new)[:, 1]
        assert learners.fit(name, table, correct, seed, stock=True).output(new) == pytest.approx(expected)
    margin = SVC().fit(table, correct).decision_function(new)
    assert learners.fit("svm", table, correct, seed, stock=True).output(new) == pytest.approx(
        margin, abs=5e-3
    )
    booster = HistGradientBoostingClassifier(max_iter=20, early_stopping=False, random_state=seed)
    shared = {
        name: value
        for name, value in booster.get_params().items()
        if name not in ("early_stopping", "random_state")
    }
    odds = booster.fit(table, correct).decision_function(new)
    assert learners.boost(table, correct, seed, **shared).output(new) == pytest.approx(odds)


def test_a_newer_format_is_refused_with_the_reason(tmp_path):
    newer = rewritten(
        STORED / "format-1-svm.model", tmp_path / "m", lambda header, _: header.update(format=99)
    )
    with pytest.raises(InputError, match="has format 99, .* upgrade rysann"):
        Model.load(newer)


@pytest.mark.parametrize("part, array", [("children", np.zeros((3, 2), np.int32)), ("roots", np.array([{}]))])
def test_broken_or_pickled_arrays_are_refused(tmp_path, part, array):
    def change(header, entries):
        entries[header["combiner"]["classifiers"][0][1][part]] = packed(array)

    with pytest.raises(InputError, match="damaged"):
        Model.load(rewritten(STORED / "format-1-forest.model", tmp_path / "m", change))


@pytest.mark.parametrize(
    "data", [b"text", pickle.dumps({}), (STORED / "format-1-svm.model").read_bytes()[:900]], ids=len
)
def test_other_files_are_refused(tmp_path, data):
    (tmp_path / "m").write_bytes(data)
    with pytest.raises(InputError, match="not a rysann model"):
        Model.load(tmp_path / "m")


def test_a_model_holds_no_text_id_or_form_of_its_documents(vocabulary, questions, tmp_path):
    documents = [replace(each, id=f"secret-{each.id}", form="Confidential") for each in questions]
    judgements = {("secret-q0", "X:14"): True, ("secret-q0", min(questions[0].concepts)): False}
    judgements |= {("secret-q1", min(questions[1].concepts)): True}
    terms = [replace(each, is_answer=True, parent="Confidential") for each in documents]
    for given in ([documents], [documents, judgements], [terms]):
        Ensemble(vocabulary).fit(*given).save(tmp_path / "m")
        with zipfile.ZipFile(tmp_path / "m") as archive:
            stored = b"".join(map(archive.read, archive.namelist())).replace(b"\0", b"")
        assert not re.search(rb"cigarettes|secret|Confidential", stored)


def test_words_that_one_question_alone_has_get_no_weight(vocabulary, questions):
    def weights(text):
        model = Ensemble(vocabulary).fit([*questions, Document("own", text, concepts="X:14")])
        examples = model._combiner.examples
        return examples.idf.tolist(), examples.cells.tolist()

    assert weights("Exposure to xylocarp") == weights("Travel to Zanzibar")


@pytest.mark.parametrize(
    ("mention", "texts", "is_kept"),
    [
        ("Kowalski asthma", ["{} since May"], False),
        ("Kowalski asthma", ["{} since May", "{} since May"], False),
        ("Cough asthma", ["{} since May"], False),  # The vocabulary has both words, but not for this concept.
        ("Kowalski asthma", ["{} since May", "{} was treated"], True),
        ("The asthmas", ["{} since May"], True),
    ],
)
def test_a_mention_of_one_document_is_kept_only_in_its_concepts_words(
    vocabulary, questions, mention, texts, is_kept
):
    marked = [
        Document(
            id, text.format(mention), concepts="X:1", mentions=(Annotation(id, 0, len(mention), "", "X:1"),)
        )
        for id, text in zip("ab", texts, strict=False)
    ]
    model = Ensemble(vocabulary).fit([*questions, *marked])
    assert len(model._combiner.examples.mentions) == is_kept


def test_an_old_model_that_is_saved_again_loses_its_text(tmp_path):
    Model.load(STORED / "format-1-forest.model").save(tmp_path / "m")
    assert b"cigarettes" in zipfile.ZipFile(STORED / "format-1-forest.model").read("model.json")
    assert b"cigarettes" not in zipfile.ZipFile(tmp_path / "m").read("model.json")


def test_the_shipped_combiner_holds_no_ids_and_no_text():
    with zipfile.ZipFile(str(files("rysann_models") / "default.model")) as archive:
        combiner = json.loads(archive.read("model.json"))["combiner"]
    assert (combiner.get("memory") or combiner.get("examples"), combiner["tallies"], combiner["prior"]) == (
        None,
        None,
        None,
    )


def test_a_model_that_was_trained_on_nested_mentions_brings_that_setting(vocabulary, questions, tmp_path):
    Ensemble(vocabulary, nested=True).fit(questions).save(tmp_path / "m")
    assert Ensemble(vocabulary, model=tmp_path / "m").core.nested
