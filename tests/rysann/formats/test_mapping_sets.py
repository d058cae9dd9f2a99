import csv
import json
import re

import pytest
import yaml

from rysann import Annotation, Document, InputError, Vocabulary
from rysann.formats import stream_terms, write_annotations

TURTLE = """@prefix owl: <http://www.w3.org/2002/07/owl#> .
<{}> a owl:Class ; <http://www.w3.org/2000/01/rdf-schema#label> "rash" ."""


def term(id, text, *concepts):
    found = [
        Annotation(id, 0, len(text), text, concept, score, name, ("Condition", "SNOMED"), rank=rank)
        for rank, (concept, name, score) in enumerate(concepts, 1)
    ]
    return Document(id, text), found


RESULTS = [
    term("t 1", "ASTHMA", ("HP:0002099", "Asthma", 0.97), ("EFO:0000270", "asthma", 0.02)),
    term("t2", '=high\t"BP" #1', ("SNOMEDCT:38341003", "Hypertensive disorder", 0.8)),
    term("t3", "Fever", ("C0015967", "Fever", 0.3), ("my code", "", 0.1), ("NO:1", "Ünknown", 0.1)),
    term("t4", "zzz", ("", "", 0.0)),
    (Document("q1", "Cough"), [Annotation("q1", 0, 5, "Cough", "HP:0012735", 900.0, "Cough")] * 2),
    (
        Document("q2", "Rash?"),
        [Annotation("q2", None, None, "", "HP:0000988", 1.0, "Rash", votes=("person",))],
    ),
]


def sssom_of(path):
    """The prefixes and the rows."""
    lines = path.read_text().splitlines()
    about = yaml.safe_load("\n".join(line[1:] for line in lines if line.startswith("#")))
    rows = csv.DictReader((line for line in lines if not line.startswith("#")), delimiter="\t")
    return about["curie_map"], list(rows)


def test_sssom_says_how_much_each_row_claims(tmp_path):
    write_annotations(path := tmp_path / "a.sssom.tsv", RESULTS)
    prefixes, rows = sssom_of(path)
    for row in rows:
        assert all(row[key].split(":")[0] in prefixes for key in ("subject_id", "predicate_id", "object_id"))
    assert [(row["object_id"], row["predicate_id"][5:], row["confidence"]) for row in rows] == [
        ("HP:0002099", "exactMatch", "0.9700"),
        ("EFO:0000270", "relatedMatch", "0.0200"),
        ("SNOMEDCT:38341003", "closeMatch", "0.8000"),
        ("UMLS:C0015967", "relatedMatch", "0.3000"),
        ("code:my%20code", "relatedMatch", "0.1000"),
        ("NO:1", "relatedMatch", "0.1000"),
        ("sssom:NoTermFound", "relatedMatch", ""),
        ("HP:0012735", "relatedMatch", ""),
        ("HP:0000988", "relatedMatch", "1.0000"),
    ]
    assert rows[2]["subject_label"] == '\'=high "BP" #1'
    assert ["Manual" in row["mapping_justification"] for row in rows] == [False] * 8 + [True]


@pytest.mark.parametrize(
    ("name", "column"), [("a.sssom.tsv", "subject_label"), ("a.stcm.csv", "source_code_description")]
)
def test_a_formula_stays_text_and_is_read_back(tmp_path, caplog, name, column):
    texts = ["=A1", "+ve", "-SUM(A1)", "@rest", "'=A1", '"Wet" cough', "'tis a rash"]
    results = [term(f"t{n}", text, ("OMOP:1", "=B2", 0.9)) for n, text in enumerate(texts)]
    write_annotations(path := tmp_path / name, results)
    rows = sssom_of(path)[1] if "sssom" in name else list(csv.DictReader(path.read_text().splitlines()))
    assert [row[column] for row in rows] == [*(f"'{text}" for text in texts[:-1]), texts[-1]]
    assert not any(cell.startswith("=") for row in rows for cell in row.values())
    assert [each.text for each in stream_terms(path, text_column=column)] == texts
    assert not caplog.text


