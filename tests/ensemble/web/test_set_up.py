"""A review, a model and a printed command remember their set-up."""

import json
import shlex
import shutil
from contextlib import closing, contextmanager
from pathlib import Path

import httpx
import pytest
from starlette.testclient import TestClient

from ensemble import Ensemble, Model, web
from ensemble.cli import main
from ensemble.reviews.store import Store
from ensemble.tools import read_tools
from ensemble.web.review_page import settings
from ensemble.web.review_page.form import Form
from ensemble.web.service.routes import service_app
from rysann import Document, InputError, Vocabulary
from rysann.formats import read_annotations, read_documents
from tests.ensemble.web.test_review import decide, question, saved, table

TOOL = "doc_id\tconcept_id\nq1\tX:1\nq3\tX:6\n"


@contextmanager
def page_of(server):
    with httpx.Client(base_url=server.url, timeout=120, trust_env=False) as page:
        yield page
    server.kill()


def run(command, folder, monkeypatch):
    monkeypatch.chdir(folder)
    program, *words = shlex.split(command)
    assert (program, main(words)) == ("rysann", 0), command


def test_a_moved_review_keeps_its_library_and_exclusions_and_its_commands_run(
    start_server, form, tmp_path, monkeypatch
):
    (old := tmp_path / "my study").mkdir()
    shutil.copy(form, old)
    (old / "coded.csv").write_text("item_id,question,concepts\nold,Do you smoke?,X:6\n")
    (old / "never.txt").write_text("X:7\n")
    (old / "tool.tsv").write_text(TOOL)
    options = [
        "--library",
        old / "coded.csv",
        "--exclude",
        old / "never.txt",
        "--tool",
        f"own={old}/tool.tsv",
    ]
    with page_of(start_server("review", old / "form.csv", *options)) as page:
        decide(page, 1, {"X:1": "accept", "X:5": "reject"})
    new = old.rename(tmp_path / "moved study")
    with page_of(start_server("review", new / "form.csv", vocab=None)) as page:
        codes = {(row["doc_id"], row["concept_id"]): row for row in table(page, "audit")}
        assert codes["q3", "X:6"]["reused_from"] and ("q2", "X:7") not in codes
        assert "own" in question(page, 1)["members"]
        overview = page.get("/api/review").json()
        files = {"model": "form.model", "judgements": "form.judgements.tsv", "exclusions": "form.exclude.csv"}
        for kind, name in files.items():
            saved(page, kind, tmp_path / name)
    assert overview["notices"] == [] and overview["commands"].keys() == files.keys()
    for command in overview["commands"].values():
        run(command, tmp_path, monkeypatch)
    assert "own" in Model.load("form.trained.model").members
    run("rysann annotate form.csv --model form.model -o next.tsv", tmp_path, monkeypatch)
    assert "X:1" in {found.concept_id for found in read_annotations("next.tsv")}


def test_a_review_in_python_goes_on_with_what_the_command_set_up(
    ensemble, vocabulary_file, form, tmp_path, monkeypatch
):
    def look(app, *_):
        page = TestClient(app, "http://localhost")
        codes = {(row["doc_id"], row["concept_id"]) for row in table(page, "audit")}
        members = set(question(page, 1)["members"]) & {"own", "stems"}
        seen.append((("q3", "X:6") in codes, ("q2", "X:7") in codes, members))

    seen = []
    monkeypatch.setattr("ensemble.web.hosting.run", look)
    (tmp_path / "coded.csv").write_text("item_id,question,concepts\nold,Do you smoke?,X:6\n")
    (tmp_path / "never.txt").write_text("X:7\n")
    (tmp_path / "tool.tsv").write_text("doc_id\tconcept_id\nq1\tX:1\n")
    options = "--library coded.csv --exclude never.txt --tool own=tool.tsv --members rysann,fuzzy"
    run(f"rysann review {form} --vocab {vocabulary_file} --port 0 {options}", tmp_path, monkeypatch)
    web.review(ensemble, form, port=0)
    web.review(Ensemble(ensemble.vocabulary, exclude=["X:2"], members=["rysann", "stems"]), form, port=0)
    web.review(ensemble, form, port=0, forget=True)
    web.review(ensemble, form, port=0)
    remembered, own, forgotten = (
        (True, False, {"own"}),
        (True, True, {"own", "stems"}),
        (False, True, {"stems"}),
    )
    assert seen == [remembered, remembered, own, forgotten, forgotten]


def test_a_file_that_is_gone_is_named(tmp_path):
    remembered = {"set_up": {"library": [str(tmp_path / "gone.csv")]}}
    with pytest.raises(InputError, match="gone.csv, which is gone.*--forget"):
        settings.set_up({}, remembered, tmp_path / "review.sqlite")


