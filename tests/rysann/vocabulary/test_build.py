"""Vocabularies at the edges of what can be indexed, and properties of any index."""

import csv
import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rysann import Annotator, InputError, Vocabulary
from rysann.vocabulary import spellings


def indexed(folder, rows, header=("id", "name", "parents"), **filters):
    with (folder / "terms.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *([*row, ""][: len(header)] for row in rows)])
    return Vocabulary.build(folder / "terms.csv", folder / "terms.index", **filters)


def found(vocabulary, text):
    return [(each.text, each.concept_id) for each in Annotator(vocabulary).annotate(text)]


def test_one_row(tmp_path):
    vocabulary = indexed(tmp_path, [("X:1", "zorblimab")])
    assert found(vocabulary, "zorblimab and zorbling") == [("zorblimab", "X:1")]


@pytest.mark.parametrize("name", ["of the", "7", "x", "肺炎", "word " * 400 + "end"])
def test_a_lone_odd_name(tmp_path, name):
    vocabulary = indexed(tmp_path, [("X:1", name)])
    assert vocabulary.concept("X:1").name == name
    assert found(vocabulary, "asthma") == [] and vocabulary.search("asthma") == []


def test_names_of_symbols_alone(tmp_path):
    rows = [("X:1", "%"), ("X:2", "🙂")]
    with pytest.raises(InputError, match="holds a letter or a digit"):
        indexed(tmp_path, rows)
    vocabulary = indexed(tmp_path, [*rows, ("X:3", "asthma")])
    assert vocabulary.concept("X:1").name == "%" and found(vocabulary, "5% asthma 🙂") == [("asthma", "X:3")]


def test_a_concept_that_mrsty_lacks(tmp_path):
    atom = "C000000{0}|ENG|P|L{0}|PF|S{0}|Y|A{0}||||MSH|MH|D00000{0}|{1}|0|N||\n"
    (tmp_path / "MRCONSO.RRF").write_text(atom.format(1, "Asthma") + atom.format(2, "Fever"))
    (tmp_path / "MRSTY.RRF").write_text("C0000001|T047|B2.2.1.2.1|Disease or Syndrome|AT1||\n")
    annotations = Annotator(Vocabulary.open(tmp_path)).annotate("asthma with fever")
    assert [(each.concept_id, each.types) for each in annotations] == [
        ("C0000001", ("T047",)),
        ("C0000002", ()),
    ]


def test_a_concept_is_kept_for_any_of_its_types(tmp_path):
    rows = [("X:1", "aspirin", "T109|T121"), ("X:2", "benzene", "T109")]
    vocabulary = indexed(tmp_path, rows, ("id", "name", "types"), types=["T121"])
    assert found(vocabulary, "aspirin and benzene") == [("aspirin", "X:1")]


def test_a_cycle_of_parents(tmp_path):
    vocabulary = indexed(tmp_path, [("X:1", "hen", "X:2"), ("X:2", "egg", "X:1"), ("X:3", "yolk", "X:2|X:3")])
    assert vocabulary.ancestors("X:3") == {"X:1", "X:2"} and vocabulary.ancestors("X:1") == {"X:2"}


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("Pneumonia, NOS", "pneumonia"),
        ("Headache (finding)", "headache"),
        ("[D]Syncope", "syncope"),
        ("Carcinoma, Renal Cell", "renal cell carcinoma"),
        ("Leukemia, Myeloid, Acute", "acute myeloid leukemia"),
        ("Non-smoker", "nonsmoker"),
        ("Postoperative pain", "post-operative pain"),
    ],
)
def test_a_name_is_found_as_people_write_it(tmp_path, name, written):
    assert found(indexed(tmp_path, [("X:1", name)]), f"Any {written}?") == [(written, "X:1")]


WORDS = st.sampled_from(
    ["of", "renal", "Renal", "cysts", "cyst", "II", "2", "β", "é", "A", "non-acute,", "(x)"]
)


@settings(max_examples=15)
@given(st.lists(st.lists(WORDS, min_size=1, max_size=10).map(" ".join), min_size=1, max_size=12))
def test_every_name_finds_its_concept(tmp_path_factory, names):
    rows = [(f"X:{number}", name, f"X:{number // 2}") for number, name in enumerate(names)]
    vocabulary = indexed(tmp_path_factory.mktemp("names"), rows)
    for identifier, name, _ in rows:
        assert vocabulary.concept(identifier).name == name
        assert vocabulary.concept(identifier) in vocabulary.lookup(name)
        assert vocabulary.concept(identifier) in vocabulary.search(name, len(names))


@pytest.fixture(scope="module")
def release(tmp_path_factory, pytestconfig):
    folder = tmp_path_factory.mktemp("release")
    script = pytestconfig.rootpath / "benchmarks" / "synthetic_umls.py"
    subprocess.run([sys.executable, script, folder, "--scale", "0.001", "--documents", "20"], check=True)
    Vocabulary.build(folder / "META", folder / "whole.index")
    return folder


def test_the_synthetic_release(release):
    vocabulary = Vocabulary.open(release / "whole.index")
    questions = [json.loads(line)["text"] for line in (release / "questions.jsonl").read_text().splitlines()]
    annotations = Annotator(vocabulary).annotate(questions)
    ambiguous = [len(vocabulary.lookup(each.text)) > 1 for each in annotations]
    assert len(vocabulary) == 3500 and len(annotations) > len(questions)
    assert 0.25 < sum(ambiguous) / len(ambiguous) < 0.45


def test_a_build_is_reproducible_in_chunks_of_any_size(release, monkeypatch):
    monkeypatch.setattr(spellings, "_CHUNK", 700)
    Vocabulary.build(release / "META", release / "chunked.index")
    assert (release / "chunked.index").read_bytes() == (release / "whole.index").read_bytes()
