"""The commands on the public benchmark sets, against figures that were computed without rysann."""

import json
from typing import NamedTuple

import pytest


class Set(NamedTuple):
    folder: str
    extension: str
    vocabulary: str
    size: int
    f1: dict[str, float]


def figures(*values):
    return dict(zip(("gilda", "union", "majority", "intersection"), values, strict=True))


SETS = {
    "ec": Set("forms/ec", "csv", "ncit.obo.gz", 200, figures(0.245, 0.150, 0.241, 0.265)),
    "qa": Set("forms/qa", "csv", "ncit.obo.gz", 200, figures(0.403, 0.282, 0.409, 0.347)),
    "ncbi": Set("literature/ncbi", "pubtator", "medic.tsv.gz", 200, figures(0.646, 0.360, 0.644, 0.636)),
    "gsc": Set(
        "literature/gsc", "pubtator", "hp.obo.gz --root HP:0000118", 100, figures(0.617, 0.638, 0.615, 0.545)
    ),
}


class Commands:
    def __init__(self, rysann, data, name):
        self.rysann, self.set = rysann, SETS[name]
        folder = data / self.set.folder
        self.train, self.test = (folder / f"{split}.{self.set.extension}" for split in ("train", "test"))
        self.tools = folder / "tools"
        self.vocabulary = f"--vocab {data}/vocabularies/{self.set.vocabulary}"

    def run(self, line):
        run = self.rysann(f"{line} {self.vocabulary}")
        assert run.status == 0, run.err
        return run.out

    def f1(self, predictions):
        return round(json.loads(self.run(f"evaluate {predictions} --gold {self.test} --json"))["f1"], 3)

    def annotated(self, options):
        self.run(f"annotate {self.test} --tools {self.tools} {options} -o found.tsv")
        return self.f1("found.tsv")


@pytest.fixture(params=SETS)
def commands(request, rysann, shared_data):
    return Commands(rysann, shared_data, request.param)


def test_a_tool_and_the_set_merges_score_as_known(commands):
    found = {"gilda": commands.f1(commands.tools / "gilda.tsv")}
    for rule in ("union", "majority", "intersection"):
        found[rule] = commands.annotated(f"--members none --merge {rule}")
    assert found == commands.set.f1
