import logging
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ensemble import Ensemble, Library, annotate_stream, annotate_to_file
from ensemble.library.lenders import Lender, lenders_named, lenders_of
from rysann import Document, InputError
from rysann.formats import read_documents
from rysann.formats.writers import read_codes

SMOKING = "How many cigarettes do you smoke each day?"
KNOWN = [
    Document("smoke", SMOKING, concepts="X:6"),
    Document("asthma", "Asthma or fever", concepts="X:1|X:3"),
    Document("type", "Do you have type 1 diabetes?", concepts="X:4"),
    Document("knee", "Pain in the left knee", concepts="X:7|X:9"),
    Document("nothing", "Cough syrup lot", concepts=[]),
]
SETTINGS = [{}, {"merge": "majority"}, {"members": "rysann"}, {"threshold": 1.0}]


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_a_coded_question_gets_exactly_its_codes(vocabulary, settings):
    asked = [Document(f"new-{known.id}", known.text) for known in KNOWN]
    found = Ensemble(vocabulary, library=KNOWN, **settings).annotate(asked)
    expected = {(f"new-{known.id}", id, known.id, 1.0) for known in KNOWN for id in known.concepts}
    assert {(each.doc_id, each.concept_id, each.reused_from, each.score) for each in found} == expected
    assert {each.concept_id: each.text for each in found if each.doc_id == "new-asthma"} == {
        "X:1": "Asthma",
        "X:3": "",
    }


@given(
    st.sampled_from(["", "1. ", "12) ", "Q3: ", "(b) ", "2.1 ", "4a. ", "iv. ", "• ", "Question 7 - ", " "]),
    st.sampled_from([str.upper, str.lower, str.title]),
    st.sampled_from([" ", "  ", "\n", "\xa0"]),
    st.sampled_from(["", "?", " ?", ":", ".", "...", " *"]),
)
def test_case_spacing_numbering_and_end_punctuation_do_not_matter(coded, number, case, space, end):
    assert coded(number + case(space.join(["Asthma", "or", "fever"])) + end, KNOWN) == {"X:1", "X:3"}


@pytest.mark.parametrize(
    ("known", "asked"),
    [
        ("Type 1 diabetes", "Type 2 diabetes"),
        ("Left knee", "Right knee"),
        ("Fever", "No fever"),
        ("2.5 mg daily", "1.5 mg daily"),
        ("5 cigarettes a day", "10 cigarettes a day"),
        ("Age > 18", "Age < 18"),
        ("CD4+", "CD4-"),
        ("S. pneumoniae", "K. pneumoniae"),
        ("1 - 2 days", "2 days"),
        ("Stage II", "Stage III"),
    ],
)
def test_a_changed_number_side_or_negation_is_another_question(known, asked):
    library = Library([Document("q", known, concepts="X:1")])
    assert list(lenders_of(library, [Document("0", known), Document("1", asked)])) == [0]
    assert [row.score == 1 for row in library.similar([known, asked])] == [True, False]


def test_a_rewording_borrows_with_a_probability(vocabulary):
    (found,) = Ensemble(vocabulary, library=KNOWN).annotate("Number of cigarettes that you smoke per day")
    assert (found.concept_id, found.reused_from, found.votes[-1]) == ("X:6", "smoke", "library")
    assert 0.3 < found.score < 1


@pytest.mark.parametrize("form, id", [("Cardiology", "X:6"), ("Oncology", "X:1")])
def test_a_question_from_a_form_of_the_same_name_lends_more(vocabulary, form, id):
    known = [
        Document("Cardiology", SMOKING, concepts="X:6", form="Cardiology"),
        Document("Oncology", "How many cigarettes are smoked per day?", concepts="X:1", form="Oncology"),
    ]
    ensemble = Ensemble(vocabulary, library=known, threshold=0.01)

    def score(name):
        asked = Document("q", "Number of cigarettes that you smoke per day", form=name)
        return {each.concept_id: each.score for each in ensemble.annotate(asked)}[id]

    assert score(f"{form} follow-up") > score(({"Cardiology", "Oncology"} - {form}).pop())


