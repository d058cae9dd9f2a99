"""Real output of each tool, against the counts and first rows recorded with the samples."""

import csv

import pytest

from ensemble.tools import Source, read_tool, read_tools
from ensemble.tools.registry import readers
from rysann.documents import Document
from rysann.errors import InputError
from rysann.files import read_text
from rysann.formats import read_documents


@pytest.fixture
def samples(shared_data):
    return shared_data / "formats" / "annotators"


def records_in(path):
    source = Source(path)
    return list(next(reader for reader in readers() if reader.recognises(source)).read(source))


def mentions_in(path):
    return [mention for record in records_in(path) for mention in record.mentions]


def aligned(path, text_name=None):
    """Against the named text, or else the copy that the output holds."""
    if text_name:
        documents = [Document("d", read_text(path.with_name(text_name)))]
    else:
        documents = [Document(r.id or str(n), r.text) for n, r in enumerate(records_in(path))]
    tool = read_tool(path, documents, None)
    assert tool.report.unplaced == 0
    return tool.annotate(documents), tool.report


PANCREATITIS = ("C0001339", 0, 18, "Acute pancreatitis")
STEROIDS = ("1:::PRGE", 0, 23, "Inhaled corticosteroids")
BREAST = ("MESH:D001943", 15, 41, "Breast and Ovarian Cancers")
DISTRESS = ("file:/Users/olgagiraldo/Desktop/termsonlyOUT.owl#Distress", 41, 49, "Distress")
HEART_ATTACK = ("C0027051", 48, 60, "heart attack")
# file, text, rows with a concept, distinct pairs, the first in the file
EXPECTED = [
    ("metamap/excerpt_leukemia.json", "excerpt_leukemia.txt", 5, 4, ("C0023418", 0, 8, "Leukemia")),
    ("metamap/rebuilt_PMC1257590.xml", "PMC1257590.txt", 92, 41, ("C0520510", 0, 9, "Materials")),
    ("metamaplite/pancreatitis.mmi", "pancreatitis.crlf.txt", 88, 88, PANCREATITIS),
    ("metamaplite/pancreatitis.json", "pancreatitis.crlf.txt", 88, 88, PANCREATITIS),
    ("metamaplite/issue18_negated.mmi", "issue18_negated.txt", 1, 1, ("C5203670", 3, 11, "covid-19")),
    ("ctakes/p1_note-1.txt.xmi", "p1_note-1.txt", 10, 5, ("C0004057", 34, 41, "aspirin")),
    ("ctakes/knee.xcas.xml", None, 3, 3, ("Cui0002", 28, 32, "Knee")),
    ("ctakes/rest_note.json", "rest_note.txt", 19, 8, ("C0817096", 71, 76, "chest")),
    ("neji/asthma.a1", "asthma.txt", 4, 4, STEROIDS),
    ("neji/asthma.json", "asthma.txt", 4, 4, STEROIDS),
    ("neji/asthma.neji", "asthma.txt", 4, 4, STEROIDS),
    ("bioportal/excerpt_ptsd.json", "excerpt_ptsd.txt", 3, 3, DISTRESS),
    ("quickumls/own1.json", "own1.txt", 5, 5, HEART_ATTACK),
    ("quickumls/own1.repr.txt", "own1.txt", 5, 5, HEART_ATTACK),
    ("medcat/v1_kidney.json", "v1_kidney.txt", 2, 2, ("C0011900", 7, 16, "diagnosed")),
    ("medcat/v1_kidney.repr.txt", "v1_kidney.txt", 2, 2, ("C0011900", 7, 16, "diagnosed")),
    ("medcat/v1_multi.json", "v1_multi.txt", 1, 1, ("C0011847", 9, 17, "diabetic")),
    ("medcat/v1_service_bulk.json", None, 5, 5, ("C0030705", 4, 11, "patient")),
    ("medcat/v1_service_single.json", None, 3, 3, ("C0030705", 4, 11, "patient")),
    ("scispacy/own1.json", "own1.txt", 6, 6, ("C0004057", 17, 24, "aspirin")),
    ("pubtator/ncbi_dump.pubtator", None, 146, 146, ("MESH:D000013", 106, 124, "congenital anomaly")),
    ("bioc/discontinuous.xml", None, 9, 9, BREAST),
    ("bioc/discontinuous.json", None, 9, 9, BREAST),
    ("brat/discontinuous.ann", "discontinuous.txt", 9, 9, BREAST),
    ("oger/own1.tsv", "own1.txt", 8, 8, ("X0", 17, 24, "aspirin")),
    ("oger/own1.ann", "own1.txt", 8, 8, ("X0", 17, 24, "aspirin")),
    ("oger/own1.bioc.json", "own1.txt", 8, 8, ("X0", 17, 24, "aspirin")),
]


