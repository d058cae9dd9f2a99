"""An item knows its section, parent, unit and choices, and an answer choice its question."""

import json

import pytest

from rysann import Document, InputError
from rysann.formats import Code, read_documents, stream_terms, write_annotations, write_form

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


def described(path, **reading):
    documents = read_documents(path, **reading)
    return {d.id: (d.section, d.parent, d.unit, d.choices) for d in documents}


def item(link, text, **more):
    return {"linkId": link, "text": text, **more}


def group(text, *items):
    return item(text, text, type="group", item=items)


UNIT = {
    "url": "http://hl7.org/fhir/StructureDefinition/questionnaire-unit",
    "valueCoding": {
        "system": "http://unitsofmeasure.org",
        "code": "mg/dL",
        "display": "milligram per deciliter",
    },
}
SYMPTOMS = [{"code": "1", "display": "Cough"}, {"code": "2", "display": "Rash"}]
AFTER_RASH = {"question": "which", "operator": "=", "answerCoding": {"code": "2"}}
VISITS = {
    "redcap.csv": """field_name,form_name,section_header,field_type,field_label,\
select_choices_or_calculations,field_note,branching_logic
which,visit,History,checkbox,Which symptoms?,"1, Cough | 2, Rash",Tick all,
itch,visit,,text,Does it itch?,,,[which(2)] = '1'
glucose,visit,Laboratory,text,Glucose,,(mg/dL),
""",
    "table.csv": """Variable,Label,Section,Parent,Units,Value labels
which,Which symptoms?,History,,,1=Cough; 2=Rash
itch,Does it itch?,History,which,,
glucose,Glucose,Laboratory,,mg/dL,
""",
    "records.jsonl": "\n".join(
        map(
            json.dumps,
            [
                {
                    "id": "which",
                    "question": "Which symptoms?",
                    "section": "History",
                    "choices": {"1": "Cough", "2": "Rash"},
                },
                {
                    "id": "itch",
                    "question": "Does it itch?",
                    "section": "History",
                    "parent": "Which symptoms?",
                },
                {"id": "glucose", "question": "Glucose", "section": "Laboratory", "unit": "mg/dL"},
            ],
        )
    ),
    "odm.xml": """<ODM><Study><BasicDefinitions><MeasurementUnit OID="U" Name="mg/dL"/></BasicDefinitions>
<MetaDataVersion><ItemGroupDef OID="H" Name="History"><ItemRef ItemOID="which"/>
<ItemRef ItemOID="itch" CollectionExceptionConditionOID="C"/></ItemGroupDef>
<ItemGroupDef OID="L" Name="Laboratory"><ItemRef ItemOID="glucose"/></ItemGroupDef>
<ItemDef OID="which" Name="Which symptoms?"><CodeListRef CodeListOID="S"/></ItemDef>
<ItemDef OID="itch" Name="Does it itch?"/>
<ItemDef OID="glucose" Name="Glucose"><MeasurementUnitRef MeasurementUnitOID="U"/></ItemDef>
<CodeList OID="S"><EnumeratedItem CodedValue="Cough"/><EnumeratedItem CodedValue="Rash"/></CodeList>
<ConditionDef OID="C"><FormalExpression>ItemData[@ItemOID='which']/@Value!='Rash'</FormalExpression>
</ConditionDef></MetaDataVersion></Study></ODM>""",
    "fhir.json": json.dumps(
        {
            "resourceType": "Questionnaire",
            "contained": [
                {"resourceType": "ValueSet", "id": "S", "compose": {"include": [{"concept": SYMPTOMS}]}}
            ],
            "item": [
                group(
                    "History",
                    item("which", "Which symptoms?", answerValueSet="#S"),
                    item("itch", "Does it itch?", enableWhen=[AFTER_RASH]),
                ),
                group("Laboratory", item("glucose", "Glucose", extension=[UNIT])),
            ],
        }
    ),
}


@pytest.mark.parametrize("name", VISITS)
def test_every_form_gives_sections_parents_units_and_choices(tmp_path, name):
    (tmp_path / name).write_text(VISITS[name])
    found = described(tmp_path / name)
    answer = " Rash" * (name in ("redcap.csv", "fhir.json"))
    assert found["which"] == ("History", "", "", ("Cough", "Rash"))
    assert found["itch"] == ("History", f"Which symptoms?{answer}", "", ())
    assert found["glucose"] == ("Laboratory", "", "mg/dL", ())
    documents = read_documents(tmp_path / name, answers=True)
    after = documents[[d.id for d in documents].index("which") + 1 :][:2]
    assert [(d.text, d.parent, d.section, d.is_answer) for d in after] == [
        (text, "Which symptoms?", "History", True) for text in ("Cough", "Rash")
    ]


@pytest.mark.parametrize(
    ("kind", "more", "around"),
    [
        *[(kind, {}, ("Lungs", "")) for kind in ("Group", " GROUP", "gruop", "section", None)],
        *[(kind, {}, ("", "Lungs")) for kind in ("Boolean", "boolen")],
        ("radio", {"answerOption": [{"valueString": "Yes"}]}, ("", "Lungs")),
    ],
)
def test_a_mistyped_fhir_type_keeps_its_meaning(tmp_path, kind, more, around):
    inner = [item("note", "Please answer", type="Display"), item("a", "Cough", type="boolean")]
    form = {"resourceType": "Questionnaire", "item": [item("g", "Lungs", type=kind, item=inner, **more)]}
    (path := tmp_path / "form.json").write_text(json.dumps(form))
    found = described(path)
    assert (list(found), found["a"][:2]) == (["g", "a"], around)


