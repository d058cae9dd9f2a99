"""What the ensemble asks of an annotator."""

from collections.abc import Iterable, Sequence
from typing import Protocol, runtime_checkable

from rysann.documents import Annotation, Document


@runtime_checkable
class Member(Protocol):
    """Any source of scored annotations. Scores may have any scale, as long as higher is better."""

    @property
    def name(self) -> str: ...

    def annotate(self, documents: Sequence[Document]) -> Iterable[Annotation]: ...
