"""How reliable each outside member is, from unlabelled documents alone (Dawid and Skene 1979).

The truth of a candidate is hidden. The built-in members' odds are its prior, and each outside member has a
chance of proposing a right candidate and a chance of proposing a wrong one.
"""

import logging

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
    columns = ("prior", "coder_alone", *(f"vote:{name}" for name in scaling))
    blank = Combiner(columns, (), (1.0,), 0, "none", scaling=scaling, prior=start)
    table = blank.vectors(pool).astype(float)
    # Every member ignores the far-fetched candidates, which would pass for agreement.
    table = table[pool.voted | (table[:, 0] > -3)]
    truth, own, votes = sigmoid(table[:, 0]), table[:, 1], table[:, 2:]
    for _ in range(_ROUNDS):
        usual = (votes.sum(axis=0) + 1) / (len(votes) + 2)
        hit, false = (
            (chance @ votes + _DOUBT * usual) / (chance.sum() + _DOUBT) for chance in (truth, 1 - truth)
        )
        # Members that err together, as dictionaries do, share one say.
        errors = votes - np.outer(truth, hit) - np.outer(1 - truth, false)
        errors /= np.linalg.norm(errors, axis=0) + 1e-9
        say = 1 / np.maximum((errors.T @ errors).clip(0).sum(axis=1), 1) * (hit > false)
        weights, bias = say * (logit(hit) - logit(false)), say @ np.log((1 - hit) / (1 - false))
        truth = sigmoid((table[:, 0] + own + votes @ weights + bias) / 2)
    for name, recall, voted in zip(scaling, hit, votes.T, strict=True):
        precision = truth @ voted / max(voted.sum(), 1)
        log.info(
            "%s: precision about %.2f and recall about %.2f, judging by agreement", name, precision, recall
        )
    linear = Linear(np.array([1, 1, *weights]) / 2, np.array(bias / 2))
    return Combiner(columns, (linear,), (1.0,), 0, "none", scaling=scaling, prior=start)