def test_a_redcap_section_ends_with_its_form_and_a_yes_adds_nothing(tmp_path):
    (tmp_path / "a.csv").write_text(
        "field_name,form_name,section_header,field_type,field_label,branching_logic\n"
        "a,one,Lungs,yesno,Asthma?,\nb,two,,text,Inhaler used,[a]=1\n"
    )
    assert described(tmp_path / "a.csv") == {
        "a": ("Lungs", "", "", ("Yes", "No")),
        "b": ("", "Asthma?", "", ()),
    }


@pytest.mark.parametrize(
    "column", [{"unit": "valueuom", "specimen": "fluid"}, ["unit=valueuom", "Specimen = fluid"]]
)
def test_other_columns_can_be_named(tmp_path, column):
    (tmp_path / "a.csv").write_text("term,fluid,valueuom\nGlucose,Urine,mg/dL\n")
    assert [(d.unit, d.specimen) for d in stream_terms(tmp_path / "a.csv", column=column)] == [
        ("mg/dL", "Urine")
    ]


@pytest.mark.parametrize(
    ("column", "reason"),
    [("unit=uom", "no column 'uom'"), ("colour=a", "the fields are"), ("unit", "FIELD=NAME")],
)
def test_a_wrong_column_is_refused(tmp_path, column, reason):
    (tmp_path / "a.csv").write_text("term,a\nGlucose,b\n")
    with pytest.raises(InputError, match=reason):
        read_documents(tmp_path / "a.csv", column=[column])


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("1, Mild | 2, Severe, with pain", {"1": "Mild", "2": "Severe, with pain"}),
        ("1=Mild, 2=Severe, with pain", {"1": "Mild", "2": "Severe, with pain"}),
        ("1 = Mild\n2 = Severe\n-9 = Not asked", {"1": "Mild", "2": "Severe", "-9": "Not asked"}),
        ("0=No 1=Yes", {"0": "No", "1": "Yes"}),
        ("M: Male; F: Female", {"M": "Male", "F": "Female"}),
        ("1 - Mild; 2 - Severe", {"1": "Mild", "2": "Severe"}),
        ("{1: 'Mild', 2: 'Severe'}", {"1": "Mild", "2": "Severe"}),
        ("Mild, Severe (pain, fever)", {"Mild": "Mild", "Severe__pain,_fever_": "Severe (pain, fever)"}),
        ("1-2 days | 3-4 days", {"1-2_days": "1-2 days", "3-4_days": "3-4 days"}),
        ("BMI<=25 | BMI>25", {"BMI<_25": "BMI<=25", "BMI>25": "BMI>25"}),
        ("0-100", {}),
        ("free text", {}),
    ],
)
def test_choices_as_codebooks_list_them(tmp_path, cell, expected):
    path = tmp_path / "a.csv"
    path.write_text(f'id,question,choices\nq,Pain,"{cell}"\n')
    answers = read_documents(path, answers=True)[1:]
    assert {d.id.removeprefix("q="): d.text for d in answers} == expected
    write_form(path, path, {d.id: [Code(f"X:{n}", "a; b", True)] for n, d in enumerate(answers)})
    assert [d.concepts for d in read_documents(path, answers=True)[1:]] == [
        {f"X:{n}"} for n in range(len(answers))
    ]


def test_json_lines_keep_what_stands_around_an_item(tmp_path):
    document = Document(
        "q", "Glucose", parent="Done?", section="Lab", unit="mg", specimen="Urine", choices=["High"]
    )
    write_annotations(tmp_path / "a.jsonl", [(document, [])])
    assert read_documents(tmp_path / "a.jsonl") == [document]


@pytest.mark.parametrize(
    "rows",
    [
        'id,question,value,value_label\nq,Pain,1,Mild\n,,2,"Severe, at rest"\nr,Height,,\n',
        'id,question,value,value_label\nq,Pain,,\n,,1,Mild\n,,2,"Severe, at rest"\nr,Height,,\n',
        'id,question,choices\nq,Pain,1=Mild\nq,Pain,"2=Severe, at rest"\nr,Height,\n',
    ],
)
def test_choices_may_have_a_row_each(tmp_path, caplog, rows):
    path = tmp_path / "a.csv"
    path.write_text(rows)
    write_form(path, path, {"q": [Code("X:1", confirmed=True)], "q=2": [Code("X:2", confirmed=True)]})
    assert [(d.id, d.text, d.concepts) for d in read_documents(path, answers=True)] == [
        ("q", "Pain", {"X:1"}),
        ("q=1", "Mild", None),
        ("q=2", "Severe, at rest", {"X:2"}),
        ("r", "Height", None),
    ]
    assert not caplog.text


def test_two_questions_with_one_wording_keep_their_own_choices(tmp_path):
    (tmp_path / "a.csv").write_text("question,choices\nSite,Arm|Leg\nSite,Lung|Liver\n")
    assert [d.choices for d in read_documents(tmp_path / "a.csv")] == [("Arm", "Leg"), ("Lung", "Liver")]


def test_a_codebook_of_bare_names_is_read_alike_once_it_has_codes(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("Variable,Length\nfever,1\ncough,1\n")
    before = read_documents(path)
    write_form(path, path, {d.id: [Code("X:1", "A name of many words")] for d in before})
    assert read_documents(path) == before


def test_a_term_of_another_specimen_is_no_repeat(tmp_path):
    (tmp_path / "a.csv").write_text("term,specimen\nGlucose,Blood\nGlucose,Urine\n")
    with pytest.raises(InputError, match="line 3: the id 'Glucose' is used twice"):
        list(stream_terms(tmp_path / "a.csv", named_by_text=True))
