import gzip

import pytest

from rysann.errors import InputError
from rysann.vocabulary.index import LOOSE, PREFERRED, SYNONYM

OBO = r"""format-version: 1.2
data-version: toy/releases/2030-01-01/toy.owl
ontology: toy

[Term]
id: T:1
name: disorder
namespace: finding

[Term]
id: T:2 ! a comment
name: Ménière \{type 1\} {source="x"} ! a comment
namespace: ear_disease
def: "A \"spinning\" feeling.\nIt passes!" [ref:1]
synonym: "ear vertigo" EXACT layperson []
synonym: "dizziness" BROAD []
synonym: "ear vertigo" RELATED []
synonym: "the "spins"" EXACT []
synonym: "giddiness" []
alt_id: T:20
xref: UMLS:C0000002 {source="x"}
is_a: T:1 ! disorder
is_a: ELSEWHERE:1
relationship: located_in T:3 ! ear

[Term]
id: T:3
name: ear

[Term]
id: T:4
name: late vertigo
is_a: T:20

[Term]
id: T:5
name: obsolete spins
is_obsolete: true
replaced_by: T:6

[Term]
id: T:6
is_obsolete: true
replaced_by: T:2

[Typedef]
id: located_in
name: located in
"""


def test_terms(read, save):
    found = read(save("toy.obo", OBO))
    assert (found.title, found.release, list(found.names)) == (
        "toy",
        "2030-01-01",
        ["T:1", "T:2", "T:3", "T:4"],
    )
    assert found.names["T:2"] == {
        "Ménière {type 1}": PREFERRED,
        "ear vertigo": SYNONYM,
        'the "spins"': SYNONYM,
        "dizziness": LOOSE,
        "giddiness": LOOSE,
    }
    assert found.definitions == {"T:2": 'A "spinning" feeling. It passes!'}
    assert (found.parents, found.related) == ({("T:2", "T:1"), ("T:4", "T:2")}, {("T:2", "T:3")})
    assert found.former == {"T:20": "T:2", "T:5": "T:2", "T:6": "T:2"}
    assert found.xrefs == {"UMLS:C0000002": "T:2"}


@pytest.mark.parametrize(
    "saved",
    [gzip.compress(OBO.encode()), OBO.replace("\n", "\r\n").encode("utf-8-sig"), OBO.encode("utf-16")],
    ids=["gzip", "windows", "utf-16"],
)
def test_content_decides_the_format(read, save, saved):
    assert read(save("unnamed.dat", saved)) == read(save("toy.obo", OBO))


def test_a_root_keeps_itself_and_its_descendants(read, save):
    found = read(save("toy.obo", OBO), roots=["t_20"])
    assert (list(found.names), found.parents, found.related) == (["T:2", "T:4"], {("T:4", "T:2")}, set())
    assert found.xrefs == {"UMLS:C0000002": "T:2"}


def test_namespaces_are_types(read, save):
    assert list(read(save("toy.obo", OBO), types=["Ear disease"]).names) == ["T:2"]


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        ({"roots": ["T:99"]}, "root T:99 is not in toy"),
        ({"types": ["drug"]}, "its types are ear_disease; finding"),
        ({"roots": ["T:3"], "types": ["finding"]}, "no concept under T:3"),
        ({"sabs": ["MSH"]}, "only UMLS, MedGen, RxNorm and OMOP"),
    ],
)
def test_a_filter_that_keeps_nothing_is_an_error(read, save, filters, message):
    with pytest.raises(InputError, match=message):
        read(save("toy.obo", OBO), **filters)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[Term]\nid: T:1\nname: a\n\n[Term]\nname: b\n", "line 5: a .Term. needs one id"),
        ('[Term]\nid: T:1\nname: a\nsynonym: "cut sh', "line 4: a synonym"),
        ("format-version: 1.2\n", "no concept"),
        (gzip.compress(OBO.encode())[:-20], "cut short"),
    ],
)
def test_bad_files(read, save, content, message):
    with pytest.raises(InputError, match=message):
        read(save("bad.obo", content))


def test_several_sources_share_concepts_and_relations(read, save):
    local = save("local.csv", "id,name,parents\nt_2,spinning ear,\nL:1,our vertigo,T:2\n")
    found = read(save("toy.obo", OBO), local, roots=["T:2"])
    assert (found.title, list(found.names)) == ("toy + local", ["L:1", "T:2", "T:4"])
    assert found.names["T:2"]["spinning ear"] == SYNONYM


def test_uberon_as_published(read, shared_data):
    found = read(shared_data / "vocabularies" / "uberon.obo.gz")
    assert len(found.names) == 14_074 - 994  # stanzas, less the obsolete ones
    assert found.names["UBERON:0000002"]["cervix"] == LOOSE
