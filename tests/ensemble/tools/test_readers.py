"""Reading other tools' saved output."""

import contextlib
import os
import subprocess
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.testclient import TestClient

from ensemble import Ensemble
from ensemble.tools import read_tool, read_tool_content
from ensemble.tools.registry import readers
from ensemble.web.service.routes import service_app
from rysann.documents import Document
from rysann.errors import InputError
from tests.ensemble.tools.tool_outputs import EXAMPLES, FOUND, METAMAP_XML, QUICKUMLS, TABLE_HEADER, TEXT, XMI

NOTE = [Document("note", TEXT)]


def read(content, documents=NOTE):
    return read_tool_content(content, documents, None, "tool").annotate(documents)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("name", "content", "score", "knows"), EXAMPLES, ids=[e[0] for e in EXAMPLES])
def test_each_format_is_told_from_its_content(tmp_path, name, content, score, knows, encoding):
    path = tmp_path / "output.dat"
    path.write_text(content, encoding, newline="\n" if encoding == "utf-8" else "\r\n")
    tool = read_tool(path, NOTE, None)
    annotations = tool.annotate(NOTE)
    assert (tool.name, tool.report.formats) == ("output", [name])
    assert [(a.start, a.end, a.text, a.concept_id, a.negated) for a in annotations] == [
        (*row[:4], row[4] if knows else None) for row in FOUND
    ]
    assert annotations[0].score == score
    assert read(content) == annotations


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    terms = tmp_path_factory.mktemp("readers") / "terms.csv"
    terms.write_text("id,name\nC1,exanthem\nC2,thoracalgia\n")
    return TestClient(service_app(Ensemble(terms, members=["rysann"], merge="union")), "http://localhost")


@pytest.mark.parametrize(("name", "content"), [e[:2] for e in EXAMPLES], ids=[e[0] for e in EXAMPLES])
def test_each_format_votes_through_the_service(api, name, content):
    answer = api.post("/api/annotate", json={"id": "note", "text": TEXT, "tools": {"theirs": content}}).json()
    fields = ("start", "end", "text", "concept_id", "negated", "votes")
    assert [tuple(map(a.get, fields)) for a in answer["annotations"]] == [(*row, ["theirs"]) for row in FOUND]
    assert answer["tools"]["theirs"].startswith(name)


def test_every_reader_has_an_example_that_agrees_with_what_it_declares():
    declared = {reader.name: reader.knows_negation for reader in readers() if reader.name != "empty list"}
    assert set(declared) == {example[0] for example in EXAMPLES}
    assert all(declared[name] for name, _, _, knows in EXAMPLES if knows)


@pytest.mark.parametrize("ending", ["\r", "  \n"])
@pytest.mark.parametrize("name", ["MetaMap MMI", "cTAKES table", "Neji", "OGER TSV", "PubTator", "brat"])
def test_other_line_ends_change_nothing(name, ending):
    content = next(example[1] for example in EXAMPLES if example[0] == name)
    assert read(content.replace("\n", ending)) == read(content)


