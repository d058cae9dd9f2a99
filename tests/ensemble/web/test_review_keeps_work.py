"""Ways in which a review could lose or falsify what a person decided."""

import json

from rysann.formats import read_documents
from tests.ensemble.web.test_review import decide, saved


def test_a_rejected_answer_code_leaves_a_fhir_form_that_still_works(open_review, tmp_path):
    coding = {"system": "http://snomed.info/sct", "code": "386661006", "display": "Fever"}
    condition = {"question": "a", "operator": "=", "answerCoding": coding}
    items = [
        {"linkId": "a", "text": "Sign", "answerOption": [{"valueCoding": coding}]},
        {"linkId": "b", "text": "How high?", "enableWhen": [condition]},
    ]
    items[0]["initial"] = [{"valueCoding": coding}]
    (form := tmp_path / "form.json").write_text(json.dumps({"resourceType": "Questionnaire", "item": items}))
    page = open_review(form, answers=True)
    decide(page, 2, {"SNOMEDCT:386661006": "reject", "X:2": "accept"})
    coded = saved(page, "form", tmp_path / "coded.json")
    assert "386661006" not in coded.read_text() and read_documents(coded, answers=True)[1].concepts == {"X:2"}
    first, second = json.loads(coded.read_text())["item"]
    value = first["answerOption"][0]["valueCoding"]
    assert value == second["enableWhen"][0]["answerCoding"] == first["initial"][0]["valueCoding"]
    assert value["display"] == "Fever"
