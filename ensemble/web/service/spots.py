"""Every spot that RysannMD weighs in a text, with the reason why each candidate stays or goes."""

import copy
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from rysann import Annotator, Document
from rysann.annotator import analyse, cards_for, names_for
from rysann.text.context.reader import attributes_of, negations
from rysann.vocabulary.vocabulary import index_of

THRESHOLDS = ("min_support", "min_norm", "max_uncertainty", "min_strength")


def explain(core: Annotator, text: str, thresholds: Mapping[str, Any]) -> list[dict[str, Any]]:
    limits, index = replace(core.parameters, **thresholds), index_of(core.vocabulary)
    annotator = copy.copy(core)
    annotator.parameters = limits
    spotted, outcome = analyse(annotator, [Document("1", text)])
    tokens, readings, scores = spotted.tokens, spotted.readings, outcome.scores
    # A short form is chosen at a place of its own, with the reading of its long form.
    chosen = set(zip(outcome.first.tolist(), outcome.last.tolist(), outcome.chosen.tolist(), strict=True))
    weighed = zip(readings.first.tolist(), readings.last.tolist(), range(len(readings.first)), strict=True)
    places = [place for place in chosen.union(weighed) if place[0] < tokens.document_offsets[1]]
    places.sort(key=lambda p: (p[0], -p[1], p not in chosen, -scores.support[p[2]], p[2]))
    # Such a short form may be a name of the same concept too, which is no rival to itself.
    distinct: dict[tuple[int, int, int], tuple[int, int, int]] = {}
    for place in places:
        distinct.setdefault((*place[:2], readings.concept[place[2]]), place)
    places = list(distinct.values())
    first, last, rows = np.array(places, np.int64).reshape(-1, 3).T
    ids, names, _ = cards_for(index, readings.concept[rows])
    matched, flags = names_for(index, readings.name[rows]), core.context.of_tokens(tokens, first, last)
    negated = negations(flags)
    measures = {name: getattr(scores, name) for name in ("support", "norm", "uncertainty", "strength")}
    failures = (
        scores.support <= limits.min_support,
        ~scores.best & (scores.norm <= limits.min_norm),
        scores.uncertainty >= limits.max_uncertainty,
        scores.strength <= limits.min_strength,
    )
    spots: dict[tuple[int, int], dict[str, Any]] = {}
    for at, row in enumerate(rows):
        start, end = int(tokens.start[first[at]]), int(tokens.end[last[at] - 1])
        spot = {"start": start, "end": end, "text": text[start:end], "negated": negated[at]}
        spot |= attributes_of(flags[at])
        spots.setdefault((start, end), {**spot, "candidates": []})["candidates"].append(
            {
                "concept_id": ids[at],
                "name": names[at],
                "matched_name": matched[at],
                **{name: float(values[row]) for name, values in measures.items()},
                "failed": [name for name, fails in zip(THRESHOLDS, failures, strict=True) if fails[row]],
                "chosen": places[at] in chosen,
            }
        )
    return list(spots.values())
