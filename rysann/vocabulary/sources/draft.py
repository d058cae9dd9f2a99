"""What a reader gives, in the source's own ids, and how drafts become one numbered terminology."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from rysann.vocabulary.index import LOOSE, PREFERRED, SYNONYM, Status
from rysann.vocabulary.sources.numbering import Lookup, number_ids
from rysann.vocabulary.terminology import (
    ALIASES,
    COMBINATIONS,
    CONCEPTS,
    NAMES,
    RELATIONS,
    UNUSED,
    Terminology,
)

log = logging.getLogger("rysann")

DRAFT_NAMES = pl.Schema({"id": pl.String, "name": pl.String, "kind": pl.UInt8, "rank": pl.UInt8})
DRAFT_DEFINITIONS = pl.Schema({"id": pl.String, "definition": pl.String})
DRAFT_TYPES = pl.Schema({"id": pl.String, "type": pl.String})
DRAFT_ALIASES = pl.Schema({"alias": pl.String, "id": pl.String, "is_xref": pl.Boolean, "rank": pl.UInt8})
DRAFT_RELATIONS = pl.Schema({"id": pl.String, "other": pl.String, "is_parent": pl.Boolean})
_LONGEST_REPLACEMENT_CHAIN = 16


def shaped(schema: pl.Schema, *parts: pl.DataFrame) -> pl.DataFrame:
    """The complete rows of all parts, as one table of a draft."""
    tables = (part.select(schema.names()).drop_nulls().cast(schema) for part in parts)
    return pl.concat([pl.DataFrame(schema=schema), *tables])


@dataclass
class Draft:
    """An id is a concept if it has a name. The order of rows settles nothing.

    Of rival names or aliases, the earlier source wins, then the lower `rank`, then the lower name or id.
    Relations come in blocks, since UMLS has too many to hold as strings.
    A concept in `withheld` can be a root, or lie on the way from one, and is then left out.
    """

    title: str
    release: str
    names: pl.DataFrame
    definitions: pl.DataFrame
    types: pl.DataFrame
    aliases: pl.DataFrame
    relations: Iterable[pl.DataFrame]
    type_names: Mapping[str, str] = field(default_factory=dict)
    unused: pl.DataFrame = field(default_factory=lambda: shaped(UNUSED))
    withheld: Sequence[str] = ()
    once_bare: str = ""
    combinations: pl.DataFrame = field(default_factory=lambda: shaped(COMBINATIONS))
    prefix_iris: Mapping[str, str] = field(default_factory=dict)


class Rows:
    """A draft that is filled row by row."""

    def __init__(self) -> None:
        self.names: list[tuple[str, str, int, int]] = []
        self.definitions: list[tuple[str, str]] = []
        self.types: list[tuple[str, str]] = []
        self.aliases: list[tuple[str, str, bool, int]] = []
        self.relations: list[tuple[str, str, bool]] = []
        self.unused: list[tuple[str, str, str]] = []
        self.withheld: list[str] = []
        self.prefix_iris: dict[str, str] = {}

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
        """The first name is the preferred one, unless it is empty."""
        self.names += [(concept, name, SYNONYM if at else PREFERRED, 0) for at, name in enumerate(names)]
        self.names += [(concept, name, LOOSE, 0) for name in loose]
        if definition:
            self.definitions.append((concept, definition))
        self.types += [(concept, each) for each in types]
        self.relations += [(concept, other, True) for other in parents]
        self.relations += [(concept, other, False) for other in related]
        self.aliases += [(alias, concept, False, 0) for alias in alternatives]
        self.aliases += [(alias, concept, True, 0) for alias in xrefs]

    def retire(self, concept: str, replacements: Sequence[str] = (), candidates: Sequence[str] = ()) -> None:
        """The id leads to its replacement. `candidates` are only for a person to consider."""
        self.aliases += [(concept, successor, False, 0) for successor in replacements]
        self.unused += [
            (concept, Status.RETIRED, successor) for successor in replacements or candidates or [""]
        ]

    def withhold(self, concept: str, status: Status = Status.HEADING) -> None:
        self.withheld.append(concept)
        self.unused.append((concept, status, ""))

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
            unused=table(self.unused, UNUSED),
            withheld=self.withheld,
            prefix_iris=self.prefix_iris,
        )


def split_list(cell: str) -> list[str]:
    return [item.strip() for item in cell.split("|") if item.strip()]


def assemble(drafts: Sequence[Draft]) -> tuple[Terminology, np.ndarray]:
    """Also, for each draft, which concepts it has in use.

    This uses the drafts up: each table is let go once it is numbered.
    """
    for draft in drafts:
        draft.names = draft.names.with_columns(tidy_names(draft.names["name"])).filter(pl.col("name") != "")
    concepts, numbering = number_ids([draft.names["id"] for draft in drafts])
    in_use = np.zeros((len(drafts), concepts.height), bool)
    for number, draft in enumerate(drafts):
        ids = draft.names["id"]
        in_use[number, numbering(ids.filter(~ids.is_in(draft.withheld))).to_numpy()] = True

    def take(table: str) -> pl.DataFrame:
        parts = []
        for number, draft in enumerate(drafts):
            parts.append(getattr(draft, table).with_columns(source=number))
            setattr(draft, table, pl.DataFrame())
        return pl.concat(parts)

    def numbered(table: str) -> pl.DataFrame:
        rows = take(table)
        return rows.with_columns(concept=numbering(rows["id"])).drop("id").drop_nulls()

    names = best_names(numbered("names"))
    aliases = _aliases(take("aliases"), numbering)
    terminology = Terminology(
        " + ".join(dict.fromkeys(draft.title for draft in drafts)),
        " + ".join(dict.fromkeys(draft.release for draft in drafts if draft.release)),
        _concepts(concepts["id"], numbered("definitions"), numbered("types")),
        names,
        _relations(drafts, numbering, aliases),
        aliases,
        concepts["position"].to_numpy(),
        take("unused").drop("source"),
        tuple(sorted({draft.once_bare for draft in drafts} - {""})),
        take("combinations").drop("source"),
        {prefix: iri for draft in reversed(drafts) for prefix, iri in draft.prefix_iris.items()},
    )
    return terminology, in_use


def tidy_names(names: pl.Series) -> pl.Series:
    """Single spaces and composed accents. Few names need it, and only those are copied."""
    odd = names.str.contains(r"[^ -~]|  |^ | $").arg_true()
    tidied = names.gather(odd).str.normalize("NFC").str.replace_all(r"\s+", " ").str.strip_chars()
    return names.clone().scatter(odd, tidied) if len(odd) else names


def _once(text: str) -> pl.Expr:
    """Whether a concept has this text for the first time. A 64-bit hash takes far less room than the pair."""
    return (pl.col(text).hash(1) ^ pl.col("concept").hash(2)).is_first_distinct()


def best_names(names: pl.DataFrame) -> pl.DataFrame:
    """Each concept's names once, with one preferred, from rows of concept, name, kind, source and rank."""
    # One packed number sorts faster than its four columns.
    key = pl.col("concept").cast(pl.Int64) * 4 + pl.col("kind")
    key = (key * (1 << 20) + pl.col("source")) * 256 + pl.col("rank")
    names = names.sort(key, "name")
    is_first = pl.col("concept").diff().fill_null(1) != 0
    kind = pl.when(is_first).then(PREFERRED).otherwise(pl.col("kind").clip(SYNONYM))
    return names.filter(_once("name")).select("concept", "name", kind=kind).cast(NAMES)


