"""Texts that break other annotators, through the command, with the core alone and with the defaults."""

from pathlib import Path

import pytest

NAMES = ["zorblimab", "WAS", "ALL", "IN", "in situ carcinoma", "back pain", "atrial fibrillation"]
NAMES += ["chronic kidney disease", "kidney disease", "kidney", "influenza", "seizures", "nausea"]


@pytest.fixture(params=["--members rysann", ""], ids=["core", "default"])
def annotate(request, rysann):
    Path("hard.csv").write_text("id,name\n" + "".join(f"X:{n},{name}\n" for n, name in enumerate(NAMES)))
    return lambda text, more="": rysann(f"annotate - --vocab hard.csv {request.param} {more}", text).rows


def spans(rows):
    return [(int(row["start"]), int(row["end"]), row["name"]) for row in rows]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("zorblimab and zorbling", [(0, 9, "zorblimab")]),
        ("It was all in remission. ALL relapsed.", [(25, 28, "ALL")]),
        ("In situ carcinoma was seen in two.", [(0, 17, "in situ carcinoma")]),
        ("Back Pain.", [(0, 9, "back pain")]),
        ("back pain.", [(0, 9, "back pain")]),
        ("BACK PAIN.", [(0, 9, "back pain")]),
        ("“back pain”", [(1, 10, "back pain")]),
        ("chronic kidney disease", [(0, 22, "chronic kidney disease")]),
    ],
)
def test_exactly_these_spans(annotate, text, expected):
    assert spans(annotate(text)) == expected


def test_nested_matches_on_request(annotate):
    found = {row["name"] for row in annotate("chronic kidney disease", "--nested")}
    assert found == {"chronic kidney disease", "kidney disease", "kidney"}


def test_an_abbreviation_that_the_text_defines(annotate):
    found = spans(annotate("Atrial fibrillation (AF). AF recurred."))
    assert found == [(start, end, "atrial fibrillation") for start, end in [(0, 19), (21, 23), (26, 28)]]


def test_an_abbreviation_from_a_list(annotate):
    Path("short.csv").write_text("abbreviation,expansion\nc/o,complains of\nn/v,nausea and vomiting\n")
    assert spans(annotate("c/o n/v", "--abbreviations short.csv")) == [(4, 7, "nausea")]


@pytest.mark.parametrize(
    "text", ["She is negative for influenza.", "Plan: no further seizures.", "Nausea: none"]
)
def test_negation(annotate, text):
    assert [row["negated"] for row in annotate(text)] == ["1"]
