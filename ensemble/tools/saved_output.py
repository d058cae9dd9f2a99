"""From files of tool output to members: recognise, pair, align, map ids, collapse repeats."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from ensemble.tools.alignment import Placement, align, same_text
from ensemble.tools.output import ToolOutput, ToolReport, examples
from ensemble.tools.pairing import Found, pair
from ensemble.tools.reader import Mention, Record, Source
from ensemble.tools.readers.structured import NOTHING_FOUND
from ensemble.tools.registry import parse, reader_for, unrecognised
from rysann.documents import Annotation, Document
from rysann.errors import InputError
from rysann.files import PathLike
from rysann.progress import track

log = logging.getLogger("rysann")

# With fewer spans than this, a document whose spans do not fit may only be a tool's slip.
SPANS_TO_JUDGE = 5
# What tools leave beside their results: input texts, reports and settings.
_BYSTANDERS = {".txt", ".md", ".html", ".htm", ".css", ".js", ".log", ".dtd", ".key", ".png", ".gif", ".jpg"}
_BYSTANDERS |= {".conf", ".properties", ".piper", ".ini", ".cfg", ".yaml", ".yml", ".sh", ".bat"}


class Resolver(Protocol):
    def resolve(self, ids: Sequence[str]) -> list[str | None]: ...


class _Aligned(NamedTuple):
    document: Document
    mentions: list[Mention]
    places: list[Placement | None]


def read_tools(
    tools: PathLike | Mapping[str, PathLike], documents: Sequence[Document], vocabulary: Resolver | None
) -> list[ToolOutput]:
    """Read several tools: a mapping from name to path, or a folder in which each entry is one tool."""
    paths = tools if isinstance(tools, Mapping) else tools_in(tools)
    return [read_tool(path, documents, vocabulary, name) for name, path in paths.items()]


def tool_paths(tools: Sequence[str], folders: Sequence[str]) -> dict[str, Path]:
    """By name, from single tools, each written as [NAME=]PATH, and from folders of tools."""
    named = [pair for folder in folders for pair in tools_in(folder).items()]
    for given in tools:
        name, path = given.split("=", 1) if "=" in given and not os.path.exists(given) else ("", given)
        if not os.path.exists(path):
            raise InputError("cannot read it: no such file or folder", path or given)
        named.append((name or tool_name(Path(path)), Path(path)))
    paths: dict[str, Path] = {}
    for name, place in named:
        if paths.setdefault(name, place) != place:
            raise InputError(f"another tool is also called {name}; name one with --tool NAME=PATH", place)
    return paths


def tools_in(folder: PathLike) -> dict[str, Path]:
    """The tools of a folder, by name."""
    if Path(folder).is_file():
        raise InputError("a file, not a folder of tools; give one tool's output with --tool", folder)
    try:
        entries = sorted(Path(folder).iterdir(), key=lambda path: (tool_name(path), path))
    except OSError as error:
        raise InputError(f"cannot list this folder of tools: {error.strerror}", folder) from error
    tools: dict[str, Path] = {}
    for path in entries:
        if not _hidden(path.name) and tools.setdefault(tool_name(path), path) != path:
            both = f"{tools[tool_name(path)].name} and {path.name}"
            raise InputError(f"{both} would be tools of the same name; rename one", folder)
    if not tools:
        raise InputError("this folder holds no tool output", folder)
    return tools


def read_tool(
    path: PathLike, documents: Sequence[Document], vocabulary: Resolver | None, name: str | None = None
) -> ToolOutput:
    """Read one tool's file or folder. `documents` is the whole input. With no vocabulary, ids stay."""
    path, report = Path(path), ToolReport()
    found = list(_read_folder(path, report)) if path.is_dir() else _read(Source(path), report)
    return _assemble(name or tool_name(path), path, found, documents, vocabulary, report)


