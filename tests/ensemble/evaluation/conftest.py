"""A small made-up registry: questions that name two findings, and tools that err in different ways."""

import shlex
from types import SimpleNamespace

import numpy as np
import pytest

from ensemble.cli import main
from ensemble.tools import read_tools
from rysann import Vocabulary
from rysann.formats import read_documents

SITES = ("knee", "liver", "lung", "skin", "heart", "kidney")
FINDINGS = ("pain", "cyst", "lesion", "swelling", "infection")
NAMES = [*FINDINGS, *(f"{site} {finding}" for site in SITES for finding in FINDINGS), "history"]
IDS = {name: f"X:{number}" for number, name in enumerate(NAMES)}


@pytest.fixture(scope="session")
def registry(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("registry"), np.random.default_rng(0)
    terms = [f"[Term]\nid: {id}\nname: {name}\n" for name, id in IDS.items()]
    parents = [f"is_a: {IDS[name.split()[1]]}\n" if " " in name else "" for name in NAMES]
    (folder / "terms.obo").write_text("\n".join(map(str.__add__, terms, parents)))
    questions, tools = [], {"careful": [], "eager": []}
    for number in range(60):
        names = [NAMES[at] for at in 5 + random.choice(30, 2, replace=False)]
        text = f"History of {names[0]} or {names[1]} in visit {number}"
        # Some labels are broader than the text, so that no learner is perfect.
        labels = [name.split()[1] if random.random() < 0.25 else name for name in names]
        questions.append(f"form {number % 6},q{number},{text},{'|'.join(IDS[name] for name in labels)}\n")
        seen = {
            "careful": [name for name in names if random.random() < 0.7],
            "eager": [names[0], "history", *{name.split()[1]: 0 for name in names}],
        }
        for tool, found in seen.items():
            for name in found:
                start = text.lower().index(name)
                end, score = start + len(name), random.random() + 0.3 * (name in labels)
                tools[tool].append(
                    f"q{number}\t{start}\t{end}\t{text[start:end]}\t{IDS[name]}\t{score:.2f}\n"
                )
    (folder / "tools").mkdir()
    for tool, rows in tools.items():
        (folder / "tools" / f"{tool}.tsv").write_text(
            "doc_id\tstart\tend\ttext\tconcept_id\tscore\n" + "".join(rows)
        )
    for split, rows in (("train", questions[:42]), ("test", questions[42:])):
        (folder / f"{split}.csv").write_text("form,item_id,question,concepts\n" + "".join(rows))
    vocabulary = Vocabulary.open(folder / "terms.obo")
    train, test = read_documents(folder / "train.csv"), read_documents(folder / "test.csv")
    tools = read_tools(folder / "tools", train + test, vocabulary)
    return SimpleNamespace(folder=folder, vocabulary=vocabulary, train=train, test=test, tools=tools, ids=IDS)


@pytest.fixture
def rysann(tmp_path, monkeypatch):
    """Runs a command that must succeed, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(command):
        assert main(shlex.split(command)) == 0

    return run
