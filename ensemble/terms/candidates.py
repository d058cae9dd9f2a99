"""The pool for a list of terms, with its table of features."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ensemble.fusion.pool import Pool, Setup
from ensemble.members.hits import Hits, no_hits
from ensemble.members.outside import outside_hits
from ensemble.members.protocol import Member
from ensemble.terms.features import described
from ensemble.terms.members import PROPOSERS
from ensemble.terms.wordings import wordings_of
from rysann.documents import Document
from rysann.progress import track
from rysann.vocabulary.vocabulary import index_of

TERMS_AT_ONCE = 2000
FEATURES, NAMES = "term.features", "term.names"  # the pool's tables


def term_pool(setup: Setup, terms: Sequence[Document], built_in: Sequence[str], tools: Sequence[Member] = ()) -> Pool:
    starts = range(0, max(len(terms), 1), TERMS_AT_ONCE)
    steps = track(starts, "Running the members") if len(starts) > 4 else starts
    parts = [_batch_pool(setup, terms[start : start + TERMS_AT_ONCE], built_in, tools) for start in steps]
    if len(parts) == 1:
        return parts[0]
    hits = [replace(part.hits, document=part.hits.document + start) for part, start in zip(parts, starts, strict=True)]
    tables = {name: np.concatenate([part.tables[name] for part in parts]) for name in parts[0].tables}
    return Pool(setup, terms, parts[0].members, Hits.join(hits), tables)


def _batch_pool(setup: Setup, terms: Sequence[Document], built_in: Sequence[str], tools: Sequence[Member]) -> Pool:
    index, proposers = index_of(setup.vocabulary), [name for name in PROPOSERS if name in built_in]
    wordings = wordings_of(terms, index, setup.abbreviations, respell="fuzzy" in built_in)
    parts = [PROPOSERS[name](wordings) for name in proposers]
    parts += [outside_hits(tool, terms, index) for tool in tools]
    hits = Hits.join([no_hits(), *(part.by(number) for number, part in enumerate(parts))])
    pool = Pool.of(setup, terms, (*proposers, *(tool.name for tool in tools)), hits)
    pool.tables[FEATURES], pool.tables[NAMES] = described(pool, wordings)
    return pool