def test_a_review_file_never_starts_a_live_member_or_a_language_model(tmp_path, ensemble):
    stored = {"llm": "m", "llm_url": "http://elsewhere.invalid/v1", "live": ["spacy=own"], "threshold": 0}
    assert settings.set_up({}, {"set_up": stored}, tmp_path / "review.sqlite") == {"threshold": 0}
    with closing(Store(tmp_path / "review.sqlite")) as store:
        settings.update(store, {}, ensemble.vocabulary, settings.set_up(stored, {}, store.path))
        assert "elsewhere" not in json.dumps(store.settings())
        (notice,) = settings.update(store, {}, ensemble.vocabulary, {"threshold": 0})
    assert notice == "This review had --live spacy=own --llm m, and now runs without."


def test_a_model_whose_vocabulary_is_not_at_hand_asks_for_it(vocabulary_file, tmp_path):
    (tmp_path / "rare.tsv").write_text(vocabulary_file.read_text())
    ensemble = Ensemble(Vocabulary.build(tmp_path / "rare.tsv", tmp_path / "rare.index"))
    model = ensemble.fit([Document("1", "History of asthma")], {("1", "X:1"): True, ("1", "X:5"): False})
    with pytest.raises(InputError, match=r"trained with rare \(8 concepts.*--vocab"):
        Ensemble(model=model)


def test_the_service_says_how_to_send_the_tools_that_its_model_needs(ensemble, form, tmp_path):
    (tmp_path / "tool.tsv").write_text(TOOL)
    documents = read_documents(form)
    tools = read_tools({"own": tmp_path / "tool.tsv"}, documents, ensemble.vocabulary)
    model = ensemble.with_tools(tools).fit(documents, {("q1", "X:1"): True, ("q1", "X:5"): False})
    api = TestClient(service_app(Ensemble(ensemble.vocabulary, model=model)), "http://localhost")
    refusal = api.post("/api/annotate", json={"text": "Asthma"}).json()["detail"]
    assert "own" in refusal and "`tools`" in refusal and "--tool" not in refusal
    assert api.post("/api/annotate", json={"text": "Asthma", "tools": {"own": ""}}).is_success


def test_the_playgrounds_command_gives_what_the_page_showed(ensemble, tmp_path, monkeypatch):
    api = TestClient(service_app(ensemble), "http://localhost")
    text, thresholds = "History of astma, chest pain and fever. Cold.", {"min_norm": 0.9}
    spots = api.post("/api/spots", json={"text": text, "thresholds": thresholds}).json()
    shown = [(s["start"], c["concept_id"]) for s in spots for c in s["candidates"] if c["chosen"]]
    (tmp_path / "parameters.json").write_text(
        api.post("/api/parameters", json={"thresholds": thresholds}).text
    )
    (tmp_path / "INPUT").write_text(text)
    run(api.get("/api/info").json()["parameters_command"] + " -o out.tsv", tmp_path, monkeypatch)
    assert shown and [(found.start, found.concept_id) for found in read_annotations("out.tsv")] == shown


@pytest.mark.parametrize(
    ("name", "content", "options", "texts", "writable"),
    [
        ("list.txt", "fever\ncold, common\n", {}, ["fever", "cold, common"], False),
        ("list.txt", "fever\ncold\n", {"terms": False}, ["fever\ncold\n"], False),
        ("note.txt", "She has a fever.\nNo cold.\n", {}, ["She has a fever.\nNo cold.\n"], False),
        ("bare.csv", "fever\ncold\n", {"terms": True}, ["fever", "cold"], False),
        ("own.csv", "code,label\na,fever\n", {"terms": True, "text_column": "label"}, ["fever"], True),
    ],
)
def test_what_is_read_as_terms(tmp_path, name, content, options, texts, writable):
    (tmp_path / name).write_text(content)
    form = Form(tmp_path / name, **options)
    assert ([item.text for item in form.documents], form.writable) == (texts, writable)
    assert all(item.is_answer == ("\n" not in item.text) for item in form.documents)


def test_the_output_of_map_is_reviewed_as_its_terms(open_review, vocabulary_file, tmp_path, monkeypatch):
    (tmp_path / "list.txt").write_text("pyrexia\ncold\n")
    run(f"rysann map list.txt --vocab {vocabulary_file} --top 2 -o mapped.csv", tmp_path, monkeypatch)
    page = open_review(Path("mapped.csv"))
    assert [(question(page, n)["text"], question(page, n)["is_answer"]) for n in (1, 2)] == [
        ("pyrexia", True),
        ("cold", True),
    ]
    decide(page, 2, {"X:4": "accept"})
    assert [a.concept_id for a in read_annotations(saved(page, "form", tmp_path / "o.tsv"))] == ["X:2", "X:4"]


def test_a_context_column_gives_terms_their_question(start_server, tmp_path, monkeypatch):
    (form := tmp_path / "own.csv").write_text("label,asked\nCold,Illness\nFever,Illness\n")
    server = start_server("review", form, "--text-column", "label", "--context-column", "asked")
    with page_of(server) as page:
        assert (question(page, 1)["context"], question(page, 1)["is_answer"]) == ("Illness", True)
        decide(page, 1, {"X:3": "accept", "X:4": "reject"})
        assert table(page, "form")[0]["concepts"] == "X:3"
        saved(page, "exclusions", tmp_path / "own.exclude.csv")
        run(page.get("/api/review").json()["commands"]["exclusions"], tmp_path, monkeypatch)
