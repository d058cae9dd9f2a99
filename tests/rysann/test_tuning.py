import pytest

from rysann import Annotator, Document, InputError, Parameters, tune

DRUGS = [
    f"{first}{second}mab" for first in ("zor", "quil", "fen", "dra") for second in ("bli", "tu", "xi", "no")
]


@pytest.fixture(scope="module")
def vocabulary(vocabulary_of):
    return vocabulary_of(*({"name": f"{drug}|{drug}ol", "definition": "An antibody."} for drug in DRUGS))


def labelled(numbers):
    """A house style in which only preferred names are coded."""
    return [
        Document(str(n), f"Took {DRUGS[n]}, then {DRUGS[n - 1]}ol.", concepts=frozenset([f"X:{n + 1}"]))
        for n in numbers
    ]


def pairs(vocabulary, parameters, documents):
    found = Annotator(vocabulary, parameters=parameters).annotate(documents)
    return {(item.doc_id, item.concept_id) for item in found}


def test_tuning_for_f1_carries_over_to_new_documents(vocabulary):
    unseen = labelled(range(10, 16))
    gold = {(document.id, concept) for document in unseen for concept in document.concepts}
    assert pairs(vocabulary, Parameters.of("default"), unseen) > gold
    assert pairs(vocabulary, tune(vocabulary, labelled(range(10)), generations=300), unseen) == gold


def test_tuning_on_definitions_finds_titles_that_table_7_misses(vocabulary):
    texts = [f"{drug} An antibody." for drug in DRUGS]
    assert not pairs(vocabulary, Parameters.of("paper"), texts)
    tuned = tune(vocabulary, preset="paper", generations=50)
    assert (tuned.preset, tuned.weights) == ("paper", {})
    assert pairs(vocabulary, tuned, texts) == {(str(n), f"X:{n}") for n in range(1, len(DRUGS) + 1)}


def test_definitions_leave_the_weights_alone(vocabulary):
    """Equation 11 counts no false positive, so it cannot judge evidence against a reading."""
    assert tune(vocabulary, generations=5).weights == Parameters.of("default").weights


def test_a_preset_that_cannot_be_bettered_is_kept(vocabulary):
    documents = [Document("1", DRUGS[0], concepts=frozenset(["X:1"]))]
    assert tune(vocabulary, documents, generations=20) == Parameters.of("default")


@pytest.mark.parametrize("documents", [None, labelled(range(10))])
def test_the_seed_decides_the_result(vocabulary, documents):
    first, again, other = (tune(vocabulary, documents, generations=300, seed=seed) for seed in (0, 0, 1))
    assert first == again != other


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({}, "no definitions"),
        ({"documents": [Document("q1", "asthma")]}, "document q1 has no labels"),
        (
            {"documents": [Document("q1", "asthma", concepts=frozenset(["Y:9"]))]},
            "no label that is a concept",
        ),
        ({"documents": []}, "no label that is a concept"),
        ({"generations": 0}, "at least one generation"),
        ({"preset": "fast"}, "unknown preset"),
    ],
)
def test_what_cannot_be_tuned_is_refused(vocabulary_of, arguments, reason):
    with pytest.raises(InputError, match=reason):
        tune(vocabulary_of("asthma"), **arguments)
