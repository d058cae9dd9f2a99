"""The labelled term lists that the ranker learns from: three real ones, and some made from vocabularies."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from rysann import Document, Vocabulary
from rysann.vocabulary.build import build_index
from rysann.vocabulary.index import LOOSE, PREFERRED
from rysann.vocabulary.sources import read_terminology
from rysann.vocabulary.terminology import Terminology
from rysann.vocabulary.vocabulary import describe, index_of
from training.datasets import DATA

TERM_LISTS = {"ukb": "efo", "answers": "ncit", "labs": "labs"}
HELD_OUT = {"hp": 1500, "efo": 1200, "uberon": 700, "go": 500}
STRANGERS, SPLIT_NAMES = 400, 500
PLAIN_TESTS = 500
# How NCIt names tests, with units that would suit each.
TEST_NAMES = {
    r"(?P<what>.{3,30}) to (?:leukocytes?|total cells?) ratio measurement": ["%"],
    r"(?:absolute )?(?P<what>.{3,30}(?:cyte|phil|blast|cell)) count": ["10^9/L", "/uL", "cells/mm3"],
    r"(?:(?P<specimen>urine|serum|plasma|fecal) )?(?P<what>(?:(?! to ).){3,30}) measurement": [
        *("mg/dL", "mmol/L", "U/L", "ng/mL", "g/L")
    ],
}
SHORT_LIST = 400  # concepts, as in a value set


@dataclass(frozen=True)
class Lesson:
    name: str
    vocabulary: Vocabulary
    terms: list[Document]
    weight: float


def source(name: str) -> Path:
    return DATA / "vocabularies" / ("labs.csv.gz" if name == "labs" else f"{name}.obo.gz")


def term_list(name: str, split: str, context: bool = False) -> list[Document]:
    rows = pl.read_csv(DATA / "terms" / name / f"{split}.csv", infer_schema=False).to_dicts()
    return [
        Document(
            row.get("item_id") or row["id"],
            row["term"],
            concepts=row["concepts"],
            context=row.get("asked") or "" if context else "",
            specimen=row.get("specimen") or "" if context else "",
            unit=row.get("unit") or "" if context else "",
        )
        for row in rows
    ]


def lessons(folder: Path) -> Iterator[Lesson]:
    """`folder` takes the vocabularies that are made."""
    random = np.random.default_rng(0)
    efo, ncit, labs = (Vocabulary.open(source(name)) for name in TERM_LISTS.values())
    yield Lesson("ukb", efo, term_list("ukb", "train"), 3)
    yield Lesson("answers", ncit, term_list("answers", "train"), 0.7)
    yield Lesson("answers with questions", ncit, term_list("answers", "train", context=True), 0.7)
    yield Lesson("labs", labs, term_list("labs", "train"), 0.3)
    yield Lesson("labs with specimens and units", labs, term_list("labs", "train", context=True), 2)
    yield Lesson("names split with a question", ncit, _split_names(ncit, random), 0.3)
    yield Lesson("tests by their substance", ncit, _tests_by_substance(ncit, random), 0.5)
    for name, count in HELD_OUT.items():
        terminology = read_terminology([source(name)])
        made = [_held_out(name, terminology, count, folder, random)]
        if name in ("hp", "efo"):
            made.append(_short_list(name, terminology, folder, random))
        for lesson in made:
            # EFO covers too much of what NCIt does for a missing name to mean a missing concept.
            strangers = [] if lesson.name == "efo synonyms" else _strangers(lesson.vocabulary, ncit, random)
            yield replace(lesson, terms=lesson.terms + strangers)


def _split_names(vocabulary: Vocabulary, random: np.random.Generator) -> list[Document]:
    """Names whose last word is left to the question, as "Which vaccine?" leaves "Mumps"."""
    index, found = index_of(vocabulary), {}
    for concept in describe(index, random.permutation(len(vocabulary))[: 20 * SPLIT_NAMES]):
        *rest, last = concept.name.split()
        if 0 < len(rest) <= 3 and last.isalpha() and len(last) > 3:
            found[last] = Document(
                concept.id, " ".join(rest), concepts=frozenset([concept.id]), context=f"Which {last}?"
            )
    return [term for term in found.values() if not vocabulary.lookup(term.text)][:SPLIT_NAMES]


def _tests_by_substance(vocabulary: Vocabulary, random: np.random.Generator) -> list[Document]:
    """Forms name a test by what it measures, and leave the rest to its unit and its specimen."""
    found = []
    for concept in describe(index_of(vocabulary), np.arange(len(vocabulary))):
        for pattern, units in TEST_NAMES.items():
            if named := re.fullmatch(pattern, concept.name):
                specimen, unit = named.groupdict().get("specimen") or "", str(random.choice(units))
                # Some forms put the unit into the label.
                text, unit = (
                    (named["what"], unit) if random.random() < 0.7 else (f"{named['what']} ({unit})", "")
                )
                found.append(Document(concept.id, text, concepts=[concept.id], unit=unit, specimen=specimen))
                break
    plain = [term for term in found if not term.specimen and "%" not in term.text + term.unit]
    left_out = {plain[at].id for at in random.permutation(len(plain))[PLAIN_TESTS:]}
    return [term for term in found if term.id not in left_out]


def _strangers(vocabulary: Vocabulary, ncit: Vocabulary, random: np.random.Generator) -> list[Document]:
    """Answer choices whose concept the vocabulary lacks, as far as its names can tell."""
    answers, found = term_list("answers", "train", context=True), []
    for at in random.permutation(len(answers))[:STRANGERS].tolist():
        term = answers[at]
        concepts = [ncit.concept(id) for id in term.concepts or ()]
        names = [term.text, *(name for concept in concepts for name in (concept.name, *concept.synonyms))]
        if not any(map(vocabulary.lookup, names)):
            found.append(Document(term.id, term.text, concepts=frozenset(), context=term.context * (at % 2)))
    return found


def _held_out(
    name: str, terminology: Terminology, count: int, folder: Path, random: np.random.Generator
) -> Lesson:
    """Synonyms that are taken out of the vocabulary, names as they are or mistyped, and absent concepts."""
    names = terminology.names.with_row_index("row").filter(pl.col("name").str.len_chars() < 60)
    names = names.filter(pl.col("kind") != LOOSE)
    names = names[random.permutation(len(names))].unique("concept", keep="first", maintain_order=True)
    hidden = names.filter(pl.col("kind") != PREFERRED)[:count]
    others = names.filter(~pl.col("concept").is_in(hidden["concept"].implode()))
    kept, absent = others[: count // 3], others[count // 3 : count // 3 + count // 5]
    left = terminology.names.filter(
        ~pl.col("concept").is_in(absent["concept"].implode()),
        (pl.col("kind") == PREFERRED)
        | ~pl.col("name").str.to_lowercase().is_in(hidden["name"].str.to_lowercase().implode()),
    )
    terms = _terms(name, terminology, pl.concat([hidden, absent, kept]))
    terms[-len(kept) // 2 :] = [
        replace(term, text=_mistyped(term.text, random)) for term in terms[-len(kept) // 2 :]
    ]
    return Lesson(f"{name} synonyms", _built(folder / name, terminology, left), terms, 0.3)


def _short_list(name: str, terminology: Terminology, folder: Path, random: np.random.Generator) -> Lesson:
    """A few concepts with one name each. A third of the terms belong to none of them."""
    synonyms = terminology.names.filter(pl.col("kind") == PREFERRED + 1)
    synonyms = synonyms[random.permutation(len(synonyms))].unique(
        "concept", keep="first", maintain_order=True
    )
    asked = synonyms[: SHORT_LIST * 3 // 2]
    left = terminology.names.filter(
        pl.col("concept").is_in(asked["concept"][:SHORT_LIST].implode()), kind=PREFERRED
    )
    bare = replace(terminology, relations=terminology.relations.clear())
    terms = _terms(f"short {name}", terminology, pl.concat([asked, left[: SHORT_LIST // 8]]))
    return Lesson(f"{name} short list", _built(folder / f"short-{name}", bare, left), terms, 0.3)


def _terms(prefix: str, terminology: Terminology, names: pl.DataFrame) -> list[Document]:
    ids = terminology.concepts["id"].gather(names["concept"])
    return [
        Document(f"{prefix} {at}", text, concepts=frozenset([id]))
        for at, (text, id) in enumerate(zip(names["name"], ids, strict=True))
    ]


def _mistyped(text: str, random: np.random.Generator) -> str:
    """One letter dropped, doubled or swapped, or the last word cut short."""
    at = int(random.integers(1, max(2, len(text) - 1)))
    last = text.split()[-1]
    slips = [
        text[:at] + text[at + 1 :],
        text[: at + 1] + text[at:],
        text[:at] + text[at : at + 2][::-1] + text[at + 2 :],
    ]
    return [*slips, text[: len(text) - len(last) // 3]][random.integers(4)]


def _built(path: Path, terminology: Terminology, names: pl.DataFrame) -> Vocabulary:
    """The vocabulary with these names, and without the concepts that have none."""
    kept = np.unique(names["concept"].to_numpy())
    number = np.full(len(terminology.concepts), -1, np.int32)
    number[kept] = np.arange(len(kept))

    def renumbered(table: pl.DataFrame, *columns: str) -> pl.DataFrame:
        table = table.with_columns(pl.Series(name, number[table[name].to_numpy()]) for name in columns)
        return table.filter(pl.col(name) >= 0 for name in columns)

    smaller = replace(
        terminology,
        concepts=terminology.concepts[kept],
        names=renumbered(names, "concept"),
        relations=renumbered(terminology.relations, "concept", "other"),
        aliases=terminology.aliases.clear(),
        positions=terminology.positions[kept],
    )
    build_index(smaller, path := path.with_suffix(".index"))
    return Vocabulary.open(path)
