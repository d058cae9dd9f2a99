import csv
import json
import re
from importlib.resources import files

import pytest

from rysann import Annotation, Document, InputError
from rysann.formats import write_annotations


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


def test_sssom_follows_its_schema(tmp_path):
    schema = pytest.importorskip("sssom_schema")
    import yaml

    write_annotations(path := tmp_path / "a.sssom.tsv", RESULTS)
    lines = path.read_text().splitlines()
    about = yaml.safe_load("\n".join(line[1:] for line in lines if line.startswith("#")))
    rows = list(csv.DictReader((line for line in lines if not line.startswith("#")), delimiter="\t"))
    mappings = [schema.Mapping(**{key: cell for key, cell in row.items() if cell}) for row in rows]
    prefixes = about.pop("curie_map")
    assert len(schema.MappingSet(**about, mappings=mappings).mappings) == 9
    slots = yaml.safe_load((files(schema) / "schema/sssom_schema.yaml").read_text())["slots"]
    for row in rows:
        assert re.match(slots["mapping_justification"]["pattern"], row["mapping_justification"])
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


def test_the_sssom_toolkit_reads_every_row(tmp_path):
    parsers = pytest.importorskip("sssom.parsers", reason="sssom needs a package that has no wheel")
    from sssom.validators import validate

    write_annotations(path := tmp_path / "a.sssom.tsv", RESULTS)
    table = parsers.parse_sssom_table(path)
    validate(table, fail_on_error=True)
    assert len(table.df) == 9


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