def test_a_neighbour_does_not_lend_what_the_question_changed(coded):
    assert coded("Do you have type 2 diabetes?", KNOWN) == {"X:5"}
    assert "X:7" not in coded("Pain in the right knee", KNOWN)


@pytest.mark.parametrize(
    ("known", "asked"),
    [
        ("Does the patient have type 1 disease?", "3. Does the patient have type II disease?"),
        ("Is the left hand weak?", "Is the right hand weak?"),
        ("Do you feel worn out?", "Don't you feel worn out?"),
        ("First degree relatives affected", "Second degree relatives affected"),
    ],
)
def test_nothing_is_lent_across_a_changed_number_side_or_negation(coded, known, asked):
    library = [Document("q", known, concepts="X:1")]
    assert coded(asked, library) == coded(asked, None)


@pytest.mark.parametrize(
    ("known", "asked", "kept"),
    [
        ("Asthmatic bronchitis", "Asthma", "X:1"),
        ("Fever blisters", "Fever", "X:2"),
        ("Hip pain", "Knee pain", "X:9"),
    ],
)
def test_a_look_alike_does_not_remove_what_an_item_plainly_names(coded, known, asked, kept):
    assert kept in coded(asked, [Document("q", known, concepts="X:6")])


def test_a_look_alike_does_not_lend_its_subject(coded):
    library = [Document("q", "Does the child have a cough at night?", concepts="X:3")]
    assert coded("Does the child have a fever at night?", library) == {"X:2"}


@pytest.mark.parametrize("settings", SETTINGS[:3], ids=str)
def test_an_unrelated_question_is_coded_as_with_no_library(vocabulary, settings):
    alone = Ensemble(vocabulary, **settings).annotate([Document("w", "Body weight at the visit")])
    asked = [Document("s", SMOKING), Document("w", "Body weight at the visit")]
    found = Ensemble(vocabulary, library=KNOWN, **settings).annotate(asked)
    assert alone and [each[:10] for each in found[1:]] == [each[:10] for each in alone]
    assert not any(each.reused_from for each in found[1:])


def test_a_result_does_not_depend_on_its_batch_or_on_workers(vocabulary, table):
    ensemble = Ensemble(vocabulary, library=table("a.csv", *((d.text, "|".join(d.concepts)) for d in KNOWN)))
    texts = [SMOKING, "Cigarettes smoked each day", "Knee pain, left", "", "?", "Fever", "Asthma and fever"]
    asked = [Document(str(number), text) for number, text in enumerate(texts)]
    together = list(map(repr, ensemble.annotate(asked)))
    assert together == [repr(found) for document in asked for found in ensemble.annotate(document)]
    assert together == [repr(each) for _, found in annotate_stream(ensemble, asked, jobs=2) for each in found]


def test_the_later_path_wins_and_within_it_the_commonest_codes(coded, table, caplog):
    first = table("a.csv", ("Fever", "X:1"), ("fever?", "X:3"), ("1. Fever", "X:3"), ("Cough", "X:6"))
    second = table("b.csv", ("FEVER", "X:2|X:6"), ("Cough", ""))
    assert coded("Fever", first) == coded("Fever", [second, first]) == {"X:3"}
    assert coded("Fever", [first, second]) == {"X:2", "X:6"}
    assert coded("Cough", [first, second]) == {"X:6"}
    assert caplog.text.count("disagrees with itself on 1 question") == 4


def test_an_answer_choice_goes_with_its_question(coded):
    library = [
        Document("a", "Other", concepts="X:1", context="Lung disease"),
        Document("b", "Other", concepts="X:9", context="Joint complaints"),
    ]
    assert coded(Document("c", "other", context="2. Joint complaints:"), library) == {"X:9"}
    assert coded(Document("c", "other", context="Lung disease"), library) == {"X:1"}
    assert coded(Document("c", "other", context="Kinds of rash"), library) == set()


