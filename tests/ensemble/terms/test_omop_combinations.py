"""OMOP concepts that map to several standard ones, or to one and a value."""

import csv
from contextlib import closing

import pytest
from starlette.testclient import TestClient

from ensemble import Ensemble, map_to_file
from ensemble.web.review_page.form import Form
from ensemble.web.review_page.review import Review
from ensemble.web.review_page.routes import review_app
from rysann import Annotator, Document, Vocabulary
from tests.ensemble.web.test_review import decide, question, table

CONCEPTS = """concept_id,concept_name,domain_id,vocabulary_id,standard_concept,concept_code
1,History of event,Observation,OMOP Extension,S,OMOP1
2,Myocardial infarction,Condition,SNOMED,S,22298006
3,Heart failure,Condition,SNOMED,S,84114007
4,Hypertensive heart disease,Condition,SNOMED,S,64715009
5,Family history of clinical finding,Observation,SNOMED,S,416471007
6,Asthma,Condition,SNOMED,S,195967001
7,Tuberculin test,Measurement,SNOMED,S,28163009
8,Positive,Meas Value,SNOMED,S,10828004
21,History of myocardial infarction,Observation,SNOMED,,399211009
22,Hypertensive heart disease with heart failure,Condition,ICD10CM,,I11.0
23,Family history of asthma,Observation,ICD10CM,,Z82.5
24,Mantoux reactor,Measurement,Read,,3324
25,Asthma,Observation,PPI,,answer
26,History of zorbitis,Observation,Read,,14Z
"""
MAPPED = {21: [1], 22: [3, 4], 23: [5], 24: [7], 25: [1], 26: [1]}
VALUES = {21: 2, 23: 6, 24: 8, 25: 6, 26: 99}
EXPECTED = {
    "History of myocardial infarction": [("OMOP:1", False), ("OMOP:2", True)],
    "Hypertensive heart disease with heart failure": [("OMOP:4", False), ("OMOP:3", False)],
    "Family history of asthma": [("OMOP:5", False), ("OMOP:6", True)],
    "Mantoux reactor": [("OMOP:7", False), ("OMOP:8", True)],
    "Asthma": [("OMOP:6", False)],
}
HEART, FAMILY = "Hypertensive heart disease with heart failure", "Family history of asthma"


@pytest.fixture(scope="module")
def athena(tmp_path_factory):
    folder = tmp_path_factory.mktemp("athena")
    rows = [f"{source},{target},Maps to" for source, targets in MAPPED.items() for target in targets]
    rows += [f"{source},{value},Maps to value" for source, value in VALUES.items()]
    (folder / "CONCEPT.csv").write_text(CONCEPTS)
    (folder / "CONCEPT_RELATIONSHIP.csv").write_text(
        "\n".join(["concept_id_1,concept_id_2,relationship_id", *rows, ""])
    )
    return folder


def parts(found):
    return [(each.concept_id, each.role == "value") for each in found]


@pytest.mark.parametrize("text", EXPECTED)
def test_every_target_reaches_the_output(athena, text):
    ensemble = Ensemble(athena)
    assert parts(ensemble.map(text)) == parts(ensemble.annotate(text)) == EXPECTED[text]
    assert parts(Annotator(athena).annotate(text)) == EXPECTED[text]


@pytest.mark.parametrize("code", ["ICD10CM:I11.0", "ICD10CM:I110", "OMOP:22"])
def test_a_source_code_gives_every_target(athena, code):
    assert parts(Ensemble(athena).map(code)) == [("OMOP:4", False), ("OMOP:3", False)]


def test_a_value_is_said_of_whom_its_name_says(athena):
    history, asthma = Annotator(athena).annotate("Family history of asthma")
    assert (history.experiencer, asthma.experiencer) == ("patient", "other")


def test_a_generic_half_never_stands_alone(athena):
    assert Vocabulary.open(athena).concept("OMOP:1").synonyms == ()
    conditions = Annotator(Vocabulary.open(athena, types=["Condition"]))
    assert parts(conditions.annotate("Family history of asthma")) == EXPECTED["Family history of asthma"]


def test_an_excluded_target_is_left_out(athena):
    found = Annotator(athena, exclude=["OMOP:3"]).annotate("Hypertensive heart disease with heart failure")
    assert parts(found) == [("OMOP:4", False)]


def test_source_to_concept_map_has_every_target_or_none(athena, tmp_path, caplog):
    terms = dict(zip("ABCDEF", [*EXPECTED, "Mother had asthma"], strict=True))
    map_to_file(Ensemble(athena, threshold=0.1), terms, path := tmp_path / "a.stcm.csv")
    rows = csv.DictReader(path.read_text().splitlines())
    assert [
        (row["source_code"], row["target_concept_id"], row["source_vocabulary_id"][7:]) for row in rows
    ] == [
        *[("A", "1", "machine-made"), ("A", "2", "value")],
        *[("B", "4", "machine-made"), ("B", "3", "machine-made")],
        *[("D", "7", "machine-made"), ("D", "8", "value")],
        ("E", "6", "machine-made"),
    ]
    assert "whose concept is another person's: C, F" in caplog.text


@pytest.mark.parametrize("task", ["annotate", "map"])
@pytest.mark.parametrize(
    ("text", "coded", "expected"),
    [
        (HEART, ["OMOP:4", "OMOP:3"], EXPECTED[HEART]),
        (HEART, ["ICD10CM:I11.0"], EXPECTED[HEART]),
        (HEART, ["OMOP:4"], [("OMOP:4", False)]),
        (FAMILY, ["OMOP:5", "OMOP:6"], EXPECTED[FAMILY]),
        (FAMILY, ["OMOP:6"], [("OMOP:6", True)]),
    ],
)
def test_an_item_gets_the_concepts_that_a_person_gave_it(athena, task, text, coded, expected):
    ensemble = Ensemble(athena, library=[Document("old", text, concepts=coded)])
    assert parts(getattr(ensemble, task)(text)) == expected


@pytest.mark.parametrize("terms", [False, True])
def test_a_review_offers_and_writes_every_concept(athena, tmp_path, terms):
    (form := tmp_path / "form.csv").write_text(f"id,question\na,{HEART}\nb,{FAMILY}\n")
    with closing(Review(Ensemble(athena), Form(form, terms=terms))) as review:
        page = TestClient(review_app(review), "http://localhost")
        suggested = {c["id"]: c["role"] for c in question(page, 2)["candidates"] if c["suggested"]}
        assert suggested == {"OMOP:5": "main", "OMOP:6": "value"}
        heart, family = table(page, "form")
        assert set(heart["rysann_concepts"].split("|")) == {"OMOP:3", "OMOP:4"}
        assert set(family["rysann_concepts"].split("|")) == {"OMOP:5", "OMOP:6"}
        assert "OMOP:6" in family["rysann_context"] and "OMOP:5" not in family["rysann_context"]
        decide(page, 1, {"OMOP:4": "accept", "OMOP:3": "reject"})
        heart = table(page, "form")[0]
        assert (heart["concepts"], heart["rysann_concepts"]) == ("OMOP:4", "")
    later = Ensemble(athena, library=tmp_path / "form.csv.review.sqlite")
    assert parts(later.map(HEART) if terms else later.annotate(HEART)) == [("OMOP:4", False)]
