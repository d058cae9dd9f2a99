import pytest
from hypothesis import given
from hypothesis import strategies as st

from rysann import InputError, Vocabulary


@pytest.fixture(scope="module")
def hpo():
    return Vocabulary.open()


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("asthma", "Asthma"),
        ("asth", "Asthma"),
        ("renal fail", "Renal insufficiency"),
        ("atrial fib", "Atrial fibrillation"),
        ("fibrillation atr", "Atrial fibrillation"),
        ("SEIZURES", "Seizure"),
        ("pain in the back", "Back pain"),
        ("zorbling asthma", "Asthma"),
        ("asthma zorbling", "Asthma"),
        ("HP:0002099", "Asthma"),
        ("hp_0002099", "Asthma"),
        ("diabtes mellitus", "Diabetes mellitus"),
        ("astma", "Asthma"),
        ("siezure", "Seizure"),
    ],
)
def test_the_best_match_comes_first(hpo, query, best):
    assert hpo.search(query)[0].name == best


def test_each_keystroke_keeps_the_concept_in_sight(hpo):
    name = "chronic kidney disease"
    for typed in range(len("chronic k"), len(name) + 1):
        assert "HP:0012622" in [concept.id for concept in hpo.search(name[:typed], 5)], name[:typed]


def test_limits(hpo):
    assert len(hpo.search("abnormal")) == 10 and hpo.search("abnormal", 0) == []
    assert len(hpo.search("abnormal", 1000)) == 1000
    assert hpo.search("abnormal", 3) == hpo.search("abnormal", 30)[:3]
    with pytest.raises(InputError, match="limit"):
        hpo.search("abnormal", -1)


@pytest.mark.parametrize("query", ["", "  ", "?*", "qqqzzz"])
def test_nothing_to_find(hpo, query):
    assert hpo.search(query) == []


@given(st.text(max_size=30) | st.lists(st.sampled_from(["of", "a", "pain", "1", "β", "\0"])).map(" ".join))
def test_any_query_gives_distinct_concepts(hpo, query):
    found = hpo.search(query, 7)
    assert len(set(found)) == len(found) <= 7


def test_ncit(shared_data):
    ncit = Vocabulary.open(shared_data / "vocabularies" / "ncit.obo.gz")
    best = ncit.search("kidney fail")[0]
    assert "kidney failure" in map(str.lower, (best.name, *best.synonyms))
