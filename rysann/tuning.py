"""The genetic algorithm of the RysannMD paper (algorithm 2). Text is spotted once, and only rescored."""

import logging
from collections.abc import Iterable

import numpy as np

from rysann.documents import Document
from rysann.errors import InputError
from rysann.files import PathLike
from rysann.fitness import Definitions, LabelledText, Task
from rysann.formats.frames import as_documents
from rysann.parameters import EVIDENCE, Parameters
from rysann.progress import track
from rysann.vocabulary.vocabulary import Vocabulary, as_vocabulary, index_of

_SURVIVORS = 10
_CHECKPOINTS = 20
# A gene runs from 0 to 1. These are the ranges of the three thresholds that are shares, then of those
# that grow by factors: min_support, vp, v0 and the four of vt. Weights follow.
_SHARES = 3
_LOWEST, _HIGHEST = np.log([0.05, 1, 0.1, 0.1, 0.1, 0.1, 0.1]), np.log([100, 64, 32, 4, 4, 4, 4])
_PAPER_GENES = _SHARES + len(_LOWEST)
_HEAVIEST = 6.0
_MUTATION_RATE, _MUTATION_SIZE = 0.25, 0.02
# With labels, genes fall back towards the preset, so that those which the labels say nothing about stay put.
_PULL = 0.01


def tune(
    vocabulary: Vocabulary | PathLike,
    documents: Iterable[Document] | None = None,
    *,
    preset: str = "default",
    generations: int = 10_000,
    seed: int = 0,
) -> Parameters:
    """Parameters that maximise F1 on labelled documents, or else equation 11 on the vocabulary's definitions.

    Equation 11 counts no false positives, so parameters tuned without documents favour recall.
    """
    if generations < 1 or seed < 0:
        raise InputError("tuning needs at least one generation, and a seed of 0 or more")
    start, random, index = (
        Parameters.of(preset),
        np.random.default_rng(seed),
        index_of(as_vocabulary(vocabulary)),
    )
    task: Task
    if documents is None:
        task = Definitions(index, preset, random)
        best = _evolve(task, start, random.random((_SURVIVORS, _PAPER_GENES)), 0.0, generations, random)
    else:
        task = LabelledText(list(as_documents(documents)), index, preset, random)
        population = np.tile(_genes(start), (_SURVIVORS, 1))
        best = max(start, _evolve(task, start, population, _PULL, generations, random), key=task.overall)
    message = "%s: %.3f with the %s preset, %.3f tuned"
    logging.getLogger("rysann").info(message, task.measure, task.overall(start), preset, task.overall(best))
    return best


def _evolve(
    task: Task,
    start: Parameters,
    population: np.ndarray,
    pull: float,
    generations: int,
    random: np.random.Generator,
) -> Parameters:
    """One small sample ranks a generation, so its leader may be lucky: all samples judge the leaders."""
    home, leaders = population[0], []
    interval = max(1, generations // _CHECKPOINTS)
    for remaining in track(range(generations - 1, -1, -1), "Tuning"):
        sample = int(random.integers(len(task)))
        fitness = np.array([task.fitness(_parameters(genes, start), sample) for genes in population])
        population = population[(-fitness).argsort(kind="stable")[:_SURVIVORS]]
        if remaining % interval == 0:
            leaders += [_parameters(genes, start) for genes in (population[0], population.mean(axis=0))]
        offspring = np.where(random.random(population[1:].shape) < 0.5, population[:-1], population[1:])
        population = np.vstack([population, offspring])
        mutated = random.random(population.shape) < _MUTATION_RATE
        population += mutated * random.normal(0, _MUTATION_SIZE, population.shape) + pull * (
            home - population
        )
        population = population.clip(0, 1)
    return max(leaders, key=task.overall)


def _genes(parameters: Parameters) -> np.ndarray:
    shares = [parameters.min_norm, parameters.max_uncertainty, parameters.min_strength]
    scales = np.log([parameters.min_support, parameters.vp, parameters.v0, *parameters.vt])
    weights = np.array([parameters.weights[name] for name in EVIDENCE if parameters.weights])
    return np.concatenate([shares, (scales - _LOWEST) / (_HIGHEST - _LOWEST), (weights / _HEAVIEST + 1) / 2])


def _parameters(genes: np.ndarray, start: Parameters) -> Parameters:
    """Without genes for the weights, those of `start` stay."""
    norm, uncertainty, strength = genes[:_SHARES].tolist()
    support, vp, v0, *vt = np.exp(_LOWEST + genes[_SHARES:_PAPER_GENES] * (_HIGHEST - _LOWEST)).tolist()
    weights = dict(zip(EVIDENCE, ((2 * genes[_PAPER_GENES:] - 1) * _HEAVIEST).tolist(), strict=False))
    return Parameters(
        start.preset, support, norm, uncertainty, strength, vp, v0, tuple(vt), weights or start.weights
    )
