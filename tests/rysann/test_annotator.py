"""The default preset, as a user sees it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rysann import Annotator, Document, InputError

NAMES = [
    "Back pain",
    "Atrial fibrillation",
    "Atrial flutter|AF",
    "Myocardial infarction|heart attack",
    "Carcinoma",
    "In situ carcinoma",
    "Chronic kidney disease",
    "Kidney disease",
    "Kidney",
    "Diabetes mellitus, type 2",
    "Lymphoma, Non-Hodgkin",
    "Beta thalassemia",
    "α-synuclein",
    "Sjögren's syndrome",
    "Spinal stenosis",
    "Neuropathy",
    "Nevus",
    "Flat foot",
    "Anemia",
    "Diarrhea",
    "Tumor",
    "Postoperative bleeding",
    "Asthma (disorder)",
    "Spinocerebellar ataxia 1|SCA1",
    "Mitochondrial encephalopathy with lactic acidosis and stroke-like episodes",
    "Abnormality of the brainstem",
    "Dysplastic patella",
    "Mitochondrial disorder",
    "Hepatitis",
    "Nausea",
    "Vomiting",
    "Influenza",
    "Seizure",
]


@pytest.fixture(scope="module")
def vocabulary(vocabulary_of):
    return vocabulary_of(*NAMES)


def links(vocabulary, text, **settings):
    return [(found.text, found.name) for found in Annotator(vocabulary, **settings).annotate(text)]


def test_an_annotation_says_what_matched_and_how_surely(vocabulary_of):
    vocabulary = vocabulary_of({"name": "Myocardial infarction|heart attack", "types": "T047"})
    [found] = Annotator(vocabulary).annotate(Document("q7", "Prior heart attack?"))
    assert found[:5] == ("q7", 6, 18, "heart attack", "X:1")
    assert (found.name, found.matched_name, found.types) == (
        "Myocardial infarction",
        "heart attack",
        ("T047",),
    )
    assert (found.negated, found.runners_up, found.votes) == (False, (), ("rysann",))
    assert found.support > 0
    assert 0 < found.score == pytest.approx(1 - found.uncertainty)


def test_a_short_question_scores_as_well_as_a_long_one(vocabulary):
    short, long = Annotator(vocabulary).annotate(
        [
            "Any myocardial infarction?",
            "Has a doctor ever told you that you have had a myocardial infarction?",
        ]
    )
    assert short.score == pytest.approx(long.score, abs=0.05)


@pytest.mark.parametrize(
    ("phrase", "name"),
    [
        ("carcinomas", "Carcinoma"),
        ("neuropathies", "Neuropathy"),
        ("spinal stenoses", "Spinal stenosis"),
        ("nevi", "Nevus"),
        ("flat feet", "Flat foot"),
        ("type 2 diabetes mellitus", "Diabetes mellitus, type 2"),
        ("type II diabetes mellitus", "Diabetes mellitus, type 2"),
        ("non-Hodgkin's lymphoma", "Lymphoma, Non-Hodgkin"),
        ("non Hodgkin lymphoma", "Lymphoma, Non-Hodgkin"),
        ("back‑pain", "Back pain"),
        ("back\npain", "Back pain"),
        ("post-operative bleeding", "Postoperative bleeding"),
        ("β-thalassemia", "Beta thalassemia"),
        ("alpha synuclein", "α-synuclein"),
        ("Sjogren syndrome", "Sjögren's syndrome"),
        ("Sjo\u0308gren’s syndrome", "Sjögren's syndrome"),
        ("anaemia", "Anemia"),
        ("diarrhoea", "Diarrhea"),
        ("tumours", "Tumor"),
        ("asthma", "Asthma (disorder)"),
        ("SCA-1", "Spinocerebellar ataxia 1"),
        ("mitochondrial encephalopathy with lactic acidosis and stroke like episodes", NAMES[24]),
        ("brainstem abnormalities", "Abnormality of the brainstem"),
        ("patellar dysplasia", "Dysplastic patella"),
        ("pain in the back", "Back pain"),
    ],
)
def test_variants_of_a_name(vocabulary, phrase, name):
    assert links(vocabulary, f"She has {phrase} again.") == [(phrase, name)]


@pytest.mark.parametrize(
    "text",
    [
        "Lie on your back. Pain may follow.",
        "Lie on your back, pain may follow.",
        "back\n\npain",
        "SCA17",
        "hepatic",
        "a disorder of mitochondrial transport",
        "pain or back",
        "",
        " \n?",
    ],
)
def test_near_misses(vocabulary, text):
    assert links(vocabulary, text) == []


def test_no_match_joins_two_documents(vocabulary):
    assert links(vocabulary, ["back", "pain", "pain in", "the back"]) == []


def test_a_name_as_spelled_outscores_a_rewording(vocabulary):
    spelled, reworded = Annotator(vocabulary).annotate(["dysplastic patella", "patellar dysplasia"])
    assert spelled.score > reworded.score


def test_a_rewording_gives_way_to_names_that_cover_it(vocabulary_of):
    vocabulary = vocabulary_of("Cancer diagnosis", "Cancer", "Diagnosis")
    assert links(vocabulary, "diagnosis of cancer") == [("diagnosis", "Diagnosis"), ("cancer", "Cancer")]


def test_only_whole_words_match(vocabulary_of):
    assert links(vocabulary_of("zorblimab"), "zorblimab and zorbling") == [("zorblimab", "zorblimab")]


def test_acronyms_need_their_capitals(vocabulary_of):
    found = Annotator(vocabulary_of("WAS", "ALL", "IN")).annotate("It was all in remission. ALL relapsed.")
    assert [(item.start, item.text) for item in found] == [(25, "ALL")]


def test_a_sentence_in_capitals_holds_no_acronyms_that_are_function_words(vocabulary_of):
    vocabulary = vocabulary_of("Wiskott-Aldrich syndrome|WAS", "Remission", "Thumb hypoplasia")
    assert links(vocabulary, "THE PATIENT WAS IN REMISSION") == [("REMISSION", "Remission")]
    assert links(vocabulary, "HYPOPLASIA OF THE THUMB") == [("HYPOPLASIA OF THE THUMB", "Thumb hypoplasia")]


def test_a_name_may_start_with_a_stop_word(vocabulary):
    assert links(vocabulary, "In situ carcinoma was seen in two.") == [("In situ carcinoma",) * 2]


@pytest.mark.parametrize(
    ("text", "start"),
    [("Back Pain.", 0), ("back pain.", 0), ("BACK PAIN.", 0), ("“back pain”", 1), ("β 🙂\r\nback pain", 5)],
)
def test_case_and_quotes_leave_concept_and_offsets_alone(vocabulary, text, start):
    [found] = Annotator(vocabulary).annotate(text)
    assert (found.start, found.end, found.concept_id) == (start, start + 9, "X:1")


def test_a_concept_with_two_types_passes_a_filter_on_either(vocabulary_of):
    rows = ({"name": "aspirin", "types": "T109|T121"}, {"name": "headache", "types": "T184"})
    [found] = Annotator(vocabulary_of(*rows, types=["T121"])).annotate("aspirin for headache")
    assert (found.text, found.types) == ("aspirin", ("T109", "T121"))


def test_parts_of_a_name_are_reported_only_on_request(vocabulary):
    text = "chronic kidney disease"
    assert links(vocabulary, text) == [(text, "Chronic kidney disease")]
    assert [span for span, _ in links(vocabulary, text, nested=True)] == [text, "kidney", "kidney disease"]


@pytest.mark.parametrize(
    ("text", "negated"),
    [
        ("She is negative for influenza.", [True]),
        ("Plan: no further seizures.", [True]),
        ("Nausea: none", [True]),
        ("No nausea. Vomiting since Monday.", [True, False]),
    ],
)
def test_negation(vocabulary, text, negated):
    assert [found.negated for found in Annotator(vocabulary).annotate(text)] == negated


class TestDisambiguation:
    @pytest.fixture
    def annotator(self, vocabulary_of):
        rows = (
            {"name": "Multiple sclerosis|MS", "parents": "X:3"},
            {"name": "Mitral stenosis|MS", "parents": "X:4"},
            "Demyelinating brain disorder",
            "Heart valve defect",
            {"name": "Common cold|cold"},
            {"name": "Cold|low temperature"},
        )
        return Annotator(vocabulary_of(*rows))

    @pytest.mark.parametrize(
        ("text", "winner", "loser"),
        [
            ("MS with lesions of the brain", "Multiple sclerosis", "Mitral stenosis"),
            ("MS with a narrow valve", "Mitral stenosis", "Multiple sclerosis"),
            (
                "MS is suspected. " + "We wait. " * 50 + "It is mitral stenosis.",
                "Mitral stenosis",
                "Multiple sclerosis",
            ),
        ],
    )
    def test_context_picks_the_meaning(self, annotator, text, winner, loser):
        found = annotator.annotate(text)[0]
        [other] = found.runners_up
        assert (found.name, other.name) == (winner, loser)
        assert other.support < found.support
        assert other.uncertainty > found.uncertainty

    def test_without_context_the_preferred_name_wins(self, annotator):
        assert [found.name for found in annotator.annotate("cold")] == ["Cold"]


class TestAbbreviations:
    def test_a_definition_overrides_the_vocabulary(self, vocabulary):
        assert links(vocabulary, "Atrial fibrillation (AF). AF recurred.") == [
            (text, "Atrial fibrillation") for text in ("Atrial fibrillation", "AF", "AF")
        ]

    def test_a_definition_holds_only_in_its_document(self, vocabulary):
        assert links(vocabulary, ["Atrial fibrillation (AF).", "AF recurred."])[-1] == (
            "AF",
            "Atrial flutter",
        )

    def test_a_short_form_defined_as_something_unknown_is_not_linked(self, vocabulary):
        assert links(vocabulary, "We drew amniotic fluid (AF). The AF was clear.") == []

    def test_a_short_form_may_be_plural_but_keeps_its_capitals(self, vocabulary):
        found = links(vocabulary, "Myocardial infarction (MI): two MIs, 3 mi apart.")
        assert [text for text, _ in found] == ["Myocardial infarction", "MI", "MIs"]

    def test_a_bracket_that_abbreviates_nothing_is_ignored(self, vocabulary):
        assert links(vocabulary, "Back pain (USA). USA.") == [("Back pain", "Back pain")]

    def test_a_list_resolves_short_forms(self, vocabulary):
        listed = {"c/o": "complains of", "n/v": "nausea and vomiting"}
        found = Annotator(vocabulary, abbreviations=listed).annotate("c/o n/v")
        assert [(item.start, item.end, item.name) for item in found] == [(4, 7, "Nausea"), (4, 7, "Vomiting")]

    def test_a_definition_overrides_the_list(self, vocabulary):
        found = links(
            vocabulary, ["Back pain (BP). BP.", "BP"], abbreviations={"BP": "postoperative bleeding"}
        )
        assert found[-2:] == [("BP", "Back pain"), ("BP", "Postoperative bleeding")]

    def test_the_paper_preset_refuses_a_list(self, vocabulary):
        with pytest.raises(InputError, match="does not resolve abbreviations"):
            Annotator(vocabulary, preset="paper", abbreviations={"n/v": "nausea"})


PIECES = [
    *(name.partition("|")[0] for name in NAMES),
    *("back", "pain", "of the", "no", "denies", "AF", "(AF)", "n/v", "brainstem", "abnormal", "β", "🙂", "İ"),
]
GAPS = [" ", " ", " ", "", "-", ", ", ". ", ": ", "\n", "\r\n\r\n", "\0", "(", ")"]
texts = st.lists(
    st.tuples(st.sampled_from(PIECES) | st.text(max_size=3), st.sampled_from(GAPS)).map("".join), max_size=12
).map("".join)
settings = st.sampled_from(
    [{}, {"nested": True}, {"preset": "paper"}, {"abbreviations": {"n/v": "nausea and vomiting"}}]
)


@given(texts, settings)
def test_offsets_point_at_the_text_in_order(vocabulary, text, settings):
    found = Annotator(vocabulary, **settings).annotate(text)
    assert all(item.text and text[item.start : item.end] == item.text for item in found)
    assert all(0 < item.score <= 1 for item in found)
    spans = [(item.start, item.end) for item in found]
    assert spans == sorted(spans)
    if not settings.get("nested"):
        assert all(a == b or a[1] <= b[0] for a, b in zip(spans, spans[1:], strict=False))


@given(st.lists(texts, max_size=5), settings)
def test_a_document_gets_the_same_annotations_in_any_batch(vocabulary, batch, settings):
    annotator = Annotator(vocabulary, **settings)
    documents = [Document(str(number), text) for number, text in enumerate(batch)]
    assert annotator.annotate(documents) == [
        found for item in documents for found in annotator.annotate(item)
    ]
