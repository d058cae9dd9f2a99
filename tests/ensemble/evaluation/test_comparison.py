from dataclasses import replace

import pytest

from ensemble import Ensemble
from ensemble.evaluation import compare, evaluate
from ensemble.tools import read_tools
from rysann import Document, InputError, Vocabulary
from rysann.formats import read_documents


def by_method(comparison):
    return {row["method"].partition(" of ")[0]: row for row in comparison.rows}


@pytest.fixture(scope="module")
def table(registry):
    ensemble = Ensemble(registry.vocabulary, tools=registry.tools)
    return by_method(compare(ensemble, registry.train, registry.test, size=50, seed=3))


@pytest.mark.parametrize(
    ("method", "settings", "training"),
    [
        ("rysann", {"members": ["rysann"], "tools": ()}, None),
        ("union", {"merge": "union"}, None),
        ("at least 2", {"merge": 2}, None),
        ("majority", {"merge": "majority"}, None),
        ("forest", {"preset": "paper"}, {"learner": "forest", "size": 50, "tp_ratio": 0.4}),
        ("svm", {"preset": "paper"}, {"learner": "svm", "size": 50, "tp_ratio": 0.4}),
        ("tree", {"preset": "paper"}, {"learner": "tree", "size": 50, "tp_ratio": 0.4}),
        ("ensemble, untrained", {}, None),
        ("ensemble, 50 labels", {}, {"size": 50}),
        ("ensemble, all labels", {}, {}),
    ],
)
def test_a_row_is_what_training_annotating_and_evaluating_give(registry, table, method, settings, training):
    ensemble = Ensemble(registry.vocabulary, **{"tools": registry.tools, **settings})
    if training is not None:
        ensemble.fit(registry.train, seed=3, **training)
    scores = evaluate(ensemble.annotate(registry.test), registry.test, registry.vocabulary)
    assert [table[method][key] for key in ("precision", "recall", "f1")] == pytest.approx(scores[:3])


def test_a_sample_that_the_pool_cannot_supply_is_marked(registry):
    rows = by_method(
        compare(Ensemble(registry.vocabulary, members=(), tools=registry.tools), registry.train, size=900)
    )
    assert rows["forest"]["f1"] is None
    assert "a sample of 900" in rows["forest"]["note"]
    assert rows["union"]["f1_low"] < rows["union"]["f1"] < rows["union"]["f1_high"]


def test_cross_validation_keeps_a_form_out_of_its_own_training(registry):
    # Each form has a label that its text does not name, so only a leak could teach it.
    forms = []
    for n, word in enumerate(("alpha", "bravo", "delta", "gamma") * 30):
        named = list(registry.ids)[5 + n // 4]
        labels = frozenset({f"X:{n % 4}", registry.ids[named]})
        forms.append(Document(f"q{n}", f"{word} history of {named}", form=word, concepts=labels))
    by_form = compare(Ensemble(registry.vocabulary), forms, size=10)
    by_document = compare(Ensemble(registry.vocabulary), [replace(each, form="") for each in forms], size=10)
    assert by_form.design.endswith("3 folds by form")
    assert by_document.design.endswith("3 folds by document")
    assert by_method(by_form)["ensemble, all labels"]["recall"] <= 0.5
    assert by_method(by_document)["ensemble, all labels"]["recall"] > 0.75


def test_the_two_files_may_number_their_rows_alike(registry):
    train, test = (
        [replace(d, id=str(n)) for n, d in enumerate(part)] for part in (registry.train, registry.test)
    )
    ensemble = Ensemble(registry.vocabulary, members=["rysann"])
    assert compare(ensemble, train, test) == compare(ensemble, registry.train, registry.test)


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        ({"concepts": None}, {}, "no training document has a label"),
        ({"concepts": frozenset({"Y:1"})}, {}, "none of the labels, such as Y:1"),
        ({"text": "pain", "form": ""}, {}, "at least two different documents"),
        ({}, {"size": 1}, "at least 2"),
        ({}, {"tp_ratio": 1}, "between 0 and 1"),
        ({}, {"seed": -1}, "seed"),
    ],
)
def test_mistakes_are_refused(registry, change, settings, message):
    with pytest.raises(InputError, match=message):
        compare(
            Ensemble(registry.vocabulary), [replace(each, **change) for each in registry.train], **settings
        )


@pytest.mark.parametrize(
    ("test", "source", "roots", "expected"),
    [
        ("forms/ec/test.csv", "ncit.obo.gz", (), (0.245, 0.150, 0.241, 0.265)),
        ("forms/qa/test.csv", "ncit.obo.gz", (), (0.403, 0.282, 0.409, 0.347)),
        ("literature/ncbi/test.pubtator", "medic.tsv.gz", (), (0.646, 0.360, 0.644, 0.636)),
        ("literature/gsc/test.pubtator", "hp.obo.gz", ("HP:0000118",), (0.617, 0.638, 0.615, 0.545)),
    ],
)
def test_gilda_and_the_set_merges_give_the_reference_figures(shared_data, test, source, roots, expected):
    vocabulary = Vocabulary.open(shared_data / "vocabularies" / source, roots=roots)
    gold, folder = read_documents(shared_data / test), (shared_data / test).parent / "tools"
    tools = read_tools(folder, gold, vocabulary)
    results = [folder / "gilda.tsv"]
    for merge in ("union", "majority", "intersection"):
        results.append(Ensemble(vocabulary, members=(), tools=tools, merge=merge).annotate(gold))
    assert tuple(round(evaluate(each, gold, vocabulary).f1, 3) for each in results) == expected
