"""PubTator as a tool's output. Unlike in a corpus, each mention keeps the text that the tool wrote."""

import re
from collections.abc import Iterator

from ensemble.tools.reader import Mention, Reader, Record, Source, Span, span
from rysann.formats.corpora.pubtator import PASSAGE, SCORE
from rysann.formats.reading import split_ids

_MENTION = re.compile(r"[^|\t]+\t(\d+)\t(\d+)\t([^\t]*)\t([^\t]*)(?:\t([^\t]*))?(?:\t([^\t]*))?")
_RELATION = re.compile(r"[^|\t]+\t[A-Za-z][^\t]*(?:\t[^\t]*){2,3}")
_SPECIES_NOTE = re.compile(r"\(Tax:\d+\)")
_NUMBERED = {"gene": "NCBIGene", "species": "NCBITaxon"}


def typed_mentions(
    parts: tuple[Span, ...], text: str, kind: str, ids: str, score: float
) -> Iterator[Mention]:
    """One mention for each id of a composite. Only the type tells a gene's number from a species'."""
    for concept in split_ids(_SPECIES_NOTE.sub("", ids)) or [""]:
        if concept.isdigit() and kind.lower() in _NUMBERED:
            yield Mention(parts, text, f"{_NUMBERED[kind.lower()]}:{concept}", score, other_ids=(concept,))
        else:
            yield Mention(parts, text, concept, score)


def _recognises(source: Source) -> bool:
    first = next((line for line in source.head.splitlines() if line.strip() and line[0] != "#"), "")
    return bool(PASSAGE.match(first) or (_MENTION.fullmatch(first) and first.count("\t") >= 5))


def _read(source: Source) -> list[Record]:
    records: dict[str, Record] = {}
    for line_number, line in source.numbered_lines():
        if passage := PASSAGE.match(line):
            record = records.setdefault(passage[1].strip(), Record(passage[1].strip()))
            record.text = ("" if passage[2] == "t" else record.text + "\n") + line[passage.end() :]
        elif row := _MENTION.match(line):
            start, end, text, kind, ids, score = row.groups("")
            doc_id = line.partition("\t")[0].strip()
            parts = span(start, end) if start != end else ()
            found = typed_mentions(parts, text, kind, ids, float(score) if SCORE.fullmatch(score) else 1.0)
            records.setdefault(doc_id, Record(doc_id)).mentions.extend(found)
        elif not (_RELATION.fullmatch(line) or line.startswith("#")):
            raise source.error("not a title, abstract, mention or relation of PubTator", line_number)
    return list(records.values())


PUBTATOR = Reader("PubTator", _recognises, _read, "none, or column 7")
