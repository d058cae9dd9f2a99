"""LOINC: the table of terms, and from the accessory files their successors, hierarchy and answers."""

from collections.abc import Sequence

import polars as pl

from rysann.formats.tables.table import read_table
from rysann.vocabulary.index import LOOSE, PREFERRED, SYNONYM, Status
from rysann.vocabulary.sources.archives import SourceFile, Tables
from rysann.vocabulary.sources.columns import Layout
from rysann.vocabulary.sources.draft import (
    DRAFT_ALIASES,
    DRAFT_DEFINITIONS,
    DRAFT_NAMES,
    DRAFT_RELATIONS,
    DRAFT_TYPES,
    Draft,
    shaped,
)
from rysann.vocabulary.terminology import UNUSED

_CODE, _ANY = "[A-Z]*[0-9]+-[0-9]", "(?s:.*)"
_CODE_OR_NONE = f"(?:{_CODE})?"
# In order of preference.
_NAMES = ("LONG_COMMON_NAME", "DisplayName", "SHORTNAME", "CONSUMER_NAME", "SURVEY_QUEST_TEXT")
_LAST = len(_NAMES)
_FACTS = ("STATUS", "CLASS", "CLASSTYPE", "DefinitionDescription", "COMMON_TEST_RANK", "VersionLastChanged")
_AXES = ("COMPONENT", "PROPERTY", "TIME_ASPCT", "SYSTEM", "SCALE_TYP", "METHOD_TYP")
LAYOUTS = {
    # These two look like the table of terms, and are listed so that they are not taken for it.
    "changes": Layout({"LOINC_NUM": _CODE, "RecType": _ANY}),
    "translation": Layout({"LOINC_NUM": _CODE, "LinguisticVariantDisplayName": _ANY}),
    "terms": Layout(
        {"LOINC_NUM": _CODE},
        (*_NAMES, *_FACTS, *_AXES, "RELATEDNAMES2", "EXAMPLE_UCUM_UNITS"),
        marks=("LONG_COMMON_NAME", "COMPONENT", "SHORTNAME"),
    ),
    "successors": Layout({"LOINC": _CODE, "MAP_TO": _CODE}),
    "answers": Layout(
        {"AnswerListId": _CODE, "AnswerStringId": _CODE_OR_NONE, "DisplayText": _ANY}, ["AnswerListName"]
    ),
    "links": Layout({"LoincNumber": _CODE, "AnswerListId": _CODE}),
    "consumer": Layout({"LoincNumber": _CODE, "ConsumerName": _ANY}),
    "hierarchy": Layout({"CODE": _CODE_OR_NONE, "IMMEDIATE_PARENT": _CODE_OR_NONE, "CODE_TEXT": _ANY}),
}
_PLAIN_NAME = pl.col("LONG_COMMON_NAME").str.replace(r" \[[^\]]+\] ", " ")  # Without [Moles/volume].
_CLASS_TYPES = {"1": "Laboratory", "2": "Clinical", "3": "Claims attachment", "4": "Survey"}
_STATUSES = {"DEPRECATED": Status.RETIRED, "DISCOURAGED": Status.DISCOURAGED}
# Of the terms with a related name, this share must measure one analyte for it to be that analyte's name.
_TELLING_SHARE = 0.8


def main_files(table: str, files: list[SourceFile]) -> list[SourceFile]:
    """A release repeats some of its rows among the panels and other accessories, and its terms in a core."""
    for folder in ("PanelsAndForms", "AccessoryFiles"):
        files = [file for file in files if folder not in file.path.parts] or files
    widths = [len(read_table(file, LAYOUTS[table].names).header) for file in files]
    return [file for file, width in zip(files, widths, strict=True) if width == max(widths)]


