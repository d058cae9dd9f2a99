"""Keeping part of a terminology: the descendants of some roots, the concepts of some types."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from rysann.errors import InputError
from rysann.vocabulary.identifiers import id_prefixes, identifier_table, lookup_keys
from rysann.vocabulary.terminology import Terminology

log = logging.getLogger("rysann")


def select(
    terminology: Terminology,
    in_use: np.ndarray,
    roots: Sequence[str],
    types: Sequence[str],
    type_names: Mapping[str, str],
) -> Terminology:
    """`type_names` gives the long names of types that are stored as codes."""
    kept = np.ones(terminology.concepts.height, bool)
    if roots:
        kept &= _descendants(terminology, _root_rows(terminology, roots))
    if types:
        kept &= _of_types(terminology, types, type_names)
    if not kept.any():
        raise InputError(f"no concept under {', '.join(roots)} has the type {' or '.join(types)}")
    # Released models learnt these shares, and obsolete concepts counted in them.
    positions = terminology.positions[kept].argsort().argsort() / kept.sum()
    terminology = replace(terminology, positions=positions[in_use[kept]])
    if obsolete := (kept & ~in_use).sum():
        log.info("Left out %s obsolete concepts and headings", f"{obsolete:,}")
    if not (kept & in_use).any():
        raise InputError(f"the filters keep no concept of {terminology.title} that is in use")
    return keep(terminology, kept & in_use)


def keep(terminology: Terminology, kept: np.ndarray) -> Terminology:
    """Without the other concepts, and with `positions` as they are."""
    if kept.all():
        return terminology
    rows = pl.Series(np.cumsum(kept) - 1, dtype=pl.Int32).scatter(np.flatnonzero(~kept), None)

    def renumber(table: pl.DataFrame, *columns: str) -> pl.DataFrame:
        return table.with_columns(rows.gather(table[column]).alias(column) for column in columns).drop_nulls()

    return replace(
        terminology,
        concepts=terminology.concepts.filter(kept),
        names=renumber(terminology.names, "concept"),
        relations=renumber(terminology.relations, "concept", "other"),
        aliases=renumber(terminology.aliases, "concept"),
    )


def _root_rows(terminology: Terminology, roots: Sequence[str]) -> list[int]:
    prefixes = id_prefixes(terminology)
    keys = {root: lookup_keys(root, prefixes) for root in roots}
    wanted = [key for each in keys.values() for key in each]
    found = dict(identifier_table(terminology).filter(pl.col("key").is_in(wanted)).iter_rows())
    rows = []
    for root in roots:
        row = next((found[key] for key in keys[root] if key in found), None)
        if row is None:
            example = terminology.concepts["id"][0]
            raise InputError(f"the root {root} is not in {terminology.title}, whose ids look like {example}")
        rows.append(row)
    return rows


def _descendants(terminology: Terminology, roots: list[int]) -> np.ndarray:
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import breadth_first_order

    edges = terminology.relations.filter("is_parent")
    top = terminology.concepts.height  # an extra node above the roots, so that one search finds all
    parents = np.append(edges["other"].to_numpy(), [top] * len(roots)).astype(np.int32)
    children = np.append(edges["concept"].to_numpy(), roots).astype(np.int32)
    graph = csr_array((np.ones(len(parents), bool), (parents, children)), shape=(top + 1, top + 1))
    reached = np.zeros(top + 1, bool)
    reached[breadth_first_order(graph, top, return_predecessors=False)] = True
    return reached[:top]


def _of_types(terminology: Terminology, types: Sequence[str], type_names: Mapping[str, str]) -> np.ndarray:
    column = terminology.concepts["types"]
    combinations = {each: set(each.split("|")) for each in column.unique() if each}
    known = sorted(set().union(*combinations.values()))
    spelled = {each: {_fold(each), _fold(type_names.get(each, each))} for each in known}
    asked = {_fold(each) for each in types}
    wanted = {each for each in known if spelled[each] & asked}
    missing = [each for each in types if not any(_fold(each) in spelled[name] for name in wanted)]
    if missing:
        problem = f"no concept of {terminology.title} has the type {' or '.join(missing)}"
        if not wanted:
            some = "; ".join(known[:12]) + ("; …" if len(known) > 12 else "")
            raise InputError(f"{problem}: " + (f"its types are {some}" if known else "it has no types"))
        log.warning(problem)
    return column.is_in([each for each, parts in combinations.items() if parts & wanted]).to_numpy()


def _fold(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
