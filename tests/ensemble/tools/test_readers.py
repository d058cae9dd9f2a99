"""Each format's own small example, all about one text."""

import contextlib
import json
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

TEXT = "No rash, but chest pain."
NOTE = [Document("note", TEXT)]
FOUND = [(3, 7, "rash", "C1", True), (13, 23, "chest pain", "C2", False)]


def lines(template, header=""):
    return header + "".join(
        template.format(s=s, e=e, n=e - s, t=t, c=c, neg=int(neg), no=str(neg).lower(), p=-1 if neg else 1)
        for s, e, t, c, neg in FOUND
    )


def metamap_json():
    candidates = [
        {
            "CandidateScore": "-861",
            "CandidateCUI": c,
            "ConceptPIs": [{"StartPos": str(s), "Length": str(e - s)}],
            "Negated": str(int(neg)),
        }
        for s, e, _, c, neg in FOUND
    ]
    phrase = {"Candidates": [{"CandidateCUI": "C9"}], "Mappings": [{"MappingCandidates": candidates}] * 2}
    utterance = {"PMID": "USER", "UttText": TEXT, "UttStartPos": "0", "UttLength": "24", "Phrases": [phrase]}
    return json.dumps({"AllDocuments": [{"Document": {"Utterances": [utterance]}}]})


METAMAP_XML = lines(
    '<?xml version="1.0"?>\n<!DOCTYPE MMOs PUBLIC "-//X" "absent.dtd">\n<MMOs><MMO><Utterances><Utterance>'
    "<PMID>note</PMID><Phrases><Phrase><Mappings><Mapping><MappingCandidates><Candidate>"
    "<CandidateScore>-861</CandidateScore><CandidateCUI>{c}</CandidateCUI><ConceptPIs><ConceptPI>"
    "<StartPos>{s}</StartPos><Length>{n}</Length></ConceptPI></ConceptPIs><Negated>{neg}</Negated>"
    "</Candidate></MappingCandidates></Mapping></Mappings></Phrase></Phrases></Utterance></Utterances>"
    "</MMO></MMOs>\n",
    "/opt/metamap --XMLf < in\n",
)
XMI = (
    '<x:XMI xmlns:x="http://www.omg.org/XMI" xmlns:t="http:///textsem.ecore" xmlns:c="http:///cas.ecore">'
    + lines(
        '<t:SignSymptomMention sofa="1" begin="{s}" end="{e}" polarity="{p}" '
        'ontologyConceptArr="a{s} b{s} c{s} d{s}"/>'
        + "".join(f'<t:UmlsConcept x:id="{k}{{s}}" cui="{{c}}" score="0.0"/>' for k in "abcd")
    )
    + f'<c:Sofa x:id="1" sofaString="{TEXT}"/></x:XMI>'
)
XCAS = (
    f'<CAS><uima.cas.Sofa _id="1" sofaString="{TEXT}"/>'
    + lines(
        '<a.SignSymptomMention _ref_sofa="1" begin="{s}" end="{e}" polarity="{p}" '
        '_ref_ontologyConceptArr="a{s}"/>'
        '<uima.cas.FSArray _id="a{s}"><i>c{s}</i></uima.cas.FSArray><a.UmlsConcept _id="c{s}" cui="{c}"/>'
    )
    + "</CAS>"
)
TABLE_HEADER = (
    " Semantic Group | Semantic Type | Section | Span | Negated | Uncertain | Generic | CUI "
    "| Preferred Text | Document Text \n"
)
CTAKES_TABLE = lines("Finding|Sign|SIMPLE|{s},{e}|{no}|false|false|{c}|Pain, NOS|{t}\n", TABLE_HEADER)
NOBLE_HEADER = "Document\tMatched Term\tCode\tConcept Name\tSemantic Type\tAnnotations\tCertainty\tPolarity\n"


def listed(template):
    return lines(template + ",")[:-1]


