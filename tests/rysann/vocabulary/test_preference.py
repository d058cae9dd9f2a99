import pytest

from rysann import Annotator, InputError, Vocabulary

FIRST = """id,name,synonyms,parents
A:1,Seizures,fit,
A:2,Absence,blank spell|staring,A:1
A:3,ALL,,
"""
SECOND = "id,name,synonyms\nB:1,seizure,convulsion\nB:2,Gaze,staring\nB:3,All,\n"


@pytest.fixture
def sources(tmp_path):
    for name, text in (("first.csv", FIRST), ("second.csv", SECOND)):
        (tmp_path / name).write_text(text)
    return [tmp_path / "first.csv", tmp_path / "second.csv"]


@pytest.mark.parametrize("wish", ["b", "second.csv", "second"])
def test_the_preferred_vocabulary_gets_the_names_that_it_shares(sources, wish):
    vocabulary = Vocabulary.open(sources, prefer=[wish])
    found = Annotator(vocabulary).annotate("Seizures. A fit. Staring. A blank spell. ALL relapsed.")
    assert [each.concept_id for each in found] == ["B:1", "B:1", "B:2", "A:2", "A:3"]
    assert vocabulary.concept("A:1")[:2] == ("B:1", "seizure")
    assert vocabulary.concept("A:2").parents == ("B:1",)


def test_the_order_of_wishes_counts(sources):
    assert len(Vocabulary.open(sources).lookup("seizure")) == 2
    for wishes in ("AB", "BA"):
        found = Vocabulary.open(sources, prefer=list(wishes)).lookup("seizure")
        assert [each.id for each in found] == [f"{wishes[0]}:1"]


def test_a_wish_that_cannot_be_met(sources, tmp_path):
    with pytest.raises(InputError, match=r"cannot prefer C.*first\.csv, second\.csv, A, B"):
        Vocabulary.open(sources, prefer=["C"])
    Vocabulary.build(sources, tmp_path / "a.index", prefer=["A"])
    with pytest.raises(InputError, match=r"other preferences \(A\)"):
        Vocabulary.open(tmp_path / "a.index", prefer=["B"])
