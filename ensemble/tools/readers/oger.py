"""OGER's TSV, with or without its header. Its BioC, PubTator and brat go to those readers."""

import re
from collections.abc import Iterator

from ensemble.tools.reader import Mention, Reader, Source, by_document, span
from ensemble.tools.readers.resaved import has_columns, named_rows
from rysann.formats.reading import split_ids

_HEADER = "DOCUMENT ID\tTYPE\t"
_COLUMNS = ("document id", "start position", "end position", "matched term", "entity id")
_ROW = re.compile(
    r"([^\t]*)\t[^\t]*\t(\d+)\t(\d+)\t([^\t]*)\t[^\t]*\t([^\t]*)\t[^\t]*\tS\d+\t[^\t]*\t([^\t]*)"
)


def _recognises(source: Source) -> bool:
    first = source.head.lstrip().partition("\n")[0]
    return _is_as_written(first) or has_columns(source, *_COLUMNS)


def _is_as_written(first: str) -> bool:
    return first.upper().startswith(_HEADER) or bool(_ROW.match(first))


def _rows(source: Source) -> Iterator[tuple[str, Mention]]:
    if not _is_as_written(source.head.lstrip().partition("\n")[0]):
        for _, cells in named_rows(source, *_COLUMNS):
            doc_id, start, end, text, concept = (cells[name] for name in _COLUMNS)
            if concept:
                others = tuple(split_ids(cells.get("umls cui", "")))
                yield doc_id, Mention(span(start, end), text, concept, other_ids=others)
        return
    for line_number, line in source.numbered_lines():
        if row := _ROW.match(line):
            doc_id, start, end, text, concept, cui = map(str.strip, row.groups())
            if concept:  # text_tsv also lists plain tokens.
                yield doc_id, Mention(span(start, end), text, concept, other_ids=tuple(split_ids(cui)))
        elif not line.upper().startswith(_HEADER):
            raise source.error(
                "malformed OGER row: it needs 11 columns, with offsets in 3 and 4", line_number
            )


TSV = Reader("OGER TSV", _recognises, lambda source: by_document(_rows(source)))
