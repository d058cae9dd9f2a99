import csv
import io
import shlex
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from ensemble.cli import main

EXAMPLES = Path(__file__).parents[3] / "examples"
TERMS = """id,name,synonyms,types
X:1,asthma,,T047
X:2,fever,pyrexia,T184
X:3,cough,,T184
X:4,atrial fibrillation,,T047
X:5,chronic kidney disease,,T047
X:6,kidney,,"Body Part, Organ, or Organ Component"
X:7,aspirin,,T109|T121
X:8,rash,,T184
X:9,nausea,,T184
X:10,β-blocker,,T121
"""
FORM = "item_id,question\nq1,History of asthma\nq2,Fever or cough\nq3,Date of the visit\n"


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.status == 0, self.err
        return list(csv.DictReader(io.StringIO(self.out), delimiter="\t", quoting=csv.QUOTE_NONE))

    @property
    def pairs(self):
        return [(row["doc_id"], row["concept_id"]) for row in self.rows]

    @property
    def mistake(self):
        """The one line that a user's mistake gives."""
        assert (self.status, self.out) == (2, ""), self.err
        assert self.err.count("error:") == 1 and self.err.splitlines()[-1].startswith("error: ")
        return self.err.splitlines()[-1]


@pytest.fixture
def rysann(tmp_path, monkeypatch, capsys):
    """Run a command line in a folder that holds terms.csv, form.csv and examples/."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(EXAMPLES, "examples")
    Path("terms.csv").write_text(TERMS, "utf-8")
    Path("form.csv").write_text(FORM, "utf-8")

    def run(line, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        return Run(main(shlex.split(line)), *capsys.readouterr())

    return run
