import logging
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.notes import flags_given, marked_cases
from ensemble import Ensemble
from ensemble.runs.stream import annotate_stream
from ensemble.tools import read_tools
from rysann import Annotator, Document, InputError
from rysann.pipeline.chunks import LONGEST_WHOLE
from rysann.text.context.reader import ContextReader
from rysann.text.tokens import tokenize
from tests.rysann.text.test_negation import negated

GERMAN = "Kein Asthma, keine Allergien und kein Fieber in den letzten Wochen"


def context(found):
    return found.negated, found.experiencer, found.certainty, found.temporality


def test_the_model_labelled_cases():
    cases = marked_cases(Path(__file__).with_name("context_cases.txt"))
    assert len(cases) > 50
    assert [
        case._replace(flags=flags) for case, flags in zip(cases, flags_given(cases), strict=True)
    ] == cases


@pytest.mark.parametrize("make", [Annotator, Ensemble, lambda: Ensemble(members=["stems"])])
def test_every_annotator_fills_the_attributes(make):
    found = make().annotate("Mother had asthma. Possible pneumonia. Call if fever develops. No cough.")
    assert [context(each) for each in found] == [
        (False, "other", "certain", "recent"),
        (False, "patient", "possible", "recent"),
        (False, "patient", "certain", "hypothetical"),
        (True, "patient", "certain", "recent"),
    ]


def test_a_mapped_term_has_its_context():
    found = Ensemble().map(["Possible pneumonia", "No asthma", "Kein Asthma oder Fieber"])
    assert [context(each) for each in found] == [
        (False, "patient", "possible", "recent"),
        (True, "patient", "certain", "recent"),
        (None, "", "", ""),
    ]


def test_a_long_document_keeps_its_context_in_every_chunk():
    passage = "Mother had asthma.\n\nDenies:\n- nausea\n\n" + "The weather was pleasant all week. " * 50
    repeats = LONGEST_WHOLE // len(passage) + 1
    found = Annotator().annotate(passage * repeats)
    assert [context(each)[:2] for each in found] == [(False, "other"), (True, "patient")] * repeats


def test_a_denial_inside_a_name_denies_nothing():
    found = Annotator().annotate("Absent speech and headache")
    assert [(each.name, each.negated) for each in found] == [("Absent speech", False), ("Headache", False)]


@pytest.mark.parametrize(
    "text",
    [
        GERMAN,
        "Kein Asthma",
        "Le patient n'a pas d'asthma",
        "No hay asthma en el paciente",
        "无 asthma",
        "Нет asthma",
    ],
)
def test_other_languages_get_no_flags_and_one_warning(text, caplog):
    annotator = Annotator()
    with caplog.at_level(logging.WARNING, "rysann"):
        found = annotator.annotate([text, "No asthma"]) + annotator.annotate(text)
    assert [context(each)[:2] for each in found] == [(None, ""), (True, "patient"), (None, "")]
    assert caplog.text.count("not English") == 1


@pytest.mark.parametrize(
    "text", ["Café au lait spots, de novo", "Gilles de la Tourette", "DES, EST, αβ T cells"]
)
def test_borrowed_words_are_english(text):
    assert negated(text, [(0, 3)]) == [False]


def test_workers_leave_the_warning_to_their_parent(caplog):
    results = list(annotate_stream(Ensemble(members=["rysann"]), [GERMAN], jobs=2))
    assert [found.negated for _, annotations in results for found in annotations] == [None]
    assert caplog.text.count("not English") == 1


def test_users_add_triggers_and_overrule_ours(tmp_path):
    path = tmp_path / "triggers.txt"
    path.write_text("# Ours\n[other]\n{Donor|carer}\n\n[ignored]\nmother\n", "utf-8-sig")
    for triggers in (path, {"other forward": ["donor"], "ignored": "mother"}):
        found = Ensemble(triggers=triggers).annotate("Donor had asthma. Mother has a cough.")
        assert [each.experiencer for each in found] == ["other", "patient"]


@pytest.mark.parametrize(
    "text, message",
    [
        ("donor", "needs a title"),
        ("[denied]\nno", "a title has"),
        ("[other]\n{a|b", "braces"),
        ("[other]\n...", "words"),
    ],
)
def test_a_bad_list_is_explained(tmp_path, text, message):
    (tmp_path / "mine.txt").write_text(text)
    with pytest.raises(InputError, match=rf"mine.txt.*[12].*{message}"):
        Annotator(triggers=tmp_path / "mine.txt")


def test_what_ctakes_reports_is_kept(tmp_path):
    (tmp_path / "note.xmi").write_text(
        """<xmi:XMI xmlns:xmi="http://www.omg.org/XMI"><Sofa xmi:id="1" sofaString="asthma, cough"/>
        <Mention xmi:id="2" sofa="1" begin="0" end="6" ontologyConceptArr="4" polarity="1" uncertainty="1"
            historyOf="1" conditional="false" subject="family_member"/>
        <Mention xmi:id="3" sofa="1" begin="8" end="13" ontologyConceptArr="5" polarity="1" uncertainty="0"
            historyOf="0" conditional="true" subject="patient"/>
        <UmlsConcept xmi:id="4" codingScheme="HP" code="0002099"/>
        <UmlsConcept xmi:id="5" codingScheme="HP" code="0012735"/></xmi:XMI>"""
    )
    documents, ensemble = [Document("note", "asthma, cough")], Ensemble()
    tools = read_tools({"ctakes": tmp_path / "note.xmi"}, documents, ensemble.vocabulary)
    assert [context(each) for each in ensemble.with_tools(tools).annotate(documents)] == [
        (False, "other", "possible", "historical"),
        (False, "patient", "certain", "hypothetical"),
    ]


WORDS = "no|not|n't|rash|: none|:|was ruled out|but|.|(|)|(-)|(+)|\n|-|1|?|yes/|-free"
WORDS += "|family history|if|NO|🙂| | | "
texts = st.lists(st.sampled_from(WORDS.split("|")), max_size=12).map("".join)


def flags_everywhere(documents):
    places = [(number, at) for number, text in enumerate(documents) for at in range(len(text))]
    document, start = np.array(places, int).reshape(-1, 2).T
    return ContextReader().of_spans(tokenize(documents), document, start, start + 1).tolist()


@settings(max_examples=400, deadline=None, derandomize=True)
@given(st.lists(texts, max_size=4))
def test_a_batch_gives_what_its_documents_give_alone(documents):
    assert flags_everywhere(documents) == [flag for text in documents for flag in flags_everywhere([text])]


def test_a_scope_is_bounded_in_a_text_with_no_sentence_end():
    text = ("no " + "rash " * 100) * 4000
    assert negated(text, [(3, 7), (493, 497), (506, 510)]) == [True, False, True]
