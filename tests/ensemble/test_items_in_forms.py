"""An item is read with its numbers, its unit, its section and its parent."""

import pytest

from ensemble import Ensemble
from rysann import Document


@pytest.fixture(scope="module")
def ncit(shared_data):
    return Ensemble(shared_data / "vocabularies" / "ncit.obo.gz")


@pytest.fixture(scope="module")
def hpo():
    return Ensemble()


def main_codes(ensemble, text, **around):
    found = ensemble.annotate(Document("1", text, **around))
    return {each.name for each in found if each.role == "main"}


@pytest.mark.parametrize(
    "text, expected",
    [
        ("Known cardio-myopathy", {"Cardiomyopathy"}),
        ("1 Asthma\n2 Diabetes mellitus\n3 Stroke", {"Asthma", "Diabetes mellitus", "Stroke"}),
        ("1. Type 2 diabetes mellitus", {"Type II diabetes mellitus"}),
        ("2-3 toe syndactyly", {"2-3 toe syndactyly"}),
    ],
)
def test_a_hyphen_or_a_number_changes_a_name_only_where_it_belongs_to_it(hpo, text, expected):
    assert main_codes(hpo, text) == expected


@pytest.mark.parametrize(
    "text, expected",
    [
        ("Confirmed KRAS mutation", "kras gene mutation"),
        ("Serum lactate", "lactic acid measurement"),
        ("Active bleeding", "hemorrhage"),
        ("What is the sex of the subject?", "sex"),
        ("Chloride (mmol/L)", "chloride measurement"),
        ("alanine aminotransferase ≤ 2.5 x ULN", "alanine aminotransferase measurement"),
        ("Urea > 7 mmol/L", "urea measurement"),
        ("SBP < 90 mmHg", "systolic blood pressure"),
        ("18 to 65 years old", "age"),
    ],
)
def test_an_item_gets_one_main_code(ncit, text, expected):
    assert main_codes(ncit, text) == {expected}


@pytest.mark.parametrize(
    "text, word",
    [
        ("EGFR T790M positive", "negative"),
        ("Normal blood glucose", "hypoglycemia"),
        ("Potassium 3.5 - 5 mmol/L", "millimole"),
        ("Temperature (°C)", "celsius"),
        ("Morphine 10 mg", "measurement"),
    ],
)
def test_no_opposite_unit_or_test_is_read_into_an_item(ncit, text, word):
    assert not [found.name for found in ncit.annotate(text) if word in found.name]


@pytest.mark.parametrize("around", [{"unit": "mmol/L"}, {"specimen": "Urine"}, {"section": "Blood tests"}])
def test_a_measured_substance_gets_its_test(tmp_path, around):
    (tmp_path / "terms.csv").write_text("id,name\nX:1,Sodium\nX:2,Sodium level\nX:3,Sodium intake\n")
    ensemble = Ensemble(tmp_path / "terms.csv")
    assert main_codes(ensemble, "Sodium", **around) == {"Sodium level"}
    assert main_codes(ensemble, "Sodium", unit="mg") == {"Sodium"}


@pytest.mark.parametrize(
    "text, parent, name",
    [
        ("Breast", "Have you ever had cancer?", "breast"),
        ("Ankles", "Where is the swelling?", "ankle swelling"),
    ],
)
def test_a_parent_completes_a_sub_item(hpo, text, parent, name):
    (found,) = main_codes(hpo, text, parent=parent)
    assert name in found.lower()
    assert main_codes(hpo, text) == set()


def test_a_qualifier_is_never_the_only_code(ncit):
    assert ncit.annotate("Severe zorbling") == []
    asked = Document(
        "1",
        "How often did you feel like hurting or killing yourself?",
        choices=["Once during the month", "Several times a week"],
    )
    assert "main" in ({found.role for found in ncit.annotate(asked)} or {"main"})
    assert main_codes(ncit, "Severe") == {"severe"}


def test_a_follow_up_gets_its_parents_codes(hpo):
    (found,) = hpo.annotate(Document("1", "If yes, when?", parent="Do you have asthma?"))
    assert (found.name, found.start, found.votes, found.rule) == ("Asthma", None, ("parent",), "parent")


@pytest.mark.parametrize(
    "text, parent",
    [
        ("Comments:", "Do you have asthma?"),
        ("other", "Fever?"),
        ("What is your age?", "Do you have asthma?"),
        ("Do you own a cat?", "Do you have asthma?"),
        ("When?", "Asthma, fever, cough, headache or gout?"),
    ],
)
def test_a_parent_lends_nothing_where_that_is_unclear(hpo, text, parent):
    assert main_codes(hpo, text, parent=parent) == set()


def test_a_doubtful_code_of_a_parent_is_not_lent():
    ensemble, parent = Ensemble(threshold=0.05), "Do you have asthma or sore knees?"
    scores = {found.name: found.score for found in ensemble.annotate(parent) if found.role == "main"}
    assert len(scores) <= 3 and min(scores.values()) < 0.7 <= scores["Asthma"]
    assert main_codes(ensemble, "If yes, when?", parent=parent) == {"Asthma"}


def test_an_excluded_concept_is_not_lent():
    ensemble = Ensemble(exclude=["HP:0002099"])
    items = [Document("1", "When?", parent="Do you have asthma?"), Document("2", "Fever")]
    assert [(found.name, found.rule) for found in ensemble.annotate(items)] == [("Fever", "")]
