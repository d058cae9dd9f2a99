"""What a reader gives, in the source's own ids, and how drafts become one numbered terminology."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from rysann.vocabulary.identifiers import keys_of
from rysann.vocabulary.terminology import (
    ALIASES,
    CONCEPTS,
    LOOSE,
    NAMES,
    PREFERRED,
    RELATIONS,
    SYNONYM,
    Terminology,
)

log = logging.getLogger("rysann")

DRAFT_NAMES = pl.Schema({"id": pl.String, "name": pl.String, "kind": pl.UInt8})
DRAFT_DEFINITIONS = pl.Schema({"id": pl.String, "definition": pl.String})
DRAFT_TYPES = pl.Schema({"id": pl.String, "type": pl.String})
DRAFT_ALIASES = pl.Schema({"alias": pl.String, "id": pl.String, "is_xref": pl.Boolean})
DRAFT_RELATIONS = pl.Schema({"id": pl.String, "other": pl.String, "is_parent": pl.Boolean})
_LONGEST_REPLACEMENT_CHAIN = 16


@dataclass
class Draft:
    """An id is a concept if it has a name. Of rival preferred names or definitions, the first wins.

    Relations come in blocks, since UMLS has too many to hold as strings.
    """

    title: str
    release: str
    names: pl.DataFrame
    definitions: pl.DataFrame
    types: pl.DataFrame
    aliases: pl.DataFrame
    relations: Iterable[pl.DataFrame]
    type_names: Mapping[str, str] = field(default_factory=dict)


class Rows:
    """A draft that is filled row by row."""

    def __init__(self) -> None:
        self.names: list[tuple[str, str, int]] = []
        self.definitions: list[tuple[str, str]] = []
        self.types: list[tuple[str, str]] = []
        self.aliases: list[tuple[str, str, bool]] = []
        self.relations: list[tuple[str, str, bool]] = []

    def add(
        self,
        concept: str,
        names: Sequence[str],
        *,
        definition: str = "",
        loose: Iterable[str] = (),
        types: Iterable[str] = (),
        parents: Iterable[str] = (),
        related: Iterable[str] = (),
        alternatives: Iterable[str] = (),
        xrefs: Iterable[str] = (),
    ) -> None:
        """The first name is the preferred one."""
        self.names += [(concept, name, SYNONYM if rank else PREFERRED) for rank, name in enumerate(names)]
        self.names += [(concept, name, LOOSE) for name in loose]
        if definition:
            self.definitions.append((concept, definition))
        self.types += [(concept, each) for each in types]
        self.relations += [(concept, other, True) for other in parents]
        self.relations += [(concept, other, False) for other in related]
        self.aliases += [(alias, concept, False) for alias in alternatives]
        self.aliases += [(alias, concept, True) for alias in xrefs]

    def draft(self, title: str, release: str = "") -> Draft:
        def table(rows: Sequence[tuple], schema: pl.Schema) -> pl.DataFrame:
            return pl.DataFrame({name: [row[i] for row in rows] for i, name in enumerate(schema)}, schema)

        return Draft(
            title,
            release,
            table(self.names, DRAFT_NAMES),
            table(self.definitions, DRAFT_DEFINITIONS),
            table(self.types, DRAFT_TYPES),
            table(self.aliases, DRAFT_ALIASES),
            [table(self.relations, DRAFT_RELATIONS)],
        )


def split_list(cell: str) -> list[str]:
    return [item.strip() for item in cell.split("|") if item.strip()]


class _Numbering:
    """Row numbers for ids. Sources that spell one id in two ways share the concept."""

    def __init__(self, ids_by_source: Sequence[pl.Series]):
        spellings = pl.concat(ids_by_source).unique(maintain_order=True)
        self.ids, self.rows = spellings, pl.int_range(len(spellings), dtype=pl.Int32, eager=True)
        if len(ids_by_source) > 1:
            first = pl.col("row").first().over("key")
            sources = pl.concat(
                ids.to_frame("id").with_columns(source=n) for n, ids in enumerate(ids_by_source)
            )
            table = sources.unique("id", keep="first", maintain_order=True)
            table = table.with_columns(key=keys_of(spellings), row=self.rows)
            # Within one source, ids that differ only in case are different concepts.
            is_new = pl.col("source") == pl.col("source").first().over("key")
            table = table.with_columns(is_new=is_new, row=is_new.cast(pl.Int32).cum_sum() - 1)
            self.ids = table.filter("is_new")["id"]
            self.rows = table.select(pl.when("is_new").then("row").otherwise(first)).to_series()
        self.enum = pl.Enum(spellings)

    def __call__(self, ids: pl.Series) -> pl.Series:
        return self.rows.gather(ids.cast(self.enum, strict=False).to_physical())

    def number(self, tables: Iterable[pl.DataFrame]) -> pl.DataFrame:
        table = pl.concat(tables)
        return table.with_columns(concept=self(table["id"])).drop("id").drop_nulls()


def assemble(drafts: Sequence[Draft]) -> Terminology:
    name = pl.col("name").str.strip_chars()
    named = [draft.names.with_columns(name).filter(pl.col("name") != "") for draft in drafts]
    numbering = _Numbering([names["id"].unique(maintain_order=True) for names in named])
    names = (
        numbering.number(named)
        .sort("concept", "kind", maintain_order=True)
        .filter(pl.struct("concept", "name").is_first_distinct())
    )
    del named
    is_first = pl.col("concept").diff().fill_null(1) != 0
    kind = pl.when(is_first).then(PREFERRED).otherwise(pl.col("kind").clip(SYNONYM))
    aliases = _aliases(pl.concat(draft.aliases for draft in drafts), numbering)
    return Terminology(
        " + ".join(dict.fromkeys(draft.title for draft in drafts)),
        " + ".join(dict.fromkeys(draft.release for draft in drafts if draft.release)),
        _concepts(drafts, numbering),
        names.select("concept", "name", kind.alias("kind")).cast(NAMES),
        _relations(drafts, numbering, aliases),
        aliases,
    )


def _concepts(drafts: Sequence[Draft], numbering: _Numbering) -> pl.DataFrame:
    definitions = numbering.number(draft.definitions for draft in drafts).unique("concept", keep="first")
    types = numbering.number(draft.types for draft in drafts).unique(maintain_order=True)
    types = types.group_by("concept").agg("type").select("concept", types=pl.col("type").list.join("|"))
    concepts = numbering.ids.to_frame("id").with_columns(concept=pl.int_range(pl.len(), dtype=pl.Int32))
    for facts in (definitions, types):
        concepts = concepts.join(facts, on="concept", how="left", maintain_order="left")
    return concepts.select(CONCEPTS.names()).fill_null("")


def _aliases(aliases: pl.DataFrame, numbering: _Numbering) -> pl.DataFrame:
    aliases = aliases.with_columns(concept=numbering(aliases["id"]))
    # An id that is itself a concept stays itself.
    aliases = aliases.filter(numbering(aliases["alias"]).is_null())
    settled = [aliases.drop_nulls("concept").select(ALIASES.names())]
    waiting = aliases.filter(pl.col("concept").is_null()).drop("concept")
    # A replacement may have been replaced in its turn.
    for _ in range(_LONGEST_REPLACEMENT_CHAIN):
        successors = settled[-1].filter(~pl.col("is_xref")).select(id="alias", concept="concept")
        found = waiting.join(successors.unique("id", keep="first"), on="id", maintain_order="left")
        if found.is_empty():
            break
        settled.append(found.select(ALIASES.names()))
        waiting = waiting.join(successors, on="id", how="anti", maintain_order="left")
    return pl.concat(settled).cast(ALIASES)


def _relations(drafts: Sequence[Draft], numbering: _Numbering, aliases: pl.DataFrame) -> pl.DataFrame:
    former = aliases.filter(~pl.col("is_xref")).unique("alias", keep="first")
    former_ids = pl.Enum(former["alias"])

    def number(ids: pl.Series) -> pl.Series:
        rows = numbering(ids)
        if rows.has_nulls() and former.height:
            return rows.fill_null(former["concept"].gather(ids.cast(former_ids, strict=False).to_physical()))
        return rows

    # A relation is packed into one number, which takes little room and sorts in place.
    blocks, outside = [np.empty(0, np.int64)], 0
    for draft in drafts:
        for block in draft.relations:
            pairs = block.with_columns(id=number(block["id"]), other=number(block["other"])).drop_nulls()
            outside += block.height - pairs.height
            blocks.append(_packed(pairs.filter(pl.col("id") != pl.col("other"))))
    if outside:
        log.info("Left out %s relations to concepts outside the vocabulary", f"{outside:,}")
    packed = np.concatenate(blocks)
    del blocks
    packed.sort()
    packed = packed[np.append(True, packed[1:] != packed[:-1])[: len(packed)]]
    low = packed.astype(np.uint32)
    packed >>= 32
    return pl.DataFrame(
        [packed.astype(np.int32), (low >> 1).view(np.int32), (low & 1).astype(bool)], RELATIONS
    )


def _packed(pairs: pl.DataFrame) -> np.ndarray:
    one, other, is_parent = (pairs[name].to_numpy() for name in DRAFT_RELATIONS)
    turned = ~is_parent & (other < one)
    one, other = np.where(turned, other, one).astype(np.int64), np.where(turned, one, other).astype(np.int64)
    return one << 32 | other << 1 | is_parent
