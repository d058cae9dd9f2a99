"""brat standoff as a tool's output, with the dialects of Neji (A1), MetaMapLite and OGER."""

import re
from collections import defaultdict

from ensemble.tools.reader import Mention, Reader, Record, Source, number
from ensemble.tools.readers.pubtator import typed_mentions
from rysann.formats.corpora.brat import FLAG, REFERENCE, SPAN
from rysann.formats.reading import split_ids

_ANY_LINE = re.compile(r"[ERAMN#*]\S*\t")
_OGER_NOTE = re.compile(r"#\S*\tAnnotatorNotes (\S+)\t[^\t]*\t[^\t]*\t([^\t]+)\t([^\t]*)")
# MetaMapLite writes these as references too.
_NOT_CONCEPTS = ("SemanticType", "Source", "Temporality")


def _recognises(source: Source) -> bool:
    lines = (line for line in source.head.splitlines() if line.strip() and not _ANY_LINE.match(line))
    return bool(SPAN.fullmatch(next(lines, "")))


def _read(source: Source) -> list[Record]:
    spans: dict[str, re.Match[str]] = {}
    links: dict[str, list[tuple[str, tuple[str, ...]]]] = defaultdict(list)
    first_link: dict[str, int] = {}
    negated: dict[str, bool] = {}
    flags = set()
    scores: dict[str, float] = {}
    for line_number, line in source.numbered_lines():
        if found := SPAN.fullmatch(line):
            if spans.setdefault(found[1], found)[0] != line:
                raise source.error(f"{found[1]} is defined twice; keep one file a document", line_number)
        elif found := REFERENCE.fullmatch(line):
            kind, _, value = found[2].partition(":")
            first_link.setdefault(found[1], line_number)
            if kind == "Negated":
                negated[found[1]] = value.lower() != "false"
            elif kind == "Score":
                scores[found[1]] = number(value) or 1.0
            elif kind not in _NOT_CONCEPTS:
                links[found[1]].append((found[2].removeprefix("ConceptId:"), ()))
        elif found := _OGER_NOTE.match(line):
            links[found[1]].append((found[2], tuple(split_ids(found[3]))))
        elif found := FLAG.match(line):
            flags.add(found.groups())
        elif line.startswith("N") or not _ANY_LINE.match(line):
            raise source.error("not a line of brat standoff", line_number)
    for target, line_number in first_link.items():
        if target.startswith("T") and target not in spans:
            raise source.error(f"there is no mention {target}", line_number)
    mentions: list[Mention] = []
    for target, found in spans.items():
        offsets = [int(offset) for offset in re.split("[ ;]", found[3])]
        parts = tuple(zip(offsets[::2], offsets[1::2], strict=True))
        if ("Implied", target) in flags:  # How rysann writes a concept with no span.
            parts = ()
        if ("Negat", target) in flags:
            negated[target] = True
        for ids, others in links.get(target, [("", ())]):
            for mention in typed_mentions(parts, found[4] or "", found[2], ids, scores.get(target, 1.0)):
                other_ids = mention.other_ids + others
                mentions.append(mention._replace(negated=negated.get(target), other_ids=other_ids))
    return [Record("", mentions)]


STANDOFF = Reader("brat", _recognises, _read, "none, or MetaMapLite's", knows_negation=True)
