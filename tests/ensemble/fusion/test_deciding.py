import json
import re
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ensemble import Ensemble, Member
from rysann import Annotation, Annotator, Document, InputError, Vocabulary

WORDS = "history of asthma fever or , . ( ) chronic kidney disease"
WORDS += " breast ovarian cancer diabetis mellitus no β 🙂 smokes"


class Lookup:
    """A user's own annotator."""

    def __init__(self, name, words, score=1.0):
        self.name, self.words, self.score = name, words, score

    def annotate(self, documents):
        for document in documents:
            for word, id in self.words.items():
                for match in re.finditer(word, document.text):
                    yield Annotation(document.id, *match.span(), word, id, self.score)


def ids(ensemble, text):
    return [found.concept_id for found in ensemble.annotate(text)]


@pytest.fixture(scope="module")
def model(vocabulary, questions):
    return Ensemble(vocabulary).fit(questions)


@pytest.mark.parametrize("rule, kept", [("union", 4), (2, 3), ("majority", 2), ("intersection", 1)])
def test_set_merges_count_votes(vocabulary, rule, kept):
    words = list({"one": "X:1", "two": "X:2", "three": "X:3", "four": "X:4"}.items())
    tools = [Lookup(f"tool{count}", dict(words[:count])) for count in range(1, 5)]
    assert isinstance(tools[0], Member)
    assert ids(Ensemble(vocabulary, members=[], tools=tools, merge=rule), "one two three four") == [
        id for _, id in words[:kept]
    ]


def test_an_intersection_does_not_wait_for_fuzzy(vocabulary):
    assert ids(Ensemble(vocabulary, merge="intersection"), "Asthma, breast or ovarian cancer") == [
        "X:1",
        "X:8",
    ]


def test_a_lone_member_is_written_as_it_is(vocabulary):
    assert Ensemble(vocabulary, members=["rysann"]).annotate("Asthma") == Annotator(vocabulary).annotate(
        "Asthma"
    )
    lone = Ensemble(vocabulary, members=[], tools=[Lookup("mine", {"hot": "X:2"}, score=-870)])
    assert [(found.concept_id, found.score) for found in lone.annotate("hot")] == [("X:2", -870)]


def test_an_annotation_explains_itself(vocabulary):
    [found] = Ensemble(vocabulary, tools=[Lookup("mine", {"pyrexia": "X:2"})]).annotate("Recent pyrexia")
    assert (found.name, found.matched_name) == ("fever", "pyrexia")
    assert found.votes == ("rysann", "stems", "meaning", "mine")
    assert 0.5 < found.score < 1


def test_tools_that_the_shipped_combiner_never_saw_are_evidence(vocabulary):
    def probability(count):
        tools = [Lookup(f"new{n}", {"queasy": "X:14"} if n < count else {}) for n in range(4)]
        return Ensemble(vocabulary, tools=tools, threshold=0).annotate("Feels queasy")[0].score

    assert probability(1) < probability(2) < probability(4) > 0.5


def test_nested_mentions_are_written_only_when_asked_for(vocabulary):
    text = "Chronic kidney disease, or other kidney disease"
    assert ids(Ensemble(vocabulary), text) == ["X:5", "X:6"]
    assert ids(Ensemble(vocabulary, nested=True), text) == ["X:5", "X:6", "X:6"]


def test_rivals_on_a_span_become_runners_up(tmp_path):
    (tmp_path / "terms.csv").write_text("id,name,synonyms\nX:1,cold,\nX:2,common cold,cold\n")
    [found] = Ensemble(Vocabulary.open(tmp_path / "terms.csv")).annotate("Has a cold")
    assert (found.concept_id, [rival.concept_id for rival in found.runners_up]) == ("X:1", ["X:2"])


@pytest.mark.parametrize("trained", [False, True])
@given(texts=st.lists(st.lists(st.sampled_from(WORDS.split()), max_size=9).map(" ".join), max_size=5))
def test_a_result_does_not_depend_on_the_batch(vocabulary, model, trained, texts):
    ensemble = Ensemble(vocabulary, model=model if trained else None)
    documents = [Document(str(number), text) for number, text in enumerate(texts)]
    together = ensemble.annotate(documents)
    assert together == [found for document in documents for found in ensemble.annotate(document)]
    for found in together:
        assert 0 <= found.score <= 1
        assert found.start is None or texts[int(found.doc_id)][found.start : found.end] == found.text


@pytest.mark.parametrize("measure, columns", [("soft-tfidf", ["basic"]), ("qgram", ["basic"]), ("none", [])])
def test_the_papers_vector_is_a_score_per_member_and_the_basic_score(
    vocabulary, questions, tmp_path, measure, columns
):
    ensemble = Ensemble(vocabulary, preset="paper", tools=[Lookup("mine", {"asthma": "X:1"})])
    ensemble.fit(questions, basic_score=measure).save(tmp_path / "m")
    header = json.loads(zipfile.ZipFile(tmp_path / "m").read("model.json"))
    assert header["combiner"]["columns"] == ["score:rysann", "score:mine", *columns]


def test_a_model_names_the_member_that_it_misses(vocabulary, questions):
    model = Ensemble(vocabulary, tools=[Lookup("mine", {"asthma": "X:1"})]).fit(questions)
    with pytest.raises(InputError, match="needs the member mine"):
        Ensemble(vocabulary, model=model).annotate("asthma")
    with pytest.raises(InputError, match="needs the member stems"):
        Ensemble(vocabulary, model=model, members=["rysann", "fuzzy", "reuse"])


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"members": ["metamap"]}, "unknown member 'metamap'"),
        ({"members": []}, "no member to run"),
        ({"merge": 9}, "a number from 1 to"),
        ({"merge": "union", "threshold": 0.5}, "needs a combiner"),
        ({"preset": "paper", "members": ["stems"]}, "only rysann and the tools"),
        ({"tools": [Lookup("stems", {})]}, "two members are named stems"),
        ({"tools": [Lookup("mine", {"asthma": "X:1"}, float("nan"))]}, "member mine gave"),
    ],
)
def test_a_set_up_that_cannot_work_is_explained(vocabulary, settings, message):
    with pytest.raises(InputError, match=message):
        Ensemble(vocabulary, **settings).annotate("asthma")
