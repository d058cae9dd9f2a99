"""A vocabulary as its source gives it: column tables, with no Python object per name."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

CONCEPTS = pl.Schema({"id": pl.String, "definition": pl.String, "types": pl.String})
NAMES = pl.Schema({"concept": pl.Int32, "name": pl.String, "kind": pl.UInt8})
RELATIONS = pl.Schema({"concept": pl.Int32, "other": pl.Int32, "is_parent": pl.Boolean})
ALIASES = pl.Schema({"alias": pl.String, "concept": pl.Int32, "is_xref": pl.Boolean})
UNUSED = pl.Schema({"id": pl.String, "status": pl.String, "successor": pl.String})
COMBINATIONS = pl.Schema(
    {"key": pl.String, "id": pl.String, "name": pl.String, "types": pl.String, "is_value": pl.Boolean}
)


@dataclass(frozen=True)
class Terminology:
    """`concept` and `other` are row numbers of `concepts`. No column holds a null.

    concepts: in order of id. `types` are joined by "|".
    names: each concept has exactly one PREFERRED name, and no name twice. In order of concept and kind.
    relations: a pair needs only one direction, and may repeat. `is_parent` says that `other` is broader.
    aliases: alternative, obsolete and retired ids, and (`is_xref`) codes of other vocabularies. Of
        rivals for one alias, the best is first.
    positions: where each concept stood in the source. Nothing else depends on the order of its rows.
    unused: the source's ids that are no concepts, with a row for each `successor`, or an empty one.
    once_bare: prefixes that earlier releases left off this source's ids.
    combinations: for each name or id (`key`) that stands for several concepts together, a row for each.
        The first is the one that the key leads to. Filters do not apply to the others.
    prefix_iris: the IRI that each prefix of ids stands for, where the source says so.
    """

    title: str
    release: str
    concepts: pl.DataFrame
    names: pl.DataFrame
    relations: pl.DataFrame
    aliases: pl.DataFrame
    positions: np.ndarray
    unused: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=UNUSED))
    once_bare: tuple[str, ...] = ()
    combinations: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=COMBINATIONS))
    prefix_iris: dict[str, str] = field(default_factory=dict)
