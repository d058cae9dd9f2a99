"""The editions of one ontology give the same concepts."""

import json
from pathlib import Path

import pytest

from rysann import InputError
from rysann.vocabulary.index import LOOSE, PREFERRED, SYNONYM

BASE = "http://purl.obolibrary.org/obo/"
A, B, OLD = (f"MONDO:{number}" for number in (1, 2, 3))
OBO = """ontology: mondo
data-version: releases/2030-01-01
[Term]
id: MONDO:1
name: disease
[Term]
id: MONDO:2
name: zorbosis
def: "Zorbs." []
synonym: "zorb disease" EXACT []
synonym: "zorb" RELATED []
xref: MESH:D1 {source="DOID:1", source="MONDO:equivalentTo"}
xref: MESH:D2 {source="MONDO:relatedTo"}
xref: MESH:D3 {source="DOID:1"}
is_a: MONDO:1
relationship: part_of MONDO:1
[Term]
id: MONDO:3
is_obsolete: true
replaced_by: MONDO:2
"""
AXIOM = """<owl:Axiom><owl:annotatedSource rdf:resource="&obo;MONDO_2"/>
<owl:annotatedTarget>MESH:D{}</owl:annotatedTarget><in:source>{}</in:source></owl:Axiom>"""
OWL = f"""<?xml version="1.0"?><!DOCTYPE rdf:RDF [<!ENTITY obo "{BASE}">]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:owl="http://www.w3.org/2002/07/owl#"
 xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xmlns:obo="{BASE}"
 xmlns:in="http://www.geneontology.org/formats/oboInOwl#">
<owl:Ontology rdf:about="&obo;mondo.owl">
<owl:versionIRI rdf:resource="&obo;mondo/releases/2030-01-01/mondo.owl"/></owl:Ontology>
<owl:ObjectProperty rdf:about="&obo;BFO_50"><rdfs:label>part of</rdfs:label></owl:ObjectProperty>
<rdf:Description rdf:about="&obo;MONDO_1" rdfs:label="disease">
<rdf:type rdf:resource="http://www.w3.org/2002/07/owl#Class"/></rdf:Description>
<owl:Class rdf:about="&obo;MONDO_2">
<rdfs:label xml:lang="de">Zorbose</rdfs:label><rdfs:label xml:lang="en">zorbosis</rdfs:label>
<obo:IAO_0000115>Zorbs.</obo:IAO_0000115>
<in:hasExactSynonym>zorb disease</in:hasExactSynonym><in:hasRelatedSynonym>zorb</in:hasRelatedSynonym>
<in:hasDbXref>MESH:D1</in:hasDbXref><in:hasDbXref>MESH:D2</in:hasDbXref><in:hasDbXref>MESH:D3</in:hasDbXref>
<owl:equivalentClass><owl:Class><owl:intersectionOf rdf:parseType="Collection">
<rdf:Description rdf:about="&obo;MONDO_1"/><owl:Restriction><owl:onProperty rdf:resource="&obo;BFO_50"/>
<owl:someValuesFrom rdf:resource="&obo;MONDO_1"/></owl:Restriction>
</owl:intersectionOf></owl:Class></owl:equivalentClass></owl:Class>
{"".join(map(AXIOM.format, (1, 2, 3), ("MONDO:equivalentTo", "MONDO:relatedTo", "DOID:1")))}
<owl:Class rdf:about="&obo;MONDO_3"><rdfs:label>obsolete zorbitis</rdfs:label>
<owl:deprecated>true</owl:deprecated><obo:IAO_0100001 rdf:resource="&obo;MONDO_2"/></owl:Class>
</rdf:RDF>"""
META = {
    "definition": {"val": "Zorbs."},
    "synonyms": [
        {"pred": "hasExactSynonym", "val": "zorb disease"},
        {"pred": "hasRelatedSynonym", "val": "zorb"},
    ],
    "xrefs": [{"val": f"MESH:D{number}"} for number in (1, 2, 3)],
    "basicPropertyValues": [
        {"pred": "http://www.w3.org/2004/02/skos/core#exactMatch", "val": "http://identifiers.org/mesh/D1"}
    ],
}
GONE = {"deprecated": True, "basicPropertyValues": [{"pred": f"{BASE}IAO_0100001", "val": "MONDO:2"}]}
GRAPH = {
    "id": f"{BASE}mondo.owl",
    "meta": {"version": f"{BASE}mondo/releases/2030-01-01/mondo.json"},
    "nodes": [
        {"id": f"{BASE}MONDO_1", "lbl": "disease", "type": "CLASS"},
        {"id": f"{BASE}MONDO_2", "lbl": "zorbosis", "type": "CLASS", "meta": META},
        {"id": f"{BASE}MONDO_3", "lbl": "obsolete zorbitis", "type": "CLASS", "meta": GONE},
        {"id": f"{BASE}BFO_50", "lbl": "part of", "type": "PROPERTY"},
    ],
    "edges": [
        {"sub": f"{BASE}MONDO_2", "pred": pred, "obj": f"{BASE}MONDO_1"} for pred in ("is_a", "BFO_50")
    ],
}
JSON = json.dumps({"graphs": [GRAPH]})


