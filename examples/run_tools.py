"""Make examples/tools again, by running OGER and Gilda with HPO's names. Needs rysann[benchmarks]."""

import os
import subprocess
import tempfile
from pathlib import Path

import gilda
import numpy as np
from gilda.ner import annotate
from gilda.process import normalize

from ensemble.tools import export_for
from rysann import Concept, Document, Vocabulary
from rysann.formats import read_documents
from rysann.vocabulary.vocabulary import describe, index_of

HERE = Path(__file__).parent


def run_oger(documents: list[Document], concepts: list[Concept]) -> str:
    """OGER's own TSV, with its default settings."""
    with tempfile.TemporaryDirectory() as folder:
        terms = Path(folder, "terms.tsv")
        rows = (
            f"CUI-less\tHPO\t{concept.id}\t{name}\t{concept.name}\tphenotype\n"
            for concept in concepts
            for name in (concept.name, *concept.synonyms)
        )
        terms.write_text("".join(rows), "utf-8")
        command = export_for("oger", documents, Path(folder, "form"))
        subprocess.run(command, shell=True, check=True, env=os.environ | {"OGER_TERMLIST": str(terms)})
        return "".join(file.read_text("utf-8") for file in sorted(Path(folder, "form-oger").iterdir()))


def run_gilda(documents: list[Document], concepts: list[Concept]) -> str:
    """Gilda has no file format, so its matches are written as an annotation table."""
    terms = [
        gilda.Term(normalize(name), name, "HP", c.id, c.name, "name" if name == c.name else "synonym", "hp")
        for c in concepts
        for name in (c.name, *c.synonyms)
    ]
    grounder = gilda.Grounder(terms)
    # Its disambiguation models are for its own terms, and it would download them.
    grounder.gilda_disambiguators, grounder.adeft_disambiguators = {}, {}
    rows = [
        f"{document.id}\t{found.start}\t{found.end}\t{found.text}\t{match.term.id}\t{match.score:.3f}\n"
        for document in documents
        for found in annotate(document.text, grounder=grounder)
        for match in found.matches
    ]
    return "doc_id\tstart\tend\ttext\tconcept_id\tscore\n" + "".join(rows)


if __name__ == "__main__":
    hpo = Vocabulary.open()
    everything = describe(index_of(hpo), np.arange(len(hpo)))
    questions = read_documents([HERE / "train.csv", HERE / "test.csv"])
    (HERE / "tools" / "oger.tsv").write_text(run_oger(questions, everything), "utf-8")
    (HERE / "tools" / "gilda.tsv").write_text(run_gilda(questions, everything), "utf-8")
