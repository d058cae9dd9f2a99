"""Among joined vocabularies, a name that several share goes to the one that the user prefers."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from rysann.errors import InputError
from rysann.formats.reading import counted
from rysann.vocabulary.identifiers import id_prefixes, standard_prefix
from rysann.vocabulary.index import LOOSE, PREFERRED, SYNONYM
from rysann.vocabulary.selection import keep
from rysann.vocabulary.sources.draft import best_names
from rysann.vocabulary.spellings import name_keys
from rysann.vocabulary.terminology import ALIASES, RELATIONS, Terminology

log = logging.getLogger("rysann")


def tiers(
    terminology: Terminology, wanted: Sequence[str], sources: Mapping[Path, np.ndarray]
) -> pl.DataFrame:
    """Each `id` with its `tier`: the place of the first wish that it meets, a source or a prefix of ids."""
    ids, prefixes = terminology.concepts["id"], list(filter(None, id_prefixes(terminology)))
    tier = np.full(len(ids), len(wanted))
    for place, wish in reversed(list(enumerate(wanted))):
        meeting = [
            concepts
            for path, concepts in sources.items()
            if path.resolve() == Path(wish).resolve() or wish in (path.name, path.name.partition(".")[0])
        ] or [
            ids.str.starts_with(f"{prefix}:").to_numpy()
            for prefix in prefixes
            if standard_prefix(prefix) == standard_prefix(wish)
        ]
        if not meeting:
            known = ", ".join([*(path.name for path in sources), *prefixes[:8]])
            raise InputError(
                f"cannot prefer {wish}, which is no source and no prefix of ids; choose from {known}"
            )
        tier[np.any(meeting, axis=0)] = place
    return pl.DataFrame({"id": ids, "tier": tier})


def prefer(terminology: Terminology, tier_of: pl.DataFrame) -> Terminology:
    """A concept whose own name is taken merges into the one that takes it. Others lose just the synonym."""
    ids = terminology.concepts["id"]
    tier = ids.to_frame().join(tier_of, on="id", how="left", maintain_order="left")["tier"]
    names = terminology.names
    names = names.with_columns(key=name_keys(names), tier=tier.gather(names["concept"]))
    into = np.arange(len(ids), dtype=np.int32)
    for level in tier.unique().sort()[1:]:
        better = names.filter(pl.col("tier") < level, pl.col("kind") != LOOSE, pl.col("key") != 0)
        owners = (
            better.sort("tier", "kind", "concept").unique("key", keep="first").select("key", owner="concept")
        )
        names = names.join(owners, on="key", how="left")
        is_taken = (pl.col("tier") == level) & pl.col("owner").is_not_null()
        merged = names.filter(is_taken, kind=PREFERRED)
        into[merged["concept"].to_numpy()] = merged["owner"].to_numpy()
        names = names.filter(~is_taken).drop("owner")
        moved = pl.Series(into).gather(names["concept"])
        names = names.with_columns(concept=moved)
    stays = into == np.arange(len(ids))
    log.info("Merged %s into preferred ones of the same name", counted(int((~stays).sum()), "concept"))
    target = pl.Series(into)
    is_own = pl.col("tier") == tier.gather(names["concept"])
    names = names.select(
        "concept",
        "name",
        kind=pl.when(is_own).then("kind").otherwise(pl.col("kind").clip(SYNONYM)),
        source="tier",
        rank=0,
    )
    aliases, relations = terminology.aliases, terminology.relations
    merged_ids = pl.DataFrame({"alias": ids, "concept": target}).filter(~stays).with_columns(is_xref=False)
    # The hierarchy stays the preferred vocabulary's own, and a merged concept's children join it.
    relations = relations.filter(pl.Series(stays).gather(relations["concept"]))
    relations = relations.with_columns(other=target.gather(relations["other"]))
    terminology = replace(
        terminology,
        names=best_names(names),
        aliases=pl.concat([merged_ids, aliases.with_columns(concept=target.gather(aliases["concept"]))]).cast(
            ALIASES
        ),
        relations=relations.cast(RELATIONS),
        positions=terminology.positions[stays],
    )
    return keep(terminology, stays)