@pytest.mark.parametrize("text", [OBO, OWL, JSON, "\ufeff" + JSON], ids=["obo", "owl", "json", "marked json"])
def test_each_edition(read, save, text):
    found = read(save("ontology", text))
    assert (found.title, found.release, found.definitions) == ("mondo", "2030-01-01", {B: "Zorbs."})
    assert found.names == {
        A: {"disease": PREFERRED},
        B: {"zorbosis": PREFERRED, "zorb disease": SYNONYM, "zorb": LOOSE},
    }
    assert (found.parents, found.related) == ({(B, A)}, {(A, B)})
    assert (found.former, found.unused) == ({OLD: B}, {OLD: ("retired", B)})
    assert found.xrefs == {"MESH:D1": B}


def test_skos_in_turtle(read, save):
    text = """@prefix s: <http://www.w3.org/2004/02/skos/core#> .
    <http://example.org/a> a s:Concept; s:prefLabel "Pain"@en, "Schmerz"@de; s:altLabel "Ache" ."""
    assert read(save("a.ttl", text)).names == {"http://example.org/a": {"Pain": PREFERRED, "Ache": SYNONYM}}


ENTITIES = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10 if n else "x"}">' for n in range(8))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (OWL[:-300], r"line \d+: malformed"),
        (OWL.replace("[<!", f"[{ENTITIES}<!"), "entities multiply"),
        (JSON[:-30], "not valid JSON"),
        ('{"graphs": [{"nodes": [3]}]}', "not as OBO Graphs has it"),
        ("@prefix a: <b> .\nnonsense", "line 2: not valid Turtle"),
    ],
    ids=["cut owl", "entities", "cut json", "shape", "turtle"],
)
def test_broken_files(read, save, text, message):
    with pytest.raises(InputError, match=message):
        read(save("ontology", text))


SAMPLES = Path(__file__).parents[5] / "shared" / "data" / "formats" / "vocabularies"


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="needs the shared samples")
def test_published_samples(read):
    obo, owl, graph = (read(SAMPLES / "owl" / f"symp.{kind}.gz") for kind in ("obo", "owl", "json"))
    assert obo == owl == graph and (len(obo.names), len(obo.unused)) == (895, 125)
    assert len(read(SAMPLES / "omop").names) == 2178
    assert read(SAMPLES / "rf2" / "MiniCT.zip").names["SNOMEDCT:116680003"]["Is a"] == PREFERRED
    assert len(read(SAMPLES / "fhir").names) == 12


def test_skos_narrower_and_dialects(read, save):
    scheme = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://example.org/own/> .
    :OWN_1 a skos:Concept ; skos:prefLabel "Blood disorder" ; skos:narrower :OWN_2 .
    :OWN_2 a skos:Concept ; skos:prefLabel "Anemia"@en-US , "Anaemia"@en-GB .
    """
    found = read(save("own.ttl", scheme), language="en-US")
    assert found.parents == {("OWN:2", "OWN:1")}
    assert found.names["OWN:2"] == {"Anemia": PREFERRED, "Anaemia": SYNONYM}
