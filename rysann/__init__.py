"""RysannMD: a fast annotator that links medical text to concepts.

To code forms, use `from ensemble import Ensemble`. It is installed with this package, and combines
RysannMD with other annotators. This package has the vocabularies, the file formats and RysannMD alone.
"""

from rysann.annotator import Annotator
from rysann.checking import CheckReport, Problem, check
from rysann.documents import Annotation, Document, RunnerUp
from rysann.errors import InputError
from rysann.parameters import Parameters
from rysann.tuning import tune
from rysann.version import __version__ as __version__
from rysann.vocabulary.vocabulary import Concept, Vocabulary

__all__ = [
    "Annotation",
    "Annotator",
    "CheckReport",
    "Concept",
    "Document",
    "InputError",
    "Parameters",
    "Problem",
    "RunnerUp",
    "Vocabulary",
    "check",
    "tune",
]