def read_tool_content(
    content: str, documents: Sequence[Document], vocabulary: Resolver | None, name: str
) -> ToolOutput:
    """Read output held in memory. No file is opened, and errors carry the tool's name.

    Empty content is a tool that found nothing, which is a vote for no concept.
    """
    report = ToolReport()
    if not content.strip():
        return ToolOutput(name, {}, ToolReport(["empty output"], len(documents)))
    found = _read(Source(name, content.encode("utf-8", "replace")), report)
    return _assemble(name, Path(name), found, documents, vocabulary, report)


def tool_name(path: Path) -> str:
    if path.is_dir():
        return Path(os.path.abspath(path)).name
    return Path(path.name.removesuffix(".gz")).stem


def _hidden(name: str) -> bool:
    return name.lower().startswith((".", "~$", "readme", "__macosx", "thumbs.db", "desktop.ini"))


def _read(source: Source, report: ToolReport) -> list[Found]:
    reader = reader_for(source)
    if reader is None:
        raise unrecognised(source)
    if reader.name not in report.formats:
        report.formats.append(reader.name)
    records = parse(reader, source)
    return [Found(record, reader, source.path, len(records) == 1) for record in records]


def _read_folder(folder: Path, report: ToolReport) -> Iterator[Found]:
    paths = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not any(map(_hidden, path.relative_to(folder).parts))
    ]
    # A text beside a result of the same name is the input that it was made from.
    results = {path.with_suffix("") for path in paths if path.suffix != ".txt"}
    paths = [path for path in paths if path.suffix != ".txt" or not {path, path.with_suffix("")} & results]
    for path in track(paths, f"Reading {folder.name}"):
        source = Source(path)
        if (
            path.name == "TypeSystem.xml"
            or source.suffix in _BYSTANDERS
            and (source.suffix != ".txt" or reader_for(source) is None)
        ):
            report.skipped_files.append(path.name)
        # Tools that write a file for each document leave it empty when they find nothing.
        elif source.is_workbook or source.head.strip():
            yield from _read(source, report)
    if not report.formats:
        raise InputError("this folder holds no tool output, or only empty files", folder)
    if len(set(report.formats) - {NOTHING_FOUND.name}) > 1:
        log.warning(
            "%s holds several formats, which vote as one tool; for several tools, use --tools", folder
        )


def _assemble(
    name: str,
    path: Path,
    found: list[Found],
    documents: Sequence[Document],
    vocabulary: Resolver | None,
    report: ToolReport,
) -> ToolOutput:
    aligned = _align_all(path, found, documents, report)
    concepts = _resolve([mention for item in aligned for mention in item.mentions], vocabulary, path)
    votes: dict[str, dict[tuple[int, int, str], Annotation]] = {}
    for item in aligned:
        _vote(item, concepts, votes.setdefault(item.document.id, {}), report)
    report.documents = len(votes)
    annotations = {doc_id: [rows[key] for key in sorted(rows)] for doc_id, rows in votes.items()}
    doubtful = report.unplaced or report.unmapped or not any(annotations.values())
    mostly_lost = 2 * sum(report.unmapped.values()) > sum(len(item.mentions) for item in aligned)
    hint = "; is --vocab the one that the tool used?" * mostly_lost
    log.log(logging.WARNING if doubtful else logging.INFO, "%s: %s%s", name, report, hint)
    return ToolOutput(name, annotations, report)


