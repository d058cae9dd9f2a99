"""Other annotators over the same names, each as a function from a text to what it finds there."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import NamedTuple

from rysann.vocabulary.index import PREFERRED
from rysann.vocabulary.sources import read_terminology

Peer = Callable[[str], list]
_BALANCED = re.compile(r"[^()]*(?:\([^()]*\)[^()]*)*")


class Name(NamedTuple):
    concept: int
    text: str
    preferred: str


def read_names(source: Path) -> list[Name]:
    names = read_terminology([source]).names.sort("concept", "kind", maintain_order=True)
    preferred = {concept: name for concept, name, kind in names.iter_rows() if kind == PREFERRED}
    return [Name(concept, name, preferred[concept]) for concept, name, _ in names.iter_rows()]


def aho_corasick(names: list[Name]) -> Peer:
    """The floor of any dictionary annotator: lower case, the longest match, and word boundaries."""
    import ahocorasick

    automaton = ahocorasick.Automaton()
    for name in names:
        automaton.add_word(name.text.lower(), (len(name.text.lower()), name.concept))
    automaton.make_automaton()

    def annotate(text: str) -> list:
        text = f" {text.lower()} "
        return [
            (last - length, last, concept)
            for last, (length, concept) in automaton.iter_long(text)
            if not text[last - length].isalnum() and not text[last + 1 : last + 2].isalnum()
        ]

    return annotate


def oger(names: list[Name], folder: Path, *, stemming: bool) -> Peer:
    """The recogniser alone, with no sentence splitter. With `stemming`, it also learns abbreviations."""
    from oger.ctrl.parameters import ERParams
    from oger.er.entity_recognition import AbbrevDetector, EntityRecognizer

    path = folder / "oger.tsv"
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", quotechar=None, quoting=csv.QUOTE_NONE, escapechar="\\")
        writer.writerows((name.concept, name.text, "", name.preferred) for name in names)
    settings = ERParams(
        path=str(path),
        field_format="4",
        force_reload=True,
        abbrev_detection=stemming,
        normalize="lowercase stem" if stemming else "lowercase",
    )
    recogniser = (AbbrevDetector if stemming else EntityRecognizer)(settings)

    def annotate(text: str) -> list:
        recogniser.reset()
        return list(recogniser.recognize_entities(text))

    return annotate


def gilda(names: list[Name]) -> Peer:
    from gilda import Grounder, Term
    from gilda.ner import annotate
    from gilda.process import normalize

    grounder = Grounder(
        Term(normal, text, "X", concept, preferred, "name" if text == preferred else "synonym", "x")
        for concept, text, preferred in names
        if (normal := normalize(text)).strip()
    )
    # Its disambiguation models are a download, and know only its own vocabulary.
    grounder.adeft_disambiguators, grounder.gilda_disambiguators = {}, {}
    return lambda text: annotate(text, grounder=grounder)


def fast_hpo_cr(names: list[Name], folder: Path) -> Peer:
    from FastHPOCR.HPOAnnotator import HPOAnnotator

    if not (folder / "hp.index").exists():
        _index_as_hpo(names, folder)
    return HPOAnnotator(str(folder / "hp.index")).annotate


def _index_as_hpo(names: list[Name], folder: Path) -> None:
    """FastHPOCR indexes only the descendants of HPO's root, so every concept is made one."""
    from FastHPOCR.IndexHPO import IndexHPO

    lines = ["format-version: 1.2", "", "[Term]", "id: HP:0000118", "name: Root"]
    # Its time grows with the square of the root's children, so the root gets only one.
    lines += ["", "[Term]", "id: HP:8000000", "name: Stem of the tree", "is_a: HP:0000118"]
    for concept, text, preferred in names:
        # Its indexer never ends on a bracket that is not closed.
        closed = text if _BALANCED.fullmatch(text) else re.sub(r"[()]", " ", text)
        escaped = re.sub(r'[\\"{}!]', r"\\\g<0>", closed)
        if text == preferred:
            lines += ["", "[Term]", f"id: HP:9{concept:06}", f"name: {escaped}", "is_a: HP:8000000"]
        else:
            lines.append(f'synonym: "{escaped}" EXACT []')
    (folder / "hp.obo").write_text("\n".join(lines) + "\n", encoding="utf-8")
    indexer = IndexHPO(str(folder / "hp.obo"), str(folder))

    # Its indexer scans all its words once for each cluster. This gives the same lists in one scan.
    members: dict[str, list[str]] = defaultdict(list)

    def words_of(cluster: str, clusters: dict[str, str]) -> list[str]:
        if not members:
            for word, its_cluster in clusters.items():
                members[its_cluster].append(word)
        return list(members[cluster])

    indexer.crIndexKB.compileClusterList = words_of
    with redirect_stdout(io.StringIO()):
        indexer.index()
