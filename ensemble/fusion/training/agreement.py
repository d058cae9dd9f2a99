"""How reliable each outside member is, from unlabelled documents alone (Dawid and Skene 1979).

The truth of a candidate is hidden. The built-in members' odds are its prior, and each outside member has a
chance of proposing a right candidate and a chance of proposing a wrong one. Both chances are estimated apart
for names that the text spells, or a second dictionary would count as news.
"""

import logging
from dataclasses import replace

import numpy as np

from ensemble.fusion.model.classifiers import Linear, logit, sigmoid
from ensemble.fusion.model.combiner import Combiner, learn_scaling
from ensemble.fusion.pool import Pool

log = logging.getLogger("rysann")
_ROUNDS = 10
_DOUBT = 10  # candidates' worth of belief that a member tells nothing


def agreeing(pool: Pool, start: Combiner) -> Combiner:
    """A combiner whose odds are halfway between those of `start` and those that the reliabilities give."""
    assert start.coder
    scaling = {name: scale for name, scale in learn_scaling(pool).items() if name in pool.tools}
    votes_of = (f"{kind}:{name}" for kind in ("vote", "spelled vote") for name in scaling)
    columns = ("prior", "coder_alone", "spelled", *votes_of)
    blank = Combiner(columns, (), (1.0,), 0, "none", scaling=scaling, prior=start)
    table = blank.vectors(pool).astype(float)
    # Every member ignores the far-fetched candidates, which would pass for agreement.
    table = table[pool.voted | (table[:, 0] > -3)]
    truth, spelled, votes = sigmoid(table[:, 0]), table[:, 2] > 0, table[:, 3 : 3 + len(scaling)]
    for _ in range(_ROUNDS):
        other, named = (_evidence(votes[rows], truth[rows]) for rows in (~spelled, spelled))
        weights = np.array([1, 1, named[0] - other[0], *other[1:], *(named - other)[1:]]) / 2
        truth = sigmoid(table @ weights + other[0] / 2)
    for name, voted in zip(scaling, votes.T, strict=True):
        precision, recall = (truth @ voted / max(total, 1) for total in (voted.sum(), truth.sum()))
        log.info(
            "%s: precision about %.2f and recall about %.2f, judging by agreement", name, precision, recall
        )
    return replace(blank, classifiers=(Linear(weights, np.array(other[0] / 2)),))


def _evidence(votes: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The log odds that the silence of all members adds, and then those that each one's vote adds."""
    usual = (votes.sum(axis=0) + 1) / (len(votes) + 2)
    hit, false = (
        (chance @ votes + _DOUBT * usual) / (chance.sum() + _DOUBT) for chance in (truth, 1 - truth)
    )
    # Members that err together, as dictionaries do, share one say.
    errors = votes - np.outer(truth, hit) - np.outer(1 - truth, false)
    errors /= np.linalg.norm(errors, axis=0) + 1e-9
    say = 1 / np.maximum((errors.T @ errors).clip(0).sum(axis=1), 1) * (hit > false)
    return np.append(say @ np.log((1 - hit) / (1 - false)), say * (logit(hit) - logit(false)))
