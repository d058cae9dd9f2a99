"""What is set by hand has a name, and labels can overrule it."""

from dataclasses import replace
from pathlib import Path

import pytest

from ensemble import Ensemble
from ensemble.rules.text import TEXT_RULES
from ensemble.tools import read_tool_content
from rysann import Document


@pytest.fixture(scope="module")
def default():
    return Ensemble(abbreviations={"f/c": "fever and chills"})


def with_names(tmp_path, *names, **settings):
    rows = "".join(f"X:{number},{name}\n" for number, name in enumerate(names))
    (tmp_path / "terms.csv").write_text(f"id,name\n{rows}")
    return Ensemble(tmp_path / "terms.csv", **settings)


def names(ensemble, text):
    return {found.name for found in ensemble.annotate(text)}


def candidates(ensemble, text, rules):
    pipeline = replace(ensemble.for_text, task=replace(ensemble.for_text.task, rules=rules))
    return {ensemble.vocabulary.concept(id).name for _, id in pipeline.pool([text]).pairs()}


@pytest.mark.parametrize(
    "text, name, rule, score",
    [
        ("scolliosis", "Scoliosis", "typo", 0.75),
        ("Seen for HP:0001250", "Seizure", "typed id", 0.99),
    ],
)
def test_an_annotation_names_the_rule_that_set_its_score(default, text, name, rule, score):
    (found,) = default.annotate(text)
    assert (found.name, found.rule, found.score) == (name, rule, pytest.approx(score))


@pytest.mark.parametrize(
    "rule, text, name",
    [
        ("everyday word", "all", "ALL"),
        ("id prefix", "HP:0001250", "HP"),
        ("unclear typo", "hyprtension", "hypotension"),
        ("lost non", "Non-compliance", "compliance"),
        ("unit or value", "Sodium (mmol/L)", "mmol/L"),
    ],
)
def test_a_match_rule_drops_its_case(tmp_path, rule, text, name):
    ensemble = with_names(tmp_path, name, "hypertension")
    assert name not in candidates(ensemble, text, TEXT_RULES)
    assert name in candidates(ensemble, text, [each for each in TEXT_RULES if each.name != rule])


@pytest.mark.parametrize(
    "text, name, is_kept",
    [
        ("ALT 2.5", "ALT 2", False),
        ("Hemoglobin > 9", "hemoglobin 9", False),
        ("Hemoglobin > 9", "hemoglobin > 9", True),
        ("Haloperidol 0.5 mg", "haloperidol 0.5 mg", True),
    ],
)
def test_a_name_takes_in_a_value_only_whole_and_with_its_sign(tmp_path, text, name, is_kept):
    ensemble = with_names(tmp_path, name, members=["stems"])
    assert name in candidates(ensemble, text, ())
    assert (name in candidates(ensemble, text, TEXT_RULES)) == is_kept


def test_an_item_that_is_just_a_name_gets_it(default):
    assert [(found.name, found.rule) for found in default.annotate("Left")] == [("Left", "whole name")]


def test_a_name_that_begins_a_longer_one_is_given_if_nested_ones_are_asked_for(tmp_path):
    outer, inner = "performance status", "performance"
    assert names(with_names(tmp_path, outer, inner), outer) == {outer}
    nested = with_names(tmp_path, outer, inner, nested=True).annotate(outer)
    assert [(found.name, found.rule) for found in nested] == [(outer, ""), (inner, "nested name")]


def test_an_age_that_is_only_implied_is_coded(tmp_path):
    (found,) = with_names(tmp_path, "Age", "asthma").annotate("18 to 65 years old")
    assert (found.name, found.rule, found.value) == ("Age", "implied age", ">=18 <=65")


def test_a_tools_denial_holds_where_a_built_in_member_shows_the_mention(tmp_path):
    vocabulary, documents = with_names(tmp_path, "rash").vocabulary, [Document("a", "rash, then rash")]
    output = "doc_id,start,end,concept_id,negated\na,11,15,X:0,1\n"
    tool = read_tool_content(output, documents, vocabulary, "tool")
    found = Ensemble(vocabulary, tools=[tool]).annotate(documents)
    assert [(each.start, each.negated) for each in found] == [(0, False), (11, True)]


