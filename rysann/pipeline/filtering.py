"""Stage 3: the four thresholds (equations 7 to 10)."""

import numpy as np

from rysann.parameters import Parameters
from rysann.pipeline.disambiguation import Scores


def passes(scores: Scores, parameters: Parameters) -> np.ndarray:
    return (
        (scores.support > parameters.min_support)
        & (scores.best | (scores.norm > parameters.min_norm))
        & (scores.uncertainty < parameters.max_uncertainty)
        & (scores.strength > parameters.min_strength)
    )
