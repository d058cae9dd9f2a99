"""Where a model that was trained in a review cuts."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from ensemble import Model
from ensemble.fusion.decisions import Decision, beaten
from ensemble.fusion.pool import Pool
from ensemble.fusion.training import expected_threshold
from ensemble.fusion.vectors import probabilities

_USUAL_ERROR = 0.25  # of the log of the number of candidates that the first combiner accepts
_FURTHEST = 3  # standard errors


def unshifted(model: Model, pool: Pool) -> Model:
    """Undo training's correction for a sample drawn at a tpRatio, which judgements can resemble.

    A review asks before it knows the answer, so a run of accepted candidates is evidence and no artefact.
    """
    if model.learner != "adapted" or not model._combiner.bias:
        return model
    combiner = replace(model._combiner, bias=0.0)
    return replace(
        model, _combiner=combiner, threshold=expected_threshold(pool, probabilities(pool, combiner))
    )


def steadied(model: Model, decision: Decision, judged: np.ndarray, usual: int) -> Model:
    """Move the cut, as far as it is in doubt, towards one that suggests `usual` unjudged candidates.

    A few judgements fix the level of the log odds only roughly. Where many candidates lie near the cut, a
    small error in that level halves or doubles the suggestions.
    """
    known = decision.probability[judged]
    ranked = -np.sort(-decision.probability[~judged & ~beaten(decision.pool, decision.probability)])
    error, centre = (1 + (known * (1 - known)).sum()) ** -0.5, logit(model.threshold)
    most, taken, least = np.log1p([(ranked >= expit(centre + k * error)).sum() for k in (-1, 0, 1)])
    doubt = ((most - least) / 2) ** 2
    wanted = round(np.expm1(taken + (np.log1p(usual) - taken) * doubt / (doubt + _USUAL_ERROR**2)))
    if wanted == round(np.expm1(taken)) or not 0 < wanted < len(ranked):
        return model
    bounds = expit(centre - _FURTHEST * error), expit(centre + _FURTHEST * error)
    return replace(model, threshold=float(np.clip(ranked[wanted - 1 : wanted + 1].mean(), *bounds)))
