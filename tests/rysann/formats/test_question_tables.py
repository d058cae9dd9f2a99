import csv
import gzip
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.styles import Font

from rysann.documents import Document
from rysann.errors import InputError
from rysann.formats import Code, read_documents, write_form

HEADER = ["form", "item_id", "question", "concepts"]
ROWS = [
    ["Entry", "q1", "Ménière’s disease, or vertigo?", "HP:1|HP:2"],
    ["Entry", "7", '"Severe" pain;\nat rest', ""],
]
EXPECTED = [
    Document("q1", ROWS[0][2], "Entry", frozenset({"HP:1", "HP:2"})),
    Document("7", ROWS[1][2], "Entry"),
]
UNTIDY = [["Questions"], [], [" Form", "Item ID", "QUESTION ", "Concepts"], ROWS[0], [""] * 4, ROWS[1], []]


def saved(rows, separator=",", ending="\n"):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, lineterminator=ending).writerows(rows)
    return out.getvalue()


@pytest.fixture
def table(tmp_path):
    def make(content, name="form.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return make


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("separator", "name"), [(",", "a.csv"), (";", "a.csv"), ("\t", "a.tsv"), ("\t", "a.txt")]
)
@pytest.mark.parametrize("rows", [[HEADER, *ROWS], UNTIDY])
def test_saved_variants_read_alike_and_keep_their_form(table, encoding, separator, name, rows):
    path = table(saved(rows, separator, "\r\n").encode(encoding), name)
    assert read_documents(path) == EXPECTED
    write_form(path, path, {"7": [Code("HP:3", "Pain")]})
    assert read_documents(path) == EXPECTED
    after = list(csv.reader(io.StringIO(path.read_bytes().decode(encoding), newline=""), delimiter=separator))
    assert [row[:4] for row in after] == rows
    assert [*ROWS[1], "HP:3", "Pain"] in after


def test_gzip(table):
    assert read_documents(table(gzip.compress(saved(UNTIDY).encode()), "a.csv.gz")) == EXPECTED


def test_one_column_keeps_its_commas(table):
    path = table("Question\nAge, in years\nSex\n")
    expected = [Document("1", "Age, in years"), Document("2", "Sex")]
    assert read_documents(path) == expected
    write_form(path, path, {"1": [Code("X:1")]})
    assert read_documents(path) == expected


def test_stray_quotes_in_a_tsv_are_text(table):
    path = table('id\tquestion\na\t"No pain\nb\t"Mild" pain\nc\tOver 5" long\n', "a.tsv")
    assert [d.text for d in read_documents(path)] == ['"No pain', '"Mild" pain', 'Over 5" long']


def test_unclear_column_lists_the_columns_and_the_option(table):
    path = table("Export\n\naccession;wording\na;Fever\nb;Cough\n")
    with pytest.raises(InputError, match="line 3.*accession, wording.*--text-column"):
        read_documents(path)
    assert read_documents(path, text_column="Wording", id_column="accession")[1] == Document("b", "Cough")
    with pytest.raises(InputError, match="--label-column"):
        read_documents(path, text_column="wording", label_column="gold")


@pytest.mark.parametrize(
    ("row", "reason"),
    [("b,Age, in years", "3 cells"), ('b,"Age', "quote"), (",Age", "no id"), ("a,Other", "used twice")],
)
def test_a_bad_row_is_named_and_the_rest_go_on(table, row, reason):
    path = table(f"id,question\na,Fever\n{row}\nc,Cough\n")
    with pytest.raises(InputError, match=f"line 3: .*{reason}"):
        read_documents(path)
    skipped = []
    assert [d.id for d in read_documents(path, on_skip=skipped.append)] == ["a", "c"]
    assert len(skipped) == 1


def test_rows_without_a_question_are_reported(table, caplog):
    assert len(read_documents(table("id,question\na,\nb,Fever\n"))) == 1
    assert "line 2" in caplog.text


def test_names_stay_text_and_suggestions_are_never_labels(table):
    path = table("id,question\na,Fever\n")
    write_form(path, path, {"a": [Code("X:1", "=1+1")]})
    assert path.read_text() == "id,question,rysann_concepts,rysann_names\na,Fever,X:1,'=1+1\n"
    with pytest.raises(InputError, match="unconfirmed"):
        read_documents(path, label_column="rysann_concepts")


def test_workbook_keeps_everything_else(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes", "=1+1"])
    sheet = book.create_sheet("Items")
    for row in UNTIDY:
        sheet.append([7 if cell == "7" else cell for cell in row])
    sheet["C4"].font = Font(bold=True)
    source, out = tmp_path / "a.xlsx", tmp_path / "b.xlsx"
    book.save(source)
    assert read_documents(source) == EXPECTED
    write_form(source, out, {"q1": [Code("HP:3", "=SUM(1)")], "7": [Code("HP:4", confirmed=True)]})
    after = openpyxl.load_workbook(out)["Items"]
    assert (after["F4"].value, after["F4"].data_type, after["C4"].font.bold) == ("=SUM(1)", "s", True)
    assert [d.concepts for d in read_documents(out)] == [{"HP:1", "HP:2"}, {"HP:4"}]
    old, new = zipfile.ZipFile(source), zipfile.ZipFile(out)
    assert [name for name in old.namelist() if old.read(name) != new.read(name)] == [
        "xl/worksheets/sheet2.xml"
    ]


@given(
    st.lists(st.text('ab é,;\t"\n|', min_size=1).map(str.strip).filter(bool), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
)
def test_agrees_with_the_csv_module(tmp_path_factory, texts, separator):
    path = tmp_path_factory.mktemp("table") / "a.csv"
    path.write_bytes(saved([("question", "id"), *((t, n) for n, t in enumerate(texts))], separator).encode())
    assert [d.text for d in read_documents(path)] == texts


def test_a_pasted_question_reads_as_a_typed_one(tmp_path):
    (tmp_path / "form.csv").write_bytes('question\r\n"Chest\xa0pain\r\nat rest"\r\n'.encode())
    assert [document.text for document in read_documents(tmp_path / "form.csv")] == ["Chest pain\nat rest"]
