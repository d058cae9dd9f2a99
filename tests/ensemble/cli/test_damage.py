"""No run destroys what it read, or changes who may read its output."""

import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from rysann.files import replacing

ANNOTATE = "annotate --vocab terms.csv --members stems --merge union"
GOLD = "T1\tDisease 0 6\tasthma\nN1\tReference T1 X:1\tasthma\n"
FILE_OPTIONS = ("--library", "--exclude", "--abbreviations", "--triggers", "--model", "--parameters")
posix = pytest.mark.skipif(os.name != "posix", reason="needs modes and links")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def forms(rysann):
    Path("forms").mkdir()
    Path("forms/a.csv").write_text("question\nAsthma\nFever\n")
    Path("forms/gold.txt").write_text("asthma")
    Path("forms/gold.ann").write_text(GOLD)


@pytest.mark.parametrize(
    "line",
    [
        f"{ANNOTATE} forms -o forms/a.csv",
        f"{ANNOTATE} forms/gold.txt -o forms/gold.ann",
        f"{ANNOTATE} forms -o forms/gold.ann",
        f"{ANNOTATE} notes.brat/q1.txt -o notes.brat",
        f"{ANNOTATE} form.csv --tool tool -o tool/found.tsv",
        "export forms --for metamap -o forms/gold.txt",
        "train forms --vocab terms.csv -o forms/gold.ann",
        "tune forms --vocab terms.csv -o forms/a.csv",
        f"{ANNOTATE} form.csv -o terms.csv",
        *(f"{ANNOTATE} form.csv {option} forms/a.csv -o forms/a.csv" for option in FILE_OPTIONS),
        f"{ANNOTATE} form.csv --library forms -o forms/a.csv",
        "map form.csv --vocab terms.csv -o form.csv",
        "map form.csv --vocab terms.csv --tool found=tool -o tool/found.tsv",
        "map form.csv --vocab omop/CONCEPT.csv -o omop/VOCABULARY.csv",
        "train forms --vocab omop -o omop/local.obo",
        "similar form.csv --library forms -o forms/a.csv",
        "check form.csv --vocab terms.csv -o terms.csv",
        "compare --train form.csv --abbreviations report.html -o report.html",
        "compare --train report_files/rows.csv -o report.html",
    ],
)
def test_a_file_that_is_read_is_never_replaced(rysann, forms, line):
    for name in ("omop/CONCEPT.csv", "omop/VOCABULARY.csv", "omop/local.obo", "report_files/rows.csv"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("mine")
    Path("report.html").write_text("mine")
    Path("tool").mkdir()
    for earlier in ("notes.brat", "tool/found.tsv"):
        assert rysann(f"{ANNOTATE} form.csv -o {earlier}").status == 0
    before = contents()
    assert "would replace" in rysann(line).mistake
    assert contents() == before


KINDS = "tsv csv tsv.gz xlsx jsonl pubtator bioc.xml bioc.json brat sssom.tsv conceptmap.json"


@pytest.mark.parametrize("kind", KINDS.split())
def test_an_output_in_the_input_folder_is_left_out(rysann, forms, kind):
    expected = rysann(f"{ANNOTATE} forms").pairs
    for _ in range(2):
        run = rysann(f"{ANNOTATE} forms -o forms/out.{kind}")
        assert run.status == 0 and "3 annotations in 3 documents" in run.err
    assert f"earlier results, such as out.{kind}" in run.err
    assert rysann(f"{ANNOTATE} forms").pairs == expected


def test_an_output_in_a_vocabularys_folder_is_no_vocabulary(rysann):
    Path("own").mkdir()
    Path("terms.csv").rename("own/terms.csv")
    assert rysann("annotate form.csv --vocab own --members stems --merge union -o own/out.tsv").status == 0
    assert "passed over out.tsv" in rysann("vocab info own").err


def test_a_folder_of_results_alone_is_read(rysann):
    rysann(f"{ANNOTATE} form.csv -o notes.brat")
    assert rysann(f"{ANNOTATE} notes.brat").pairs == rysann(f"{ANNOTATE} form.csv").pairs


@posix
@pytest.mark.parametrize(("kind", "mode"), [("tsv", 0o600), ("csv", 0o640), ("xlsx", 0o600), ("brat", 0o700)])
def test_mode_and_link_are_kept(rysann, kind, mode):
    real, link = Path(f"examples/real.{kind}"), Path(f"link.{kind}")
    real.mkdir() if kind == "brat" else real.touch()
    real.chmod(mode)
    link.symlink_to(real)
    assert rysann(f"{ANNOTATE} form.csv -o {link}").status == 0
    assert link.is_symlink() and stat.S_IMODE(real.stat().st_mode) == mode
    assert (real / "q1.ann" if kind == "brat" else real).stat().st_size


@posix
def test_a_pipe_is_not_replaced_by_a_file(rysann):
    os.mkfifo("out.tsv")
    assert "not a plain file" in rysann(f"{ANNOTATE} form.csv -o out.tsv").mistake


@pytest.mark.parametrize(("writer", "name"), [("replacing", "out.tsv"), ("replacing_folder", "out.brat")])
def test_the_next_run_clears_what_a_killed_one_left(rysann, writer, name):
    Path(f".20240101.{name}").write_text("mine")
    before = set(os.listdir())
    script = f"import os, rysann.files as files\nwith files.{writer}({name!r}): os._exit(9)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 9
    assert set(os.listdir()) > before
    assert rysann(f"{ANNOTATE} form.csv -o {name}").status == 0
    assert set(os.listdir()) == before | {name}


def test_a_running_write_is_not_cleared(rysann):
    with replacing("out.tsv") as scratch:
        scratch.write_text("slower")
        assert rysann(f"{ANNOTATE} form.csv -o out.tsv").status == 0
    assert Path("out.tsv").read_text() == "slower"
