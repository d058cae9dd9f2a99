"""NOBLE Coder's RESULTS.tsv: a row for each mention, with the offset of each of its words."""

import re
from collections.abc import Iterator

from ensemble.tools.reader import Mention, Reader, Source, by_document, stretch
from ensemble.tools.readers.resaved import has_columns, named_rows

_WORD = re.compile(r"(.+?)/(\d+)(?:, |$)")
_QUOTED_WORDS = re.compile(r'/\d+"(\t|\r?$)', re.MULTILINE)
_NEGATED = {"negative_polarity": True, "true": True, "positive_polarity": False, "false": False}


def _recognises(source: Source) -> bool:
    return has_columns(source, "matched term", "code") or has_columns(
        source, "document", "type", "id", "property"
    )


def _cells(source: Source) -> Iterator[tuple[int, dict[str, str]]]:
    lines = source.numbered_lines()
    header_line, header = next(lines)
    names = [name.strip().lower() for name in header.split("\t")]
    if not has_columns(source, "code"):
        raise source.error(
            "this NOBLE layout has no Code column; use NobleCoderTool's RESULTS.tsv", header_line
        )
    if "annotations" not in names or _QUOTED_WORDS.search(source.content):
        yield from named_rows(source, "matched term", "code", "annotations")
        return
    for line_number, line in lines:
        # NOBLE quotes nothing, so a matched term that holds a line break goes on in the next line.
        while line.count("\t") == 1 and (more := next(lines, None)):
            line += more[1]
        if line.strip("\t"):
            yield line_number, dict(zip(names, line.split("\t"), strict=False))


def _rows(source: Source) -> Iterator[tuple[str, Mention]]:
    for line_number, cells in _cells(source):
        written = cells.get("annotations", "").strip()
        if not re.search(r"./\d+$", written) or not cells.get("code"):
            raise source.error(
                "malformed NOBLE row: it needs a Code, and word/offset Annotations", line_number
            )
        words = sorted((int(start), word) for word, start in _WORD.findall(written))
        parts = tuple(stretch(start, len(word.encode("utf-16-le")) // 2) for start, word in words)
        negated = _NEGATED.get(cells.get("polarity", cells.get("negated", "")).strip().lower())
        text = " ".join(word for _, word in words)
        doc_id = cells["report" if "report" in cells else "document"].strip()
        yield doc_id, Mention(parts, text, cells["code"].strip(), negated=negated)


RESULTS = Reader(
    "NOBLE Coder",
    _recognises,
    lambda source: by_document(_rows(source)),
    offsets="UTF-16",
    knows_negation=True,
)
