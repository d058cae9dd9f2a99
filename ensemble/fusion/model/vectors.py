"""Annotation vectors, and a combiner's verdict on them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from ensemble.fusion.features.candidate import FEATURES, SIMILARITIES, features, similarities
from ensemble.fusion.features.label_rates import KINDS, TALLIES, tally_keys
from ensemble.fusion.model.classifiers import sigmoid
from ensemble.fusion.model.model import Combiner
from ensemble.fusion.pool import Pool
from ensemble.members.hits import Hits
from ensemble.members.reuse.memory import RECOLLECTIONS, Memory, Recollection

_FLOOR = 0.1  # the lowest score of a member that found the candidate
_UNSEEN_ODDS = -3.0  # the prior knows nothing of a candidate that only reuse proposed
REUSED = (*RECOLLECTIONS, "reuse_only")


def learn_scaling(pool: Pool) -> dict[str, tuple[float, float]]:
    """Each member's range of scores. It needs no labels."""
    found = [scores[np.isfinite(scores)] for scores in pool.scores.T]
    ranges = [(float(scores.min()), float(scores.max())) if len(scores) else (0.0, 0.0) for scores in found]
    return dict(zip(pool.members, ranges, strict=True))


def known_columns(combiner: Combiner) -> tuple[str, ...]:
    return (
        *(f"score:{member}" for member in combiner.scaling),
        *SIMILARITIES,
        *FEATURES,
        *(["prior"] if combiner.prior else []),
        *(TALLIES if combiner.tallies else []),
        *(REUSED if combiner.memory else []),
    )


def vectors(pool: Pool, combiner: Combiner) -> np.ndarray:
    wanted = {name: place for place, name in enumerate(combiner.columns)}
    table = np.zeros((len(pool), len(wanted)), np.float32)
    for names, block in _blocks(pool, combiner):
        used = [place for place, name in enumerate(names) if name in wanted]
        table[:, [wanted[names[place]] for place in used]] = (
            block if len(used) == len(names) else block[:, used]
        )
    return table


def outputs(combiner: Combiner, table: np.ndarray) -> np.ndarray:
    parts = zip(combiner.classifiers, combiner.weights, strict=True)
    return sum((weight * part.output(table) for part, weight in parts), np.full(len(table), combiner.bias))


def probabilities(pool: Pool, combiner: Combiner) -> np.ndarray:
    found = outputs(combiner, vectors(pool, combiner))
    return sigmoid(found) if combiner.logistic else np.clip(found, 0, 1)


def prior_odds(pool: Pool, prior: Combiner) -> np.ndarray:
    if prior.cache_key not in pool.tables:
        odds = outputs(prior, vectors(pool, prior))
        pool.tables[prior.cache_key] = np.where(reuse_only(pool), _UNSEEN_ODDS, odds)
    return pool.tables[prior.cache_key]


def reuse_only(pool: Pool) -> np.ndarray:
    return np.bincount(pool.candidate[~pool.hits_by("reuse")], minlength=len(pool)) == 0


def with_reuse(pool: Pool, memories: Mapping[Memory, np.ndarray]) -> Pool:
    """Add what each memory proposes for the documents with these numbers, and its evidence."""
    recollections, hits = [], [pool.hits]
    for memory, numbers in memories.items():
        documents = [pool.documents[number] for number in numbers.tolist()]
        found = Recollection(memory, documents, pool.index, pool.setup.abbreviations)
        recollections.append(found)
        hits.append(replace(found.hits, document=numbers[found.hits.document]).by(len(pool.members)))
    extended = Pool.of(pool.setup, pool.documents, (*pool.members, "reuse"), Hits.join(hits))
    table = np.zeros((len(extended), len(REUSED)), np.float32)
    for found, numbers in zip(recollections, memories.values(), strict=True):
        rows = np.isin(extended.document, numbers)
        table[rows, :-1] = found.table(numbers.searchsorted(extended.document[rows]), extended.concept[rows])
    table[:, -1] = reuse_only(extended)
    # Keys come from the other members alone: what reuse proposes in one fold betrays the labels of another.
    keys = np.zeros((len(extended), len(KINDS)), np.uint64)
    keys[extended.rows(pool.document, pool.concept)] = tally_keys(pool)
    extended.tables.update(reused=table, keys=keys)
    return extended


def _blocks(pool: Pool, combiner: Combiner) -> Iterator[tuple[tuple[str, ...], np.ndarray]]:
    for member, (low, high) in combiner.scaling.items():
        scores = pool.scores[:, pool.members.index(member)]
        scaled = np.clip((scores - low) / (high - low), 0, 1) if high > low else 1
        yield (f"score:{member}",), np.where(np.isfinite(scores), _FLOOR + (1 - _FLOOR) * scaled, 0)[:, None]
    yield SIMILARITIES, similarities(pool, combiner.basic_score)
    if not set(FEATURES).isdisjoint(combiner.columns):
        yield FEATURES, features(pool)
    if combiner.prior:
        yield ("prior",), prior_odds(pool, combiner.prior)[:, None]
    if combiner.tallies:
        yield TALLIES, combiner.tallies.table(tally_keys(pool))
    if "reused" in pool.tables:
        yield REUSED, pool.tables["reused"]
