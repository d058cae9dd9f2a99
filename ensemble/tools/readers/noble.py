"""NOBLE Coder's RESULTS.tsv: a row for each mention, with the offset of each of its words."""

import re
from collections.abc import Iterator

from ensemble.tools.reader import Mention, Reader, Source, by_document, stretch

_WORD = re.compile(r"(.+?)/(\d+)(?:, |$)")
_NEGATED = {"negative_polarity": True, "true": True, "positive_polarity": False, "false": False}


def _names(header: str) -> list[str]:
    return [name.strip().lower() for name in header.split("\t")]


def _recognises(source: Source) -> bool:
    names = set(_names(source.head.lstrip().partition("\n")[0]))
    return {"matched term", "code"} <= names or {"document", "type", "id", "property"} <= names


def _rows(source: Source) -> Iterator[tuple[str, Mention]]:
    lines = source.numbered_lines()
    header_line, header = next(lines)
    names = ["document" if name == "report" else name for name in _names(header)]
    if not {"code", "annotations"} <= set(names):
        raise source.error(
            "this NOBLE layout has no Code column; use NobleCoderTool's RESULTS.tsv", header_line
        )
    for line_number, line in lines:
        # Nothing is quoted, so a matched term that holds a line break goes on in the next line.
        while line.count("\t") == 1 and (more := next(lines, None)):
            line += more[1]
        cells = dict(zip(names, line.split("\t"), strict=False))
        written = cells.get("annotations", "").strip()
        if not re.search(r"./\d+$", written) or not cells.get("code"):
            raise source.error(
                "malformed NOBLE row: it needs a Code, and word/offset Annotations", line_number
            )
        words = sorted((int(start), word) for word, start in _WORD.findall(written))
        parts = tuple(stretch(start, len(word.encode("utf-16-le")) // 2) for start, word in words)
        negated = _NEGATED.get(cells.get("polarity", cells.get("negated", "")).strip().lower())
        text = " ".join(word for _, word in words)
        yield cells["document"].strip(), Mention(parts, text, cells["code"].strip(), negated=negated)


RESULTS = Reader(
    "NOBLE Coder",
    _recognises,
    lambda source: by_document(_rows(source)),
    offsets="UTF-16",
    knows_negation=True,
)
