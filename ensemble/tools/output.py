"""A tool's saved output as a member of the ensemble, and the report on how it was read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from rysann.documents import Annotation, Document
from rysann.formats.reading import counted


@dataclass
class ToolReport:
    """What became of a tool's rows. A row is one concept at one place, before repeats collapse.

    Each row counts once: as `matched`, `repaired` (by kind), `unplaced` (its span does not fit the text),
    `spanless` (the tool gave none), `unlinked` (the tool gave no concept), `unmapped` (by id) or in
    `other_documents`.
    """

    formats: list[str] = field(default_factory=list)
    documents: int = 0
    matched: int = 0
    repaired: dict[str, int] = field(default_factory=dict)
    unplaced: int = 0
    spanless: int = 0
    unlinked: int = 0
    unmapped: dict[str, int] = field(default_factory=dict)
    other_documents: int = 0
    unplaced_in: list[str] = field(default_factory=list)
    skipped_files: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        parts = [f"{self.matched:,} matched"]
        if self.repaired:
            kinds = ", ".join(f"{kind}: {count:,}" for kind, count in self.repaired.items())
            parts.append(f"{sum(self.repaired.values()):,} repaired ({kinds})")
        if self.unplaced:
            parts.append(f"{self.unplaced:,} unplaced (in {examples(self.unplaced_in)})")
        if self.spanless:
            parts.append(f"{self.spanless:,} with no span")
        if self.unlinked:
            parts.append(f"{self.unlinked:,} with no concept")
        if self.unmapped:
            dropped = sum(self.unmapped.values())
            parts.append(f"{dropped:,} dropped as not in the vocabulary ({examples(self.unmapped)})")
        if self.other_documents:
            parts.append(f"{self.other_documents:,} for other documents")
        if self.skipped_files:
            parts.append(f"skipped {examples(self.skipped_files)}")
        return f"{' and '.join(self.formats)}, {counted(self.documents, 'document')}: {', '.join(parts)}"


def examples(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - 3:,} more" if len(distinct) > 3 else ""
    return ", ".join(" ".join(name[:80].split()) for name in distinct[:3]) + more


@dataclass(frozen=True)
class ToolOutput:
    """Aligned annotations by document id: one for each span and concept, with its best score."""

    name: str
    annotations: Mapping[str, Sequence[Annotation]] = field(repr=False)
    report: ToolReport = field(default_factory=ToolReport)

    def annotate(self, documents: Sequence[Document]) -> list[Annotation]:
        ids = dict.fromkeys(document.id for document in documents)
        return [annotation for doc_id in ids for annotation in self.annotations.get(doc_id, ())]

    def restricted(self, documents: Sequence[Document]) -> "ToolOutput":
        """A small copy for one batch, without the report, to send to a worker."""
        known = self.annotations
        return ToolOutput(self.name, {doc.id: known[doc.id] for doc in documents if doc.id in known})
