"""The paper preset against a naive transcription of Cuzzola, Jovanović and Bagheri (2017)."""

import math
import random
import statistics
from collections import Counter
from dataclasses import replace

import pytest
from scipy.stats import hypergeom, norm

from rysann import Annotator, Parameters
from rysann.pipeline.disambiguation import uncertainty

WORDS = ["heart", "attack", "brain", "damage", "of", "cell", "cells"]
LAX = Parameters("paper", min_support=0, min_norm=0, max_uncertainty=1.1, min_strength=-1)


def windows(words):
    """Algorithm 1, with its loop bound put right."""
    return {
        (i, j): " ".join(words[i:j])
        for i in range(len(words))
        for j in range(i + 1, min(i + 4, len(words)) + 1)
    }


class Transcription:
    """`names[c]` are concept c's names, its title first, and `related[c]` its neighbours."""

    def __init__(self, names, related, parameters):
        self.names, self.p = names, parameters

        def ngrams(concepts):
            return Counter(t for c in concepts for t in windows(names[c][0].split()).values())

        self.g1 = [ngrams([c, *related[c]]) for c in range(len(names))]
        self.g2 = [ngrams([far for near in related[c] for far in related[near]]) for c in range(len(names))]
        self.q = sum(self.g1 + self.g2, Counter())

    def omega(self, c, t):  # 2
        return (self.g1[c][t] + self.g2[c][t] / 2) / self.q[t] if self.q[t] else 0.0

    def kappa(self, c, spot, t):  # 3
        weights = [self.omega(h, t) for h in spot]
        sigma = statistics.pstdev(weights)
        return norm.cdf(self.omega(c, t), statistics.mean(weights), sigma) if sigma else 0.5

    def z(self, ngrams, c, spot):  # 4
        return sum(self.kappa(c, spot, t) * self.p.v0 * self.p.vt[t.count(" ")] for t in ngrams)

    def u(self, z, c):  # 5, with 1
        def log_choose(n, k):
            return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)

        n, k = self.p.vp * sum(z.values()), z[c]
        return math.exp(log_choose(n - k, k) - log_choose(n, k)) if n >= 2 * k else 0.0

    def valid(self, z, c):  # 7 to 10
        normalised, u = z[c] / max(z.values()), self.u(z, c)
        return (
            z[c] > self.p.min_support
            and normalised > self.p.min_norm
            and u < self.p.max_uncertainty
            and normalised * (1 - u) > self.p.min_strength
        )

    def annotate(self, words):
        """Each surviving spot's first word, last word, and valid (concept, Z, U), the winner first."""
        spots, ngrams = [], set(windows(words).values())
        for (i, j), text in windows(words).items():
            spot = [c for c, names in enumerate(self.names) if text in names]
            z = {c: self.z(ngrams, c, spot) for c in spot}
            ranked = sorted(spot, key=lambda c: (round(self.u(z, c), 12), -round(z[c], 9)))  # 6
            if spot and self.valid(z, ranked[0]):
                spots.append((i, j, [(c, z[c], self.u(z, c)) for c in ranked if self.valid(z, c)]))
        groups = []
        for spot in spots:
            if not groups or spot[0] >= max(j for _, j, _ in groups[-1]):
                groups.append([])
            groups[-1].append(spot)
        return [min(group, key=lambda s: (float(f"{s[2][0][2]:.6e}"), s[0] - s[1])) for group in groups]


def random_case(rng):
    def phrase(*lengths):
        return " ".join(rng.choices(WORDS, k=rng.choice(lengths)))

    names = [[phrase(1, 2, 2, 3, 5), phrase(1, 1, 2)] for _ in range(rng.randint(4, 9))]
    parents = [rng.sample(range(c), min(c, rng.randint(0, 2))) for c in range(len(names))]
    related = [{*up, *(d for d, its in enumerate(parents) if c in its)} for c, up in enumerate(parents)]
    rows = [
        {"name": "|".join(own), "parents": "|".join(f"X:{c + 1}" for c in up)}
        for own, up in zip(names, parents, strict=True)
    ]
    return names, related, rows, [phrase(*range(2, 15)) for _ in range(6)]


