"""Release 0.1.0 read OMOP and RxNorm as plain tables, so what it stored has their ids with no prefix."""

import pytest

from ensemble import Ensemble
from rysann import Document, Vocabulary
from rysann.formats import Code, read_documents, write_form
from rysann.formats.writers import read_codes
from tests.ensemble.web.test_review import decide, verdicts

NAMES = {"317009": "Asthma", "437663": "Fever", "254761": "Cough"}
SOURCES = {
    "OMOP": ("concept_id,concept_name,standard_concept\n", "{},{},S\n"),
    "RXNORM": ("", "{0}|ENG||||||1||||RXNORM|IN|{0}|{1}||N||\n"),
}
each_system = pytest.mark.parametrize("prefix", SOURCES)


@pytest.fixture
def opened(tmp_path):
    def opened(header="id,name\n", row="{},{}\n"):
        (tmp_path / "source.txt").write_text(header + "".join(row.format(*pair) for pair in NAMES.items()))
        return Vocabulary.open(tmp_path / "source.txt")

    return opened


@each_system
def test_a_model_keeps_what_it_learnt(opened, prefix, tmp_path):
    texts = {"Asthma or fever": "317009", "Cough with fever": "254761", "Feeling hot?": "437663"}
    questions = [Document(text, text, concepts=frozenset([id])) for text, id in texts.items()]
    Ensemble(opened()).fit(questions).save(tmp_path / "old.model")
    found = Ensemble(opened(*SOURCES[prefix]), model=tmp_path / "old.model").annotate(list(texts))
    assert [each.concept_id for each in found] == [f"{prefix}:{id}" for id in texts.values()]


@each_system
def test_a_review_keeps_its_verdicts(opened, prefix, open_review, form, tmp_path):
    decide(open_review(form, Ensemble(opened(), merge="union")), 2, {"437663": "reject", "254761": "accept"})
    for part in tmp_path.glob("form.csv.review.sqlite*"):
        (tmp_path / part.name.replace("form.csv.review", "old")).write_bytes(part.read_bytes())
    page = open_review(
        form, Ensemble(opened(*SOURCES[prefix]), merge="union"), decisions=tmp_path / "old.sqlite"
    )
    assert verdicts(page, 2) == {f"{prefix}:437663": "reject", f"{prefix}:254761": "accept"}


@each_system
def test_a_form_gets_no_code_twice_and_can_lose_one(prefix, tmp_path):
    (form := tmp_path / "form.csv").write_text("id,question,concepts\na,Asthma or fever,317009|437663\n")
    write_form(form, form, {"a": [Code(f"{prefix}:317009")]}, rejected={"a": [f"{prefix}:437663"]})
    assert read_codes(form)[0][1] == [Code("317009", "", True)]
    assert read_documents(form)[0].concepts == {"317009"}
