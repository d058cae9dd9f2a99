import io
import zipfile

import openpyxl
import pytest

from rysann import InputError, Vocabulary
from rysann.vocabulary.index import PREFERRED, SYNONYM

NAMES = {"X:1": {"Sjögren syndrome": PREFERRED, "sicca": SYNONYM}, "X:2": {"name": PREFERRED}}


@pytest.mark.parametrize(
    "content",
    [
        "id,name\nX:1,Sjögren syndrome\nX:1,sicca\nX:2,name\n",
        "X:1\tSjögren syndrome\nX:1\tsicca\nX:2\tname\n",
        "Our terms\nX:1, Sjögren syndrome\nX:1, sicca\n\nX:2, name\n",
        "Our terms;;\r\n\r\nLabel ;Synonyms;CODE\r\nSjögren syndrome;sicca;X:1\r\n;;\r\nname;;X:2".encode(
            "cp1252"
        ),
        "ID\tName\tSynonyms\r\nX:1\tSjögren syndrome\tsicca\r\nX:2\tname\t\r\n".encode("utf-16"),
    ],
)
def test_plain_tables(read, save, content):
    assert read(save("terms.txt", content)).names == NAMES


def test_one_row(read, save):
    assert read(save("terms.csv", "X:1, zorblimab")).names == {"X:1": {"zorblimab": PREFERRED}}


def test_workbook(read, tmp_path):
    book = openpyxl.Workbook()
    for row in [("id", "name", "synonyms"), ("X:1", "Sjögren syndrome", "sicca"), ("X:2", "name")]:
        book.active.append(row)
    book.save(tmp_path / "terms.xlsx")
    assert read(tmp_path / "terms.xlsx").names == NAMES


def test_a_folder_of_tables(read, save):
    save("terms/README.txt", "These are our terms.")
    save("terms/a.csv", "X:1,Sjögren syndrome\nX:1,sicca\n")
    assert read(save("terms/b.csv", "X:2,name\n").parent).names == NAMES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("id,name\n", "no concept"),
        ("id,name\nX:1,a\nX:2,\n", "line 3: this row has no name"),
        ("X:1,pain\nX:2,pain, back\n", "line 2: expected an id and a name"),
        ("Kürzel,Begriff\nX:1,a\n", "no column 'id'; the columns are: Kürzel, Begriff"),
        ('<?xml version="1.0"?><terms/>', "not a vocabulary"),
    ],
)
def test_bad_tables(read, save, content, message):
    with pytest.raises(InputError, match=message):
        read(save("terms.csv", content))


MEDIC = """# Report created: Tue Jan 01 10:00:00 EDT 2030
# Fields:
# DiseaseName\tDiseaseID\tAltDiseaseIDs\tDefinition\tParentIDs\tSynonyms\tSlimMappings
#
Zorbosis\tMESH:D000001\tOMIM:100001|OMIM:100002\t"Zorbs" abound.\tMESH:C\tZorb Disease|ZD\tCancer|Skin disease
ZORBOSIS 2\tOMIM:100002\t\t\tMESH:D000001\t\t
"""


def test_medic(read, save):
    found = read(save("diseases.tsv", MEDIC))
    assert (found.title, found.release) == ("MEDIC", "Jan 01 2030")
    assert found.names["MESH:D000001"] == {"Zorbosis": PREFERRED, "Zorb Disease": SYNONYM, "ZD": SYNONYM}
    assert found.definitions == {"MESH:D000001": '"Zorbs" abound.'}
    assert found.types == {"MESH:D000001": "Cancer|Skin disease"}
    assert found.parents == {("OMIM:100002", "MESH:D000001")}
    assert found.former == {"OMIM:100001": "MESH:D000001"}


def test_medic_as_published(read, shared_data):
    found = read(shared_data / "vocabularies" / "medic.tsv.gz")
    assert len(found.names) == 11_865
    assert found.names["MESH:D001249"]["Asthma"] == PREFERRED


def ncit_row(code, parents, names, status="", types="Finding"):
    iri = f"<http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl#{code}>"
    return f'{code}\t{iri}\t{parents}\t{names}\t"A" definition.\t\t{status}\t{types}\tA subset\n'


