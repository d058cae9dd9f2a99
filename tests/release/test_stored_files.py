"""What release 0.1.0 wrote still opens whole, and gives what it gave. `record.py` wrote it."""

import csv
import io
import json
import shutil

import pytest

from ensemble import Ensemble, annotate_to_file
from rysann import Annotator, InputError, Parameters, Vocabulary
from rysann.formats import Code, read_annotations, read_documents, read_judgements, write_form
from rysann.vocabulary.vocabulary import index_of
from tests.release.record import FORMS, INPUTS, MODELS, OUTPUTS, WRITTEN, long_input, review_page, tools_of

FIELDS = (
    *("doc_id", "start", "end", "text", "concept_id", "score", "name", "types", "negated", "matched_name"),
    *("support", "uncertainty", "runners_up", "votes"),
)
QUESTIONS = read_documents(INPUTS / "form.csv")


def expected(label):
    rows = map(json.loads, (WRITTEN / "expected.jsonl").read_text("utf-8").splitlines())
    return [dict(zip(FIELDS, row, strict=True)) for name, *row in rows if name == label]


def close_to(value, tolerance):
    if isinstance(value, list):
        return tuple(close_to(item, tolerance) for item in value)
    return pytest.approx(value, abs=tolerance, rel=tolerance) if isinstance(value, float) else value


def assert_as_released(found, rows, fields=FIELDS, tolerance=1e-6):
    assert rows
    assert [{name: getattr(each, name) for name in fields} for each in found] == [
        {name: close_to(row[name], tolerance) for name in fields} for row in rows
    ]


@pytest.fixture(scope="module", params=[WRITTEN / "terms.index", INPUTS / "terms.csv"], ids=["old", "fresh"])
def vocabulary(request):
    """The rows of the source are in neither the text order nor the numeric order of their ids."""
    return Vocabulary.open(request.param)


def test_the_index_holds_every_concept(vocabulary):
    rows = list(csv.DictReader(io.StringIO((INPUTS / "terms.csv").read_text("utf-8"))))
    assert len(vocabulary) == len(rows)
    for row in rows:
        concept = vocabulary.concept(row["id"])
        assert (concept.id, concept.name, concept.definition) == (row["id"], row["name"], row["definition"])
        for name in ("synonyms", "types", "parents"):
            assert set(getattr(concept, name)) == set(row[name].split("|")) - {""}
    assert [vocabulary.concept(id).id for id in ("X:33", "MESH:D003920")] == ["X:3", "X:11"]


def assert_models_as_released(ensemble, label):
    """The release broke a tie in q5 by row. A fresh index breaks it by id, which moves some scores there."""
    tied = {"q5"} if "concept.position" in index_of(ensemble.vocabulary).header["arrays"] else set()
    found, rows = ensemble.annotate(QUESTIONS), expected(label)
    assert {(each.doc_id, each.concept_id) for each in found} == {
        (r["doc_id"], r["concept_id"]) for r in rows
    }
    if tied:  # rows with the same score and no span are in order of id too
        found = sorted(
            (each for each in found if each.doc_id not in tied), key=lambda e: (e.doc_id, e.concept_id)
        )
        rows = sorted(
            (r for r in rows if r["doc_id"] not in tied), key=lambda r: (r["doc_id"], r["concept_id"])
        )
    assert_as_released(found, rows)


@pytest.mark.parametrize("name", [*MODELS, "review"])
def test_a_model_gives_its_annotations(vocabulary, name):
    for label, threshold in ((name, None), (f"{name}, all", 0)):
        model = WRITTEN / f"{name}.model"
        ensemble = Ensemble(vocabulary, model=model, tools=tools_of(name), threshold=threshold)
        assert_models_as_released(ensemble, label)


