"""Live members on the command line, through an adapter that another package adds."""

import json
import os
import shlex
import sys
import zipfile
from importlib import invalidate_caches
from importlib.metadata import PackageNotFoundError
from pathlib import Path

import pytest
from starlette.testclient import TestClient

from ensemble import Ensemble, Model
from ensemble.tools.live import adapter, answers
from ensemble.web.service.routes import service_app
from rysann import Document

PLUGIN = """
import re
from ensemble.tools import Adapter, Mention

def start(concepts, setting):
    print("starting")
    ids = {concept.name.lower(): concept.id for concept in concepts}
    ids["visit"] = {"usual": "X:8", "odd": "X:9"}[setting]

    def mentions(text):
        with open("asked.txt", "a") as asked:
            print(text, file=asked)
        if text == "crash":
            raise KeyError("oops")
        words = [word for word in re.finditer(r"\\w+", text) if word[0].lower() in ids]
        return [Mention((word.span(),), word[0], ids[word[0].lower()]) for word in words]

    return lambda texts: map(mentions, texts)

ADAPTER = Adapter(start, settings=("usual", "odd"))
"""
ALONE = "annotate form.csv --vocab terms.csv --members none --live acme"


@pytest.fixture(autouse=True)
def plugin(rysann, tmp_path, monkeypatch):
    (about := tmp_path / "site" / "acme-1.0.dist-info").mkdir(parents=True)
    (about / "METADATA").write_text("Name: acme\nVersion: 1.0\n")
    entries = "[rysann.live_members]\nacme = acme_rysann:ADAPTER\nbroken = acme_broken:ADAPTER\n"
    (about / "entry_points.txt").write_text(entries)
    (about.parent / "acme_rysann.py").write_text(PLUGIN)
    (about.parent / "acme_broken.py").write_text("open('imported', 'w').close()\nimport absent_package\n")
    monkeypatch.syspath_prepend(about.parent)
    invalidate_caches()
    yield
    sys.modules.pop("acme_rysann", None)


def asked():
    texts = Path("asked.txt").read_text().splitlines() if Path("asked.txt").exists() else []
    Path("asked.txt").unlink(missing_ok=True)
    return texts


def cache_file():
    return Path(os.environ["RYSANN_CACHE"], "live", "answers-1.sqlite")


def test_answers_are_cached_by_text_setting_and_vocabulary(rysann):
    expected = [("q1", "X:1"), ("q2", "X:2"), ("q2", "X:3"), ("q3", "X:8")]
    assert rysann(ALONE).pairs == expected and len(asked()) == 3
    Path("form.csv").write_text("item_id,question\na,Fever or cough\nb,Nausea\nc,Nausea\n")
    assert rysann(ALONE).pairs == [("a", "X:2"), ("a", "X:3"), ("b", "X:9"), ("c", "X:9")]
    assert asked() == ["Nausea"] and b"Nausea" not in cache_file().read_bytes()
    assert rysann(f"{ALONE}=odd").pairs and len(asked()) == 2
    Path("terms.csv").write_text("id,name\nY:1,nausea\n")
    assert rysann(ALONE).pairs == [("b", "Y:1"), ("c", "Y:1")]


def test_a_damaged_or_full_cache_changes_no_result(rysann, monkeypatch):
    expected = rysann(ALONE).pairs
    cache_file().write_bytes(b"damaged" * 100)
    assert rysann(ALONE).pairs == expected and len(asked()) == 6
    assert rysann(ALONE).pairs == expected and not asked()
    monkeypatch.setattr(answers, "MOST_BYTES", 0)
    rysann(f"{ALONE}=odd")
    asked()
    assert rysann(ALONE).pairs == expected and len(asked()) == 2


def test_workers_run_their_own(rysann):
    in_workers = rysann(f"{ALONE} --jobs 2").rows
    assert len(asked()) == 3 and in_workers == rysann(ALONE).rows and not asked()


