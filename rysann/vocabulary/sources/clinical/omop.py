"""The OMOP vocabulary tables, from Athena or out of a database. Only standard concepts are concepts."""

import logging
from collections.abc import Iterator, Sequence

import polars as pl

from rysann.formats.mappings.stcm import VOCABULARY_TYPE
from rysann.vocabulary.index import Status
from rysann.vocabulary.sources.archives import SourceFile, Tables
from rysann.vocabulary.sources.columns import NUMBER, TEXT, Layout
from rysann.vocabulary.sources.draft import (
    DRAFT_ALIASES,
    DRAFT_DEFINITIONS,
    DRAFT_NAMES,
    DRAFT_TYPES,
    Draft,
    shaped,
)
from rysann.vocabulary.terminology import LOOSE, PREFERRED, SYNONYM, UNUSED

log = logging.getLogger("rysann")

_ANY = "(?s:.*)"
_FLAGS = ("standard_concept", "invalid_reason")
LAYOUTS = {
    "concept": Layout(
        {"concept_id": NUMBER, "concept_name": _ANY},
        ("domain_id", "vocabulary_id", "concept_code", *_FLAGS),
        marks=("vocabulary_id", "concept_class_id", *_FLAGS),
    ),
    # What Athena's search page saves.
    "search": Layout(
        {"concept_id": NUMBER, "concept_name": _ANY, "domain_id": TEXT, "vocabulary_id": TEXT}
        | dict.fromkeys(("concept_code", *_FLAGS), _ANY),
        also={
            "concept_id": ["Id"],
            "concept_name": ["Name"],
            "domain_id": ["Domain"],
            "vocabulary_id": ["Vocab", "Vocabulary"],
            "concept_code": ["Code"],
            "standard_concept": ["Standard", "Concept"],
            "invalid_reason": ["Validity"],
        },
    ),
    "relationship": Layout(
        {"concept_id_1": NUMBER, "concept_id_2": NUMBER, "relationship_id": TEXT}, ["invalid_reason"]
    ),
    "synonym": Layout({"concept_id": NUMBER, "concept_synonym_name": _ANY}, ["language_concept_id"]),
    "ancestor": Layout(
        dict.fromkeys(("ancestor_concept_id", "descendant_concept_id", "min_levels_of_separation"), NUMBER)
    ),
    "vocabulary": Layout({"vocabulary_id": _ANY, "vocabulary_version": _ANY}),
}
_REPLACED = ["concept replaced by", "concept same_as to", "concept alt_to to"]
_UPWARD, _DOWNWARD = ["is a", "rxnorm is a"], ["subsumes", "rxnorm inverse is a"]
_ENGLISH = ["4180186", "4093769", "0"]
_LONGEST_REPLACEMENT_CHAIN = 8
_IS_INVALID = pl.col("invalid_reason").str.to_uppercase().is_in(["D", "U", "INVALID"]).fill_null(False)


def read_omop(tables: Tables, sabs: Sequence[str], language: str) -> Draft:
    files = [*tables.get("concept", ()), *tables.get("search", ())]
    if not files:
        raise next(iter(tables.values()))[0].error(
            "OMOP's names are in CONCEPT.csv: give it too, or its folder"
        )
    concepts = pl.concat(part for table in ("concept", "search") for part in _concepts(tables, table))
    if not concepts["is_flagged"].any() and not any("standard" in file.opening.lower() for file in files):
        log.warning(
            "%s: with no column standard_concept, every valid concept counts as standard", files[0].path
        )
        concepts = concepts.with_columns(is_standard=~pl.col("is_invalid"))
    standard = concepts.filter("is_standard")
    others = concepts.filter(~pl.col("is_standard")).join(standard, on="number", how="anti")
    del concepts
    if standard.is_empty():
        raise files[0].error("it holds no standard concept; download SNOMED, LOINC or RxNorm with it")
    mapped, relations = _relationships(tables, standard["number"], others["number"])
    if unmapped := others.join(mapped, on="number", how="anti").height:
        reason = "map to no standard one" if "relationship" in tables else "need CONCEPT_RELATIONSHIP.csv"
        level = logging.INFO if "relationship" in tables else logging.WARNING
        log.log(level, "Left out %s retired or non-standard OMOP concepts, which %s", f"{unmapped:,}", reason)
    unused = others.select("number", "is_invalid").join(mapped, on="number", how="left")
    unused = unused.select(
        id=_id("number"),
        status=pl.when("is_invalid").then(pl.lit(Status.RETIRED)).otherwise(pl.lit(Status.NON_STANDARD)),
        successor=_id("target").fill_null(""),
    )
    standard = _of_vocabularies(standard, sabs, files[0]).with_columns(id=_id("number"))
    # A name that stands for several standard concepts together is no exact name of any.
    mapped = mapped.with_columns(kind=pl.when(pl.len().over("number") > 1).then(LOOSE).otherwise(SYNONYM))
    leads = mapped.join(standard.select("id", target="number"), on="target").drop("target")
    others = others.join(leads, on="number")
    leads = pl.concat([leads, standard.select("number", kind=SYNONYM, id="id")])
    return Draft(
        "OMOP",
        _release(tables),
        shaped(
            DRAFT_NAMES,
            standard.with_columns(kind=PREFERRED, rank=0),
            others.with_columns(rank=1),
            _synonyms(tables).join(leads, on="number").with_columns(rank=0),
        ),
        shaped(DRAFT_DEFINITIONS),
        shaped(
            DRAFT_TYPES,
            standard.select("id", type="domain"),
            standard.select("id", type=VOCABULARY_TYPE + pl.col("vocabulary")),
        ),
        shaped(
            DRAFT_ALIASES,
            others.select("id", alias=_id("number"), is_xref=False, rank=0),
            standard.select("id", alias=_xref(), is_xref=True, rank=0),
            others.select("id", alias=_xref(), is_xref=True, rank=1 + pl.col("is_invalid")),
        ),
        _relations(tables, relations, standard["number"]),
        unused=shaped(UNUSED, unused),
        once_bare="OMOP",
    )


