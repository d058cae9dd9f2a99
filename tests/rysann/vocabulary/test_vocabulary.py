"""What an index answers. `stored/format-1.index` was built from `stored/terms.csv` by an earlier release.

If it stops giving these answers, so would users' index files: raise INDEX_FORMAT, and keep reading the old.
"""

import json
import pickle
import struct
import subprocess
import sys
from pathlib import Path

import pytest

from rysann import Annotator, Concept, InputError, Vocabulary

STORED = Path(__file__).with_name("stored")


@pytest.fixture(scope="module", params=["format-1.index", "terms.csv"])
def vocabulary(request):
    return Vocabulary.open(STORED / request.param)


def ids(concepts):
    return [concept.id for concept in concepts]


def test_size_and_title(vocabulary):
    assert len(vocabulary) == 18
    assert repr(vocabulary) == f"{vocabulary.title} (18 concepts, 28 names)" and "terms" in vocabulary.title


def test_a_concept(vocabulary):
    synonyms = ("nephropathy", "renal disease")
    expected = Concept("X:2", "Kidney disease", ("T047",), "A disease of the kidney.", synonyms, ("X:1",))
    found = vocabulary.concept("X:2")
    assert found == vocabulary.concept("MSH:D007674")
    # A released index keeps its source's order of synonyms.
    assert found._replace(synonyms=tuple(sorted(found.synonyms))) == expected
    assert vocabulary.concept("X:12") == Concept("X:12", "Aspirin", ("T109", "T121"), "", (), ())
    with pytest.raises(KeyError, match="X:99"):
        vocabulary.concept("X:99")


def test_resolving_ids(vocabulary):
    given = ["X:99", "x_3", "X:30", "", "D007674", "X:3"]
    assert vocabulary.resolve(given) == [None, "X:3", "X:3", None, "X:2", "X:3"]
    assert vocabulary.resolve([]) == []


def test_ancestors(vocabulary):
    assert vocabulary.ancestors("X:5") == {"X:4", "X:6", "X:2", "X:1"}
    assert vocabulary.ancestors("X:1") == vocabulary.ancestors("X:99") == set()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("KIDNEY-DISEASES", ["X:2"]),
        ("ASD", ["X:8", "X:9"]),
        ("meniere disease", ["X:13"]),
        ("beta blockers", ["X:14"]),
        ("edema", ["X:15"]),
        ("chronic kidney", []),
        ("", []),
        ("?", []),
    ],
)
def test_lookup(vocabulary, name, expected):
    assert ids(vocabulary.lookup(name)) == expected


def test_search(vocabulary):
    assert ids(vocabulary.search("kidney fail", 2)) == ["X:4", "X:5"]


def test_annotations(vocabulary):
    texts = ["ASD is a heart malformation.", "ASD affects speech.", "Edema after β-blockers for CKD"]
    assert [(each.text, each.concept_id) for each in Annotator(vocabulary).annotate(texts)] == [
        ("ASD", "X:8"),
        ("heart malformation", "X:10"),
        ("ASD", "X:9"),
        ("Edema", "X:15"),
        ("β-blockers", "X:14"),
        ("CKD", "X:3"),
    ]


def test_a_worker_is_sent_only_the_path(vocabulary):
    sent = pickle.dumps(vocabulary)
    assert len(sent) < 1000 and ids(pickle.loads(sent).lookup("aspirin")) == ["X:12"]


def test_one_index_in_four_processes_and_twice_in_this_one():
    path = STORED / "format-1.index"
    code = "import sys, rysann; print(rysann.Vocabulary.open(sys.argv[1]).lookup('aspirin')[0].id)"
    here = [Vocabulary.open(path) for _ in range(2)]
    others = [subprocess.Popen([sys.executable, "-c", code, path], stdout=subprocess.PIPE) for _ in range(4)]
    assert [other.communicate()[0].strip() for other in others] == [b"X:12"] * 4
    assert [ids(each.lookup("aspirin")) for each in here] == [["X:12"]] * 2


def test_an_open_index_outlives_its_replacement(tmp_path):
    (tmp_path / "other.csv").write_text("Y:1,zorblimab\n")
    old = Vocabulary.build(STORED / "terms.csv", tmp_path / "a.index")
    new = Vocabulary.build(tmp_path / "other.csv", tmp_path / "a.index")
    assert ids(old.lookup("aspirin")) == ["X:12"] and not new.lookup("aspirin")


def test_a_newer_format_is_refused(tmp_path):
    data = (STORED / "format-1.index").read_bytes()
    (offset,) = struct.unpack("<Q", data[-8:])
    (tmp_path / "a.index").write_bytes(data[:offset] + json.dumps({"format": 99}).encode() + data[-8:])
    with pytest.raises(InputError, match=r"a\.index: this index has format 99.*upgrade"):
        Vocabulary.open(tmp_path / "a.index")


@pytest.mark.parametrize("kept", [16, 20, 5000, -1, -9])
def test_an_index_that_is_cut_short(tmp_path, kept):
    (tmp_path / "a.index").write_bytes((STORED / "format-1.index").read_bytes()[:kept])
    with pytest.raises(InputError, match="damaged or cut short"):
        Vocabulary.open(tmp_path / "a.index")