@pytest.mark.parametrize("content", [e[1] for e in EXAMPLES], ids=[e[0] for e in EXAMPLES])
@given(
    at=st.integers(0, 2000), cut=st.integers(0, 30), junk=st.sampled_from(["", "x", "\n", "-", "9" * 30, '"'])
)
def test_damage_gives_one_clear_line_or_valid_spans(content, at, cut, junk):
    at %= len(content)
    try:
        annotations = read(content[:at] + junk + content[at + cut :])
    except InputError as error:
        assert str(error).startswith("tool") and "\n" not in str(error)
    else:
        assert all(a.start is None or TEXT[a.start : a.end] == a.text != "" for a in annotations)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"AllDocuments":[', "ends early"),
        ('{"AllDocuments":[\nERROR: no tagger', "ends early"),
        (METAMAP_XML[:-20], "malformed or unsafe XML"),
        ("Dear colleague,", "not the output of a known tool"),
        ("doc_id\ttext\nnote\trash\n", "no column 'concept_id'"),
        ("doc_id\tstart\tend\tconcept_id\nnote\t3\tseven\tC1\n", "line 2: end is 'seven'"),
        ("doc_id\tconcept_id\tscore\nnote\tC1\tnan\n", "line 2: the score is 'nan'"),
        ("note|AA|a|b|1|1|1|1|0:2\nnote|MMI|5.18|Rash\n", "line 2: malformed MMI"),
        ('[[{"ngram": "rash"}]]', "an entry has no 'start'"),
        (f"[{QUICKUMLS}]".replace('"C1"', "null"), "not a valid string"),
        ('[{"ngram":' + "[" * 100_000, "malformed QuickUMLS"),
        ("[{'ngram': print('ran')}]", "nor a Python literal"),
        ('{"text": "x", "ents": [{"start": 0, "end": 1}]}', "no links"),
        ("Document\tType\tId\tProperty\n", "no Code column"),
        ("T1\tSign 3 7\trash\nN1\tReference T2 C1\tx\n", "line 2: there is no mention T2"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_output_is_an_error(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_xml_reads_no_external_entity(tmp_path):
    (tmp_path / "id").write_text("note")
    entity = f'<!DOCTYPE collection [<!ENTITY e SYSTEM "{(tmp_path / "id").as_uri()}">]>'
    with pytest.raises(InputError, match="unsafe XML"):
        read(f"{entity}<collection><document><id>&e;</id></document></collection>")


@pytest.mark.parametrize("content", ["[]", '{"AllDocuments":[]}', '{"entities": {}, "tokens": []}'])
def test_a_tool_may_find_nothing(content):
    assert read(content) == []


def test_mmi_with_a_banner_and_an_abbreviation():
    documents = [Document("1", "Atrial fibrillation (AF). AF again")]
    triggers = ",".join(['"AF"-tx-1-"atrial fibrillation"-noun-0'] * 2)
    content = (
        "/opt/metamap20 -N\nControl options:\n  fielded_mmi_output\n"
        "USER|AA|AF|Atrial fibrillation|1|2|3|19|21:2\n"
        f"USER|MMI|5.18|AF|C1|[dsyn]|[{triggers}]|TX|0/19;26/2|\n"
    )
    assert [(a.text, a.concept_id) for a in read(content, documents)] == [
        ("Atrial fibrillation", "C1"),
        ("AF", "C1"),
    ]


def test_mmi_repeats_and_discontinuous_mentions():
    documents = [Document("1", "pain in chest, pain in chest")]
    content = '1|MMI|5|N|C1|[a]|["N"-tx-1-"chest pain"-noun-0]|TX|[0/4,8/5],[15/4,23/5]|'
    assert [(a.start, a.end) for a in read(content, documents)] == [(0, 13), (15, 28)]


@pytest.mark.parametrize(
    "rest", ["x|[a]|" * 20_000, "N|C1|[a]|" + '"-a-1-"' * 20_000 + "0|TX|3/4|"], ids="ab"
)
def test_a_long_mmi_line_takes_linear_time(rest):
    began = time.process_time()
    with contextlib.suppress(InputError):
        read(f"note|MMI|1|{rest}")
    assert time.process_time() - began < 2


def test_ytex_keeps_the_senses_it_chose():
    chosen = XMI.replace('"b3" cui="C1" score="0.0"', '"b3" cui="C7" score="0.6" disambiguated="true"')
    assert [(a.concept_id, a.score) for a in read(chosen)] == [("C7", 0.6), ("C2", 1)]


def test_a_ctakes_table_row_can_hold_a_break_a_bar_and_two_cuis():
    documents = [Document("1", "a|b\nc")]
    content = TABLE_HEADER + "G|T|S|0,5|false|false|false|C1;C2|X;Y|a|b\nc\n"
    assert [(a.text, a.concept_id) for a in read(content, documents)] == [("a|b\nc", "C1"), ("a|b\nc", "C2")]


def test_pubtator_composites_and_bare_numbers():
    rows = ["Disease\tD1|D2", "Gene\t672(Tax:9606)", "Species\t9606", "Mutation\tp|SUB|S|3|R", "Disease\t-1"]
    content = f"note|t|{TEXT}\n" + "".join(f"note\t3\t7\trash\t{row}\n" for row in rows)
    assert {a.concept_id for a in read(content)} == {
        "D1",
        "D2",
        "NCBIGene:672",
        "NCBITaxon:9606",
        "p|SUB|S|3|R",
    }


def test_another_package_adds_a_reader(tmp_path):
    (tmp_path / "acme.py").write_text(
        "from ensemble.tools import Mention, Reader, Record\n"
        "READER = Reader('Acme', lambda source: source.head.startswith('ACME'),\n"
        "    lambda source: [Record('', [Mention(((4, 8),), 'rash', source.content.split()[1])])])\n"
    )
    info = tmp_path / "acme-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: acme\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[rysann.tool_readers]\nacme = acme:READER\nbroken = acme:ABSENT\n"
    )
    script = (
        "from ensemble.tools import read_tool_content\nfrom rysann.documents import Document\n"
        "documents = [Document('1', 'No rash')]\n"
        "print(*read_tool_content('ACME C1', documents, None, 'acme').annotate(documents)[0][:5])"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    run = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert run.stdout == "1 3 7 rash C1\n"
    assert "broken did not load" in run.stderr
