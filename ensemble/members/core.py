"""RysannMD as a member: its annotations are votes, and the readings that it passed over are candidates."""

import numpy as np

from ensemble.members.batch import Batch
from ensemble.members.hits import Hits, hits_at
from ensemble.members.protocol import Matcher
from rysann.arrays import locate, pair_keys
from rysann.pipeline.analysis import STAGES
from rysann.pipeline.spotting import REWORDED, TRAITS


def core_hits(batch: Batch) -> Hits:
    spotted, outcome = batch.analysis
    readings, scores, uses = spotted.readings, outcome.scores, spotted.uses
    spans = pair_keys(readings.first, readings.last)
    chosen_spans = pair_keys(outcome.first, outcome.last)
    spare = np.ones(len(readings), bool)
    spare[outcome.chosen[spans[outcome.chosen] == chosen_spans]] = False
    if STAGES[batch.core.parameters.preset].literal:
        spare &= outcome.passed & (locate(chosen_spans, spans) >= 0)
    rows = np.append(outcome.chosen, spare.nonzero()[0])
    first, last = (
        np.append(outcome.first, readings.first[spare]),
        np.append(outcome.last, readings.last[spare]),
    )
    carried = first != readings.first[rows]
    hits = hits_at(
        spotted.tokens,
        first,
        last,
        readings.concept[rows],
        scores.strength[rows],
        np.arange(len(rows)) < len(outcome.chosen),
        readings.name[rows],
        norm=scores.norm[rows],
        reworded=readings.traits[rows] & REWORDED > 0,
        spelled_out=carried,
        redefined=~carried & (locate(pair_keys(uses.first, uses.last), spans[rows]) >= 0),
        **{trait: readings.traits[rows] >> bit & 1 for bit, trait in enumerate(TRAITS)},
    )
    return hits[hits.document < len(batch.documents)]


MEMBER = Matcher(find=core_hits, floor=0.55, leads=True, literal=True, decisive=True)
