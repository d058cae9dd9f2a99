"""An answer choice knows its question, and a matrix row its heading."""

import json

import pytest

from rysann.formats import read_documents

ODM = """<ODM><Study><MetaDataVersion>
<ItemGroupDef OID="G" Name="Bothered by"><ItemRef ItemOID="a"/><ItemRef ItemOID="b"/></ItemGroupDef>
<ItemGroupDef OID="H" Name="Other"><ItemRef ItemOID="c"/><ItemRef ItemOID="a"/></ItemGroupDef>
<ItemDef OID="a" Name="Cough"><CodeListRef CodeListOID="a"/></ItemDef>
<ItemDef OID="b" Name="Fever"><CodeListRef CodeListOID="a"/></ItemDef>
<ItemDef OID="c" Name="Age"/>
<CodeList OID="a"><EnumeratedItem CodedValue="Often"/></CodeList>
</MetaDataVersion></Study></ODM>"""
REDCAP = (
    "field_name,section_header,field_type,field_label,select_choices_or_calculations,matrix_group_name\n"
    "a,<b>Bothered by</b>,radio,Cough,Often,m\nb,,radio,Fever,Often,m\nc,Other,text,Age,,\n"
)
CHOICES = {"answerOption": [{"valueCoding": {"code": "Often", "display": "Often"}}]}
ROWS = [{"linkId": "a", "text": "Cough", **CHOICES}, {"linkId": "b", "text": "Fever", **CHOICES}]
GROUP = {"linkId": "g", "type": "group", "text": "Bothered by", "item": ROWS}
FHIR = json.dumps({"resourceType": "Questionnaire", "item": [GROUP, {"linkId": "c", "text": "Age"}]})
TABLE = (
    "id,question,context,answer_to\na,Cough,Bothered by,\na=Often,Often,,a\nb,Fever,Bothered by,\nc,Age,,\n"
)
FORMS = {"odm.xml": ODM, "redcap.csv": REDCAP, "fhir.json": FHIR, "table.csv": TABLE}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_context(tmp_path, name):
    (tmp_path / name).write_text(FORMS[name])
    found = {d.id: (d.context, d.is_answer) for d in read_documents(tmp_path / name, answers=True)}
    assert found["a"] == found["b"] == ("Bothered by", False)
    assert found["a=Often"] == ("Cough", True)
    assert found["c"] == ("", False)
