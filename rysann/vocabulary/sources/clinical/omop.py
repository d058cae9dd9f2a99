"""The OMOP vocabulary tables, from Athena or out of a database. Only standard concepts are concepts."""

import logging
from collections.abc import Iterator, Sequence

import polars as pl

from rysann.formats.mappings.stcm import VOCABULARY_TYPE
from rysann.vocabulary.identifiers import keys_of
from rysann.vocabulary.index import PREFERRED, SYNONYM, Status
from rysann.vocabulary.sources.archives import SourceFile, Tables
from rysann.vocabulary.sources.columns import NUMBER, TEXT, Layout
from rysann.vocabulary.sources.draft import (
    DRAFT_ALIASES,
    DRAFT_DEFINITIONS,
    DRAFT_NAMES,
    DRAFT_TYPES,
    Draft,
    shaped,
    tidy_names,
)
from rysann.vocabulary.terminology import COMBINATIONS, UNUSED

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
_MAPS_TO, _MAPS_TO_VALUE = "maps to", "maps to value"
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
    parts = _parts(mapped, standard, others)
    standard = _of_vocabularies(standard, sabs, files[0]).with_columns(id=_id("number"))
    # A concept that maps to several standard ones leads to one of them, which brings the rest along.
    mapped = pl.concat(
        [mapped.join(parts, on="number", how="anti"), parts.filter("leads").select(mapped.columns)]
    )
    leads = mapped.join(standard.select("id", target="number"), on="target").select("number", "id")
    others = others.join(leads, on="number")
    leads = pl.concat([leads, standard.select("number", "id")])
    names = pl.concat(
        [
            standard.select("number", "id", "name", kind=PREFERRED, rank=0),
            others.select("number", "id", "name", kind=SYNONYM, rank=1),
            _synonyms(tables).join(leads, on="number").select("number", "id", "name", kind=SYNONYM, rank=0),
        ]
    )
    plain_names = names.join(parts, on="number", how="anti")
    combined_names = _unclaimed(names.join(parts, on="number", how="semi"), plain_names)
    del names
    return Draft(
        "OMOP",
        _release(tables),
        shaped(DRAFT_NAMES, plain_names, combined_names),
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
        combinations=_combinations(parts, combined_names, others),
    )


def _id(column: str) -> pl.Expr:
    return "OMOP:" + pl.col(column).cast(pl.String)


def _spaced(column: str) -> pl.Expr:
    """Text that was pasted from a page or a document has no-break spaces."""
    return pl.col(column).str.replace_all(r"\s{2,}|[^\S ]", " ")


def _xref() -> pl.Expr:
    return (pl.col("vocabulary") + ":" + pl.col("code")).str.replace_all(" ", "", literal=True)


