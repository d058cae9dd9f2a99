"""Stage 2: each reading's support and hypergeometric uncertainty (equations 4 to 6)."""

import math
from dataclasses import dataclass

import numpy as np

from rysann.arrays import Columns, distinct, kernel, locate, owners, pair_keys, run_offsets
from rysann.parameters import EVIDENCE, Parameters
from rysann.pipeline import lexicons
from rysann.pipeline.spotting import ACRONYM, TRAITS, TRIVIAL, Readings
from rysann.text.abbreviations import Uses
from rysann.text.tokens import Tokens
from rysann.vocabulary.index import NAME_COUNT, WINDOW, Index

_REDEFINED, _CONTEXT, _ECHO, _FAME = range(len(TRAITS), len(EVIDENCE))


@dataclass(frozen=True)
class Evidence(Columns):
    """What support is computed from, whatever the parameters: Z = V0 · (mass · Vt) · exp(signs · weights)."""

    mass: np.ndarray
    signs: np.ndarray


@dataclass(frozen=True)
class Scores(Columns):
    """`best` marks each spot's winner, and `norm` is support over the winner's."""

    support: np.ndarray
    norm: np.ndarray
    uncertainty: np.ndarray
    best: np.ndarray

    @property
    def strength(self) -> np.ndarray:
        return self.norm * (1 - self.uncertainty)


def paper_evidence(tokens: Tokens, readings: Readings, index: Index) -> Evidence:
    return Evidence(lexicons.ngram_mass(tokens, readings, index), np.zeros((len(readings), 0)))


def default_evidence(tokens: Tokens, readings: Readings, uses: Uses, index: Index) -> Evidence:
    """The mass stands on the spot's own length, so a short question weighs as much as a long sentence."""
    mass = np.eye(WINDOW)[np.minimum(readings.last - readings.first, WINDOW) - 1]
    signs = np.zeros((len(readings), len(EVIDENCE)))
    signs[:, : len(TRAITS)] = np.unpackbits(readings.traits[:, None], axis=1, bitorder="little")
    signs[:, _REDEFINED] = (
        locate(pair_keys(uses.first, uses.last), pair_keys(readings.first, readings.last)) >= 0
    )
    spots = run_offsets(readings.first, readings.last)
    spot = owners(spots)
    ambiguous = (spots[1:] - spots[:-1])[spot] > 1
    if ambiguous.any():
        rivals, group = readings[ambiguous], spot[ambiguous]
        weights = lexicons.context_weights(tokens, index, rivals.first, rivals.last, rivals.concept)
        signs[ambiguous, _CONTEXT] = 2 * lexicons.bell_curve_areas(weights, group) - 1
        meanings = pair_keys(tokens.document[readings.first], readings.concept)
        certain = distinct(meanings[~ambiguous & (readings.traits & (ACRONYM | TRIVIAL) == 0)])
        signs[ambiguous, _ECHO] = locate(certain, meanings[ambiguous]) >= 0
        # Concepts in common use gather the most synonyms.
        names = np.log(index.take("concept.facts", rivals.concept)[:, NAME_COUNT])
        signs[ambiguous, _FAME] = 2 * lexicons.bell_curve_areas(names, group) - 1
    return Evidence(mass, signs)


def disambiguate(readings: Readings, evidence: Evidence, parameters: Parameters) -> Scores:
    weights = np.array([parameters.weights.get(name, 0.0) for name in EVIDENCE])
    scales = parameters.v0 * np.array(parameters.vt, float)
    spots = run_offsets(readings.first, readings.last)
    return Scores(*_score(spots, evidence.mass, evidence.signs, scales, weights, float(parameters.vp)))


@kernel
def uncertainty(balls: float, container: float) -> float:
    """The chance that drawing as many balls as a concept has brings none of its own (equation 1, k = 0)."""
    if container < 2 * balls:
        return 0.0
    others = math.lgamma(container - balls + 1)
    return min(
        1.0, math.exp(2 * others - math.lgamma(container - 2 * balls + 1) - math.lgamma(container + 1))
    )


@kernel
def _score(
    spots: np.ndarray, mass: np.ndarray, signs: np.ndarray, scales: np.ndarray, weights: np.ndarray, vp: float
) -> tuple[np.ndarray, ...]:
    support, norm, doubt = np.zeros(len(mass)), np.empty(len(mass)), np.empty(len(mass))
    best = np.zeros(len(mass), np.bool_)
    for spot in range(len(spots) - 1):
        total, winner = 0.0, spots[spot]
        for row in range(spots[spot], spots[spot + 1]):
            exponent = 0.0
            for column in range(signs.shape[1]):
                exponent += signs[row, column] * weights[column]
            for column in range(mass.shape[1]):
                support[row] += mass[row, column] * scales[column]
            support[row] *= math.exp(exponent)
            total += support[row]
            # The most support is the least uncertainty. The earlier concept wins a tie.
            if support[row] > support[winner] * (1 + 1e-12):
                winner = row
        best[winner] = True
        for row in range(spots[spot], spots[spot + 1]):
            norm[row] = min(1.0, support[row] / support[winner])
            doubt[row] = uncertainty(support[row], vp * total)
    return support, norm, doubt, best