@pytest.mark.parametrize("name", [*MODELS, "review"])
def test_a_model_that_is_saved_again_gives_them_too(vocabulary, name, tmp_path):
    Ensemble(vocabulary, model=WRITTEN / f"{name}.model").model.save(tmp_path / "again.model")
    ensemble = Ensemble(vocabulary, model=tmp_path / "again.model", tools=tools_of(name), threshold=0)
    assert_models_as_released(ensemble, f"{name}, all")


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_a_parameter_file_gives_its_annotations(vocabulary, preset):
    annotator = Annotator(vocabulary, parameters=Parameters.load(WRITTEN / f"{preset}-parameters.json"))
    assert_as_released(annotator.annotate(QUESTIONS), expected(f"{preset} parameters"))


@pytest.mark.parametrize("extension", OUTPUTS)
def test_an_output_is_read_whole(extension):
    found, rows = list(read_annotations(WRITTEN / f"output.{extension}")), expected("adapted, all")
    if extension in ("tsv", "csv", "xlsx", "jsonl"):
        assert_as_released(found, rows, tolerance=5e-3)
    else:
        assert sorted((a.doc_id, a.concept_id) for a in found) == sorted(
            (r["doc_id"], r["concept_id"]) for r in rows
        )
        spans = {(r["doc_id"], r["start"], r["end"], r["text"]) for r in rows if r["start"] is not None}
        assert spans == {(a.doc_id, a.start, a.end, a.text) for a in found if a.start is not None}


@pytest.mark.parametrize("extension", ["jsonl", "pubtator", "bioc.xml", "bioc.json", "brat"])
def test_an_output_is_still_an_unlabelled_input(extension):
    documents = read_documents(WRITTEN / f"output.{extension}")
    assert [(d.id, d.text.strip()) for d in documents] == [(d.id, d.text) for d in QUESTIONS]
    assert not any(d.concepts for d in documents[1:])


@pytest.mark.parametrize("name", FORMS)
def test_a_coded_form_keeps_confirmed_and_suggested_codes_apart(name, tmp_path):
    def gold(path):
        return [document.concepts for document in read_documents(path)[:2]]

    coded, again = WRITTEN / f"coded-{name}", tmp_path / name
    assert gold(coded) == [{"X:3"}, {"NCIT:C3038"}]
    write_form(coded, again, {"q2": [Code("X:4", "Pain", True)]})
    assert gold(again) == [{"X:3"}, {"NCIT:C3038", "X:4"}]
    if name != "form.xlsx":
        assert b"X:30" in coded.read_bytes() and b"X:30" not in again.read_bytes()


def test_a_progress_file_is_refused_untouched(vocabulary, tmp_path):
    progress = shutil.copy(WRITTEN / "run.tsv.progress", tmp_path)
    with pytest.raises(InputError, match="another release of rysann wrote it"):
        annotate_to_file(Ensemble(vocabulary), long_input(), tmp_path / "run.tsv", resume=True)
    assert [str(path) for path in tmp_path.iterdir()] == [progress]
    assert (tmp_path / "run.tsv.progress").read_bytes() == (WRITTEN / "run.tsv.progress").read_bytes()


def test_a_review_keeps_its_decisions_and_their_history(tmp_path):
    decisions = shutil.copy(WRITTEN / "review.sqlite", tmp_path)
    with review_page(tmp_path, WRITTEN / "terms.index", decisions) as page:
        (tmp_path / "judgements.tsv").write_bytes(page.get("/download/judgements").content)
        history = list(csv.DictReader(io.StringIO(page.get("/download/history").content.decode("utf-8-sig"))))
    judged = {("q1", "X:3"), ("q2", "X:9"), ("q2", "X:30"), ("q3", "X:50")}
    judgements = read_judgements(tmp_path / "judgements.tsv")
    assert judgements == read_judgements(WRITTEN / "judgements.tsv")
    assert {pair for pair, correct in judgements.items() if correct} == judged
    released = list(csv.DictReader(io.StringIO((WRITTEN / "history.csv").read_text("utf-8-sig"))))
    assert [{name: row[name] for name in released[0]} for row in history] == released
