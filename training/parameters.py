"""Rebuilds models/parameters.json: `python -m training.parameters`. Nothing here is random.

The weights maximise the likelihood of a choice among each spot's readings and "none of them".
"""

import argparse
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from rysann import Document, Parameters, Vocabulary
from rysann.arrays import locate, owners, pair_keys, run_offsets
from rysann.fitness import gold_keys
from rysann.parameters import EVIDENCE
from rysann.pipeline.analysis import survey
from rysann.pipeline.overlap import longest_first
from rysann.vocabulary.vocabulary import index_of
from training.datasets import CRAFT, SETS

SHARES = {"ec": 5, "qa": 5, "gsc": 1, "chebi": 1, "go_bp": 1, "go_cc": 1, "uberon": 1}
# Evidence that is rare in these sets starts from a belief, and is held closer to it than the rest is to 0.
PRIORS = {"miscased": -1.5, "generic": -2.5}
# Articles are full of gene symbols, but on a form "rash", "HIV" and "MS" must not be lost for their length.
FLOORS = {"acronym": -1.5, "initials": -0.5, "short": -0.6}
# A name as it is spelled beats an inflected one, a function word in passing is not worth a link,
# and a text's own definition of a short form must override the vocabulary's.
CEILINGS = {"inflected": -0.1, "functional": -2.8, "trivial": -2.8, "redefined": -4.0}
RIDGE, PRIOR_RIDGE = 0.00007, 0.0007
# A reading with no evidence either way has support 16. The filters on uncertainty and strength are lax,
# so that runners-up are listed.
FRAME = Parameters(
    "default", min_support=1.8, max_uncertainty=0.995, min_strength=0.001, v0=16, vt=(1, 1, 1, 1)
)


@dataclass(frozen=True)
class Examples:
    """The readings of the spots that overlap resolution would keep. `weight` is by spot, and sums to 1."""

    signs: np.ndarray
    right: np.ndarray
    spot: np.ndarray
    weight: np.ndarray


def examples(documents: list[Document], vocabulary: Vocabulary, damped: bool) -> Examples:
    index = index_of(vocabulary)
    spotted = survey([document.text for document in documents], index, "default", {})
    readings, spots = spotted.readings, run_offsets(spotted.readings.first, spotted.readings.last)
    heads = readings[spots[:-1]]
    kept = np.isin(owners(spots), longest_first(heads.first, heads.last, np.zeros(len(heads))))
    readings = readings[kept]
    spots = run_offsets(readings.first, readings.last)
    keys = pair_keys(spotted.tokens.document[readings.first], readings.concept)
    # A concept counts once in a document, as in the headline figure.
    _, meaning, repeats = np.unique(keys[spots[:-1]], return_inverse=True, return_counts=True)
    weight = 1 / repeats[meaning]
    if damped:
        # Articles on one subject share a few concepts, which would otherwise decide the fit.
        concept = readings.concept[spots[:-1]]
        weight /= np.sqrt(np.bincount(concept, weight)[concept])
    right = locate(gold_keys(documents, index)[0], keys) >= 0
    return Examples(spotted.evidence.signs[kept].astype(float), right, owners(spots), weight / weight.sum())


def loss(weights: np.ndarray, intercept: float, part: Examples) -> tuple[float, np.ndarray]:
    """The negative log-likelihood, and its derivative by each reading's log odds."""
    odds = np.exp(part.signs @ weights + intercept)
    everything, right = 1 + np.bincount(part.spot, odds), np.bincount(part.spot, odds * part.right)
    right[right == 0] = 1
    slope = part.weight[part.spot] * odds * (1 / everything[part.spot] - part.right / right[part.spot])
    return part.weight @ np.log(everything / right), slope


def fit(parts: dict[str, Examples]) -> Parameters:
    """Each set has its own intercept, which is not kept: how much gets labelled is a convention."""
    size, total = len(EVIDENCE), sum(SHARES[name] for name in parts)
    prior = np.array([PRIORS.get(name, 0.0) for name in EVIDENCE])
    ridge = np.array([PRIOR_RIDGE if name in PRIORS else RIDGE for name in EVIDENCE])

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        weights = point[:size]
        value = ridge @ (weights - prior) ** 2
        gradient = np.append(2 * ridge * (weights - prior), np.zeros(len(parts)))
        for place, (name, part) in enumerate(parts.items(), size):
            cost, slope = loss(weights, point[place], part)
            share = SHARES[name] / total
            value += share * cost
            gradient[:size] += share * slope @ part.signs
            gradient[place] = share * slope.sum()
        return value, gradient

    start = np.append(prior, np.zeros(len(parts)))
    bounds = [(FLOORS.get(name), CEILINGS.get(name)) for name in (*EVIDENCE, *parts)]
    best = minimize(objective, start, jac=True, bounds=bounds, options={"ftol": 1e-13, "gtol": 1e-8}).x
    return replace(FRAME, weights=dict(zip(EVIDENCE, best[:size].round(2).tolist(), strict=True)))


def training_sets() -> dict[str, Examples]:
    return {
        name: examples(CRAFT[name].split("all"), CRAFT[name].vocabulary(), damped=True)
        if name in CRAFT
        else examples(SETS[name].split("train"), SETS[name].vocabulary(), damped=False)
        for name in SHARES
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", default=Path(__file__).parents[1] / "models" / "parameters.json")
    fit(training_sets()).save(parser.parse_args().output)


if __name__ == "__main__":
    main()
