"""SNOMED CT in Release Format 2. Every row is one version of a component, and only the latest counts."""

import logging
import re
from collections.abc import Iterator, Sequence

import polars as pl

from rysann.vocabulary.index import PREFERRED, SYNONYM, Status
from rysann.vocabulary.sources.archives import SourceFile, Tables
from rysann.vocabulary.sources.clinical import snomed_dialects
from rysann.vocabulary.sources.columns import NUMBER, TEXT, Layout
from rysann.vocabulary.sources.draft import (
    DRAFT_ALIASES,
    DRAFT_DEFINITIONS,
    DRAFT_NAMES,
    DRAFT_TYPES,
    Draft,
    shaped,
)
from rysann.vocabulary.sources.languages import language_tag
from rysann.vocabulary.terminology import UNUSED

log = logging.getLogger("rysann")

# A component that has not been published yet has no date.
_VERSION = {"id": "[0-9A-Fa-f-]+", "effectiveTime": "(?:[0-9]{4}-?[0-9]{2}-?[0-9]{2})?", "active": "[01]"}
_MEMBER = _VERSION | {"refsetId": NUMBER, "referencedComponentId": NUMBER}
LAYOUTS = {
    "concept": Layout(_VERSION | {"id": NUMBER}, marks=["definitionStatusId"]),
    "description": Layout(
        _VERSION | {"id": NUMBER, "conceptId": NUMBER, "languageCode": TEXT, "typeId": NUMBER, "term": TEXT}
    ),
    "relationship": Layout(_VERSION | dict.fromkeys(("sourceId", "destinationId", "typeId"), NUMBER)),
    "language": Layout(_MEMBER | {"acceptabilityId": NUMBER}),
    "association": Layout(
        _MEMBER | {"targetComponentId": NUMBER}, also={"targetComponentId": ["targetComponent"]}
    ),
    "other": Layout(_VERSION, marks=["moduleId"]),
}
_IS_A = 116680003
_FULL_NAME, _DEFINITION, _PREFERRED = 900000000000003001, 900000000000550004, 900000000000548007
_UNRANKED = 100  # A name that no dialect prefers.
_REPLACEMENTS = [900000000000526001, 900000000000527005]  # REPLACED BY, SAME AS
# POSSIBLY EQUIVALENT TO, WAS A, ALTERNATIVE, POSSIBLY REPLACED BY, PARTIALLY EQUIVALENT TO
_CANDIDATES = [900000000000523009, 900000000000528000, 900000000000530003, 1186921001, 1186924009]
_TAG = r"\s\(([^()]+)\)$"
_DEEPEST = 40  # More levels than the hierarchy has.
_UNDATED = 9999_99_99  # Later than any date.


def current(table: str, files: list[SourceFile]) -> list[SourceFile]:
    """A snapshot spares reading the history, and inferred relationships hold all that the stated ones do."""
    files = [file for file in files if "stated" not in file.name.lower()] or files
    if any("snapshot" in file.name.lower() for file in files):
        return [file for file in files if not re.search("Full(?![a-z])", file.name)]
    return files


def read_snomed(tables: Tables, sabs: Sequence[str], language: str) -> Draft:
    if "description" not in tables:
        file = next(iter(tables.values()))[0]
        raise file.error("the names of SNOMED CT are in sct2_Description: give the release's folder or zip")
    file = tables["description"][0]
    if all("delta" in each.name.lower() for each in tables["description"]):
        raise file.error("a Delta holds only what has changed; give a Snapshot or Full release")
    concepts, descriptions = _latest(tables, "concept"), _latest(tables, "description")
    dates = pl.concat([concepts["time"], descriptions["time"]])
    release = str(dates.filter(dates < _UNDATED).max() or "")
    inactive = concepts.filter(~pl.col("active")).select("id")
    descriptions = descriptions.filter("active").join(
        inactive, left_on="conceptId", right_on="id", how="anti"
    )
    if "concept" not in tables:
        log.warning("%s: without sct2_Concept, retired concepts cannot be told apart", file.path)
    descriptions = descriptions.with_columns(pl.col("languageCode").str.to_lowercase().str.head(2))
    tags = descriptions.filter(typeId=_FULL_NAME).sort(pl.col("languageCode") != "en", "term")
    tags = tags.select(id=_id("conceptId"), type=pl.col("term").str.extract(_TAG)).drop_nulls()
    spoken = descriptions.filter(languageCode=language_tag(language))
    if spoken.is_empty() and not descriptions.is_empty():
        languages = ", ".join(descriptions["languageCode"].unique().sort())
        raise file.error(f"no name is in the language {language}; it has {languages}")
    retired = _retired(inactive, _latest(tables, "association").filter("active"))
    former = retired.filter("replaces").select(alias="id", id="successor", is_xref=False, rank=0)
    definitions = spoken.filter(typeId=_DEFINITION).select(id=_id("conceptId"), definition="term")
    # A concept that has no translation still leads from a root to those that have.
    untranslated = descriptions.join(spoken, on="conceptId", how="anti").unique("conceptId")
    headings = untranslated.select(id=_id("conceptId"), name="term", kind=PREFERRED, rank=0)
    ranks = _dialect_ranks(spoken, descriptions, _latest(tables, "language"), language)
    return Draft(
        "SNOMED CT",
        release,
        shaped(DRAFT_NAMES, _names(spoken, ranks), headings),
        shaped(DRAFT_DEFINITIONS, definitions),
        shaped(DRAFT_TYPES, tags.unique("id", keep="first")),
        shaped(DRAFT_ALIASES, former),
        _relations(tables, untranslated["conceptId"]),
        unused=shaped(
            UNUSED, retired, headings.with_columns(status=pl.lit(Status.HEADING), successor=pl.lit(""))
        ),
        withheld=headings["id"].to_list(),
    )


