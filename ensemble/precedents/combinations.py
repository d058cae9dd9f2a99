"""What people's codes mean for a name of several concepts, of which only the first is its candidate."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ensemble.decoding.decision import Decision
from rysann.annotator import names_for
from rysann.vocabulary.combinations import IN_PART, Part, has_combinations, parts_of
from rysann.vocabulary.vocabulary import concept_numbers


class Combination(NamedTuple):
    """A hit of such a name. `others` are the further parts that may be given, by their concept's number."""

    hit: int
    name: str
    parts: list[Part]
    others: dict[int, Part]


def combinations_at(decision: Decision, hit: np.ndarray) -> Iterator[Combination]:
    """Those that the output makes of these hits."""
    pool = decision.pool
    if not has_combinations(pool.index):
        return
    hits, texts = pool.hits[hit], []
    for number, start, end in zip(hits.document, hits.start, hits.end, strict=True):
        text = pool.documents[number].text
        texts.append(text if decision.whole is not None and decision.whole[number] else text[start:end])
    names = names_for(pool.index, hits.name)
    for at, parts in parts_of(pool.index, hits.concept, texts, names).items():
        numbers = concept_numbers(pool.index, [part.id for part in parts[1:]])
        allowed = (numbers >= 0) & pool.setup.excluded.spares(numbers)
        allowed &= decision.rule is None or decision.rule[pool.candidate[hit[at]]] != IN_PART
        others = {int(numbers[n]): parts[1 + n] for n in allowed.nonzero()[0]}
        yield Combination(int(hit[at]), names[at], parts, others)


def as_coded(decision: Decision, closed: Collection[int], rejected: Collection[tuple[int, int]]) -> Decision:
    """A name gives all its concepts once, unless a person left one out.

    The `closed` documents have a person's codes and no others. `rejected` has documents and concepts.
    """
    pool, mentions = decision.pool, decision.mentions
    if not has_combinations(pool.index):
        return decision
    hits, accepted = pool.hits, decision.accepted
    assert decision.rule is not None
    rule, repeats = decision.rule.copy(), np.zeros(len(mentions), bool)
    ruled = np.isin(hits.document[mentions], [*closed, *(document for document, _ in rejected)])
    for hit, _, _, others in combinations_at(decision, mentions[ruled]):
        document = int(hits.document[hit])
        rows = pool.rows(np.full(len(others), document), np.array(list(others), np.int64))
        lacking = [concept for concept, row in zip(others, rows, strict=True) if row < 0 or not accepted[row]]
        if any(document in closed or (document, concept) in rejected for concept in lacking):
            rule[pool.candidate[hit]] = IN_PART
            continue
        start, end = hits.start[mentions], hits.end[mentions]
        is_within = (start < 0) | (start >= hits.start[hit]) & (end <= hits.end[hit])
        repeats |= np.isin(pool.candidate[mentions], rows) & is_within
    # The output adds these again, with their roles and at the rank of the name.
    decision = replace(decision, mentions=mentions[~repeats], rule=rule)
    return replace(decision, probability=np.where(accepted & ~decision.accepted, 0, decision.probability))