def _concepts(tables: Tables, table: str) -> Iterator[pl.DataFrame]:
    flag = pl.col("standard_concept").str.to_uppercase()
    for rows in LAYOUTS[table].blocks(tables.get(table, ())):
        yield rows.select(
            number=pl.col("concept_id").cast(pl.Int64),
            name="concept_name",
            domain=_spaced("domain_id"),
            vocabulary=_spaced("vocabulary_id"),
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
    """Each other concept's standard `target`s, and the relations among standard concepts, all as numbers."""
    kind, is_standard = pl.col("kind"), pl.col("number").is_in(standard.implode())
    to_standard, down = pl.col("target").is_in(standard.implode()), kind.is_in(_DOWNWARD)
    steps, relations = [], []
    for block in LAYOUTS["relationship"].blocks(tables.get("relationship", ())):
        rows = block.filter(~_IS_INVALID).select(
            number=pl.col("concept_id_1").cast(pl.Int64),
            target=pl.col("concept_id_2").cast(pl.Int64),
            kind=_spaced("relationship_id").str.to_lowercase(),
        )
        rows = rows.filter(pl.col("number") != pl.col("target"))
        onward = rows.filter(kind.is_in([_MAPS_TO, _MAPS_TO_VALUE, *_REPLACED]))
        steps.append(
            onward.select("number", "target", maps=kind == _MAPS_TO, is_value=kind == _MAPS_TO_VALUE)
        )
        relations.append(
            rows.filter(is_standard, to_standard).select(
                number=pl.when(down).then("target").otherwise("number"),
                target=pl.when(down).then("number").otherwise("target"),
                is_parent=down | kind.is_in(_UPWARD),
            )
        )
    # A replacement counts only for a concept that maps to nothing, and may have been replaced in its turn.
    onward = pl.concat(steps).filter(pl.col("number").is_in(others.implode()))
    onward = onward.filter(pl.col("is_value") | (pl.col("maps") == pl.col("maps").any().over("number")))
    onward = onward.drop("maps")
    reached, mapped = onward, []
    for _ in range(_LONGEST_REPLACEMENT_CHAIN):
        mapped.append(reached.filter(to_standard))
        reached = reached.join(onward, left_on="target", right_on="number")
        is_value = pl.col("is_value") | pl.col("is_value_right")
        reached = reached.select("number", target="target_right", is_value=is_value).unique()
    targets = pl.concat(mapped).group_by("number", "target").agg(pl.col("is_value").all())
    # A value means nothing without what it is the value of, and neither does that without its value.
    lacks_value = onward.filter("is_value").join(targets.filter("is_value"), on="number", how="anti")
    targets = targets.filter(~pl.col("is_value").all().over("number"))
    return targets.join(lacks_value, on="number", how="anti"), pl.concat(relations)


def _parts(mapped: pl.DataFrame, standard: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """The targets of each concept that has several. The one that `leads` comes first, and says the most.

    That is the value in "History of asthma", but not in "Test positive". Among equals, it is the target whose
    name has most of the concept's words.
    """
    types = pl.concat_str("domain", VOCABULARY_TYPE + pl.col("vocabulary"), separator="|", ignore_nulls=True)
    cards = standard.select("domain", target="number", id=_id("number"), name="name", types=types)
    parts = mapped.filter(pl.len().over("number") > 1)
    # Athena lists CPT-4's concepts a second time, with no names.
    cards = (
        cards.join(parts, on="target", how="semi")
        .sort("name", nulls_last=True)
        .unique("target", keep="first")
    )
    wholes = others.join(parts, on="number", how="semi").group_by("number").agg(whole=pl.col("name").max())
    parts = (
        parts.join(cards, on="target")
        .join(wholes, on="number")
        .with_columns(pl.col("name", "whole").fill_null(""))
    )

    def words(column: str) -> pl.Expr:
        return pl.col(column).str.to_lowercase().str.extract_all(r"\w+")

    shared_letters = words("name").list.set_intersection(words("whole")).list.join("").str.len_chars()
    is_result = pl.col("domain").eq_missing("Meas Value")
    worth = pl.when(~pl.col("is_value")).then(1).when(is_result).then(0).otherwise(2)
    parts = parts.sort("number", worth, shared_letters, "target", descending=[False, True, True, False])
    return parts.with_columns(leads=pl.col("number").is_first_distinct())


def _unclaimed(combined: pl.DataFrame, plain: pl.DataFrame) -> pl.DataFrame:
    """Each name of a combination once, unless a standard concept has it, or its leading concept does alone.

    A survey's answer "Asthma" may map to a history of asthma, but the word still means asthma.
    """
    folded = pl.col("name").str.to_lowercase().alias("folded")
    combined = combined.drop_nulls("name")
    combined = combined.with_columns(name=tidy_names(combined["name"])).with_columns(folded)
    rivals = plain.filter(folded.is_in(combined["folded"].implode())).with_columns(folded)
    combined = combined.join(rivals.filter(pl.col("id") == _id("number")), on="folded", how="anti")
    combined = combined.join(rivals, on=["id", "folded"], how="anti")
    return combined.sort("number", "rank", "name").unique("folded", keep="first")


def _combinations(parts: pl.DataFrame, names: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """A combination is known by its names, its id and its source code."""
    others = others.join(parts, on="number", how="semi")
    ids = pl.concat(
        [others.select("number", key=_id("number")), others.select("number", key=_xref())]
    ).drop_nulls()
    keys = pl.concat([names.select("number", key="name"), ids.with_columns(key=keys_of(ids["key"]))])
    keys = keys.sort("number").unique("key", keep="first")
    return shaped(COMBINATIONS, parts.join(keys, on="number", maintain_order="left"))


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