@pytest.mark.parametrize(("known", "asked"), [("A. fib", "V. fib"), ("(L) knee", "(R) knee")])
def test_an_initial_is_no_numbering_and_borrows_nothing(coded, known, asked):
    assert coded(asked, [Document("q", known, concepts="X:1")]) == coded(asked, None)


def test_a_follow_up_keeps_the_codes_of_its_own_subject(coded, table):
    library = table("a.csv", ("Do you have asthma?", "X:1"), ("Age at onset", "X:6"))
    for subject, reused in (("Do you have asthma?", True), ("Do you have a cough?", False)):
        form = table("form.csv", (subject, ""), ("Age at onset", ""))
        assert ("X:6" in coded(read_documents(form)[1], library)) == reused


def test_a_lender_names_its_file_and_wording(table):
    library = Library(table("a.csv", ("Do you wheeze?", "X:1"), ("Cough", "X:3")))
    wheeze = Lender("a.csv", "a1", "Do you wheeze?", "", frozenset({"X:1"}), True)
    assert lenders_of(library, [Document("1", "Fever"), Document("2", "do you wheeze")]) == {1: wheeze}
    assert lenders_named(library, ["a1", "unknown"]) == {"a1": wheeze}


def test_a_library_wins_over_a_models_labels(vocabulary, coded):
    model = Ensemble(vocabulary).fit([Document(text, text, concepts="X:1") for text in ("Wheeze", "Gasp")])
    library = [Document("q", "Wheeze", concepts="X:3")]
    assert [coded(text, library, model=model) for text in ("Wheeze", "Gasp")] == [{"X:3"}, {"X:1"}]


def test_machine_codes_in_a_form_are_not_reused_and_reused_ones_stay_unconfirmed(
    vocabulary, coded, table, caplog
):
    form = table("form.csv", ("Asthma or fever", ""))
    output = form.with_name("coded.csv")
    annotate_to_file(Ensemble(vocabulary, library=KNOWN), read_documents(form), output, source=form)
    assert "X:3" in output.read_text() and read_documents(output)[0].concepts is None
    assert coded("Asthma or fever", output) == coded("Asthma or fever", None)
    assert "unconfirmed ones are not reused" in caplog.text


def test_codes_of_another_vocabulary_are_reported_and_settle_nothing(coded, table, caplog):
    assert coded("Asthma", table("a.csv", ("Asthma", "Y:9"))) == {"X:1"}
    assert "lacks 1 code of the library, such as Y:9" in caplog.text


def test_the_index_is_cached_until_a_file_changes(coded, table, caplog, tmp_path, monkeypatch):
    caplog.set_level(logging.INFO, "rysann")
    monkeypatch.setenv("RYSANN_CACHE", str(tmp_path / ".cache"))
    table("a.csv", ("Wheezing", "X:1"))
    assert coded("Wheezing", tmp_path) == coded("Wheezing", tmp_path) == {"X:1"}
    assert caplog.text.count("Indexing the library") == 1
    table("a.csv", ("Wheezing", "X:3"))
    assert coded("Wheezing", tmp_path) == {"X:3"}
    for cached in tmp_path.rglob("*.library"):
        cached.write_bytes(cached.read_bytes()[:300])
    assert coded("Wheezing", tmp_path) == {"X:3"}


def test_a_missing_or_empty_library_is_a_mistake():
    with pytest.raises(InputError, match="no such file"):
        Library(Path("absent.csv"))
    with pytest.raises(InputError, match="holds no question"):
        Library([])


def test_only_an_input_is_noted_to_lack_answer_choices(tmp_path, caplog):
    (table := tmp_path / "coded.csv").write_text("question,concepts\nAny zorbling?,HP:0002099\n")
    with caplog.at_level("INFO", "rysann"):
        assert len(Library(table)) == len(read_codes(table)) == 1
        assert "answer choices" not in caplog.text
        read_documents(table, answers=True)
    assert "no column of answer choices" in caplog.text
