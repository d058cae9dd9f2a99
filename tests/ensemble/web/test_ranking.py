from ensemble.ensemble import candidates_of
from ensemble.web.review_page.ranking import Ranker


def test_a_run_of_accepted_candidates_makes_their_like_more_probable(ensemble):
    texts = ["Asthma", "Fever", "Chest pain", "Tobacco use"] * 10
    ranker = Ranker.of(ensemble, candidates_of(ensemble, texts))
    judgements = {pair: number > 0 for number, pair in enumerate(ranker.pool.pairs()[:12])}
    before, after = (ranker.rank(given, ()).probability[12:] for given in ({}, judgements))
    assert after.mean() > max(before.mean(), 0.8)
