"""PubTator: `id|t|title`, `id|a|abstract`, then a tab-separated line for each mention."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TextIO

from rysann.documents import Annotation, Document
from rysann.errors import InputError
from rysann.formats.corpora.standoff import Standoff, corpus_document, tell_misfits
from rysann.formats.reading import Entries, Options, split_ids
from rysann.formats.source import Source
from rysann.formats.syntax.values import one_line

PASSAGE = re.compile(r"([^|\t\r\n]+)\|([ta])\|")
MENTION = re.compile(r"([^|\t]+)\t(\d{1,12})\t(\d{1,12})\t([^\t]*)\t([^\t]*)(?:\t([^\t]*))?(?:\t([^\t]*))?")
RELATION = re.compile(r"[^|\t]+\t[A-Za-z][^\t]*(?:\t[^\t]*){2,3}")
SCORE = re.compile(r"-?\d*\.?\d+(e[-+]?\d+)?")
Lines = Iterable[tuple[int, str]]


class Passage(NamedTuple):
    text: str
    is_title: bool


def parse(lines: Lines, source: Source) -> Iterator[tuple[int, str, Passage | Standoff]]:
    """Each title, abstract and mention, with its line and its document's id."""
    for number, line in lines:
        if passage := PASSAGE.match(line):
            yield number, passage[1].strip(), Passage(line[passage.end() :], passage[2] == "t")
        elif row := MENTION.match(line):
            doc_id, start, end, text, kind, ids, last = row.groups("")
            parts = ((int(start), int(end)),) if start != end else ()
            score = float(last) if SCORE.fullmatch(last.strip()) else 1.0
            yield number, doc_id.strip(), Standoff(parts, text, (kind,), ids, score)
        elif not (RELATION.fullmatch(line) or line.startswith("#")):
            needs = "a mention needs id, start, end, text and type, separated by tabs"
            raise source.error(f"not a title, abstract, mention or relation of PubTator; {needs}", number)


def read(source: Source, options: Options) -> Entries:
    # In a corpus with mentions, a document without any is known to have none. People give no scores.
    rows = filter(None, map(MENTION.match, source.lines()))
    labelled = any(not SCORE.fullmatch((row[7] or "").strip()) for row in rows)
    misfits: list[tuple[str, Standoff]] = []
    for block in _blocks(source):
        try:
            document = _document(block, source, labelled, misfits)
        except InputError as error:
            options.skip(error)
        else:
            yield block[0][0], document
    tell_misfits(source, misfits)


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


def _document(
    block: list[tuple[int, str]], source: Source, labelled: bool, misfits: list[tuple[str, Standoff]]
) -> Document:
    first, entries = block[0][0], parse(block, source)
    _, doc_id, title = next(entries, (first, "", None))
    if not (isinstance(title, Passage) and title.is_title):
        raise source.error("a PubTator document starts with ID|t|title", first)
    abstract, marked = "", []
    for number, owner, found in entries:
        if owner != doc_id or (isinstance(found, Passage) and abstract):
            raise source.error(f"this line does not belong to document {doc_id}", number)
        if isinstance(found, Standoff):
            marked.append((number, found))
        elif found.text:
            abstract = "\n" + found.text

    def misplaced(text: str) -> int:
        return sum(not found.fits(text, found.extent()) for _, found in marked)

    # Offsets may or may not count spaces at the title's end; an editor can have added them.
    text = min(title.text + abstract, title.text.rstrip() + abstract, key=misplaced)
    if misplaced(text) > max(len(marked) / 2, 1):
        raise source.error(f"most mentions of document {doc_id} do not fit its text", first)
    mentions = []
    for number, found in marked:
        if (span := found.extent()) and not span[0] <= span[1] <= len(text):
            message = f"the span {span[0]}..{span[1]} lies outside document {doc_id} ({len(text)} characters)"
            raise source.error(message, number)
        if not found.fits(text, span):
            misfits.append((doc_id, found))
        mentions += [found.placed(doc_id, text, span, concept_id) for concept_id in split_ids(found.ids)]
    return corpus_document(doc_id, text, mentions, labelled)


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