def test_documents_may_share_an_id():
    documents = [Document("1", "Some cough"), Document("1", "Fever")]
    found = Ensemble("terms.csv", members=(), live="acme").annotate(documents)
    assert [(each.text, each.concept_id) for each in found] == [("cough", "X:3"), ("Fever", "X:2")]


def test_a_model_brings_its_live_members(rysann):
    assert rysann("train form.csv --vocab terms.csv --live acme=odd -o my.model").status == 0
    assert Model.load("my.model").live == {"acme": "odd"}
    run = "annotate form.csv --vocab terms.csv --model my.model"
    assert "acme" in rysann(run).rows[0]["votes"] and not Path("imported").exists()
    assert "trained with acme=odd, and now runs with acme=usual" in rysann(f"{run} --live acme").err
    Path("acme.tsv").write_text("doc_id\tconcept_id\nq2\tX:2\n")
    assert "acme" not in rysann(f"{run} --tool acme.tsv").rows[0]["votes"]

    api = TestClient(service_app(Ensemble("terms.csv", model="my.model")), "http://localhost")
    for tools, votes in [({}, True), ({"acme": ""}, False)]:
        answer = api.post("/api/annotate", json={"text": "History of asthma", "tools": tools}).json()
        assert ("acme" in answer["annotations"][0]["votes"]) == votes


@pytest.mark.parametrize("live", [{"acme_broken": ""}, {"acme_broken:ADAPTER": ""}, {"acme": "acme_broken"}])
def test_a_model_cannot_name_code(rysann, live):
    rysann("train form.csv --vocab terms.csv --live acme -o my.model")
    with zipfile.ZipFile("my.model") as model, zipfile.ZipFile("other.model", "w") as other:
        for name in model.namelist():
            data = model.read(name)
            other.writestr(name, json.dumps(json.loads(data) | {"live": live}) if ".json" in name else data)
    assert "live member" in rysann("annotate form.csv --vocab terms.csv --model other.model").mistake
    assert not Path("imported").exists()


def test_map_and_a_model_of_terms(rysann):
    Path("list.csv").write_text("term,concepts\nvisit,X:8\npyrexia,X:2\ncough,X:3\nkidney,X:6\n")
    assert rysann("map list.csv --vocab terms.csv --members none --live acme").pairs[0][1] == "X:8"
    assert rysann("train list.csv --vocab terms.csv --live acme -o my.model").status == 0
    assert "acme" in rysann("map list.csv --vocab terms.csv --model my.model").rows[2]["votes"]


def test_compare_takes_one_adapter_twice_and_its_commands_run(rysann):
    live = "--live acme@a=usual --live acme@b=odd"
    rows = json.loads(rysann(f"compare --train examples/test.csv {live} --size 20 --json").out)
    assert {"acme@a", "acme@b"} <= {row["method"] for row in rows}
    printed = rysann(f"train form.csv --vocab terms.csv {live} -o my.model").err.split("`")[1]
    assert rysann(shlex.join(shlex.split(printed.replace("INPUT", "form.csv"))[1:])).pairs


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--live metamap", "choose from acme, broken, fasthpocr, gilda, oger, spacy"),
        ("--live acme=other", "takes the setting usual or odd"),
        ("--live acme=usual --live acme=odd", "acme@2=odd"),
        ("--live broken", "did not load: No module named 'absent_package'"),
        ("--live acme", "acme failed: KeyError"),
    ],
)
def test_mistakes(rysann, options, message):
    assert message in rysann(f"annotate - --vocab terms.csv {options} -o out.tsv", "crash").mistake


@pytest.mark.parametrize("name", ["gilda", "oger", "fasthpocr", "spacy"])
def test_a_missing_package_gives_the_command_that_installs_it(rysann, monkeypatch, name):
    def absent(package):
        raise PackageNotFoundError(package)

    monkeypatch.setattr(adapter, "version", absent)
    assert (
        f'pip install "rysann[{name}]"'
        in rysann(f"annotate form.csv --vocab terms.csv --live {name}").mistake
    )
