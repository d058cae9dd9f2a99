"""Pairing, alignment, id mapping and reports."""

import gzip
import json
import logging
import pickle
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ensemble.members.protocol import Member
from ensemble.tools import read_tool, read_tool_content, read_tools
from rysann.documents import Document
from rysann.errors import InputError
from rysann.formats import read_annotations
from rysann.vocabulary.vocabulary import Vocabulary

HEADER = "doc_id\tstart\tend\ttext\tconcept_id\tscore\tnegated\n"
TWO = [Document("a", "No rash"), Document("b", "A cough")]


def table(*rows):
    return HEADER + "".join("\t".join(map(str, row)) + "\n" for row in rows)


def load(documents, *rows, vocabulary=None):
    return read_tool_content(table(*rows), documents, vocabulary, "tool")


def mmi(doc_id, word, start, concept="C1"):
    return f'{doc_id}|MMI|0.46|N|{concept}|[sosy]|"N"-text-0-"{word}"-NN-0|text|{start}/{len(word)}||\n'


def places(tool, documents):
    return [(a.doc_id, a.start, a.end) for a in tool.annotate(documents)]


@pytest.mark.parametrize(
    ("text", "start", "end", "kind"),
    [
        ("β-blocker 🙂 asthma", 12, 18, None),
        ("β-blocker 🙂 asthma", 13, 19, "UTF-16"),
        ("β-blocker 🙂 asthma", 16, 22, "bytes"),
        ("β-blocker 🙂 asthma", 10, 16, "non-ASCII dropped"),
        ("Cough.\r\n\r\nasthma.", 10, 16, None),
        ("Cough.\r\n\r\nasthma.", 8, 14, "line endings"),
        ("Cough.\n\nasthma.", 10, 16, "line endings"),
        ("Cough.\r\nasthma\r\n", 7, 13, "line endings"),
        ("mild asthma", 6, 11, "1-based"),
        ("mild asthma now", 6, 12, "1-based"),
        ("ééé\n\n\n\n\nasthma", 16, 22, "bytes + line endings"),
        ("\n  asthma", 0, 6, "trimmed text"),
        ("asthma", 3, 9, "byte order mark"),
        ("a\tb\tc asthma", 9, 15, "byte order mark"),
        ("a\tb asthma", 6, 12, "Python quoting"),
        ("First record.\n\nThen asthma", 5, 11, "passage-relative"),
    ],
)
@pytest.mark.parametrize("said", ["asthma", "ASTHMA"])
def test_offsets_are_repaired(text, start, end, kind, said):
    documents = [Document("a", text)]
    tool = load(documents, ("a", start, end, said, "C1"))
    assert [(a.start, a.text) for a in tool.annotate(documents)] == [(text.index("asthma"), "asthma")]
    assert (tool.report.matched, tool.report.repaired) == ((0, {kind: 1}) if kind else (1, {}))


@given(
    gaps=st.lists(st.text(" \n🙂é—", min_size=1, max_size=5), min_size=1, max_size=12),
    unit=st.sampled_from([("utf-32-le", 4), ("utf-16-le", 2), ("utf-8", 1)]),
    endings=st.permutations(["\n", "\r\n", "\r\n"]),
    origin=st.sampled_from([(0, 0), (1, 0), (1, 1)]),
)
def test_any_mix_of_conventions_finds_its_way_back(gaps, unit, endings, origin):
    plain = "".join(f"{gap}w{number}x" for number, gap in enumerate(gaps))
    ours, theirs = (plain.replace("\n", ending) for ending in endings[:2])
    rows = [
        (
            "a",
            *(
                len(theirs[:at].encode(unit[0])) // unit[1] + by
                for at, by in zip(word.span(), origin, strict=True)
            ),
            word[0],
            "C1",
        )
        for word in re.finditer(r"w\d+x", theirs)
    ]
    documents = [Document("a", ours)]
    assert places(load(documents, *rows), documents) == [
        ("a", *w.span()) for w in re.finditer(r"w\d+x", ours)
    ]


def test_one_way_of_counting_holds_for_the_whole_document():
    documents = [Document("a", "🙂🙂🙂🙂 flu flu")]
    # At 9, the first "flu" in UTF-16 is the second in code points.
    tool = load(documents, ("a", 9, 12, "flu", "C1"), ("a", 13, 16, "flu", "C1"))
    assert places(tool, documents) == [("a", 5, 8), ("a", 9, 12)]


def test_spans_without_text_are_repaired_by_word_boundaries():
    documents = [Document("a", "🙂🙂 mild asthma")]
    assert [a.text for a in load(documents, ("a", 5, 9, "", "C1")).annotate(documents)] == ["mild"]


