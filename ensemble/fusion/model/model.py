"""A trained combiner."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from uuid import uuid4

from ensemble.fusion.features.label_rates import Tallies
from ensemble.fusion.model.classifiers import Classifier
from ensemble.members.reuse.memory import Memory
from rysann.files import PathLike
from rysann.parameters import Parameters


@dataclass(frozen=True, eq=False)
class Combiner:
    """From named columns to a probability: the classifiers' outputs are weighted, and `bias` is added.

    The sum is log odds, except where `logistic` is off. `prior` computes the column of that name.
    """

    columns: tuple[str, ...]
    classifiers: tuple[Classifier, ...]
    weights: tuple[float, ...]
    bias: float
    basic_score: str
    logistic: bool = True
    scaling: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    prior: "Combiner | None" = None
    tallies: Tallies | None = None
    memory: Memory | None = None
    cache_key: str = field(default_factory=lambda: uuid4().hex)


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """What `Ensemble.fit` learns, with the settings that it was learnt under.

    `members` is empty, and `parameters` None, for a model that works with any members and vocabulary.
    `labels` counts the judged candidates, and `cross_validated_f1` is None unless all were judged.
    """

    preset: str
    members: tuple[str, ...]
    vocabulary: str
    parameters: Parameters | None
    abbreviations: Mapping[str, str]
    nested: bool
    learner: str
    labels: int
    threshold: float
    cross_validated_f1: float | None
    _combiner: Combiner
    _crowded_threshold: float | None = None

    @classmethod
    def load(cls, path: PathLike) -> "Model":
        from ensemble.fusion.model.model_file import read_model

        return read_model(path)

    def save(self, path: PathLike) -> None:
        from ensemble.fusion.model.model_file import write_model

        write_model(self, path)

    def __repr__(self) -> str:
        members = ", ".join(self.members) or "any members"
        return f"Model({self.learner}, {self.labels:,} labels, {members}, threshold {self.threshold:.2f})"


@cache
def shipped_model() -> Model:
    return Model.load(str(files("rysann_models") / "default.model"))
