"""Training, scoring, comparing, tuning and vocabularies, from the command line."""

import json
from pathlib import Path

import pytest

from ensemble import Model
from rysann import Parameters
from rysann.formats import read_annotations, read_documents, write_judgements

TOOLS = "--tools examples/tools"
SPLITS = f"--train examples/train.csv --test examples/test.csv {TOOLS}"


def printed(run):
    assert run.status == 0, run.err
    return json.loads(run.out)


def f1(rysann, options):
    assert rysann(f"annotate examples/test.csv {TOOLS} {options} -o found.tsv").status == 0
    return printed(rysann("evaluate found.tsv --gold examples/test.csv --json"))["f1"]


def test_a_trained_combiner_beats_each_tool_and_needs_them_again(rysann):
    assert rysann(f"train examples/train.csv {TOOLS} -o a.model").status == 0
    tools = [
        f"evaluate examples/tools/{name}.tsv --gold examples/test.csv --json" for name in ("gilda", "oger")
    ]
    assert f1(rysann, "--model a.model") > max(printed(rysann(line))["f1"] for line in tools) > 0.3
    assert (
        "oger" in rysann("annotate examples/test.csv --tool examples/tools/gilda.tsv --model a.model").mistake
    )


@pytest.mark.parametrize("learner", ["forest", "svm", "tree"])
def test_the_published_method(rysann, learner):
    line = f"train examples/train.csv {TOOLS} --preset paper --learner {learner} --size 50 --tp-ratio 0.4"
    assert rysann(f"{line} -o a.model").status == rysann(f"{line} -o b.model").status == 0
    model = Model.load("a.model")
    assert (model.learner, model.labels, model.members) == (learner, 50, ("rysann", "gilda", "oger"))
    assert f1(rysann, "--model a.model") == f1(rysann, "--model b.model") > 0.3


def test_judgements_are_the_only_labels(rysann):
    rysann("annotate examples/train.csv --merge union -o union.tsv")
    gold = {document.id: document.concepts for document in read_documents("examples/train.csv")}
    pairs = list(dict.fromkeys((found.doc_id, found.concept_id) for found in read_annotations("union.tsv")))
    write_judgements("labels.tsv", {(doc_id, id): id in gold[doc_id] for doc_id, id in pairs[:60]})
    assert rysann("train examples/train.csv --labels labels.tsv --basic-score qgram -o a.model").status == 0
    assert Model.load("a.model").labels == 60


def test_evaluate_counts_pairs(rysann):
    Path("gold.csv").write_text("item_id,question,concepts\nq1,asthma,X:1\nq2,Fever or cough,X:2|X:3|X:8\n")
    Path("found.tsv").write_text("doc_id\tconcept_id\nq1\tX:1\nq1\tX:1\nq2\tX:2\nq2\tX:9\n")
    scores = printed(rysann("evaluate found.tsv --gold gold.csv --vocab terms.csv --json"))
    assert [scores[name] for name in ("precision", "recall", "f1")] == pytest.approx([2 / 3, 1 / 2, 4 / 7])
    assert "0.571" in rysann("evaluate found.tsv --gold gold.csv").out


def test_compare_agrees_with_evaluate_and_marks_what_it_cannot_sample(rysann):
    rows = {row["method"]: row for row in printed(rysann(f"compare {SPLITS} --size 50 --json"))}
    assert {"rysann", "gilda", "oger", "union", "majority", "intersection", "forest", "svm", "tree"} <= set(
        rows
    )
    assert rows["majority"]["f1"] == pytest.approx(f1(rysann, "--merge majority"), abs=1e-3)
    table = rysann(f"compare {SPLITS} --size 5000")
    assert table.status == 0 and "not run" in table.out and f"{rows['gilda']['f1']:.3f}" in table.out


def test_tuned_parameters_are_used(rysann):
    assert rysann("tune examples/train.csv --preset paper --generations 200 -o tuned.json").status == 0
    assert Parameters.load("tuned.json") != Parameters.of("paper")
    assert f1(rysann, "--members rysann --parameters tuned.json") > 0


def test_a_vocabulary_is_built_described_and_searched(rysann):
    assert rysann("vocab build terms.csv --types T184 -o symptoms.index").status == 0
    facts = printed(rysann("vocab info symptoms.index --json"))
    assert (facts["concepts"], facts["types"]) == (4, ["T184"])
    assert [c["id"] for c in printed(rysann("vocab lookup pyre --vocab symptoms.index --json"))] == ["X:2"]
    assert "pyrexia" in rysann("vocab lookup X:2 --vocab symptoms.index").out
    assert rysann("annotate form.csv --vocab symptoms.index").pairs == [("q2", "X:2"), ("q2", "X:3")]