QUICKUMLS = listed('[{{"start":{s},"end":{e},"ngram":"{t}","cui":"{c}","similarity":0.8}}]')
MEDCAT = listed(
    '"{s}":{{"cui":"{c}","source_value":"{t}","acc":0.5,"start":{s},"end":{e},'
    '"meta_anns":{{"Negation":{{"value":"{no}"}}}}}}'
)
# reader, content, the score of the first row, whether it tells negation
EXAMPLES = [
    (
        "annotation table",
        lines(
            "note\t{s}\t{e}\t{t}\t{c}\t0.5\t{neg}\n", "doc_id\tstart\tend\ttext\tconcept_id\tscore\tnegated\n"
        ),
        0.5,
        True,
    ),
    (
        "MetaMap MMI",
        lines('USER|MMI|5.18|N|{c}|[sosy]|["A, b-c"-tx-1-"{t}"-noun-{neg}]|TX|{s}/{n}|\n'),
        5.18,
        True,
    ),
    (
        "MetaMap MMI",
        lines('USER|MMI|5.18|N|{c}|[sosy]|["N"-tx-1-"{t}"-noun-{neg}]|TX|{s}:{n}|C1.2\n'),
        5.18,
        True,
    ),
    (
        "MetaMapLite MMI",
        lines('0.tx|MMI|0,46|N|{c}|[a, b]|"N"-text-0-"{t}"--{neg}|text|{s}/{n}||\n'),
        0.46,
        True,
    ),
    ("MetaMapLite MMI", lines('0.tx|MMI|0.46|N|{c}|[a]|"N"-text-0-"{t}"-NN-{neg}|{s}/{n}|A01\n'), 0.46, True),
    ("MetaMap JSON", metamap_json(), 861, True),
    (
        "MetaMap JSON",
        "metamap --JSONn\n" + metamap_json().replace("[", "[\nControl options:\n", 1),
        861,
        True,
    ),
    ("MetaMap XML", METAMAP_XML, 861, True),
    (
        "MetaMapLite JSON",
        "["
        + listed(
            '{{"start":{s},"length":{n},"matchedtext":"{t}","negated":{no},'
            '"evlist":[{{"score":0,"conceptinfo":{{"cui":"{c}"}}}}]}}'
        )
        + "]",
        1,
        True,
    ),
    ("cTAKES XMI", XMI, 1, True),
    ("cTAKES XCAS", XCAS, 1, True),
    (
        "cTAKES REST JSON",
        '{"DrugMention":[],"SignSymptomMention":['
        + listed(
            '{{"begin":{s},"end":{e},"text":"{t}","polarity":{p},"conceptAttributes":[{{"cui":"{c}"}}]}}'
        )
        + "]}",
        1,
        True,
    ),
    ("cTAKES table", CTAKES_TABLE, 1, True),
    ("cTAKES table", CTAKES_TABLE.replace("|", ","), 1, True),
    (
        "NOBLE Coder",
        NOBLE_HEADER + "note.txt\trash\tC1\tN\tT\trash/3\t\tNegative_Polarity\n"
        "note.txt\tchest\npain\tC2\tN\tT\tpain/19, chest/13\t\tPositive_Polarity\n",
        1,
        True,
    ),
    ("Neji", lines("\tT1\t{s:4} {e:4}\t{t}\t{c}\n", f"S1\t   0   24\t{TEXT}\n"), 1, False),
    (
        "Neji JSON",
        '[{"id":0,"terms":[{"ids":"C1","score":0.5,"start":3,"end":7,"text":"rash","terms":'
        '[{"ids":"C2","start":13,"end":23,"text":"chest pain","terms":[]}]}]}]',
        0.5,
        False,
    ),
    (
        "BioPortal JSON",
        json.dumps(
            [
                {"annotatedClass": {"@id": c}, "annotations": [{"from": s + 1, "to": e, "text": t.upper()}]}
                for s, e, t, c, _ in FOUND
            ]
        ),
        1,
        False,
    ),
    ("QuickUMLS", f"[{QUICKUMLS}]", 0.8, False),
    ("QuickUMLS", f'{{"other": [], "note": [{QUICKUMLS}]}}', 0.8, False),
    ("QuickUMLS", f"[{QUICKUMLS}]".replace('"', "'").replace("0.8", "0.8,'semtypes':{'T1'}"), 0.8, False),
    ("MedCAT", f'{{"entities":{{{MEDCAT}}},"tokens":[]}}', 0.5, True),
    ("MedCAT", f'{{"note":{{"entities":{{{MEDCAT}}}}}}}', 0.5, True),
    ("MedCAT", f'{{"result":[{{"text":"{TEXT}","annotations":{{{MEDCAT}}}}}]}}', 0.5, True),
    ("MedCAT", f"{{{MEDCAT}}}".replace('"', "'").replace("0.5", "np.float64(0.5)"), 0.5, True),
    (
        "scispaCy",
        f'{{"text":"{TEXT}","underscore_span":{{"kb_ents":['
        + listed('{{"start":{s},"end":{e},"value":[["{c}",0.9]]}}')
        + "]}}",
        0.9,
        False,
    ),
    (
        "OGER TSV",
        lines("note\tT1\t{s}\t{e}\t{t}\tN\t{c}\t\tS1\tdemo\tCUI-less\n") + "note\t\t0\t2\tNo\t\t\t\tS1\t\t\n",
        1,
        False,
    ),
    (
        "PubTator",
        lines("note\t{s}\t{e}\t{t}\tDisease\t{c}\t0.7\n", "note|t|No rash,\nnote|a|but chest pain.\n")
        + "note\tCID\tC1\tC2\n",
        0.7,
        False,
    ),
    (
        "BioC XML",
        f"<collection><document><id>note</id><passage><offset>0</offset><text>{TEXT}</text>"
        + lines(
            '<annotation><infon key="identifier">{c}</infon><infon key="negated">{no}</infon>'
            '<location offset="{s}" length="{n}"/><text>{t}</text></annotation>'
        )
        + "</passage></document></collection>",
        1,
        True,
    ),
    (
        "BioC JSON",
        f'{{"documents":[{{"id":"note","passages":[{{"offset":0,"text":"{TEXT}","annotations":['
        + listed('{{"infons":{{"cui":"{c}"}},"text":"{t}","locations":[{{"offset":{s},"length":{n}}}]}}')
        + "]}]}]}",
        1,
        False,
    ),
    ("brat", lines("T{s}\tSign {s} {e}\t{t}\nN{s}\tReference T{s} {c}\t{t}\n"), 1, False),
    ("brat", lines("T{s}\tSign {s} {e}\t{t}\n#{s}\tAnnotatorNotes T{s}\tN\tdemo\t{c}\tCUI-less\n"), 1, False),
    (
        "brat",
        lines(
            "T{s}\tMMLite {s} {e}\t{t}\nN1\tReference T{s} ConceptId:{c}\tN\n"
            "N2\tReference T{s} Source:MSH\tMSH\n"
            "N4\tReference T{s} Score:2.5\t2.5\n"
        )
        + "N3\tReference T3 Negated:skin rash\tskin rash\n",
        2.5,
        True,
    ),
]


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