def test_ncit_flat_file(read, save):
    archive = io.BytesIO()
    rows = [("C1", "", "Disorder"), ("C2", "C1", "Zorbosis|ZD", "", "Disease or Syndrome|Finding")]
    with zipfile.ZipFile(archive, "w") as packed:
        packed.writestr(
            "Thesaurus.txt", "".join(ncit_row(*row) for row in [*rows, ("C3", "", "Old", "Retired_Concept")])
        )
    path = save("Thesaurus.FLAT.zip", archive.getvalue())
    found = read(path)
    assert found.names == {
        "NCIT:C1": {"Disorder": PREFERRED},
        "NCIT:C2": {"Zorbosis": PREFERRED, "ZD": SYNONYM},
    }
    assert (found.parents, found.definitions["NCIT:C2"]) == ({("NCIT:C2", "NCIT:C1")}, '"A" definition.')
    assert list(read(path, types=["disease or syndrome"]).names) == ["NCIT:C2"]


def test_ncit_cut_short(read, save):
    with pytest.raises(InputError, match="line 2: expected an NCIt code"):
        read(save("Thesaurus.txt", ncit_row("C1", "", "Disorder") + ncit_row("C2", "C1", "Zorbosis")[:70]))


def test_ncit_saved_by_a_spreadsheet(read, save):
    with pytest.raises(InputError, match="line 1: .* tab-separated"):
        read(save("Thesaurus.csv", ncit_row("C1", "", "Disorder").replace("\t", ";")))


def test_names_get_single_spaces_and_composed_accents(read, save):
    content = 'X:1,"Sjo\u0308gren\u00a0\nsyndrome"\nX:1,Sjögren  syndrome\nX:1,sicca\nX:2,name\n'
    assert read(save("terms.csv", content)).names == NAMES


@pytest.mark.parametrize("header", ["id,name\n", ""])
@pytest.mark.parametrize("rounded", ["1.151E+15", '"1,151E+15"', "SNOMEDCT:1E+17", "115100011910210000"])
def test_ids_that_a_spreadsheet_rounded_are_refused(read, save, header, rounded):
    with pytest.raises(InputError, match="line [23]: a spreadsheet has rounded the id"):
        read(save("terms.csv", f"{header}195967001,Asthma\n{rounded},Rash\n"))


def test_codes_that_only_look_rounded_are_kept(read, save):
    assert set(read(save("terms.csv", "id,name\n1E50,Rash\n1151000119102100,Itch\n")).names) == {
        "1E50",
        "1151000119102100",
    }


@pytest.mark.parametrize(
    ("key", "id", "other"), [("1", "J45", "1"), ("1.0", "J45", "1.0"), ("OWN:1", "OWN:1", "J45")]
)
def test_a_count_of_rows_gives_way_to_the_codes(read, save, caplog, key, id, other):
    found = read(save("terms.csv", f"id,code,name\n{key},J45,Asthma\n"))
    assert (set(found.names), found.xrefs) == ({id}, {other: id})
    assert "the ids are read from the column" in caplog.text


@pytest.mark.parametrize("table", ["id,name\nX:1,Rash", "X:1,Rash", "id\tname\nX:1\tRash"])
def test_a_markdown_fence_is_no_row(read, save, table):
    assert set(read(save("terms.csv", f"```csv\n{table}\n```\n")).names) == {"X:1"}


@pytest.mark.parametrize("saved_in", ["cp1251", "utf-8", "utf-16"])
def test_the_encoding_applies_to_a_table_that_is_not_unicode(save, saved_in):
    path = save("terms.csv", "id,name\nX:1,Астма\n".encode(saved_in))
    assert Vocabulary.open(path, encoding="cp1251").concept("X:1").name == "Астма"


def test_a_sheet_is_chosen_if_it_holds_a_vocabulary(tmp_path):
    book = openpyxl.Workbook()
    sheets = {"Old": ["id", "name", "types"], "New": ["id", "name"], "Form": ["id", "question"]}
    for title, header in sheets.items():
        sheet = book.create_sheet(title)
        sheet.append(header)
        sheet.append(["X:1", title])
    book.save(path := tmp_path / "study.xlsx")
    names = [
        Vocabulary.open(path, sheet=sheet).concept("X:1").name for sheet in (None, "New", "Form", "None")
    ]
    assert names == ["Old", "New", "Old", "Old"]