def _id(column: str) -> pl.Expr:
    return "OMOP:" + pl.col(column).cast(pl.String)


def _xref() -> pl.Expr:
    return (pl.col("vocabulary") + ":" + pl.col("code")).str.replace_all(" ", "", literal=True)


def _concepts(tables: Tables, table: str) -> Iterator[pl.DataFrame]:
    flag = pl.col("standard_concept").str.to_uppercase()
    for rows in LAYOUTS[table].blocks(tables.get(table, ())):
        yield rows.select(
            number=pl.col("concept_id").cast(pl.Int64),
            name="concept_name",
            domain="domain_id",
            vocabulary="vocabulary_id",
            code="concept_code",
            is_flagged=flag.is_not_null(),
            is_standard=flag.is_in(["S", "STANDARD"]).fill_null(False) & ~_IS_INVALID,
            is_invalid=_IS_INVALID,
        )


def _of_vocabularies(standard: pl.DataFrame, sabs: Sequence[str], file: SourceFile) -> pl.DataFrame:
    if not sabs:
        return standard
    vocabulary = standard["vocabulary"]
    present = {name.casefold(): name for name in vocabulary.drop_nulls().unique()}
    wanted = [present[sab.casefold()] for sab in sabs if sab.casefold() in present]
    if missing := [sab for sab in sabs if sab.casefold() not in present]:
        problem = f"no standard concept is from the vocabulary {' or '.join(missing)}"
        if not wanted:
            raise file.error(f"{problem}; they are from {', '.join(sorted(present.values()))}")
        log.warning("%s: %s", file.path, problem)
    return standard.filter(vocabulary.is_in(wanted))


def _relationships(
    tables: Tables, standard: pl.Series, others: pl.Series
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each other concept's standard `target`, and the relations among standard concepts, all as numbers."""
    kind, is_standard = pl.col("kind"), pl.col("number").is_in(standard.implode())
    to_standard, down = pl.col("target").is_in(standard.implode()), kind.is_in(_DOWNWARD)
    steps, relations = [], []
    for block in LAYOUTS["relationship"].blocks(tables.get("relationship", ())):
        rows = block.filter(~_IS_INVALID).select(
            number=pl.col("concept_id_1").cast(pl.Int64),
            target=pl.col("concept_id_2").cast(pl.Int64),
            kind=pl.col("relationship_id").str.to_lowercase(),
        )
        rows = rows.filter(pl.col("number") != pl.col("target"))
        onward = rows.filter(kind.is_in(["maps to", *_REPLACED]))
        steps.append(onward.select("number", "target", maps=kind == "maps to"))
        relations.append(
            rows.filter(is_standard, to_standard).select(
                number=pl.when(down).then("target").otherwise("number"),
                target=pl.when(down).then("number").otherwise("target"),
                is_parent=down | kind.is_in(_UPWARD),
            )
        )
    # A replacement counts only for a concept that maps to nothing, and may have been replaced in its turn.
    onward = pl.concat(steps).filter(pl.col("number").is_in(others.implode()))
    onward = onward.filter(pl.col("maps") == pl.col("maps").any().over("number")).drop("maps")
    reached, mapped = onward, []
    for _ in range(_LONGEST_REPLACEMENT_CHAIN):
        mapped.append(reached.filter(to_standard))
        reached = reached.join(onward, left_on="target", right_on="number")
        reached = reached.select("number", target="target_right").unique()
    return pl.concat(mapped).unique(), pl.concat(relations)


def _synonyms(tables: Tables) -> pl.DataFrame:
    is_english = pl.col("language_concept_id").is_in(_ENGLISH).fill_null(True)
    return pl.concat(
        rows.filter(is_english).select(
            number=pl.col("concept_id").cast(pl.Int64), name="concept_synonym_name"
        )
        for rows in LAYOUTS["synonym"].blocks(tables.get("synonym", ()))
    )


def _relations(tables: Tables, relations: pl.DataFrame, standard: pl.Series) -> Iterator[pl.DataFrame]:
    """CONCEPT_ANCESTOR adds the steps that are no `Is a`, such as from a drug to its ingredient."""
    ancestors = (
        rows.filter(min_levels_of_separation="1").select(
            number=pl.col("descendant_concept_id").cast(pl.Int64),
            target=pl.col("ancestor_concept_id").cast(pl.Int64),
            is_parent=True,
        )
        for rows in LAYOUTS["ancestor"].blocks(tables.get("ancestor", ()))
    )
    pairs = pl.concat([relations, *ancestors])
    pairs = pairs.filter(pl.all_horizontal(pl.col("number", "target").is_in(standard.implode())))
    for rows in pairs.iter_slices(500_000):
        yield rows.select(id=_id("number"), other=_id("target"), is_parent="is_parent")


def _release(tables: Tables) -> str:
    """The version of the whole stands in the row of the vocabulary None."""
    rows = LAYOUTS["vocabulary"].whole(tables.get("vocabulary", ())).filter(vocabulary_id="None")
    return str(rows["vocabulary_version"].max() or "")