@pytest.mark.parametrize("seed", range(15))
def test_equations_2_to_10(vocabulary_of, seed):
    rng = random.Random(seed)
    names, related, rows, sentences = random_case(rng)
    vocabulary, compared = vocabulary_of(*rows), 0
    drawn = Parameters(
        "paper",
        *(rng.uniform(0, top) for top in (5, 1)),
        rng.uniform(0.3, 1),
        rng.uniform(0, 0.5),
        rng.uniform(1, 9),
    )
    for parameters in (Parameters.of("paper"), drawn):
        transcription = Transcription(names, related, parameters)
        for sentence in sentences:
            words = sentence.split()
            found = Annotator(vocabulary, parameters=parameters).annotate(sentence)
            expected = transcription.annotate(words)
            assert [(item.start, item.text) for item in found] == [
                (sum(len(word) + 1 for word in words[:i]), " ".join(words[i:j])) for i, j, _ in expected
            ]
            for item, (_, _, ranked) in zip(found, expected, strict=True):
                assert item.concept_id == f"X:{ranked[0][0] + 1}"
                assert {r.concept_id: (r.support, r.uncertainty) for r in (item, *item.runners_up)} == {
                    f"X:{c + 1}": pytest.approx((z, u)) for c, z, u in ranked
                }
                compared += 1
    assert compared


def test_the_sentence_of_table_3_has_38_ngrams(vocabulary_of):
    """A lone candidate gets V0 · Vt / 2 from each n-gram, so its support counts them."""
    vocabulary = vocabulary_of("victims")

    def count(*vt):
        annotator = Annotator(vocabulary, parameters=replace(LAX, v0=2, vt=vt))
        [found] = annotator.annotate(
            "Heart attack victims, sometimes caused by MS, often suffer brain damage"
        )
        return found.support

    assert count(1, 1, 1, 1) == 38
    assert count(1e6, 1e4, 1e2, 1) == 11_10_09_08


def test_as_printed_it_cannot_annotate_a_short_question(vocabulary_of):
    annotator = Annotator(vocabulary_of("myocardial infarction"), preset="paper")
    assert not annotator.annotate("Any known history of myocardial infarction")
    assert annotator.annotate("Any known family history of myocardial infarction")


def test_as_printed_it_folds_case_and_nothing_else(vocabulary_of):
    vocabulary = vocabulary_of("WAS", "tumor", "pain, back", "one two three four five")
    found = Annotator(vocabulary, parameters=LAX).annotate(
        "It was tumors, back pain, one two three four five"
    )
    assert [item.text for item in found] == ["was"]


def test_the_context_is_one_sentence(vocabulary_of):
    annotator = Annotator(vocabulary_of("asthma"), parameters=LAX)
    alone, [followed] = (
        annotator.annotate("She has asthma.")[0],
        annotator.annotate("She has asthma. It is mild."),
    )
    assert alone == followed


@pytest.mark.parametrize("container", [1, 2, 7, 42, 500, 3000])
def test_uncertainty_is_hypergeometric_for_whole_numbers(container):
    for balls in range(1, min(container, 60) + 1):
        expected = hypergeom.pmf(0, container, balls, balls)
        assert uncertainty(float(balls), float(container)) == pytest.approx(expected, rel=1e-9, abs=0)


def test_uncertainty_falls_smoothly_between_whole_numbers():
    values = [uncertainty(balls, 42.0) for balls in (10.0, 10.5, 13.0, 19.0)]
    assert values == sorted(set(values), reverse=True)
    assert values[:1] + values[2:] == pytest.approx([0.043843, 0.0026594, 1.982e-8], rel=1e-3)