def _concepts(ids: pl.Series, definitions: pl.DataFrame, types: pl.DataFrame) -> pl.DataFrame:
    def spread(facts: pl.DataFrame, column: str) -> pl.Series:
        facts = facts.filter(pl.col("concept").is_first_distinct())
        at = np.full(len(ids), facts.height)
        at[facts["concept"].to_numpy()] = np.arange(facts.height)
        return pl.concat([facts[column], pl.Series([""])]).gather(at)

    length = pl.col("definition").str.len_bytes()
    definitions = definitions.sort("source", length, "definition", descending=[False, True, False])
    types = types.select("concept", "type").filter(_once("type"))
    several = types.filter(pl.col("concept").is_duplicated()).group_by("concept").agg("type")
    types = pl.concat([several.with_columns(pl.col("type").list.sort().list.join("|")), types])
    return pl.DataFrame([ids, spread(definitions, "definition"), spread(types, "type")], CONCEPTS)


def _aliases(aliases: pl.DataFrame, numbering: Lookup) -> pl.DataFrame:
    aliases = aliases.with_columns(concept=numbering(aliases["id"]))
    # An id that is itself a concept stays itself.
    aliases = aliases.filter(numbering(aliases["alias"]).is_null())
    best_first = ("source", "rank", "concept")
    settled = [aliases.drop_nulls("concept").sort(best_first).select(ALIASES.names())]
    waiting = aliases.filter(pl.col("concept").is_null()).drop("concept")
    # A replacement may have been replaced in its turn.
    for _ in range(_LONGEST_REPLACEMENT_CHAIN):
        successors = settled[-1].filter(~pl.col("is_xref")).select(id="alias", concept="concept")
        found = waiting.join(successors.unique("id", keep="first"), on="id")
        if found.is_empty():
            break
        settled.append(found.sort(best_first).select(ALIASES.names()))
        waiting = waiting.join(successors, on="id", how="anti")
    return pl.concat(settled).cast(ALIASES)


def _relations(drafts: Sequence[Draft], numbering: Lookup, aliases: pl.DataFrame) -> pl.DataFrame:
    former = aliases.filter(~pl.col("is_xref")).unique("alias", keep="first")
    former_ids = Lookup(former["alias"], former["concept"])

    def number(ids: pl.Series) -> pl.Series:
        rows = numbering(ids)
        return rows.fill_null(former_ids(ids)) if rows.has_nulls() else rows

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
