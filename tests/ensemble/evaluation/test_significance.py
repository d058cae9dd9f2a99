import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import f1_score, precision_score, recall_score

from ensemble.evaluation.significance import (
    Counts,
    bootstrap,
    holm,
    interval,
    permutation_test,
    stacked,
    t_test,
)

SEEDS = st.integers(0, 2**32 - 1)


def labels(seed, documents):
    """A gold matrix of documents by concepts, and two noisy answers."""
    random = np.random.default_rng(seed)
    gold = random.random((documents, 6)) < 0.4
    return gold, gold ^ (random.random(gold.shape) < 0.2), gold ^ (random.random(gold.shape) < 0.25)


def counts(gold, answers):
    return Counts((gold & answers).sum(axis=1)[None], answers.sum(axis=1)[None], gold.sum(axis=1))


def micro_f1(gold, answers):
    return 2 * (gold & answers).sum(axis=(-1, -2)) / (gold.sum(axis=(-1, -2)) + answers.sum(axis=(-1, -2)))


@given(SEEDS)
def test_macro_f_comes_from_mean_precision_and_mean_recall(seed):
    gold, *samples = labels(seed, 12)
    precision, recall = (
        np.mean([score(gold, answers, average="micro") for answers in samples])
        for score in (precision_score, recall_score)
    )
    scores = stacked([counts(gold, answers) for answers in samples]).scores()
    assert scores == pytest.approx((precision, recall, stats.hmean([precision, recall])))


@settings(max_examples=15)
@given(SEEDS, st.integers(3, 8))
def test_t_test_equals_scipy_on_each_documents_f1(seed, documents):
    gold, first, second = labels(seed, documents)
    a, b = (f1_score(gold.T, answers.T, average=None, zero_division=1) for answers in (first, second))
    assume(np.ptp(a - b) > 1e-6)
    assert t_test(counts(gold, first), counts(gold, second)) == pytest.approx(stats.ttest_rel(a, b).pvalue)


def scipy_permutation(gold, first, second):
    both, places = np.vstack([first, second]), np.arange(len(gold))
    return stats.permutation_test(
        (places, places + len(gold)),
        lambda a, b, axis: np.round(abs(micro_f1(gold, both[a]) - micro_f1(gold, both[b])), 12),
        permutation_type="samples",
        alternative="greater",
        vectorized=True,
        random_state=0,
    ).pvalue


@given(SEEDS, st.integers(3, 9))
def test_permutation_test_equals_scipy_when_exact(seed, documents):
    gold, first, second = labels(seed, documents)
    assume(gold.any())
    ours = permutation_test(counts(gold, first), counts(gold, second), seed)
    assert ours == pytest.approx(scipy_permutation(gold, first, second))


@settings(max_examples=5)
@given(SEEDS)
def test_sampled_permutations_and_intervals_are_close_to_scipy(seed):
    gold, first, second = labels(seed, 80)
    ours = permutation_test(counts(gold, first), counts(gold, second), seed)
    assert ours == pytest.approx(scipy_permutation(gold, first, second), abs=0.03)
    theirs = stats.bootstrap(
        (np.arange(80),), lambda at, axis: micro_f1(gold[at], first[at]), method="percentile", random_state=0
    )
    low_high = interval(bootstrap([counts(gold, first)], seed)[0])
    assert low_high == pytest.approx(tuple(theirs.confidence_interval), abs=0.008)


def test_a_method_does_not_differ_from_itself():
    same = counts(*labels(0, 50)[:2])
    assert t_test(same, same) == permutation_test(same, stacked([same] * 3), 0) == 1
    assert np.array_equal(*bootstrap([same, same], 0))


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8), st.floats(0.001, 0.5))
def test_holm_rejects_what_the_step_down_procedure_rejects(p_values, alpha):
    rejected = []
    for rank, p in enumerate(sorted(p_values)):
        if p * (len(p_values) - rank) > alpha:
            break
        rejected.append(p)
    assert (
        sorted(p for p, corrected in zip(p_values, holm(p_values), strict=True) if corrected <= alpha)
        == rejected
    )


def test_a_sampled_p_is_never_zero():
    gold = np.ones((60, 1), bool)
    assert permutation_test(counts(gold, gold), counts(gold, ~gold), 0, resamples=99) == 1 / 100


def test_no_answer_is_perfect_where_there_is_no_label():
    gold, answers = np.array([[False], [False], [True]]), np.array([[False], [True], [False]])
    assert counts(gold, answers).f1_by_document().tolist() == [1, 0, 0]