def test_a_copy_of_the_text_with_other_spacing():
    documents = [Document("a", "No     fever,\t\tand   a rash")]
    links = [{"start": 16, "end": 20, "value": [["C1", 1]]}]
    content = json.dumps({"text": "No fever, and a rash", "underscore_span": {"kb_ents": links}})
    tool = read_tool_content(content, documents, None, "tool")
    assert (places(tool, documents), tool.report.repaired) == ([("a", 23, 27)], {"spacing": 1})


def test_repeats_collapse_to_the_best_score_and_keep_negation():
    rows = [("a", 3, 7, "rash", "C1", score, flag) for score, flag in [(0.2, 0), (0.9, 1), (0.4, "")]]
    assert [(a.score, a.negated) for a in load(TWO, *rows).annotate(TWO)] == [(0.9, True)]


def test_an_unplaced_row_keeps_its_vote_and_everything_is_reported(caplog):
    rows = [
        ("a", 3, 7, "rash", "C1"),
        ("a", 0, 2, "No", "C2"),
        ("a", "", "", "", "C3"),
        ("b", 6, 2, "", "C4"),
        ("z", 0, 1, "x", "C5"),
    ]
    with caplog.at_level(logging.INFO, "rysann"):
        tool = load(TWO, *rows)
    assert places(tool, TWO) == [("a", 0, 2), ("a", 3, 7), ("a", None, None), ("b", None, None)]
    assert caplog.messages == [
        "tool: annotation table, 2 documents: 2 matched, 1 unplaced (in b), "
        "1 with no span, 1 for other documents"
    ]


def test_output_from_another_text_is_an_error():
    with pytest.raises(InputError, match="different text"):
        load(TWO, ("a", 0, 5, "Fever", "C1"), ("b", 2, 6, "itch", "C1"))
    documents = [Document("a", "rash " * 20), Document("b", "cough " * 20)]
    good = [("a", at, at + 4, "rash", "C1") for at in range(0, 100, 5)]
    with pytest.raises(InputError, match="0 of 5 spans fit; see document b"):
        load(documents, *good, *[("b", *row[1:]) for row in good[:5]])
    with pytest.raises(InputError, match="its copy of document a"):
        read_tool_content("a|t|No rash on the arms\na\t3\t7\trash\tDisease\tC1\n", TWO, None, "tool")


def test_one_document_pairs_with_one_record_only_if_the_text_agrees():
    assert places(load(TWO[:1], ("x", 3, 7, "rash", "C1")), TWO) == [("a", 3, 7)]
    with pytest.raises(InputError, match="different text"):
        load(TWO[1:], ("x", 3, 7, "rash", "C1"))
    with pytest.raises(InputError, match=r"its ids \(x\) match no document of the input \(a, b\)"):
        load(TWO, ("x", 3, 7, "rash", "C1"))
    with pytest.raises(InputError, match="match no document"):
        load(TWO[:1], ("x", "", "", "", "C1"))


@pytest.mark.parametrize("written", ["a", "A", "'a'", "a.txt", "/notes/a.txt", r"D:\notes\a.txt"])
def test_ids_as_tools_respell_them(written):
    assert places(read_tool_content(mmi(written, "rash", 3), TWO, None, "tool"), TWO) == [("a", 3, 7)]


def test_a_dotted_id_is_not_taken_for_a_file_name():
    tool = load(TWO, ("a", 3, 7, "rash", "C1"), ("b.2", 0, 1, "A", "C1"))
    assert (places(tool, TWO), tool.report.other_documents) == ([("a", 3, 7)], 1)


@pytest.mark.parametrize("shared_id", ["00000000.tx", "a"])
def test_files_that_share_an_id_are_two_documents(tmp_path, shared_id):
    (tmp_path / "a.mmi").write_text(mmi(shared_id, "rash", 3))
    (tmp_path / "b.txt.mmi").write_text(mmi(shared_id, "cough", 2))
    (tmp_path / "a.txt").write_text("No rash")
    (tmp_path / "c.mmi").touch()
    (tmp_path / "run.log").write_text("done")
    (tmp_path / ".DS_Store").write_bytes(b"\0\1")
    tool = read_tool(tmp_path, TWO, None)
    assert (places(tool, TWO), tool.report.skipped_files) == ([("a", 3, 7), ("b", 2, 7)], ["run.log"])


