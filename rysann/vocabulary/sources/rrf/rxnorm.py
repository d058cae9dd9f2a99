"""RxNorm: the full monthly release, or its prescribable subset."""

import logging
import re
from collections.abc import Iterator, Sequence

import polars as pl

from rysann.errors import InputError
from rysann.vocabulary.index import PREFERRED, SYNONYM, Status
from rysann.vocabulary.sources.archives import SourceFile, Tables
from rysann.vocabulary.sources.draft import (
    DRAFT_ALIASES,
    DRAFT_DEFINITIONS,
    DRAFT_NAMES,
    DRAFT_TYPES,
    Draft,
    shaped,
)
from rysann.vocabulary.sources.rrf.tables import read_rrf
from rysann.vocabulary.terminology import UNUSED

log = logging.getLogger("rysann")

_TERM_TYPES = {
    "IN": "Ingredient",
    "PIN": "Precise Ingredient",
    "MIN": "Multiple Ingredients",
    "BN": "Brand Name",
    "SCD": "Clinical Drug",
    "SBD": "Branded Drug",
    "GPCK": "Generic Pack",
    "BPCK": "Branded Pack",
    "DF": "Dose Form",
}
_SYNONYM_TYPES = ["SY", "TMSY", "PSN", "ET"]
# With these as the hierarchy, an ingredient's descendants are its salts, brands and products.
_UPWARD = ["isa", "tradename_of", "form_of", "quantified_form_of", "has_ingredient", "consists_of"]
_DOWNWARD = [
    "inverse_isa",
    "has_tradename",
    "has_form",
    "has_quantified_form",
    "ingredient_of",
    "constitutes",
]
_RELEASE = re.compile(r"RxNorm_\w*?(\d\d)(\d\d)(20\d\d)", re.IGNORECASE)
_ATOMS = pl.Schema(dict.fromkeys(("id", "name", "SAB", "TTY", "CODE"), pl.String) | {"live": pl.Boolean})


def fullest(table: str, files: list[SourceFile]) -> list[SourceFile]:
    """The full release holds the prescribable subset again, in a folder of its own."""
    return [file for file in files if "prescribe" not in file.path.parts[-3:-1]] or files


def read_rxnorm(tables: Tables, sabs: Sequence[str], language: str) -> Draft:
    if "RXNCONSO" not in tables:
        path = next(iter(tables.values()))[0].path
        raise InputError("the names are in RXNCONSO.RRF: give it too, or its folder", path)
    path = tables["RXNCONSO"][0].path
    live = ~pl.col("SUPPRESS").is_in(["O", "Y"]).fill_null(False)
    labels = (pl.col("SAB").str.to_uppercase(), "TTY", "CODE")
    atoms = shaped(
        _ATOMS,
        *(
            rows.with_columns(pl.col("TTY", "CODE").fill_null("")).select(
                *labels, id=_id("RXCUI"), name="STR", live=live
            )
            for rows in _blocks(tables, "RXNCONSO", "RXCUI SAB TTY CODE STR SUPPRESS")
        ),
    )
    is_own = pl.col("SAB") == "RXNORM"
    is_main = is_own & ~pl.col("TTY").is_in(_SYNONYM_TYPES)
    # Other sources go on naming a drug after RxNorm has withdrawn it.
    in_use = (
        pl.when(is_main.any().over("id"))
        .then((is_main & pl.col("live")).any().over("id"))
        .otherwise(pl.col("live").any().over("id"))
    )
    atoms = atoms.with_columns(in_use=in_use)
    usable = atoms.filter("in_use", "live")
    names = _of_sources(usable, sabs, tables["RXNCONSO"][0]).with_columns(
        kind=pl.when(is_main).then(PREFERRED).otherwise(SYNONYM), rank=~is_own
    )
    codes = usable.filter(~is_own, ~pl.col("CODE").is_in(["", "NOCODE"]))
    codes = codes.select("id", alias=pl.col("SAB") + ":" + pl.col("CODE"), is_xref=True, rank=0).unique()
    withdrawn = atoms.filter(~pl.col("in_use")).select("id", successor=pl.lit("")).unique()
    retired = pl.concat([withdrawn, *_retired(tables)]).unique().join(usable, on="id", how="anti")
    former = retired.filter(pl.col("successor") != "").select(
        alias="id", id="successor", is_xref=False, rank=0
    )
    release = _RELEASE.findall(str(path.absolute()))
    return Draft(
        "RxNorm",
        "{2}-{0}-{1}".format(*release[-1]) if release else "",
        shaped(DRAFT_NAMES, names),
        shaped(DRAFT_DEFINITIONS),
        shaped(DRAFT_TYPES, usable.filter(is_main).select("id", type="TTY")),
        shaped(DRAFT_ALIASES, former, codes),
        _relations(tables),
        _TERM_TYPES,
        shaped(UNUSED, retired.with_columns(status=pl.lit(Status.RETIRED))),
        once_bare="RXNORM",
    )


def _blocks(tables: Tables, table: str, wanted: str) -> Iterator[pl.DataFrame]:
    return read_rrf(table, tables.get(table, ()), wanted)


def _id(column: str) -> pl.Expr:
    return "RXNORM:" + pl.col(column)


def _of_sources(atoms: pl.DataFrame, sabs: Sequence[str], file: SourceFile) -> pl.DataFrame:
    if not sabs:
        return atoms
    wanted, present = {sab.upper() for sab in sabs}, set(atoms["SAB"].unique())
    if missing := sorted(wanted - present):
        problem = f"no name is from the source {' or '.join(missing)}"
        if not wanted & present:
            raise file.error(f"{problem}; it has {', '.join(sorted(present))}")
        log.warning("%s: %s", file.path, problem)
    return atoms.filter(pl.col("SAB").is_in(wanted))


def _retired(tables: Tables) -> Iterator[pl.DataFrame]:
    """Both tables repeat an id as its own successor where it has none."""
    for table, old, new in (("RXNCUI", "CUI1", "CUI2"), ("RXNATOMARCHIVE", "RXCUI", "MERGED_TO_RXCUI")):
        successor = pl.when(pl.col(new) != pl.col(old)).then(_id(new)).otherwise(pl.lit(""))
        for rows in _blocks(tables, table, f"{old} {new}"):
            yield rows.select(id=_id(old), successor=successor)


def _relations(tables: Tables) -> Iterator[pl.DataFrame]:
    # RELA says what RXCUI2 is to RXCUI1.
    down = pl.col("RELA").is_in(_DOWNWARD)
    for rows in _blocks(tables, "RXNREL", "RXCUI1 RXCUI2 RELA SAB"):
        yield (
            rows.filter(SAB="RXNORM")
            .drop_nulls()
            .select(
                id=pl.when(down).then(_id("RXCUI1")).otherwise(_id("RXCUI2")),
                other=pl.when(down).then(_id("RXCUI2")).otherwise(_id("RXCUI1")),
                is_parent=down | pl.col("RELA").is_in(_UPWARD),
            )
        )