@pytest.mark.parametrize(
    "text, name, min_probability",
    [
        ("No f/c", "Chills", 0.8),
        ("Potassium was high", "Hyperkalemia", 0.7),
        ("Limb malformation", "Abnormality of limbs", 0.55),
        ("Kidneys: small", "Renal hypoplasia", 0.55),
        ("uni- or bilateral cleft lip", "Unilateral cleft lip", 0.8),
        ("Mild", "Mild", 0.7),
    ],
)
def test_a_rare_kind_of_match_gets_its_least_score(default, text, name, min_probability):
    assert {found.name: round(found.score, 3) for found in default.annotate(text)}[name] >= min_probability


def test_a_learnt_score_names_no_rule(default):
    assert [found.rule for found in default.annotate("History of asthma")] == [""]


def test_labels_overrule_a_rule():
    mistyped = [f"{opening} scolliosis" for opening in ("Any", "Known", "Has", "With", "Had", "Shows")] * 5
    plain = [f"{opening} asthma" for opening in ("Any", "Known", "Has", "With", "Had", "Shows")] * 5
    documents = [Document(str(number), text) for number, text in enumerate(mistyped + plain)]
    judgements = {
        (each.id, "HP:0002099" if each.text in plain else "HP:0002650"): each.text in plain
        for each in documents
    }
    ensemble = Ensemble()
    assert names(ensemble, "Reports scolliosis") == {"Scoliosis"}
    ensemble.fit(documents, judgements)
    assert names(ensemble, "Reports scolliosis") == set()
    assert names(ensemble, "Reports asthma") == {"Asthma"}


@pytest.mark.parametrize(
    "text", ["Wurde die Niere untersucht?", "Niere", "Paciente tratado con estos fármacos"]
)
def test_a_word_of_another_language_is_no_typo(tmp_path, text):
    ensemble = with_names(tmp_path, "niece", "tramadol")
    assert names(ensemble, text) == set()
    assert names(ensemble, "Takes tramdol") == {"tramadol"}


def test_a_regular_form_of_a_real_word_is_no_typo(tmp_path):
    assert names(with_names(tmp_path, "breed", "breeding", "coffee"), "Brewed coffee") == {"coffee"}


def test_a_typo_is_mended_only_if_one_word_is_nearest(tmp_path):
    ensemble = with_names(tmp_path, "intercostal", "intracostal", "asthma")
    assert names(ensemble, "Is it intrcostal?") == set()
    assert names(ensemble, "Is it intercosstal?") == {"intercostal"}


@pytest.mark.parametrize(
    "name, kept", [("smoker", False), ("never smoker", True), ("non-smoker at present", True)]
)
def test_a_match_may_lose_non_only_to_another_denial(tmp_path, name, kept):
    ensemble = with_names(tmp_path, name, members=["stems", "meaning"], threshold=0)
    assert names(ensemble, "non-smoker") == ({name} if kept else set())


@pytest.mark.parametrize("text, negated", [("Gait is normal", True), ("Gait is not normal", False)])
def test_only_an_affirmed_normal_negates_a_finding(tmp_path, text, negated):
    ensemble = with_names(tmp_path, "gait disturbance", members=["fuzzy", "meaning"], threshold=0)
    assert [found.negated for found in ensemble.annotate(text)] == [negated]


@pytest.mark.parametrize("text, name", [("several falls", "severe fall"), ("organic pain", "organ pain")])
def test_unrelated_words_do_not_match_by_their_stem(tmp_path, text, name):
    assert names(with_names(tmp_path, name, members=["rysann", "stems"], merge=1), text) == set()


def test_the_manual_lists_every_rule_in_order():
    manual = (Path(__file__).parents[2] / "docs" / "ensemble.md").read_text("utf-8")
    places = [manual.index(f"| `{rule.name}` |") for rule in TEXT_RULES]
    assert places == sorted(places)