@pytest.mark.parametrize(("name", "text", "rows", "pairs", "first"), EXPECTED, ids=[e[0] for e in EXPECTED])
def test_counts_and_first_row(samples, name, text, rows, pairs, first):
    linked = [mention for mention in mentions_in(samples / name) if mention.concept_id]
    assert len(linked) == rows
    assert (linked[0].concept_id, linked[0].parts[0][0], linked[0].parts[-1][1]) == first[:3]
    annotations, _ = aligned(samples / name, text)
    assert len(annotations) == pairs
    assert first in [(a.concept_id, a.start, a.end, a.text) for a in annotations]


def test_metamap_mmi(samples):
    path = samples / "metamap/mmi_sample.mmi"
    mentions = mentions_in(path)
    # The first line's id has two stray digits before that of the next three, so four citations give five ids.
    assert [r.id for r in records_in(path)] == ["3124119710", "24119710", "5538822", "5099124", "23074497"]
    assert (len(mentions), sum(len(mention.parts) > 1 for mention in mentions)) == (10, 3)
    assert mentions[0][:3] == (((228, 234),), "isopod", "C0598806")
    assert mentions_in(samples / "metamap/aa_sample.mmi") == []


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("metamap/banner.mmi", 3),
        ("metamap/anaphylaxis.mmi", 14),
        ("metamaplite/issue4_nine_fields.mmi", 2),
        ("quickumls/issue22.repr.txt", 4),
        ("medcat/v2_printed.repr.txt", 2),
    ],
)
def test_samples_without_a_text(samples, name, count):
    assert len(mentions_in(samples / name)) == count


def test_negation(samples):
    def negated(name, text=None):
        return [(a.concept_id, a.start, a.end) for a in aligned(samples / name, text)[0] if a.negated]

    assert negated("metamap/rebuilt_PMC1257590.xml", "PMC1257590.txt") == [("C0332149", 2668, 2679)]
    assert len(negated("ctakes/knee.xcas.xml")) == 2
    assert ("C0817096", 71, 76) in negated("ctakes/rest_note.json", "rest_note.txt")
    assert negated("metamaplite/issue18_negated.mmi", "issue18_negated.txt") == [("C5203670", 3, 11)]


@pytest.mark.parametrize("suffix", ["mmi", "json"])
def test_metamaplite_line_endings_and_wrong_text(samples, suffix):
    path = samples / f"metamaplite/pancreatitis.{suffix}"
    as_run, report = aligned(path, "pancreatitis.crlf.txt")
    assert (report.matched, report.repaired) == (88, {})
    repaired, report = aligned(path, "pancreatitis.txt")
    assert (report.matched, report.repaired) == (18, {"line endings": 70})
    assert [a.text for a in repaired] == [a.text for a in as_run]
    assert len(mentions_in(path.with_stem("fever"))) == 458
    with pytest.raises(InputError, match="made from a different text"):
        aligned(path.with_stem("fever"), "fever.txt")


def test_mentions_without_a_concept_are_counted(samples):
    annotations, report = aligned(samples / "scispacy/own1.json")
    assert (len({a.start for a in annotations}), report.unlinked) == (5, 1)
    _, report = aligned(samples / "pubtator/ncbi_dump.pubtator")
    assert (report.documents, report.matched, report.unlinked) == (12, 146, 5)
    _, report = aligned(samples / "brat/tutorial.ann", "tutorial.txt")
    assert (report.matched, report.unlinked) == (1, 6)


def test_phenotagger(samples):
    _, report = aligned(samples / "pubtator/phenotagger.pubtator")
    assert (report.documents, report.matched) == (4, 49)
    path = samples / "bioc/phenotagger_passage_relative.xml"
    annotations, _ = aligned(path)
    assert (len(annotations), mentions_in(path)[0].parts[0][0], annotations[0].start) == (38, 344, 458)


def test_discontinuous_parts_and_oger_extras(samples):
    for name in ("bioc/discontinuous.xml", "brat/discontinuous.ann"):
        assert mentions_in(samples / name)[0].parts == ((15, 21), (34, 41))
    assert mentions_in(samples / "oger/own1.tsv")[0].other_ids == ("C0004057",)
    assert [a.start for a in aligned(samples / "oger/own1.tsv", "own1.txt")[0] if a.text == "fever"] == [39]


@pytest.mark.parametrize("name", ["forms/qa/train.csv", "literature/ncbi/dev.pubtator"])
def test_no_vote_of_a_benchmark_tool_is_lost(shared_data, name):
    documents = read_documents(shared_data / name)
    ids, folder = {document.id for document in documents}, (shared_data / name).with_name("tools")
    for tool in read_tools(folder, documents, None):
        path = next(folder.glob(f"{tool.name}.*"))
        separator = "|" if path.suffix == ".mmi" else "\t"
        rows = csv.reader(read_text(path).splitlines(), delimiter=separator, quoting=csv.QUOTE_NONE)
        written = {(row[0], row[4]) for row in rows if row[0] in ids}
        assert {(a.doc_id, a.concept_id) for a in tool.annotate(documents)} == written != set()