def test_a_source_code_is_exact_or_left_out(tmp_path, caplog):
    codes = ["-1", "+ve", "=A1", "@rest", "-SUM(A1)", "+cmd|x!y"]
    results = [term(code, "rash", ("OMOP:1", "Rash", 0.9)) for code in codes]
    write_annotations(path := tmp_path / "a.stcm.csv", results)
    assert [row["source_code"] for row in csv.DictReader(path.read_text().splitlines())] == codes[:2]
    assert ", ".join(codes[2:]) in caplog.text


def test_the_sssom_toolkit_reads_every_row(tmp_path):
    from sssom.parsers import parse_sssom_table
    from sssom.validators import validate

    (terms := tmp_path / "terms.txt").write_text("wheeze\nitch\n")
    own = ["http://example.org/own#Wheeze", "OWN:2"]
    unnamed = [(d, term(d.id, d.text, (own.pop(0), "", 0.9))[1]) for d in stream_terms(terms)]
    write_annotations(path := tmp_path / "a.sssom.tsv", RESULTS + unnamed)
    table = parse_sssom_table(path)
    validate(table, fail_on_error=True)
    assert len(table.df) == 11
    wheeze = table.df[table.df["subject_label"] == "wheeze"].iloc[0]
    assert (wheeze["subject_id"], wheeze["subject_type"]) == ("", "rdfs literal")
    assert table.converter.expand(wheeze["object_id"]) == "http://example.org/own#Wheeze"


@pytest.mark.parametrize(
    ("table", "subjects"),
    [("term\nrash\n", ("", "rdfs literal")), ("id,term\n1,rash\n", ("item:1", ""))],
)
def test_a_term_with_no_id_is_a_literal(tmp_path, table, subjects):
    (terms := tmp_path / "terms.csv").write_text(table)
    write_annotations(path := tmp_path / "a.sssom.tsv", [(each, []) for each in stream_terms(terms)])
    assert [(row["subject_id"], row["subject_type"]) for row in sssom_of(path)[1]] == [subjects]


@pytest.mark.parametrize(
    ("name", "text", "iri"),
    [
        ("a.ttl", TURTLE.format("https://example.org/v/OWN_0000001"), "https://example.org/v/OWN_0000001"),
        ("a.ttl", TURTLE.format("https://example.org/v#Rash"), "https://example.org/v#Rash"),
        ("a.obo", "[Term]\nid: OWN:1\nname: rash\n", "http://purl.obolibrary.org/obo/OWN_1"),
        (
            "a.obo",
            "idspace: OWN https://example.org/\n[Term]\nid: OWN:1\nname: rash\n",
            "https://example.org/1",
        ),
        ("a.obo", "[Term]\nid: EFO:0000001\nname: rash\n", "http://www.ebi.ac.uk/efo/EFO_0000001"),
        ("a.csv", "id,name\nOWN:0000001,rash\n", "urn:rysann:vocabulary:OWN:0000001"),
    ],
)
def test_a_class_keeps_its_own_iri(tmp_path, name, text, iri):
    (source := tmp_path / name).write_text(text)
    vocabulary = Vocabulary.open(source)
    results = [term("1", "rash", (vocabulary.lookup("rash")[0].id, "rash", 0.9))]
    write_annotations(path := tmp_path / "a.sssom.tsv", results, prefix_iris=vocabulary.prefix_iris)
    prefixes, (row,) = sssom_of(path)
    prefix, _, code = row["object_id"].partition(":")
    assert prefixes[prefix] + code == iri


def claims(tmp_path, document, found):
    """What SSSOM and ConceptMap say of the first concept, and whether source_to_concept_map has it."""
    paths = [tmp_path / name for name in ("a.sssom.tsv", "a.conceptmap.json", "a.stcm.csv")]
    for path in paths:
        write_annotations(path, [(document, found)])
    target = json.loads(paths[1].read_text())["group"][0]["element"][0]["target"][0]
    is_recorded = len(paths[2].read_text().splitlines()) > 1
    return sssom_of(paths[0])[1][0]["predicate_id"][5:], target["equivalence"], is_recorded


@pytest.mark.parametrize("by", [{}, {"votes": ("person",), "start": None, "end": None}])
@pytest.mark.parametrize(
    "context",
    [
        {"negated": True},
        {"experiencer": "other"},
        {"certainty": "possible"},
        {"temporality": "hypothetical"},
        {"temporality": "historical"},
    ],
)
def test_what_is_not_the_patients_own_is_never_stated_so(tmp_path, caplog, context, by):
    document, (found,) = term("A1", "asthma", ("OMOP:1", "Asthma", 0.99))
    assert claims(tmp_path, document, [found._replace(**context, **by)]) == (
        "relatedMatch",
        "relatedto",
        False,
    )
    assert re.search("Left out .* whose concept is .*: A1", caplog.text)