def _id(column: str) -> pl.Expr:
    return "SNOMEDCT:" + pl.col(column).cast(pl.String)


def _latest(tables: Tables, table: str) -> pl.DataFrame:
    """Ids are held as numbers, and a member's UUID as its hash, since a Full release has many millions."""
    layout = LAYOUTS[table]
    numbers = [name for name, pattern in layout.required.items() if pattern == NUMBER]
    time = pl.col("effectiveTime").str.replace_all("-", "").cast(pl.Int32).fill_null(_UNDATED)
    key = pl.col("id").cast(pl.Int64) if "id" in numbers else pl.col("id").str.to_lowercase().hash()
    rows = pl.concat(
        block.with_columns(pl.col(numbers).cast(pl.Int64))
        .with_columns(id=key, time=time, active=pl.col("active") == "1")
        .drop("effectiveTime")
        for block in layout.blocks(tables.get(table, ()))
    )
    # The other columns only settle rows of one date, which two modules may both have.
    rows = rows.sort("id", "time", pl.exclude("id", "time"))
    return rows.filter(pl.col("id").ne_missing(pl.col("id").shift(-1)))


def _dialect_ranks(
    spoken: pl.DataFrame, descriptions: pl.DataFrame, members: pl.DataFrame, language: str
) -> pl.DataFrame:
    """The `id` of each description that a dialect prefers, with the `rank` of the best that does."""
    liked = members.filter("active", acceptabilityId=_PREFERRED).select(
        "refsetId", id="referencedComponentId"
    )
    liked = liked.join(spoken, on="id", how="semi")
    sizes = dict(liked["refsetId"].value_counts().rows())
    about = descriptions.filter(pl.col("conceptId").is_in(list(sizes)))
    titles = dict(about.group_by("conceptId").agg(pl.col("term").str.join(" ")).rows())
    order = snomed_dialects.best_first(sizes, titles, language)[:_UNRANKED]
    rank = pl.col("refsetId").replace_strict(order, range(len(order)), default=None, return_dtype=pl.Int32)
    return liked.group_by("id").agg(rank=rank.min())


def _names(descriptions: pl.DataFrame, liked: pl.DataFrame) -> pl.DataFrame:
    """The preferred synonym comes first, and without one the full name less its semantic tag."""
    is_full = pl.col("typeId") == _FULL_NAME
    names = descriptions.filter(pl.col("typeId") != _DEFINITION).join(liked, on="id", how="left")
    return names.select(
        id=_id("conceptId"),
        name=pl.when(is_full).then(pl.col("term").str.replace(_TAG, "")).otherwise("term"),
        kind=pl.when(is_full | pl.col("rank").is_not_null()).then(PREFERRED).otherwise(SYNONYM),
        rank=pl.col("rank").fill_null(_UNRANKED) + (_UNRANKED + 1) * is_full,
    )


def _retired(inactive: pl.DataFrame, associations: pl.DataFrame) -> pl.DataFrame:
    successors = associations.filter(pl.col("refsetId").is_in(_REPLACEMENTS + _CANDIDATES)).select(
        id="referencedComponentId",
        successor=_id("targetComponentId"),
        replaces=pl.col("refsetId").is_in(_REPLACEMENTS),
    )
    successors = successors.filter(pl.col("replaces") == pl.col("replaces").any().over("id"))
    return inactive.join(successors, on="id", how="left").with_columns(
        pl.col("successor").fill_null(""), id=_id("id"), status=pl.lit(Status.RETIRED)
    )


def _relations(tables: Tables, untranslated: pl.Series) -> Iterator[pl.DataFrame]:
    every = _latest(tables, "relationship").filter("active").select("sourceId", "destinationId", "typeId")
    for rows in pl.concat([every, *_past(untranslated, every)]).iter_slices(500_000):
        yield rows.select(id=_id("sourceId"), other=_id("destinationId"), is_parent=pl.col("typeId") == _IS_A)


def _past(untranslated: pl.Series, relationships: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Steps from translated concepts, past untranslated parents, to the nearest translated ancestors."""
    from_gap, to_gap = (pl.col(end).is_in(untranslated.implode()) for end in ("sourceId", "destinationId"))
    is_a = relationships.filter(typeId=_IS_A)
    onward = is_a.filter(from_gap).select(destinationId="sourceId", above="destinationId")
    waiting = is_a.filter(~from_gap, to_gap)
    for _ in range(_DEEPEST):
        steps = waiting.join(onward, on="destinationId")
        steps = steps.select("sourceId", pl.col("above").alias("destinationId"), "typeId").unique()
        yield steps.filter(~to_gap)
        waiting = steps.filter(to_gap)
