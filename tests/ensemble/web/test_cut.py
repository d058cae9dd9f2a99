from dataclasses import replace

import numpy as np
import pytest

from ensemble.ensemble import candidates_of
from ensemble.fusion.decisions import Decision
from ensemble.fusion.model import shipped_model
from ensemble.web.cut import steadied
from ensemble.web.ranking import Ranker
from rysann import Document


@pytest.fixture(scope="module")
def suggestions(ensemble):
    """How many of 400 unjudged candidates pass, where the first combiner suggested 300."""
    pool = candidates_of(ensemble, [Document(str(number), "Asthma") for number in range(1400)])

    def count(unjudged, judgements):
        probability = np.concatenate([unjudged, np.full(judgements, 0.5), np.zeros(1000 - judgements)])
        judged, decision = np.arange(1400) >= 400, Decision(pool, probability, probability >= 0.3)
        model = steadied(replace(shipped_model(), threshold=0.3), decision, judged, 300)
        return (unjudged >= model.threshold).sum()

    return count


def test_the_fewer_the_judgements_the_nearer_the_count_stays_to_the_usual(suggestions):
    crowded = np.linspace(0.15, 0.35, 400)
    assert 100 < suggestions(crowded, 1000) < suggestions(crowded, 100) < suggestions(crowded, 10) < 300


def test_a_clear_cut_stays(suggestions):
    assert suggestions(np.repeat([0.03, 0.9], [300, 100]), 20) == 100


def test_a_run_of_accepted_candidates_makes_their_like_more_probable(ensemble):
    texts = ["Asthma", "Fever", "Chest pain", "Tobacco use"] * 10
    ranker = Ranker.of(ensemble, [Document(str(number), text) for number, text in enumerate(texts)])
    judgements = {pair: number > 0 for number, pair in enumerate(ranker.pool.pairs()[:12])}
    before, after = (ranker.rank(given, ()).probability[12:] for given in ({}, judgements))
    assert after.mean() > max(before.mean(), 0.8)
