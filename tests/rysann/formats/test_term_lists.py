"""Lists of terms, in which any word may be a term, even the name of a column."""

import pytest

from rysann import InputError
from rysann.formats import read_documents, stream_terms


@pytest.fixture
def terms(tmp_path):
    def terms(content, name="a.csv", **options):
        (tmp_path / name).write_text(content)
        return [term.text for term in stream_terms(tmp_path / name, **options)]

    return terms


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
@pytest.mark.parametrize(
    "words", ["Phone Text Letter", "Email Form Visit", "Preterm Term Late", "Yes No Yes"]
)
def test_no_row_of_a_bare_list_is_lost(terms, words, name):
    assert terms("\n".join(words.split()), name) == words.split()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'Sodium,\n"Asthma, severe",\n'),
        ("a.csv", 'Label\nSodium\n"Asthma, severe"\n'),
        ("a.csv", "Our list\n\nTerm\nSodium\nAsthma, severe\n"),
        ("a.txt", 'Sodium\n"Asthma, severe"\n'),
        ("a.txt", "term\tcount\nSodium\t3\nAsthma, severe\t4\n"),
        ("a.txt", "code\tdescription\nA1\tSodium\nA2\tAsthma, severe\n"),
    ],
)
def test_a_list_as_spreadsheets_save_it(terms, name, content):
    assert terms(content, name) == ["Sodium", "Asthma, severe"]


def test_columns_with_no_header_are_not_run_together(terms):
    with pytest.raises(InputError, match="--text-column"):
        terms("A1\tSodium\nA2\tPotassium\n", "a.txt")


def test_rows_that_are_taken_for_a_title_are_told(tmp_path, caplog):
    (tmp_path / "a.csv").write_text("Phone\nText\nLetter\n")
    assert [document.text for document in read_documents(tmp_path / "a.csv")] == ["Letter"]
    assert "the rows above 'Text' on line 2 are taken for a title" in caplog.text
