"""The formats that many tools write: PubTator, BioC, brat and rysann's annotation table.

`rysann.formats` parses them. Spans and texts stay as the tool wrote them, for alignment to check.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from ensemble.tools.reader import Mention, Reader, Record, Source, by_document, number
from ensemble.tools.readers.structured import has_keys, has_root, values, xml_root
from rysann.documents import Annotation
from rysann.formats.corpora import brat, pubtator
from rysann.formats.corpora.standoff import Standoff
from rysann.formats.outputs import annotation_table
from rysann.formats.reading import split_ids
from rysann.formats.tables.table import HEADER_ROWS, column_key

_SPECIES_NOTE = re.compile(r"\(Tax:\d+\)")
_NUMBERED = {"gene": "NCBIGene", "species": "NCBITaxon"}
_OGER_NOTE = re.compile(r"[^\t]*\t[^\t]*\t([^\t]+)\t([^\t]*)")
# MetaMapLite writes these as brat references too.
_PROPERTIES = ("Negated", "Score", "SemanticType", "Source", "Temporality")
_CONTEXT = ("experiencer", "certainty", "temporality")
_COLUMNS = ("doc_id", "start", "end", "text", "concept_id", "score", "negated")


def _mentions(found: Standoff, origin: int = 0) -> Iterator[Mention]:
    """One for each id of a composite. Only the type tells a gene's number from a species'."""
    prefix = _NUMBERED.get("|".join(found.types).lower())
    for concept in split_ids(_SPECIES_NOTE.sub("", found.ids)) or [""]:
        others = found.other_ids
        if prefix and concept.isdigit():
            concept, others = f"{prefix}:{concept}", (concept, *others)
        yield Mention(found.parts, found.text, concept, found.score, found.negated, others, origin)


def _is_pubtator(source: Source) -> bool:
    first = next((line for line in source.head.splitlines() if line.strip() and line[0] != "#"), "")
    return bool(
        pubtator.PASSAGE.match(first) or (pubtator.MENTION.fullmatch(first) and first.count("\t") >= 5)
    )


def _read_pubtator(source: Source) -> list[Record]:
    records: dict[str, Record] = {}
    for _, doc_id, found in pubtator.parse(source.numbered_lines(), source):
        record = records.setdefault(doc_id, Record(doc_id))
        if isinstance(found, Standoff):
            record.mentions += _mentions(found)
        else:
            record.text = found.text if found.is_title else f"{record.text}\n{found.text}"
    return list(records.values())


def _read_bioc_xml(source: Source) -> Iterator[Record]:
    from rysann.formats.corpora import bioc

    return _bioc_records(map(bioc.from_xml, xml_root(source).iter("document")))


def _bioc_records(collection: Iterable[Any]) -> Iterator[Record]:
    from rysann.formats.corpora import bioc

    for doc_id, text, marked in map(bioc.parse, bioc.documents(list(collection))):
        yield Record(doc_id, [m for passage, found in marked for m in _mentions(found, passage.start)], text)


def _is_brat(source: Source) -> bool:
    lines = (line for line in source.head.splitlines() if line.strip() and not brat.OTHER_LINE.match(line))
    return bool(brat.SPAN.fullmatch(next(lines, "")))


def _read_brat(source: Source) -> list[Record]:
    mentions: list[Mention] = []
    for _, found, references, notes in brat.parse(source):
        if found.types == ("MMLite",):  # It marks every negated mention, so the others are affirmed.
            found = found._replace(negated=bool(found.negated))
        links: list[tuple[str, tuple[str, ...]]] = []
        for reference, _ in references:
            kind, _, value = reference.partition(":")
            if kind == "Negated":
                found = found._replace(negated=True)
            elif kind == "Score":
                found = found._replace(score=number(value) or 1.0)
            elif kind not in _PROPERTIES:
                links.append((reference.removeprefix("ConceptId:"), ()))
        links += [(note[1], tuple(split_ids(note[2]))) for note in map(_OGER_NOTE.match, notes) if note]
        for ids, others in links or [("", ())]:
            mentions += _mentions(found._replace(ids=ids, other_ids=others))
    return [Record("", mentions)]


def _is_table(source: Source) -> bool:
    # One of the two columns is enough, so that the error can name the other.
    early = source.head.lstrip().splitlines()[:HEADER_ROWS]
    cells = (cell for line in early for cell in re.split("[\t,;|]", line[:1000]))
    return any(column_key(cell) in ("docid", "conceptid") for cell in cells)


def _read_table(source: Source) -> list[Record]:
    def mention(row: Annotation) -> Mention:
        parts = () if row.start is None or row.end is None else ((row.start, row.end),)
        context = tuple((name, getattr(row, name)) for name in _CONTEXT if getattr(row, name))
        return Mention(parts, row.text, row.concept_id, row.score, row.negated, context=context)

    return by_document((row.doc_id, mention(row)) for _, row in annotation_table.parse(source, _COLUMNS))


_INFON = "none, or the infon score"
PUBTATOR = Reader("PubTator", _is_pubtator, _read_pubtator, "none, or column 7")
BIOC_XML = Reader("BioC XML", has_root("collection"), _read_bioc_xml, _INFON, knows_negation=True)
BIOC_JSON = Reader(
    "BioC JSON",
    has_keys("passages"),
    lambda source: _bioc_records(values(source)),
    _INFON,
    knows_negation=True,
)
BRAT = Reader("brat", _is_brat, _read_brat, "none, or MetaMapLite's", knows_negation=True)
TABLE = Reader("annotation table", _is_table, _read_table, "any", knows_negation=True)
