import json
import shlex
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from ensemble import Ensemble
from ensemble.evaluation import compare, evaluate, study
from rysann import Document, InputError

FIGURES = ("precision", "recall", "f1")


def figures(row):
    return [row[key] for key in FIGURES]


def scores(ensemble, registry):
    return evaluate(ensemble.annotate(registry.test), registry.test, registry.vocabulary)[:3]


@pytest.fixture(scope="module")
def ensemble(registry):
    return Ensemble(registry.vocabulary, members=(), tools=registry.tools)


@pytest.fixture(scope="module")
def result(registry, ensemble):
    inputs = {
        "train": registry.folder / "train.csv",
        "tools": {name: registry.folder / "tools" / f"{name}.tsv" for name in ("careful", "eager")},
    }
    options = ["--vocab", registry.folder / "terms.obo"]
    return study(ensemble, registry.train, registry.test, size=50, seed=5, inputs=inputs, options=options)


def test_the_grid_is_the_papers_and_marks_what_the_pool_cannot_supply(result):
    grid = {(r["learner"], r["size"], r["tp_ratio"], r["basic_score"]): r for r in result.tables["grid"]}
    levels = ("forest", "svm", "tree"), (50, 100, 200), (0.2, 0.3, 0.4, 0.5), ("none", "soft-tfidf")
    assert set(grid) == set(product(*levels))
    for (_, size, *_), row in grid.items():
        assert (row["f1"] is None) == (size == 200) == ("a sample of 200" in row["note"])


@pytest.mark.parametrize("basic_score", ["none", "soft-tfidf"])
def test_a_cell_is_the_macro_f_of_three_trained_models(registry, result, basic_score):
    cell = {"learner": "forest", "size": 50, "tp_ratio": 0.2, "basic_score": basic_score}
    samples = []
    for seed in (5, 6, 7):
        ensemble = Ensemble(registry.vocabulary, members=(), tools=registry.tools, preset="paper")
        ensemble.fit(registry.train, seed=seed, **cell)
        samples.append(scores(ensemble, registry))
    assert len(set(samples)) > 1
    precision, recall, _ = np.mean(samples, axis=0)
    (row,) = (row for row in result.tables["grid"] if cell.items() <= row.items())
    assert figures(row) == pytest.approx([precision, recall, 2 * precision * recall / (precision + recall)])


def test_a_finding_sets_like_against_like(result):
    def mean(measure, **levels):
        cells = [row for row in result.tables["grid"] if levels.items() <= row.items() and row["size"] < 200]
        return np.mean([row[measure] for row in cells if row["basic_score"] != "none"])

    recall, _, size, *_ = result.tables["findings"]
    low, high = (mean("recall", learner="forest", tp_ratio=ratio) for ratio in (0.2, 0.5))
    assert recall["difference"] == pytest.approx(high - low)
    assert recall["verdict"] == "holds"
    assert (size["first"], size["second"]) == (100, 50)


def test_the_same_seed_gives_the_same_numbers_on_any_number_of_workers(registry, ensemble, result):
    again = study(ensemble, registry.train, registry.test, size=50, seed=5, jobs=2)
    assert again.verdict == result.verdict
    for name in result.tables.keys() - {"choices", "inputs"}:  # These name the files.
        assert again.tables[name] == result.tables[name]


def test_the_test_labels_decide_neither_the_recommendation_nor_the_mistakes(registry, ensemble):
    # Only the eager tool's commonest error is right here.
    test = [replace(each, concepts=frozenset({registry.ids["history"]})) for each in registry.test]
    result, other = (study(ensemble, registry.train[:9], each) for each in (registry.test, test))
    chosen, again = (
        [(row["set_up"], row["training_f1"], row["recommended"]) for row in each.tables["choices"]]
        for each in (result, other)
    )
    assert chosen == again
    assert other.tables["missed"] == result.tables["missed"]
    assert other.rows != result.rows


def test_its_rows_are_those_of_the_quick_table(registry, ensemble, result):
    assert result.rows == compare(ensemble, registry.train, registry.test, size=50, seed=5).rows