def read_loinc(tables: Tables, sabs: Sequence[str], language: str) -> Draft:
    if not tables.keys() & {"terms", "answers"}:
        raise next(iter(tables.values()))[0].error("LOINC's terms are in Loinc.csv: give it, or its folder")

    def whole(table: str) -> pl.DataFrame:
        return LAYOUTS[table].whole(tables.get(table, ())).unique()

    status = (
        pl.col("STATUS").str.to_uppercase().replace_strict(_STATUSES, default=None, return_dtype=pl.String)
    )
    every = whole("terms").with_columns(id=_id("LOINC_NUM"), status=status)
    # pandas saves the whole numbers of a column with gaps as 1.0, and a spreadsheet may as 1,0 or 1.00E+00.
    numbers = pl.col("CLASSTYPE", "COMMON_TEST_RANK").str.replace(",00?$", "")
    whole_numbers = numbers.cast(pl.Float64, strict=False).cast(pl.Int32, strict=False).cast(pl.String)
    every = every.with_columns(whole_numbers.fill_null(numbers))
    terms = every.filter(pl.col("status").is_null())
    successors = whole("successors").select(id=_id("LOINC"), successor=_id("MAP_TO"))
    retired = every.select("id", "status").drop_nulls().join(successors, on="id", how="left")
    answers = whole("answers").with_columns(id=_id("AnswerStringId"), other=_id("AnswerListId"))
    hierarchy = whole("hierarchy").with_columns(id=_id("CODE"), other=_id("IMMEDIATE_PARENT"))
    hierarchy = hierarchy.join(retired, on="id", how="anti")
    headings = pl.concat(
        [
            answers.select(id="other", name=pl.coalesce("AnswerListName", "AnswerListId")),
            hierarchy.filter(pl.col("CODE").str.starts_with("LP")).select("id", name="CODE_TEXT"),
        ]
    ).unique()
    consumer = whole("consumer").select(id=_id("LoincNumber"), name="ConsumerName", kind=SYNONYM, rank=_LAST)
    asked = (
        whole("links").select(asker=_id("LoincNumber"), other=_id("AnswerListId")).join(answers, on="other")
    )
    class_type = pl.col("CLASSTYPE").replace(_CLASS_TYPES)
    return Draft(
        "LOINC",
        _release(every),
        shaped(
            DRAFT_NAMES,
            *_names(terms),
            consumer.join(terms, on="id", how="semi"),
            answers.select("id", name="DisplayText", kind=PREFERRED, rank=0).unique(),
            headings.with_columns(kind=PREFERRED, rank=0),
        ),
        shaped(DRAFT_DEFINITIONS, terms.select("id", definition="DefinitionDescription")),
        shaped(
            DRAFT_TYPES,
            terms.select("id", type="CLASS"),
            terms.select("id", type=class_type),
            answers.select("id", type=pl.lit("Answer")),
        ),
        shaped(DRAFT_ALIASES, retired.select(alias="id", id="successor", is_xref=False, rank=0)),
        [
            shaped(
                DRAFT_RELATIONS,
                hierarchy.with_columns(is_parent=True),
                answers.with_columns(is_parent=True),
                asked.select("id", other="asker", is_parent=False),
            )
        ],
        unused=shaped(
            UNUSED,
            retired.fill_null(""),
            headings.with_columns(status=pl.lit(Status.HEADING), successor=pl.lit("")),
        ),
        withheld=headings["id"].to_list(),
    )


def _id(column: str) -> pl.Expr:
    return "LOINC:" + pl.col(column)


def _names(terms: pl.DataFrame) -> list[pl.DataFrame]:
    names = [terms.select("id", name=column, kind=PREFERRED, rank=rank) for rank, column in enumerate(_NAMES)]
    # Many terms measure one component. Its name alone most likely means the one that laboratories use most.
    use = pl.col("COMMON_TEST_RANK").cast(pl.Int32, strict=False).replace(0, None)
    is_usual = (use == use.min().over("COMPONENT")).fill_null(False) | (pl.len().over("COMPONENT") == 1)
    terms = terms.with_columns(kind=pl.when(is_usual).then(SYNONYM).otherwise(LOOSE), rank=_LAST)
    related = _related(terms)
    return [
        *names,
        terms.select("id", "kind", "rank", name=_PLAIN_NAME),
        terms.select("id", "kind", "rank", name="COMPONENT"),
        terms.select("id", name=_formal_name(), kind=SYNONYM, rank=_LAST),
        related,
        *_laboratory_names(terms.filter(pl.col("CLASSTYPE") == "1"), related),
    ]


def _formal_name() -> pl.Expr:
    """The parts, as in Sodium:SCnc:Pt:Ser/Plas:Qn. Only the method may be missing."""
    *needed, method = _AXES
    return pl.concat_str(needed, separator=":") + (":" + pl.col(method)).fill_null("")


def _related(terms: pl.DataFrame) -> pl.DataFrame:
    """RELATEDNAMES2 mixes an analyte's other names (Na) with words that thousands of terms share (Serum)."""
    analyte = pl.col("COMPONENT").str.extract(r"^([^^/.]*)").fill_null(pl.col("id"))
    rows = terms.select("id", analyte=analyte, name=pl.col("RELATEDNAMES2").str.split(";")).explode("name")
    rows = rows.with_columns(pl.col("name").str.strip_chars()).drop_nulls()
    rows = rows.filter(pl.len().over("name", "analyte") >= _TELLING_SHARE * pl.len().over("name"))
    return rows.with_columns(kind=LOOSE, rank=0)


def _laboratory_names(tests: pl.DataFrame, related: pl.DataFrame) -> list[pl.DataFrame]:
    """A test as laboratories name it: "Na in Urine", and "Sodium in Urine mmol/L".

    These tell an analyte's tests apart. Each holds the analyte, so a specimen or a unit alone finds nothing.
    """
    specimen = pl.col("LONG_COMMON_NAME").str.extract(r" in (.+?)(?: by | --|$)")
    # "Na in Urine" is no name for a ratio of sodium, or for sodium after a challenge.
    simple = tests.filter(~pl.col("COMPONENT").str.contains(r"[\^/.]"))
    by_specimen = related.join(simple.select("id", specimen=specimen), on="id")
    by_unit = tests.select("id", name=_PLAIN_NAME, unit=pl.col("EXAMPLE_UCUM_UNITS").str.split(";"))
    by_unit = by_unit.explode("unit")
    return [
        by_specimen.with_columns(name=pl.col("name") + " in " + pl.col("specimen")),
        by_unit.with_columns(name=pl.col("name") + " " + pl.col("unit"), kind=LOOSE, rank=0),
    ]


def _release(terms: pl.DataFrame) -> str:
    versions = (
        terms["VersionLastChanged"].str.extract(r"^([0-9]+\.[0-9]+)(?:[Ee]\+0+)?$").drop_nulls().unique()
    )
    return max(versions, key=lambda version: tuple(map(int, version.split("."))), default="")
