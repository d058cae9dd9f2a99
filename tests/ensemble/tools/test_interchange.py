"""A file means the same as a corpus and as a tool's output."""

import json

import pytest

from ensemble.tools import read_tool
from rysann import InputError
from rysann.formats import read_documents


def both_readings(path):
    documents = read_documents(path)
    gold = [mention for document in documents for mention in document.mentions]
    votes = read_tool(path, documents, None).annotate(documents)
    return [[(a.start, a.end, a.concept_id, a.score, a.negated) for a in found] for found in (gold, votes)]


@pytest.mark.parametrize(
    ("infons", "expected"),
    [
        ({"native_id": "X1", "cui": "CUI-less"}, ("X1", 1, None)),
        ({"native_id": "X1", "cui": "C1"}, ("X1", 1, None)),
        ({"identifier": "-", "MESH": "D1"}, ("D1", 1, None)),
        ({"id": "D1", "negation": "yes", "score": "0,5"}, ("D1", 0.5, True)),
        ({"cui": "C1", "negated": False, "score": 0}, ("C1", 0, False)),
    ],
)
@pytest.mark.parametrize(("passage", "offset"), [(10, 12), (10, 13), (10, 2), (0, 2)])
def test_bioc(tmp_path, infons, expected, passage, offset):
    found = {"infons": infons, "text": "gout", "locations": [{"offset": offset, "length": 4}]}
    second = {"offset": passage, "text": "β gout.", "annotations": [found]}
    document = {"id": "a", "passages": [{"offset": 0, "text": "The title"}, second]}
    (path := tmp_path / "a.json").write_text(json.dumps({"documents": [document]}))
    assert both_readings(path) == [[(12, 16, *expected)]] * 2


def test_a_brat_mention_that_is_defined_twice_is_refused(tmp_path):
    (tmp_path / "a.txt").write_text("hip pain")
    (tmp_path / "a.ann").write_text("T1\tPart 0 3\thip\nT1\tSign 4 8\tpain\nN1\tReference T1 X:1\n")
    with pytest.raises(InputError, match="line 2: T1 is defined twice"):
        read_documents(tmp_path / "a.ann")
