"""The UMLS Metathesaurus, and NCBI's MedGen, which has the same tables with fewer columns."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence

import polars as pl

from rysann.errors import InputError
from rysann.vocabulary.index import PREFERRED, SYNONYM, Status
from rysann.vocabulary.sources.archives import Tables
from rysann.vocabulary.sources.draft import (
    DRAFT_ALIASES,
    DRAFT_DEFINITIONS,
    DRAFT_NAMES,
    DRAFT_TYPES,
    Draft,
    shaped,
)
from rysann.vocabulary.sources.languages import umls_code
from rysann.vocabulary.sources.rrf.tables import read_rrf
from rysann.vocabulary.terminology import UNUSED

log = logging.getLogger("rysann")

# The term types with which sources name the very concept of a code, rather than a narrower one under it.
_HEADINGS = ["MH", "NM", "PT", "PN", "HT", "LN", "SCN"]
_USABLE = ~pl.col("SUPPRESS").is_in(["O", "E", "Y"]).fill_null(False)
_RELEASE = re.compile(r"(?<!\d)20\d\dA[A-D](?![a-z])", re.IGNORECASE)


def read_metathesaurus(tables: Tables, sabs: Sequence[str], language: str) -> Draft:
    is_medgen = not next(iter(tables)).startswith("MR")
    reader = _Reader(tables, is_medgen, [sab.upper() for sab in sabs], umls_code(language))
    names, codes = reader.atoms()
    untranslated = shaped(DRAFT_NAMES, *reader.english_names).join(names, on="id", how="anti")
    types, type_names = reader.types()
    retired = reader.retired()
    release = _RELEASE.findall(str(reader.names_file.path.absolute()))
    return Draft(
        "MedGen" if is_medgen else "UMLS",
        release[-1].upper() if release else "",
        pl.concat([names, untranslated]),
        reader.definitions(),
        types,
        pl.concat([shaped(DRAFT_ALIASES, retired), codes, reader.chebi()]),
        reader.relations(),
        type_names,
        shaped(
            UNUSED,
            retired.select(id="alias", status=pl.lit(Status.RETIRED), successor=pl.col("id").fill_null("")),
        ),
        untranslated["id"].to_list(),
    )


class _Reader:
    def __init__(self, tables: Tables, is_medgen: bool, sabs: list[str], language: str):
        self.tables, self.is_medgen, self.sabs, self.language = tables, is_medgen, sabs, language
        self.family = "MG" if is_medgen else "MR"
        if f"{self.family}CONSO" not in tables:
            path = next(iter(tables.values()))[0].path
            raise InputError(f"the names are in {self.family}CONSO.RRF: give it too, or its folder", path)
        self.names_file = tables[f"{self.family}CONSO"][0]
        self.from_sabs = pl.col("SAB").str.to_uppercase().is_in(sabs) if sabs else pl.lit(True)
        self.naming_sabs: list[str] = []
        # In another language, a concept that has no translation still leads from a root to those that have.
        self.english_names: list[pl.DataFrame] = []
        if missing := [name for kind in ("STY", "DEF", "REL") if (name := self.family + kind) not in tables]:
            log.info("%s is read without %s, as not given", self.names_file.path, ", ".join(missing))

    def blocks(self, table: str, wanted: str, holding: bytes = b"") -> Iterator[pl.DataFrame]:
        return read_rrf(table, self.tables.get(table, ()), wanted, holding)

    def gather(
        self, table: str, wanted: str, schema: pl.Schema, shape: Callable[[pl.DataFrame], pl.DataFrame]
    ) -> pl.DataFrame:
        return shaped(schema, *map(shape, self.blocks(table, wanted)))

    def atoms(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Names and source codes. Headings outrank other atoms."""
        names = [
            self.gather(
                "NAMES",
                "CUI NAME SUPPRESS",
                DRAFT_NAMES,
                lambda rows: rows.filter(_USABLE).select(id="CUI", name="NAME", kind=PREFERRED, rank=0),
            )
        ]
        codes = [pl.DataFrame(schema=DRAFT_ALIASES)]
        present: set[tuple[str, str]] = set()
        kind = pl.when(TS="P", STT="PF").then(PREFERRED).otherwise(SYNONYM).cast(pl.UInt8)
        rank = pl.when(_USABLE & pl.col("TTY").is_in(_HEADINGS)).then(1).otherwise(2).cast(pl.UInt8)
        wanted = "CUI TS STT SDUI SAB TTY CODE STR SUPPRESS" + ("" if self.is_medgen else " LAT")
        for rows in self.blocks(f"{self.family}CONSO", wanted):
            rows = rows.with_columns(LAT=pl.lit(self.language)) if self.is_medgen else rows
            present.update(rows.select("LAT", "SAB").unique().fill_null("").rows())
            usable = rows.filter(_USABLE, self.from_sabs, LAT=self.language)
            names.append(usable.select(id="CUI", name="STR", kind=kind, rank=rank).drop_nulls())
            if self.language != "ENG":
                english = rows.filter(_USABLE, LAT="ENG").unique("CUI")
                self.english_names.append(english.select(id="CUI", name="STR", kind=PREFERRED, rank=0))
            coded = rows.filter(pl.col("LAT").is_in(["ENG", self.language]), pl.col("CODE") != "NOCODE")
            codes.append(coded.select(alias=_code(), id="CUI", is_xref=True, rank=rank).drop_nulls().unique())
        self.check_filters(present)
        if self.sabs:  # NAMES must not bring back the concepts of other sources
            names[0] = names[0].join(pl.concat(names[1:]), on="id", how="semi", maintain_order="left")
        return pl.concat(names), pl.concat(codes)

    def check_filters(self, present: set[tuple[str, str]]) -> None:
        path = self.names_file.path
        if not present:
            raise InputError("the file is empty", path)
        sabs = sorted(sab for language, sab in present if language == self.language)
        if not sabs:
            languages = ", ".join(sorted({language for language, _ in present}))
            raise InputError(f"no name is in the language {self.language}; it has {languages}", path)
        self.naming_sabs = [sab for sab in sabs if not self.sabs or sab.upper() in self.sabs]
        if missing := sorted(set(self.sabs) - {sab.upper() for sab in sabs}):
            problem = f"no {self.language} name is from the source {' or '.join(missing)}"
            if not self.naming_sabs:
                raise InputError(f"{problem}; it has {', '.join(sabs)}", path)
            log.warning("%s: %s", path, problem)

    def types(self) -> tuple[pl.DataFrame, dict[str, str]]:
        names: dict[str, str] = {}

        def shape(rows: pl.DataFrame) -> pl.DataFrame:
            names.update(rows.select("TUI", "STY").unique().drop_nulls().rows())
            return rows.select(id="CUI", type="TUI")

        return self.gather(f"{self.family}STY", "CUI TUI STY", DRAFT_TYPES, shape), names

    def definitions(self) -> pl.DataFrame:
        # MRDEF has no language column, but each source has one language.
        in_language = pl.lit(True) if self.is_medgen else pl.col("SAB").is_in(self.naming_sabs)
        one_line = pl.col("DEF").str.replace_all("\r", " ", literal=True)
        return self.gather(
            f"{self.family}DEF",
            "CUI DEF SUPPRESS" + ("" if self.is_medgen else " SAB"),
            DRAFT_DEFINITIONS,
            lambda rows: rows.filter(_USABLE, in_language).select(id="CUI", definition=one_line),
        )

    def retired(self) -> pl.DataFrame:
        """A merged CUI is a former id. One with only a broader, narrower or related successor ranks lower.

        A deleted one has no `id`.
        """
        blocks = (
            rows.select(
                alias="CUI1", id="CUI2", is_xref=pl.col("REL") != "SY" if "REL" in rows else False, rank=0
            ).cast(DRAFT_ALIASES)
            for table, wanted in (("MRCUI", "CUI1 REL CUI2"), ("MERGED", "CUI1 CUI2"))
            for rows in self.blocks(table, wanted)
        )
        return pl.concat([shaped(DRAFT_ALIASES), *blocks])

    def chebi(self) -> pl.DataFrame:
        """ChEBI is no source of UMLS; its ids come as an attribute of NCIt's atoms."""
        alias = "CHEBI:" + pl.col("ATV").str.strip_prefix("CHEBI:")
        blocks = (
            rows.filter(ATN="CHEBI_ID")
            .select(alias=alias, id="CUI", is_xref=True, rank=3)
            .drop_nulls()
            .cast(DRAFT_ALIASES)
            for rows in self.blocks("MRSAT", "CUI ATN ATV", holding=b"|CHEBI_ID|")
        )
        return pl.concat([pl.DataFrame(schema=DRAFT_ALIASES), *blocks])

    def relations(self) -> Iterator[pl.DataFrame]:
        # REL says what CUI2 is to CUI1.
        is_child = pl.col("REL").is_in(["CHD", "RN"])
        for rows in self.blocks(f"{self.family}REL", "CUI1 REL CUI2 SAB SUPPRESS"):
            yield rows.filter(_USABLE, self.from_sabs, pl.col("CUI1") != pl.col("CUI2")).select(
                id=pl.when(is_child).then("CUI2").otherwise("CUI1"),
                other=pl.when(is_child).then("CUI1").otherwise("CUI2"),
                is_parent=is_child | pl.col("REL").is_in(["PAR", "RB"]),
            )


def _code() -> pl.Expr:
    """SAB:CODE, unless the source's ids bring their own prefix, as HP:0000118 and Orphanet_558 do."""
    prefixed = r"^[A-Za-z]+:[0-9]+$|^Orphanet_[0-9]+$"
    return (
        pl.when(pl.col("CODE").str.contains(prefixed))
        .then(pl.col("CODE").str.replace("_", ":", literal=True))
        .when(pl.col("SDUI").str.contains(prefixed))
        .then(pl.col("SDUI").str.replace("_", ":", literal=True))
        .otherwise(pl.col("SAB") + ":" + pl.col("CODE"))
    )
