"""The same concepts give the same index, and so the same results, in whatever order their rows come."""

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


def built(folder, files, **filters):
    for name, text in files.items():
        (folder / name).write_text(text)
    return Vocabulary.build([folder / name for name in files], folder / "built.index", **filters)


def arrays_of(vocabulary):
    store = index_of(vocabulary).store
    names = store.header["arrays"].keys() - {"concept.position"}
    return {name: store.read(name, None, None).tobytes() for name in names}


@pytest.mark.parametrize("kind", [table, obo, ncit, mesh, umls, medgen])
@settings(max_examples=8)
@given(seed=st.integers(0, 1 << 32))
def test_any_order_of_rows(tmp_path_factory, kind, seed):
    shuffler = random.Random(seed + 1)
    plain, mixed = (
        built(tmp_path_factory.mktemp("order"), kind(random.Random(seed), mix))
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
