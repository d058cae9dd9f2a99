"""Every subset of the members under every set merge."""

from itertools import combinations

import numpy as np

from ensemble.evaluation.corpus import Split, answered
from ensemble.evaluation.experiments import Trial, Trials
from ensemble.evaluation.methods import Merge, Row
from ensemble.evaluation.metrics import f_measure, ratio
from ensemble.evaluation.significance import MEASURES
from rysann.arrays import locate, pair_keys, run_starts

MOST_MEMBERS = 13  # 53,248 merges


def subset_rows(trials: Trials) -> list[Row]:
    """Best first, by F1 on the training documents."""
    rows = []
    for lineup in trials.presets:
        training = subset_scores(trials, lineup, trials.corpus.folds)
        rows += [
            {
                "preset": lineup,
                "members": ", ".join(merge.members),
                "merge": merge.name,
                "training_f1": training[merge][2],
                **dict(zip(MEASURES, figures, strict=True)),
            }
            for merge, figures in subset_scores(trials, lineup, trials.corpus.reported).items()
            # A merge of tools alone is the same under both presets.
            if len(merge.members) > 1
            and (lineup == trials.preset or {*merge.members} - {*trials.pools[lineup].tools})
        ]
    return sorted(rows, key=lambda row: -row["training_f1"])


def subset_scores(trials: Trials, lineup: str, splits: tuple[Split, ...]) -> dict[Merge, tuple[float, ...]]:
    """Precision, recall and F1, with small subsets first, so that they win ties.

    Candidates with the same voters fare alike in every merge, so only the patterns of votes are counted.
    """
    corpus, pool, members = trials.corpus, trials.pools[lineup], _strongest(trials, lineup)
    documents = answered(splits)
    rows = np.isin(pool.document, documents)
    keys = pair_keys(pool.document, pool.concept)[rows]
    votes = pool.votes[rows][:, [pool.members.index(name) for name in members]]
    codes, pattern = np.unique(votes @ (1 << np.arange(len(members))), return_inverse=True)
    patterns = codes[:, None] >> np.arange(len(members)) & 1
    wrong = np.bincount(pattern, ~np.isin(keys, corpus.allowed), len(patterns))
    place = locate(keys, corpus.gold)
    right, groups = pattern[place[place >= 0]], run_starts(corpus.group[place >= 0]).nonzero()[0]
    gold = corpus.label_counts[documents].sum()
    scores: dict[Merge, tuple[float, ...]] = {}
    for size in range(1, len(members) + 1):
        for subset in combinations(range(len(members)), size):
            voters = patterns[:, subset].sum(axis=1)
            # A group is found at the votes of its strongest alternative.
            found = np.bincount(np.maximum.reduceat(voters[right], groups), minlength=size + 1)
            hits, errors = (n[:0:-1].cumsum()[::-1] for n in (found, np.bincount(voters, wrong, size + 1)))
            precision, recall = ratio(hits, hits + errors), ratio(hits, gold)
            names = tuple(members[at] for at in subset)
            figures = np.column_stack([precision, recall, f_measure(precision, recall)]).tolist()
            scores |= {Merge(lineup, names, needed): tuple(row) for needed, row in enumerate(figures, 1)}
    return scores


def _strongest(trials: Trials, lineup: str) -> list[str]:
    members = trials.pools[lineup].members
    f1 = {name: trials.counts(Trial(Merge(lineup, (name,)), trials.corpus.folds)).f1 for name in members}
    kept = sorted(members, key=lambda name: -f1[name])[:MOST_MEMBERS]
    return [name for name in members if name in kept]