def _align_all(
    path: Path, found: list[Found], documents: Sequence[Document], report: ToolReport
) -> list[_Aligned]:
    pairs = pair(found, documents)
    if len(found) == len(documents) == 1 and not pairs[0] and _may_pair(found[0].record):
        pairs = [list(documents)]
    if not any(pairs) and any(item.record.id or item.record.mentions for item in found):
        theirs = examples(item.record.id or item.path.name for item in found)
        ours = examples(document.id for document in documents)
        raise InputError(f"its ids ({theirs}) match no document of the input ({ours})", path)
    aligned, misfits = [], False
    for (record, reader, file, _), paired in zip(found, pairs, strict=True):
        if not paired:
            report.other_documents += len(record.mentions)
        for document in paired:
            if record.text and not same_text(record.text, document.text):
                raise _different_text(f"its copy of document {document.id} is not the input's", file)
            aligned.append(_Aligned(document, record.mentions, align(record, document.text, reader.offsets)))
            if None in aligned[-1].places:
                misfits = True
                _check_fit(aligned[-1:], file, SPANS_TO_JUDGE)
    if misfits:
        _check_fit(aligned, path, 1)
    return aligned


def _may_pair(record: Record) -> bool:
    """A record under another id needs some text that can be checked."""
    return not record.id or bool(record.text) or any(m.text and m.parts for m in record.mentions)


def _check_fit(aligned: list[_Aligned], path: Path, least_spans: int) -> None:
    """Refuse output of which fewer than half the spans fit."""
    spans = {
        (item.document.id, mention.parts): place
        for item in aligned
        for mention, place in zip(item.mentions, item.places, strict=True)
        if mention.parts
    }
    missing = [doc_id for (doc_id, _), place in spans.items() if place is None]
    if len(spans) >= least_spans and 2 * len(missing) > len(spans):
        fit = f"{len(spans) - len(missing):,} of {len(spans):,} spans fit"
        raise _different_text(f"{fit}; see document {examples(missing)}", path)


def _different_text(evidence: str, path: Path) -> InputError:
    return InputError(f"made from a different text ({evidence}); run the tool on this input", path)


def _resolve(mentions: list[Mention], vocabulary: Resolver | None, path: Path) -> dict[str, str | None]:
    others = {other for mention in mentions for other in mention.other_ids}
    ids = sorted(({mention.concept_id for mention in mentions} | others) - {""})
    concepts = dict(zip(ids, ids if vocabulary is None else vocabulary.resolve(ids), strict=True))
    # A bare number that stands in for a gene's id must not be taken for, say, an OMIM entry's.
    for other in others:
        if other.isdigit() and concepts[other] != other:
            concepts[other] = None
    if ids and not any(concepts.values()):
        raise InputError(
            f"none of its concept ids ({examples(ids)}) is in the vocabulary; "
            "give --vocab the one that the tool used, or one with cross-references to it",
            path,
        )
    return concepts


def _vote(
    item: _Aligned,
    concepts: dict[str, str | None],
    votes: dict[tuple[int, int, str], Annotation],
    report: ToolReport,
) -> None:
    doc_id, text = item.document.id, item.document.text
    for (parts, _, written, score, negated, other_ids, _, context), place in zip(
        item.mentions, item.places, strict=True
    ):
        if not written:
            report.unlinked += 1
            continue
        concept = concepts[written] or next(filter(None, map(concepts.get, other_ids)), None)
        if concept is None:
            report.unmapped[written] = report.unmapped.get(written, 0) + 1
            continue
        if place is None:
            key = (len(text), len(text), concept)
            vote = Annotation(doc_id, None, None, "", concept, score, "", (), negated)
            if parts:
                report.unplaced += 1
                if report.unplaced_in[-1:] != [doc_id]:
                    report.unplaced_in.append(doc_id)
            else:
                report.spanless += 1
        else:
            start, end, repair = place
            key = (start, end, concept)
            vote = Annotation(doc_id, start, end, text[start:end], concept, score, "", (), negated)
            if repair:
                report.repaired[repair] = report.repaired.get(repair, 0) + 1
            else:
                report.matched += 1
        attributes: dict[str, Any] = dict(context)
        if attributes:
            vote = vote._replace(**attributes)
        earlier = votes.setdefault(key, vote)
        if earlier is not vote:
            negated = earlier.negated if negated is None else negated or bool(earlier.negated)
            votes[key] = earlier._replace(score=max(score, earlier.score), negated=negated, **attributes)