def test_each_command_gives_the_figures_of_its_set_up(registry, result, rysann):
    choices = result.tables["choices"]
    assert {row["command"].split()[1] for row in choices} == {"train", "annotate"}
    assert result.command in [row["command"] for row in result.tables["choices"]]
    test = shlex.quote(str(registry.folder / "test.csv"))
    for row in choices:
        if row["then"]:
            rysann(row["command"].removeprefix("rysann "))
        command = (row["then"] or row["command"]).removeprefix("rysann ").replace("INPUT", test)
        rysann(f"{command} -o found.tsv")
        assert figures(row) == pytest.approx(evaluate("found.tsv", registry.test)[:3]), row["choice"]


def test_what_members_add_is_counted_from_their_answers(registry, result):
    gold = {(each.id, id) for each in registry.test for id in each.concepts}
    careful, eager = (
        {
            (found.doc_id, found.concept_id)
            for found in Ensemble(registry.vocabulary, members=(), tools=[tool]).annotate(registry.test)
        }
        for tool in registry.tools
    )
    row = result.tables["members"][1]
    assert (row["member"], row["right"], row["wrong"]) == ("eager", len(eager & gold), len(eager - gold))
    assert row["only_right"] == len(eager & gold - careful)
    assert result.tables["overlap"][1]["right"] == len(careful & eager & gold) / len((careful | eager) & gold)
    choices = {each["choice"]: each["f1"] for each in result.tables["choices"]}
    alone = next(each["f1"] for each in result.rows if each["method"] == "careful")
    best = choices[max(("best member", "best set merge"), key=choices.get)]
    assert row["merge_difference"] == pytest.approx(best - alone)
    ceiling = {row["stage"]: row["recall"] for row in result.tables["ceiling"]}
    assert ceiling["In the union of the members"] == len((careful | eager) & gold) / len(gold)


def test_every_subset_is_merged_as_annotate_merges_it(registry):
    result = study(
        Ensemble(registry.vocabulary, members=["stems"], tools=registry.tools),
        registry.train[:6],
        registry.test,
    )
    rows = result.tables["subsets"]
    assert len(rows) == 3 * 2 + 3
    for row in rows:
        names = row["members"].split(", ")
        tools = [tool for tool in registry.tools if tool.name in names]
        merged = Ensemble(
            registry.vocabulary, members=["stems"] * ("stems" in names), tools=tools, merge=row["merge"]
        )
        assert figures(row) == pytest.approx(scores(merged, registry))
    assert [row["method"] for row in result.tables["speed"]] == ["stems"]


def test_settings_of_one_tool_are_alternatives_in_the_grid(registry, rysann):
    folder = shlex.quote(str(registry.folder))
    tools = f"--tool t@strict={folder}/tools/careful.tsv --tool t@loose={folder}/tools/eager.tsv"
    lines = (registry.folder / "train.csv").read_text().splitlines(keepends=True)
    with open("few.csv", "w") as file:
        file.writelines(lines[:7])
    rysann(f"compare --train few.csv --vocab {folder}/terms.obo {tools} --members rysann -o report.html")
    with open("report_files/grid.json") as file:
        assert {row["configuration"] for row in json.load(file)["rows"]} == {"t@strict", "t@loose"}


def test_a_mistake_says_what_was_answered_instead(registry):
    ids = registry.ids
    # The plain reading is mostly right, so no combiner learns to avoid it.
    cases = [("cyst", "cyst"), ("knee pain", "knee pain")] * 9
    cases += [("cyst", "liver cyst")] * 2 + [("knee pain", "pain")]
    documents = [
        Document(f"q{n}", f"{text} {n}", concepts=frozenset({ids[label]}))
        for n, (text, label) in enumerate(cases)
    ]
    found = study(Ensemble(registry.vocabulary, members=["rysann"]), documents)
    assert "Choosing on the other folds" in found.verdict
    missed = [(r["name"], r["times"], r["instead_name"], r["relation"]) for r in found.tables["missed"]]
    assert missed == [("liver cyst", 2, "cyst", "broader"), ("pain", 1, "knee pain", "narrower")]


def test_one_training_document_is_refused(registry, ensemble):
    with pytest.raises(InputError, match="at least two different training documents"):
        study(ensemble, registry.train[:1], registry.test)