@pytest.mark.parametrize(
    ("text", "matched", "is_broader"),
    [
        ("Active bleeding", "bleeding", True),
        ("Bleeding of the gums", "bleeding", True),
        ("Renal cysts, left", "renal cyst", True),
        ("Bleeding, unspecified", "bleeding", False),
        ("Bleeding time", "bleeding", False),
        ("Bleeding or bruising", "bleeding", False),
        ("Myocardial infarction (MI)", "myocardial infarction", False),
        ("High blood pressure", "elevated blood pressure", False),
    ],
)
def test_a_broader_concept_is_called_broader(tmp_path, text, matched, is_broader):
    document, (found,) = term("A1", text, ("OMOP:1", "Its name", 0.9))
    expected = ("broadMatch", "wider", True) if is_broader else ("closeMatch", "inexact", True)
    assert claims(tmp_path, document, [found._replace(matched_name=matched)]) == expected


@pytest.mark.parametrize(
    ("text", "predicate"), [("Active bleeding", "broadMatch"), ("Date of bleeding", "relatedMatch")]
)
def test_an_items_only_code_may_be_broader(tmp_path, text, predicate):
    found = Annotation("q", len(text) - 8, len(text), "bleeding", "OMOP:1", 0.9, "Hemorrhage")
    assert claims(tmp_path, Document("q", text), [found])[::2] == (predicate, False)


def test_concept_map_is_fhir_r4(tmp_path):
    models = pytest.importorskip("fhirclient.models.conceptmap")
    write_annotations(path := tmp_path / "a.conceptmap.json", RESULTS)
    resource = models.ConceptMap(json.loads(path.read_text()), strict=True)
    found = {
        (element.code, target.code): (group.target, target.equivalence, (target.comment or "")[:9])
        for group in resource.group
        for element in group.element
        for target in element.target
    }
    assert len(found) == 9
    assert found["t 1", "HP:0002099"] == ("http://human-phenotype-ontology.org", "equivalent", "Machine-m")
    assert found["t2", "38341003"] == ("http://snomed.info/sct", "inexact", "Machine-m")
    assert found["t4", None] == (None, "unmatched", "")
    assert found["q1", "HP:0012735"][1:] == ("relatedto", "Machine-m")
    assert found["q2", "HP:0000988"][1:] == ("relatedto", "Confirmed")


def test_source_to_concept_map_holds_only_likely_first_concepts(tmp_path, caplog):
    results = [
        term("A1", "asthma, mild", ("OMOP:317009", "Asthma", 0.9), ("OMOP:2", "Wheezing", 0.6)),
        term("A2", "chest", ("OMOP:3", "Chest pain", 0.4)),
        (Document("A3", "Any cough?"), [Annotation("A3", 4, 9, "cough", "OMOP:4", 0.99)]),
        (Document("A4", "No rash"), [Annotation("A4", 0, 7, "No rash", "OMOP:5", 0.9, negated=True, rank=1)]),
    ]
    write_annotations(path := tmp_path / "a.stcm.csv", results)
    assert path.read_text().splitlines()[1:] == [
        'A1,0,rysann-machine-made,"asthma, mild",317009,SNOMED,1970-01-01,2099-12-31,'
    ]
    assert path.read_bytes().startswith(b"source_code,")
    assert "0.5 or more: A2" in caplog.text and "one concept): A3" in caplog.text
    assert "negated: A4" in caplog.text
    write_annotations(path, results, threshold=0.3)
    assert len(path.read_text().splitlines()) == 3
    with pytest.raises(InputError, match="needs an OMOP vocabulary"):
        write_annotations(path, RESULTS)


def test_a_mapping_set_is_not_taken_for_the_form_of_the_same_extension(tmp_path):
    (form := tmp_path / "form.csv").write_text("id,text\nA1,asthma\n")
    write_annotations(
        path := tmp_path / "a.stcm.csv", [term("A1", "asthma", ("OMOP:1", "", 1.0))], source=form
    )
    assert path.read_text().startswith("source_code,")
