"""Output as the tools really leave it, from files and through the HTTP API."""

import csv
import io
import json

import pytest
from starlette.testclient import TestClient

from ensemble import Ensemble
from ensemble.tools import export_for, read_tool, read_tool_content
from ensemble.web.service.routes import service_app
from rysann import Document, Vocabulary

TEXT = "Ménière 🙂: no chest pain"
START, END = 15, 25  # In UTF-16, as Java counts.
XMI = f"""<?xml version="1.0" encoding="ENCODING"?>
<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" xmlns:t="urn:t">
<cas:Sofa xmi:id="1" sofaString="{TEXT}"/>
<t:SignSymptomMention xmi:id="2" sofa="1" begin="{START}" end="{END}" polarity="-1" ontologyConceptArr="3"/>
<t:UmlsConcept xmi:id="3" cui="C0008031" score="0.0" disambiguated="true"/>
</xmi:XMI>"""
MENTION = {"begin": START, "end": END, "text": "chest pain", "polarity": -1.0}
ENTITY = {"start": START, "length": 10, "matchedtext": "chest pain", "negated": True, "docid": "00000000.tx"}
OUTPUTS = {
    "ctakes xmi": XMI.replace("ENCODING", "UTF-8"),
    "ctakes xmi, once in UTF-16": XMI.replace("ENCODING", "UTF-16"),
    "ctakes rest": json.dumps(
        {"SignSymptomMention": [MENTION | {"conceptAttributes": [{"cui": "C0008031"}]}]}
    ),
    "lite json": json.dumps([ENTITY | {"evlist": [{"score": 0, "conceptinfo": {"cui": "C0008031"}}]}]),
    "lite mmi": f"00000000.tx|MMI|0.46|Chest Pain|C0008031|[sosy]|"
    f'"Chest Pain"-text-0-"chest pain"-NN-1|text|{START}/10|\n',
    "lite brat": f"T1\tMMLite {START} {END}\tchest pain\nN1\tReference T1 ConceptId:C0008031\tChest Pain\n"
    "N2\tReference T1 Negated:chest pain\tchest pain\n"
    "N3\tReference T1 Temporality:Not particular\tNot particular\n",
}


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    path = tmp_path_factory.mktemp("terms") / "terms.csv"
    path.write_text("id,name\nC0008031,Thoracalgia\n")
    return TestClient(
        service_app(Ensemble(Vocabulary.open(path), members=["stems"], merge="union")), "http://localhost"
    )


@pytest.mark.parametrize("name", OUTPUTS)
def test_ctakes_and_metamaplite_vote_through_the_api(api, name):
    answer = api.post("/api/annotate", json={"text": TEXT, "tools": {"tool": OUTPUTS[name]}}).json()
    assert "annotations" in answer, answer
    found = [(a["start"], a["end"], a["concept_id"], a["negated"], a["votes"]) for a in answer["annotations"]]
    assert found == [(14, 24, "C0008031", True, ["tool"])]


def test_metamaplite_may_negate_the_word_false():
    documents = [Document("1", "no false")]
    content = (
        "T1\tMMLite 3 8\tfalse\nN1\tReference T1 ConceptId:C1\tF\nN2\tReference T1 Negated:false\tfalse\n"
    )
    assert [a.negated for a in read_tool_content(content, documents, None, "t").annotate(documents)] == [True]


def test_nobles_folder_is_read_and_its_command_picks_the_best_match(tmp_path):
    documents = [Document("q1", "Any fever")]
    assert "-search best-match" in export_for("noble", documents, tmp_path / "in")
    (folder := tmp_path / "out").mkdir()
    (folder / "search.properties").write_text("#Search settings\ndefault.search.method=best-match\n")
    (folder / "index.html").write_text("<html></html>")
    rows = "Document\tMatched Term\tCode\tConcept Name\tSemantic Type\tAnnotations\n"
    rows += "q1.txt\tfever\tC1\tF\tT\tfever/4\n"
    (folder / "RESULTS.tsv").write_text(rows)
    assert [(a.text, a.concept_id) for a in read_tool(folder, documents, None).annotate(documents)] == [
        ("fever", "C1")
    ]


TABLES = {
    "noble": {"Document": "q", "Matched Term": "chest pain", "Code": "C1", "Annotations": "chest/3, pain/9"},
    "oger": {
        "DOCUMENT ID": "q",
        "START POSITION": "3.0",
        "END POSITION": "13",
        "MATCHED TERM": "chest pain",
        "ENTITY ID": "C1",
    },
    "ctakes": {
        "Semantic Group": "G",
        "Semantic Type": "T",
        "Span": "3,13",
        "Negated": "TRUE",
        "CUI": "C1",
        "Document Text": "chest pain",
    },
}


@pytest.mark.parametrize("tool", TABLES)
@pytest.mark.parametrize(("separator", "title"), [("\t", ""), (",", ""), (";", "Results\n\n")])
def test_a_table_may_have_been_through_a_spreadsheet(tool, separator, title):
    out, documents = io.StringIO(), [Document("q", "No chest pain")]
    csv.writer(out, delimiter=separator).writerow([*TABLES[tool], "Notes"])
    csv.writer(out, delimiter=separator, quoting=csv.QUOTE_ALL).writerow([*TABLES[tool].values(), "fine"])
    found = read_tool_content(title + out.getvalue(), documents, None, tool).annotate(documents)
    assert [(a.start, a.end, a.concept_id) for a in found] == [(3, 13, "C1")]
