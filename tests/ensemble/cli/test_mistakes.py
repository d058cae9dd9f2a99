"""A user's mistake is one line and exit status 2, and leaves an existing output as it was."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

FILES = {
    "empty.csv": "",
    "cut.xml": '<ODM xmlns="http://www.cdisc.org/ns/odm/v1.3"><Study>',
    "cut.json": '{"AllDocuments":[',
    "strangers.tsv": "doc_id\tconcept_id\nz1\tX:1\nz2\tX:2\n",
    "shifted.tsv": "doc_id\tstart\tend\ttext\tconcept_id\nq1\t0\t6\tnausea\tX:9\n",
    "labels.tsv": "doc_id\tconcept_id\tcorrect\nq1\tX:1\tperhaps\n",
    "newer.json": '{"format": 99}',
    "junk.model": "not a model",
}
ANNOTATE = "annotate form.csv --vocab terms.csv"


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("annotate missing.csv", "missing.csv"),
        ("annotate empty.csv", "empty.csv"),
        ("annotate cut.xml", "cut.xml"),
        ("annotate form.csv --vocab missing.obo", "missing.obo"),
        ("annotate form.csv --vocab empty.csv", "empty.csv"),
        ("annotate form.csv --vocab ncit", "vocab download ncit"),
        (f"{ANNOTATE} --root X:99", "X:99"),
        (f"{ANNOTATE} --tool cut.json", "cut.json"),
        (f"{ANNOTATE} --tool empty.csv", "empty.csv"),
        (f"{ANNOTATE} --tool a=missing.tsv", "missing.tsv"),
        (f"{ANNOTATE} --tool a=shifted.tsv --tool a=strangers.tsv", "also called a"),
        (f"{ANNOTATE} --tool strangers.tsv", "match no document"),
        (f"{ANNOTATE} --tool shifted.tsv", "different text"),
        (f"{ANNOTATE} --tools missing", "missing"),
        (f"{ANNOTATE} --tools shifted.tsv", "with --tool"),
        ("annotate 'History of asthma.'", "pipe a text"),
        (f"{ANNOTATE} --members rysan", "rysan"),
        (f"{ANNOTATE} --members none", "no member"),
        (f"{ANNOTATE} --merge 9", "majority"),
        (f"{ANNOTATE} --merge union --threshold 0.5", "threshold"),
        (f"{ANNOTATE} --threshold 2", "threshold"),
        (f"{ANNOTATE} --model junk.model", "junk.model"),
        (f"{ANNOTATE} --model missing.model", "missing.model"),
        (f"{ANNOTATE} --parameters newer.json", "upgrade"),
        (f"{ANNOTATE} --preset fast", "paper"),
        (f"{ANNOTATE} --jobs 0", "jobs"),
        (f"{ANNOTATE} --jobs two", "--jobs"),
        (f"{ANNOTATE} --modle x", "--model"),
        ("train form.csv --vocab terms.csv", "label"),
        ("train form.csv --vocab terms.csv --labels labels.tsv", "labels.tsv, line 2"),
        ("train examples/train.csv --size 5000 --tp-ratio 0.4", "5"),
        ("train examples/train.csv --size 50 --tp-ratio 40", "40"),
        ("train examples/train.csv --precision 0.9 --recall 0.9", "recall"),
        ("tune form.csv --vocab terms.csv", "label"),
        ("compare --train examples/train.csv", ".html"),
        ("vocab build terms.csv", "not an index"),
    ],
)
def test_mistakes(rysann, line, named):
    for name, content in {**FILES, "out.tsv": "precious"}.items():
        Path(name).write_text(content)
    before = sorted(os.listdir())
    assert named in rysann(f"{line} -o out.tsv").mistake
    assert Path("out.tsv").read_text() == "precious" and sorted(os.listdir()) == before


@pytest.mark.parametrize(
    ("line", "named"),
    [
        (f"{ANNOTATE} -o terms.csv", "would replace"),
        (f"{ANNOTATE} -o nowhere/out.tsv", "folder does not exist"),
        (f"{ANNOTATE} -o out.docx", ".jsonl"),
        (f"{ANNOTATE} --resume", "output"),
        ("annotate examples/test.csv --tools examples/tools -o examples/tools/oger.tsv", "would replace"),
        ("train examples/train.csv -o examples/train.csv", "would replace"),
        ("export form.csv --for metamap -o form.csv", "would replace"),
        ("evaluate missing.tsv --gold examples/test.csv", "missing.tsv"),
        ("evaluate examples/tools/gilda.tsv --gold form.csv", "label"),
        ("evaluate examples/tools/gilda.tsv --gold examples/test.csv --level mention", "span"),
        ("compare --train form.csv --vocab terms.csv", "label"),
        ("vocab download snomed", "ncit"),
        ("review missing.csv --port 0", "missing.csv"),
        ("annotate", "INPUT"),
        ("anotate form.csv", "annotate"),
    ],
)
def test_other_mistakes(rysann, line, named):
    assert named in rysann(line).mistake


def test_a_coded_table_is_not_taken_for_annotations(rysann):
    assert rysann(f"{ANNOTATE} -o coded.csv").status == 0
    assert "annotate it to .tsv" in rysann("evaluate coded.csv --gold examples/test.csv").mistake


def test_likely_slips_get_a_warning(rysann):
    Path("few.csv").write_text("id,name\nHP:0002094,dyspnea\nHP:0012825,mild\n")
    messages = rysann("train examples/train.csv --vocab few.csv --tool examples/tools -o a.model").err
    for hint in ("the one that they come from", "the one that the tool used", "use --tools"):
        assert hint in messages
    assert "warning" not in rysann("train examples/train.csv --tools examples/tools --size 20 -o a.model").err


def test_no_password_is_printed(rysann):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        uri = f"mongodb://ada:hunter2@127.0.0.1:{unused.getsockname()[1]}/terms?timeoutMS=200"
        for line in (
            f"annotate form.csv --vocab {uri}",
            f"annotate {uri}",
            f"serve {uri}",
            f"train form.csv -o {uri}",
        ):
            run = rysann(line)
            assert "127.0.0.1" in run.mistake and "hunter2" not in run.err


def test_help_loads_no_numerical_library():
    code = "import sys, ensemble.cli; ensemble.cli.main(['annotate', '-h']); sys.exit('numpy' in sys.modules)"
    assert (
        "--vocab"
        in subprocess.run([sys.executable, "-c", code], check=True, capture_output=True).stdout.decode()
    )
