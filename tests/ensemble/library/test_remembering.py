import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ensemble import Ensemble, Model
from rysann import Document, InputError

TEXTS = ["Asthma", "Fever or cough", "Do you smoke?", "Left knee pain", "Zzyzx", "Type 2 diabetes"]
IDS = st.frozensets(st.sampled_from([f"X:{number}" for number in range(1, 11)]), max_size=3)


def pairs(annotations):
    return {(found.doc_id, found.concept_id) for found in annotations}


@settings(max_examples=25)
@given(st.dictionaries(st.sampled_from(TEXTS), IDS, min_size=1).filter(lambda labels: any(labels.values())))
def test_a_model_reproduces_its_training_questions_however_few(vocabulary, labels):
    ensemble = Ensemble(vocabulary)
    ensemble.fit([Document(text, text, concepts=ids) for text, ids in labels.items()])
    found = ensemble.annotate([Document(text, f"1. {text.upper()}") for text in labels])
    assert pairs(found) == {(text, id) for text, ids in labels.items() for id in ids}


@pytest.mark.parametrize("text", ["Asthma", "Zzyzx"])
def test_a_model_of_one_question_is_saved_and_still_codes_others(vocabulary, tmp_path, text):
    Ensemble(vocabulary).fit([Document("q", text, concepts="X:1")]).save(tmp_path / "one.model")
    ensemble = Ensemble(vocabulary, model=Model.load(tmp_path / "one.model"))
    assert pairs(ensemble.annotate([Document("a", text), Document("b", "Fever")])) == {
        ("a", "X:1"),
        ("b", "X:2"),
    }


def test_one_wording_keeps_the_labels_of_each_form(vocabulary):
    documents = [
        Document(f"{n}", "Date", form, id)
        for n, (form, id) in enumerate(zip("AAB", ["X:1", "X:1", "X:2"], strict=True))
    ]
    ensemble = Ensemble(vocabulary)
    ensemble.fit(documents)
    found = ensemble.annotate([*documents[1:], Document("new", "Date", "C")])
    assert pairs(found) == {("1", "X:1"), ("2", "X:2"), ("new", "X:1")}


def test_labels_of_another_vocabulary_are_still_a_mistake(vocabulary):
    with pytest.raises(InputError, match="ids of this vocabulary"):
        Ensemble(vocabulary).fit([Document("q", "Asthma", concepts="Y:1")])
