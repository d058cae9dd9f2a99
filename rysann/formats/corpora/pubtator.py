"""PubTator: `id|t|title`, `id|a|abstract`, then a tab-separated line for each mention."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TextIO

from rysann.documents import Annotation, Document
from rysann.errors import InputError
from rysann.formats.reading import Entries, Options, corpus_document, split_ids
from rysann.formats.source import Source

PASSAGE = re.compile(r"([^|\t\r\n]+)\|([ta])\|")
MENTION = re.compile(r"[^|\t]+\t[0-9]{1,12}\t[0-9]{1,12}\t")
SCORE = re.compile(r"-?\d*\.?\d+(e[-+]?\d+)?")
BREAKS = re.compile("[\t\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")


def read(source: Source, options: Options) -> Entries:
    # In a corpus with mentions, a document without any is known to have none. People give no scores.
    mentions = (line.rstrip().split("\t") for line in source.lines() if MENTION.match(line))
    labelled = any(len(cells) < 7 or not SCORE.fullmatch(cells[6]) for cells in mentions)
    for block in _blocks(source):
        try:
            document = _document(block, source, labelled)
        except InputError as error:
            options.skip(error)
        else:
            yield block[0][0], document


def _blocks(source: Source) -> Iterator[list[tuple[int, str]]]:
    block: list[tuple[int, str]] = []
    for number, line in enumerate(source.lines(), 1):
        passage = PASSAGE.match(line)
        if block and passage and passage[2] == "t":
            yield block
            block = []
        if line.strip() and (passage or not line.startswith("#") or "\t" in line):
            block.append((number, line.rstrip("\r\n")))
    if block:
        yield block


def _document(block: list[tuple[int, str]], source: Source, labelled: bool) -> Document:
    (number, line), *rest = block
    title = PASSAGE.match(line)
    if not title or title[2] != "t":
        raise InputError("a PubTator document starts with ID|t|title", source.path, number)
    doc_id, text = title[1].strip(), line[title.end() :]
    if rest and (abstract := PASSAGE.match(rest[0][1])) and abstract[1].strip() == doc_id:
        body = rest.pop(0)[1][abstract.end() :]
        # Offsets may or may not count spaces at the title's end; an editor can have added them.
        readings = [start + (body and "\n" + body) for start in (text, text.rstrip())]
        text = min(readings, key=lambda reading: _misplaced(rest, reading))
    if _misplaced(rest, text) > max(len(rest) / 2, 1):
        raise InputError(f"most mentions of document {doc_id} do not fit its text", source.path, number)
    mentions = []
    for number, line in rest:
        cells = line.split("\t")
        if cells[0].strip() != doc_id:
            raise InputError(f"this line does not belong to document {doc_id}", source.path, number)
        if len(cells) in (4, 5) and not cells[1].isdigit():  # A relation between two concepts.
            continue
        if len(cells) < 5 or not MENTION.match(line):
            message = "a mention needs id, start, end, text and type, separated by tabs"
            raise InputError(message, source.path, number)
        start, end = int(cells[1]), int(cells[2])
        if not start <= end <= len(text):
            message = f"the span {start}..{end} lies outside document {doc_id} ({len(text)} characters)"
            raise InputError(message, source.path, number)
        score = float(cells[6]) if len(cells) > 6 and SCORE.fullmatch(cells[6]) else 1.0
        first, last = (start, end) if start < end else (None, None)
        for concept_id in split_ids(cells[5] if len(cells) > 5 else ""):
            mentions.append(
                Annotation(doc_id, first, last, text[start:end], concept_id, score, types=(cells[4],))
            )
    return corpus_document(doc_id, text, mentions, labelled)


def _misplaced(lines: list[tuple[int, str]], text: str) -> int:
    mentions = (line.split("\t") for _, line in lines if MENTION.match(line))
    return sum(text[int(m[1]) : int(m[2])].split() != m[3].split() for m in mentions if m[3])


def write(out: TextIO, results: Iterable[tuple[Document, Sequence[Annotation]]]) -> None:
    for document, annotations in results:
        if re.search(r"[|\t\r\n]", document.id):
            raise InputError(f"PubTator cannot hold the id {document.id!r}; write .jsonl or BioC instead")
        title, _, abstract = document.text.partition("\n")
        if not abstract:
            title = document.text
        out.write(f"{document.id}|t|{one_line(title)}\n{document.id}|a|{one_line(abstract)}\n")
        for found in annotations:
            kind = ",".join(found.types) or "Concept"
            cells = (
                found.start or 0,
                found.end or 0,
                found.text,
                kind,
                found.concept_id,
                f"{found.score:.6g}",
            )
            out.write("\t".join([document.id, *(one_line(str(cell)) for cell in cells)]) + "\n")
        out.write("\n")


def one_line(text: str) -> str:
    """A space for each tab and line break, so that offsets stay."""
    return BREAKS.sub(" ", text)
