"""A small synthetic release has the shape that the speed figures are said to be measured on."""

import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from ensemble import Ensemble
from rysann import Annotator, Vocabulary
from rysann.formats import read_documents

ROOT = Path(__file__).resolve().parents[2]


def generate(folder, seed=0):
    options = ["--scale", "0.002", "--documents", "20", "--seed", str(seed)]
    subprocess.run(
        [sys.executable, "-m", "benchmarks.synthetic_umls", folder, *options], cwd=ROOT, check=True
    )
    return {path.name: path.read_bytes() for path in folder.rglob("*.*")}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("release")


@pytest.fixture(scope="module")
def files(folder):
    return generate(folder)


@pytest.fixture(scope="module")
def vocabulary(folder, files):
    return Vocabulary.open(folder / "META")


def test_the_seed_decides_every_byte(files, tmp_path):
    assert generate(tmp_path / "same") == files
    assert generate(tmp_path / "other", seed=1)["MRCONSO.RRF"] != files["MRCONSO.RRF"]


def test_sizes_meanings_and_hubs(files, vocabulary):
    atoms, relations = (
        [line.split("|") for line in files[name].decode().splitlines()]
        for name in ("MRCONSO.RRF", "MRREL.RRF")
    )
    english = [atom for atom in atoms if atom[1] == "ENG"]
    assert (len(vocabulary), len(english), len(relations)) == (7000, 18_000, 120_000)
    assert max(Counter(atom[14].lower() for atom in english).values()) == 50
    assert Counter(row[0] for row in relations).most_common(5)[-1][1] >= 200


def test_a_third_of_the_spots_are_ambiguous(folder, files, vocabulary):
    atoms = [line.split("|") for line in files["MRCONSO.RRF"].decode().splitlines()]
    meanings = Counter(atom[14].lower() for atom in atoms if atom[1] == "ENG")
    found = Annotator(vocabulary).annotate(read_documents(folder / "abstracts.jsonl"))
    assert len(found) > 600
    assert 0.25 < sum(meanings[spot.text] > 1 for spot in found) / len(found) < 0.42


@pytest.mark.parametrize("system", [Annotator, Ensemble])
def test_ambiguous_text_gives_the_same_in_any_batches(folder, vocabulary, system):
    documents = read_documents(folder / "questions.jsonl")[:40] + read_documents(folder / "abstracts.jsonl")
    annotate = system(vocabulary).annotate
    together = annotate(documents)
    assert together
    for size in (1, 7):
        parts = (annotate(documents[at : at + size]) for at in range(0, len(documents), size))
        assert [found for part in parts for found in part] == together
