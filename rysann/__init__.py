"""RysannMD: a fast annotator that links medical text to concepts."""

from rysann.annotator import Annotator
from rysann.documents import Annotation, Document, RunnerUp
from rysann.errors import InputError
from rysann.parameters import Parameters
from rysann.tuning import tune
from rysann.vocabulary.vocabulary import Concept, Vocabulary

__all__ = [
    "Annotation",
    "Annotator",
    "Concept",
    "Document",
    "InputError",
    "Parameters",
    "RunnerUp",
    "Vocabulary",
    "tune",
]
