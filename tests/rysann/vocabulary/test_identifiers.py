import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rysann.vocabulary.identifiers import canonical, id_prefixes, identifier_table, lookup_keys
from rysann.vocabulary.terminology import ALIASES, NAMES, RELATIONS, Terminology


def resolver(ids, aliases=()):
    terminology = Terminology(
        "test",
        "",
        pl.DataFrame({"id": ids, "definition": "", "types": ""}),
        pl.DataFrame(schema=NAMES),
        pl.DataFrame(schema=RELATIONS),
        pl.DataFrame([(alias, ids.index(to), xref) for alias, to, xref in aliases], ALIASES, orient="row"),
        np.arange(len(ids)),
    )
    table, prefixes = identifier_table(terminology), id_prefixes(terminology)
    assert table.schema == {"key": pl.String, "concept": pl.Int32} and table["key"].is_unique().all()
    rows = dict(table.iter_rows())
    return lambda text: next((ids[rows[key]] for key in lookup_keys(text, prefixes) if key in rows), None)


SPELLINGS = {
    "HP:0002099": [
        "hp:0002099",
        " HP: 0002099 ",
        "HP_0002099",
        "HPO:HP:0002099",
        "0002099",
        "http://purl.obolibrary.org/obo/HP_0002099",
        "<https://identifiers.org/HP%3A0002099>",
        "HP:0002099::DISO",
    ],
    "MESH:D001249": [
        "D001249",
        "MSH:D001249",
        "mesh:d001249",
        "http://purl.bioontology.org/ontology/MESH/D001249",
        "https://identifiers.org/mesh/D001249",
        "http://id.nlm.nih.gov/mesh/2024/D001249",
    ],
    "NCIT:C28397": ["C28397", "NCI:C28397", "http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl#C28397"],
    "OMIM:600807": ["MIM:600807", "600807", "https://www.omim.org/entry/600807"],
    "SNOMEDCT_US:195967001": ["SNOMEDCT:195967001", "195967001", "http://snomed.info/id/195967001"],
    "C0004096": ["UMLS:C0004096", "c0004096", "UMLS/C0004096", "UMLS:C0004096:T047:DISO", "MedGen:C0004096"],
    "DO:DOID:2841": ["DOID:2841", "http://purl.obolibrary.org/obo/DOID_2841"],
}


@pytest.mark.parametrize("own", SPELLINGS)
def test_every_spelling_finds_an_own_id(own):
    resolve = resolver([own.replace("DO:", ""), "X:1"])
    assert {resolve(spelling) for spelling in [own, *SPELLINGS[own]]} == {own.replace("DO:", "")}


@pytest.mark.parametrize("xref", SPELLINGS)
def test_every_spelling_finds_a_cross_reference(xref):
    resolve = resolver(["X:1", "X:2"], [(xref, "X:2", True)])
    # Bare digits could be of any vocabulary, except that SNOMED CT's have a shape.
    spellings = [each for each in SPELLINGS[xref] if each not in ("0002099", "600807")]
    assert {resolve(spelling) for spelling in spellings} == {"X:2"}


def test_own_ids_beat_former_ids_which_beat_cross_references():
    aliases = [("x:1", "X:2", False), ("X:9", "X:1", True), ("X:9", "X:2", False)]
    resolve = resolver(["X:1", "X:2"], [*aliases, ("Y:1", "X:2", True), ("Y:1", "X:1", True)])
    assert [resolve(each) for each in ("X:1", "X:9", "Y:1")] == ["X:1", "X:2", "X:2"]


def test_a_bare_c_code_belongs_to_the_vocabulary_in_use():
    assert resolver(["MESH:C538288"], [("NCIT:C538288", "MESH:C538288", True)])("C538288") == "MESH:C538288"
    assert resolver(["NCIT:C1"], [("MESH:C538288", "NCIT:C1", True)])("C538288") is None


def test_an_equal_code_of_another_vocabulary_is_no_match():
    assert resolver(["OMIM:100100"])("NCBIGene:100100") is None
    assert resolver(["100100"])("NCBIGene:100100") is None
    assert resolver(["D001249"])("MESH:D001249") == "D001249"


@pytest.mark.parametrize(
    ("spellings", "prefixes", "expected"),
    [
        (["D000001", "msh:D000001"], ["MESH", "OMIM"], "MESH:D000001"),
        (["C538288", "MESH:C538288"], ["MESH", "OMIM"], "MESH:C538288"),
        (["600807", "MIM:600807"], ["MESH", "OMIM"], "OMIM:600807"),
        (["C0004096", "UMLS:C0004096:T047:DISO"], [""], "C0004096"),
        (["C0004096", "umls:c0004096"], ["HP"], "UMLS:C0004096"),
        (["ncbitaxon_9606", "9606"], ["NCBITaxon"], "NCBITaxon:9606"),
    ],
)
def test_ids_outside_the_vocabulary_get_one_spelling(spellings, prefixes, expected):
    assert {canonical(spelling, prefixes) for spelling in spellings} == {expected}


PIECES = ["a", "A", "ß", "1", "_", ":", "/", "#", " ", "MSH", "MESH", "MEDGEN", "C0004096", "http://"]
IDS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join).map(str.strip).filter(bool)


@settings(max_examples=150)
@given(st.lists(IDS, min_size=1, max_size=8, unique=True))
def test_any_own_id_finds_itself(ids):
    resolve = resolver(ids)
    assert [resolve(each) for each in ids] == ids


def test_looking_up_needs_no_polars():
    code = "import sys, rysann.vocabulary.identifiers; sys.exit('polars' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
