"""Metrics, the comparison of fusions, and the study with its report."""

from ensemble.evaluation.comparison import Comparison, compare
from ensemble.evaluation.metrics import Scores, evaluate
from ensemble.evaluation.studies.study import Study, study

__all__ = ["Comparison", "Scores", "Study", "compare", "evaluate", "study"]
