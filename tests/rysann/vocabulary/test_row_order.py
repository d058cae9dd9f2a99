"""The same concepts give the same index, and so the same results, in whatever order their rows come."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rysann import Annotator, Vocabulary
from rysann.vocabulary.vocabulary import concept_numbers, index_of, source_positions

# So few that concepts share them, and every kind of tie arises.
NAMES = ["cold", "Cold", "colds", "renal pain", "kidney pain", "pain, renal", "RP", "renal cyst", "cyst"]
NUMBERS = [1, 2, 9, 10, 11, 20, 100, 101]
TEXT = "Colds with renal pain (RP). Pain of the kidney, a cyst and a cold."


def some(draw, values):
    return draw.sample(values, draw.randint(1, 3))


def table(draw, mix):
    def row(number, name):
        facts = f"X:{draw.choice(NUMBERS)},type {draw.randrange(3)},Y:{draw.randrange(3)},{draw.random()}"
        return f'X:{number},"{name}",{facts}\n'

    def file(numbers):
        # A concept's first row states its preferred name.
        first = [row(number, draw.choice(NAMES)) for number in numbers]
        further = [row(number, name) for number in numbers for name in some(draw, NAMES)]
        return "id,name,parents,types,xrefs,definition\n" + mix(first) + mix(further)

    return {"a.csv": file(NUMBERS[:6]), "b.csv": file(NUMBERS[3:]).replace("X:", "x:")}


def obo(draw, mix):
    def term(number):
        lines = [f"name: {draw.choice(NAMES)}\n"] * (number != 9) + [f"xref: Y:{draw.randrange(3)}\n"]
        lines += [f'synonym: "{name}" {draw.choice(["EXACT", "BROAD"])} []\n' for name in some(draw, NAMES)]
        lines += [f"is_a: X:{other}\n" for other in some(draw, [*NUMBERS, 7])]
        return f"[Term]\nid: X:{number}\n{mix(lines)}\n"

    successors = mix([f"replaced_by: X:{number}\n" for number in some(draw, NUMBERS)])
    obsolete = f"[Term]\nid: X:7\nis_obsolete: true\n{successors}\n"
    return {"a.obo": mix([obsolete, *map(term, [*NUMBERS, 2])])}


def ncit_row(number, names, parents=(), status=""):
    parents = "|".join(f"C{parent}" for parent in parents)
    return f"C{number}\t<http://example.org/Thesaurus.owl#C{number}>\t{parents}\t{names}\t\t\t{status}\tFinding\n"


def ncit(draw, mix):
    rows = [
        ncit_row(number, "|".join(some(draw, NAMES)), some(draw, NUMBERS), "Obsolete_Concept" * (number == 9))
        for number in NUMBERS
    ]
    cuis = [f"C{number}|C000000{draw.randrange(3)}|{draw.choice(NAMES)}|cold|\n" for number in NUMBERS]
    return {"Thesaurus.txt": mix(rows), "map.dat": mix(cuis)}


def mesh(draw, mix):
    def record(number):
        terms = mix([f"<Term><String>{name}</String></Term>" for name in some(draw, NAMES)])
        places = (f"C01{'.1' * NUMBERS.index(number)}", f"F{number}")
        tree = mix([f"<TreeNumber>{place}</TreeNumber>" for place in places])
        return (
            f"<DescriptorRecord><DescriptorUI>D{number:06}</DescriptorUI>"
            f"<DescriptorName><String>{draw.choice(NAMES)}</String></DescriptorName>"
            f"<TreeNumberList>{tree}</TreeNumberList>"
            f"<ConceptList><Concept><TermList>{terms}</TermList></Concept></ConceptList></DescriptorRecord>"
        )

    return {"a.xml": f"<DescriptorRecordSet>{mix([*map(record, NUMBERS)])}</DescriptorRecordSet>"}


def rrf(draw, mix, shapes):
    def rows(shape):
        return [
            shape.format(
                number=number,
                cui=f"C{number:07}",
                other=f"C{draw.choice(NUMBERS):07}",
                name=name,
                status=draw.choice("PS"),
                kind=draw.choice(["MH", "ET"]),
                relation=draw.choice(["PAR", "RO", "SY"]),
                code=draw.randrange(4),
            )
            + "\n"
            for number in NUMBERS
            for name in some(draw, NAMES)
        ]

    return {f"{name}.RRF": mix(rows(shape)) for name, shape in shapes.items()}


def umls(draw, mix):
    shapes = {
        "MRCONSO": "{cui}|ENG|{status}|L1|PF|S1|Y|A1||||MSH|{kind}|D00000{code}|{name}|0|N||",
        "MRREL": "{cui}|||{relation}|{other}||||||MSH||||N||",
        "MRSTY": "{cui}|T00{code}||Type {code}|||",
        "MRDEF": "{cui}||||MSH|A {name}.|N||",
        "MRCUI": "C900000{code}||{relation}|||{cui}||",
    }
    return rrf(draw, mix, shapes)


def medgen(draw, mix):
    shapes = {
        "MGCONSO": "{cui}|{status}|PF|Y|A1||||MSH|{kind}|D00000{code}|{name}|N|",
        "NAMES": "{cui}|{name}|MSH|N|",
        "MGREL": "{cui}|||{relation}|{other}||||MSH||N|",
        "MERGED": "C900000{code}|{cui}|",
    }
    return rrf(draw, mix, shapes)


def headed(header, mix, rows, separator="\t"):
    return header.replace(" ", separator) + "\n" + mix([separator.join(map(str, row)) + "\n" for row in rows])


def snomed(draw, mix):
    def versions(*columns):
        # Dates repeat, as they do where two modules have the component.
        return [
            (id, draw.choice([20020131, 20100131]), int(draw.random() < 0.9), 1, *map(draw.choice, columns))
            for id in [*range(40), *range(20)]
        ]

    start, kinds = "id effectiveTime active moduleId", [900000000000003001, 900000000000013009]
    names = [*NAMES, "cold (finding)", "cyst (disorder)"]
    member = f"{start} refsetId referencedComponentId"
    return {
        "a.txt": headed(f"{start} definitionStatusId", mix, versions([1])),
        "b.txt": headed(
            f"{start} conceptId languageCode typeId term", mix, versions(NUMBERS, ["en"], kinds, names)
        ),
        "c.txt": headed(
            f"{start} sourceId destinationId typeId", mix, versions(NUMBERS, NUMBERS, [116680003, 1])
        ),
        "d.txt": headed(
            f"{member} acceptabilityId", mix, versions([1, 2], range(40), [900000000000548007, 1])
        ),
        "e.txt": headed(f"{member} targetComponentId", mix, versions([900000000000527005], NUMBERS, NUMBERS)),
    }


def omop(draw, mix):
    concepts = [(n, draw.choice(NAMES), "SNOMED", draw.randrange(3), "S" * (n < 20)) for n in NUMBERS]
    kinds = ["Maps to", "Is a", "Concept replaced by"]
    relationships = [(n, other, draw.choice(kinds)) for n in NUMBERS for other in some(draw, NUMBERS)]
    return {
        "a.csv": headed("concept_id concept_name vocabulary_id concept_code standard_concept", mix, concepts),
        "b.csv": headed("concept_id_1 concept_id_2 relationship_id", mix, relationships),
        "c.csv": headed("concept_id concept_synonym_name", mix, [(n, draw.choice(NAMES)) for n in NUMBERS]),
    }


def loinc(draw, mix):
    terms = [
        (
            f"{n}-1",
            *draw.choices(NAMES, k=2),
            ";".join(some(draw, NAMES)),
            draw.randrange(3),
            "DEPRECATED" * (n == 9),
        )
        for n in NUMBERS
    ]
    answers = [(f"LL{n}-1", f"LA{draw.randrange(3)}-1", draw.choice(NAMES)) for n in NUMBERS]
    return {
        "a.csv": headed(
            "LOINC_NUM LONG_COMMON_NAME COMPONENT RELATEDNAMES2 COMMON_TEST_RANK STATUS", mix, terms
        ),
        "b.csv": headed("LOINC MAP_TO", mix, [("9-1", f"{n}-1") for n in some(draw, NUMBERS)]),
        "c.csv": headed("AnswerListId AnswerStringId DisplayText", mix, answers),
    }


def rxnorm(draw, mix):
    shapes = {
        "RXNCONSO": "{number}|ENG||||||1||||RXNORM|{kind}|1|{name}||N||",
        "RXNREL": "{number}||CUI|RB|{code}||CUI|isa|||RXNORM||||||",
        "RXNCUI": "90{code}|||2|{number}|",
    }
    return rrf(draw, mix, shapes)


def icd10cm(draw, mix):
    return {
        "a.txt": mix([f"00001 A0{n:<5} 1 {draw.choice(NAMES):60} {draw.choice(NAMES)}\n" for n in NUMBERS])
    }


def listed(mix, items):
    return json.loads(f"[{mix([json.dumps(item) + ',' for item in items])[:-1]}]")


def fhir(draw, mix):
    concepts = [
        {
            "code": f"c{number}",
            "designation": listed(mix, [{"value": name} for name in some(draw, NAMES)]),
            "property": listed(mix, [{"code": "parent", "valueCode": f"c{n}"} for n in some(draw, NUMBERS)]),
        }
        for number in NUMBERS
    ]
    return {
        "a.json": json.dumps({"resourceType": "CodeSystem", "url": "urn:a", "concept": listed(mix, concepts)})
    }


def owl(draw, mix):
    triples = [f"x:X_{number} a <http://www.w3.org/2002/07/owl#Class> .\n" for number in NUMBERS]
    for number in NUMBERS:
        for said in ("label", "hasExactSynonym", "definition"):
            triples += [f'x:X_{number} x:{said} "{name}" .\n' for name in some(draw, NAMES)]
        triples += [f"x:X_{number} x:subClassOf x:X_{other} .\n" for other in some(draw, NUMBERS)]
    return {"a.ttl": "@prefix x: <http://example.org/> .\n" + mix(triples)}


def obo_graph(draw, mix):
    nodes = [{"id": f"X_{number}", "lbl": name} for number in NUMBERS for name in some(draw, NAMES)]
    edges = [
        {"sub": f"X_{n}", "pred": "is_a", "obj": f"X_{other}"}
        for n in NUMBERS
        for other in some(draw, NUMBERS)
    ]
    return {"a.json": json.dumps({"graphs": [{"nodes": listed(mix, nodes), "edges": listed(mix, edges)}]})}


def built(folder, files, **filters):
    for name, text in files.items():
        (folder / name).write_text(text)
    return Vocabulary.build([folder / name for name in files], folder / "built.index", **filters)


def arrays_of(vocabulary):
    store = index_of(vocabulary).store
    names = store.header["arrays"].keys() - {"concept.position"}
    return {name: store.read(name, None, None).tobytes() for name in names}


@pytest.mark.parametrize(
    "kind", [table, obo, ncit, mesh, umls, medgen, snomed, omop, loinc, rxnorm, icd10cm, fhir, owl, obo_graph]
)
@settings(max_examples=6)
@given(seed=st.integers(0, 1 << 32))
def test_any_order_of_rows(tmp_path_factory, kind, seed):
    filters = {"prefer": ["b.csv"]} if kind is table and seed % 2 else {}
    shuffler = random.Random(seed + 1)
    plain, mixed = (
        built(tmp_path_factory.mktemp("order"), kind(random.Random(seed), mix), **filters)
        for mix in ("".join, lambda rows: "".join(shuffler.sample(rows, len(rows))))
    )
    assert arrays_of(plain) == arrays_of(mixed)
    annotations = list(Annotator(plain).annotate(TEXT))
    assert annotations and annotations == list(Annotator(mixed).annotate(TEXT))


def test_numbers_in_ids_count_as_numbers(tmp_path):
    ids = ["A:9", "A:010", "A:10", "A:10.2", "A:10.11", "A:100", "B:1"]
    vocabulary = built(
        tmp_path, {"a.csv": "id,name\n" + "".join(f"{each},cold\n" for each in sorted(ids)[::-1])}
    )
    assert [concept.id for concept in vocabulary.lookup("cold")] == ids


def positions(vocabulary, *ids):
    index = index_of(vocabulary)
    return source_positions(index, concept_numbers(index, ids)).tolist()


def test_positions_count_obsolete_rows_but_not_retired_or_filtered_ones(tmp_path):
    rows = [
        ncit_row(1, "finding"),
        ncit_row(10, "chill", [1], "Obsolete_Concept"),
        ncit_row(100, "cold", [10]),
        ncit_row(11, "ague", [1], "Retired_Concept"),
        ncit_row(12, "drug"),
        ncit_row(2, "cyst", [1]),
    ]
    files = {"Thesaurus.txt": "".join(rows)}
    whole = built(tmp_path, files)
    assert len(whole) == 4 and not whole.lookup("chill")
    assert positions(whole, "C1", "C100", "C12", "C2") == [0, 2 / 5, 3 / 5, 4 / 5]
    assert positions(built(tmp_path, files, roots=["C1"]), "C1", "C100", "C2") == [0, 2 / 4, 3 / 4]
    joined = built(tmp_path, files | {"own.csv": "id,name\nA:1,sore\nNCIT:C10,shiver\n"})
    assert positions(joined, "C10", "A:1") == [1 / 6, 5 / 6]


def test_positions_in_a_released_index_are_its_rows():
    index = index_of(Vocabulary.open(Path(__file__).parent / "stored" / "format-1.index"))
    count = index.header["concepts"]
    assert source_positions(index, np.array([0, count - 1])).tolist() == [0, (count - 1) / count]
