"""Annotating any number of documents in flat memory: here, in worker processes or on a Dask cluster."""

import io
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, TextIO

from ensemble.ensemble import Ensemble
from ensemble.runs.resuming import Progress, digest
from ensemble.runs.workers import ordered_map
from ensemble.tools.output import ToolOutput
from rysann.documents import BATCH_CHARACTERS, Annotation, Document, RunnerUp, batches
from rysann.errors import InputError
from rysann.formats.frames import as_documents

Result = tuple[Document, list[Annotation]]
Writer = Callable[[TextIO, Iterable[Result]], None]


class Batch(NamedTuple):
    """`output` is the documents' annotations in order, or the text that a writer made of them."""

    documents: list[Document]
    counts: list[int]
    output: Any

    def results(self) -> Iterator[Result]:
        start = 0
        for document, count in zip(self.documents, self.counts, strict=True):
            yield document, self.output[start : start + count]
            start += count


def annotate_stream(
    ensemble: Ensemble, documents: Iterable[str | Document], *, jobs: int = 1, scheduler: str | None = None
) -> Iterator[Result]:
    """Each document with its annotations, in order. Only a few batches are held at a time.

    `jobs` is a number of processes, or -1 for one on each core. `scheduler` is a Dask scheduler's address.
    """
    for batch in run(ensemble, as_documents(documents), jobs=jobs, scheduler=scheduler):
        yield from batch.results()


def run(
    ensemble: Ensemble,
    documents: Iterable[Document],
    *,
    jobs: int,
    scheduler: str | None,
    writer: Writer | None = None,
    progress: Progress | None = None,
) -> Generator[Batch, None, None]:
    """Finished batches in order: first those that `progress` holds, then new ones, which it records."""
    # Saved output is large, so a worker gets only its batch's share.
    saved = [tool for tool in ensemble.tools if isinstance(tool, ToolOutput)]
    bare = ensemble.with_tools([t.restricted([]) if isinstance(t, ToolOutput) else t for t in ensemble.tools])
    tasks = ((batch, [tool.restricted(batch) for tool in saved]) for batch in batches(documents))
    if progress and progress.path.exists():
        for key, (counts, output) in progress.recorded():
            batch, shares = next(tasks, ([], []))
            if key != _key(batch, shares):
                raise progress.refusal("the input or a tool's output")
            yield Batch(batch, counts, output if writer else [_restored(row) for row in output])

    sent: deque[tuple[list[Document], list[ToolOutput]]] = deque()

    def sending() -> Iterator[tuple[list[Document], list[ToolOutput]]]:
        for task in tasks:
            sent.append(task)
            yield task

    answers = ordered_map(partial(_annotate, bare, writer), sending(), jobs=jobs, scheduler=scheduler)
    for counts, output in answers:
        batch, shares = sent.popleft()
        # Only the last batch can be short, so a small run leaves no progress file behind.
        if progress and sum(len(document.text) + 1 for document in batch) >= BATCH_CHARACTERS:
            progress.record(_key(batch, shares), [counts, output if writer else list(map(_stored, output))])
        yield Batch(batch, counts, output)


def _annotate(
    ensemble: Ensemble, writer: Writer | None, task: tuple[list[Document], list[ToolOutput]]
) -> tuple[list[int], Any]:
    documents, shares = task
    if shares:
        by_name = {share.name: share for share in shares}
        ensemble = ensemble.with_tools([by_name.get(tool.name, tool) for tool in ensemble.tools])
    found: dict[str, list[Annotation]] = {document.id: [] for document in documents}
    if len(found) < len(documents):
        raise InputError("each document needs an id of its own")
    for annotation in ensemble.annotate(documents):
        found[annotation.doc_id].append(annotation)
    counts = [len(annotations) for annotations in found.values()]
    if writer is None:
        return counts, list(chain.from_iterable(found.values()))
    out = io.StringIO()
    writer(out, zip(documents, found.values(), strict=True))
    return counts, out.getvalue()


def _key(documents: Sequence[Document], shares: Sequence[ToolOutput]) -> str:
    rows = [(d.id, d.text, d.form, d.concepts, d.required, d.optional, d.context) for d in documents]
    return digest([rows, [share.annotations for share in shares]])


def _stored(found: Annotation) -> list[Any]:
    return [*found, vars(found)]


def _restored(row: list[Any]) -> Annotation:
    """An annotation that went through JSON, which has no tuples."""
    found = Annotation(*row[:14], **dict(*row[14:]))
    runners_up = tuple(RunnerUp(*rival) for rival in found.runners_up)
    return found._replace(types=tuple(found.types), votes=tuple(found.votes), runners_up=runners_up)