def test_a_folder_of_tools(tmp_path):
    (tmp_path / "zeta.tsv.gz").write_bytes(gzip.compress(table(("b", 2, 7, "cough", "C1")).encode()))
    (tmp_path / "lite.3").mkdir()
    (tmp_path / "lite.3" / "a.mmi").write_text(mmi("00000000.tx", "rash", 3))
    (tmp_path / "README.md").write_text("How these were made")
    tools = read_tools(tmp_path, TWO, None)
    assert {t.name: places(t, TWO) for t in tools} == {"lite.3": [("a", 3, 7)], "zeta": [("b", 2, 7)]}
    assert [tool.name for tool in read_tools({"mine": tmp_path / "lite.3"}, TWO, None)] == ["mine"]
    (tmp_path / "zeta.mmi").touch()
    with pytest.raises(InputError, match="same name"):
        read_tools(tmp_path, TWO, None)


def test_missing_and_empty(tmp_path):
    for reading in (read_tool, read_tools):
        with pytest.raises(InputError, match="No such file"):
            reading(tmp_path / "absent", TWO, None)
        with pytest.raises(InputError, match="holds no tool output"):
            reading(tmp_path, TWO, None)


def test_a_table_as_a_spreadsheet_saves_it(tmp_path):
    import openpyxl

    rows = [
        ["Results"],
        [],
        ["Doc ID", "Start", "End", "Text", "Concept ID", "Score"],
        ["a", 3, 7, "rash", "C1", 0.5],
    ]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    (tmp_path / "t.csv").write_text(
        "\r\n".join(";".join(map(str, r)) for r in rows).replace(".", ","), "utf-16"
    )
    for name in ("t.xlsx", "t.csv"):
        assert [a[:6] for a in read_tool(tmp_path / name, TWO, None).annotate(TWO)] == [
            ("a", 3, 7, "rash", "C1", 0.5)
        ]


@pytest.mark.parametrize("text", ["back\npain", "back\tpain", 'a "bad" back'])
def test_a_table_as_pandas_saves_it(tmp_path, text):
    import pandas

    row = {"doc_id": "a", "start": 0, "end": len(text), "text": text, "concept_id": "C1"}
    pandas.DataFrame([row]).to_csv(tmp_path / "t.tsv", sep="\t")
    documents = [Document("a", text)]
    found = read_tool(tmp_path / "t.tsv", documents, None).annotate(documents)
    assert [a[:5] for a in found + read_annotations(tmp_path / "t.tsv")] == [(*row.values(),)] * 2


def test_a_restricted_copy_goes_to_a_worker():
    tool = load(TWO, ("a", 3, 7, "rash", "C1"), ("b", 2, 7, "cough", "C2"))
    copy = pickle.loads(pickle.dumps(tool.restricted(TWO[1:])))
    assert isinstance(copy, Member)
    assert (copy.name, places(copy, TWO)) == ("tool", [("b", 2, 7)])


@pytest.fixture(scope="module")
def vocabulary(tmp_path_factory):
    path = tmp_path_factory.mktemp("vocabulary") / "signs.obo"
    path.write_text(
        "format-version: 1.2\n\n[Term]\nid: HP:0000001\nname: Rash\nalt_id: HP:0000009\nxref: UMLS:C0000001\n"
        "\n[Term]\nid: OMIM:123456\nname: Cough\n"
    )
    return Vocabulary.open(path)


def test_spellings_of_an_id_are_one_vote_and_unknown_ids_are_reported(vocabulary):
    ids = ["HP:0000001", "HP:0000009", "C0000001", "http://purl.obolibrary.org/obo/HP_0000001", "C7777777"]
    tool = load(TWO, *[("a", 3, 7, "rash", each) for each in ids], vocabulary=vocabulary)
    assert [a.concept_id for a in tool.annotate(TWO)] == ["HP:0000001"]
    assert "1 dropped as not in the vocabulary (C7777777)" in str(tool.report)
    with pytest.raises(InputError, match=r"none of its concept ids \(C7777777\)"):
        load(TWO, ("a", 3, 7, "rash", "C7777777"), vocabulary=vocabulary)


def test_a_second_id_stands_in_but_a_gene_number_does_not(vocabulary):
    oger = "a\tT\t3\t7\trash\tRash\tX0\t\tS1\tdemo\tC0000001\n"
    assert read_tool_content(oger, TWO, vocabulary, "tool").annotate(TWO)[0].concept_id == "HP:0000001"
    with pytest.raises(InputError, match="none of its concept ids"):
        read_tool_content("a|t|No rash\na\t3\t7\trash\tGene\t123456\n", TWO, vocabulary, "tool")
