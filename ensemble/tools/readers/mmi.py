"""Fielded MMI, as MetaMap (-N) and MetaMapLite write it: one line for each concept of a document."""

import re
from collections.abc import Iterator

from ensemble.tools.reader import Mention, Reader, Record, Source, Span, by_document, number, stretch

_ROW = re.compile(r"^[^|\n]*\|(?:MMI|AA|UA)\|", re.MULTILINE)
_BRACKETED_TRIGGERS = re.compile(r'\]\|\["')
# Names and triggers can hold pipes, so the fields are told by their shapes.
_CONCEPT = re.compile(
    r"(?P<score>[^|]+)\|(?>.*?\|(?P<concept>[^|]+)\|\[[^|\]]*\]\|)(?P<triggers>.*?[01]\]?|\[\]|)\|"
    r"(?:[A-Za-z][^|]*\||\|)?(?P<positions>[\[\d][\d/:,;\[\] ]*|)(?:\|[^|]*\|?)?"
)
_BETWEEN_TRIGGERS = re.compile(r'(?<=-[01]),(?=")')
_TRIGGER_TEXT = re.compile(r'"-[^"]*-\d+-"(.*)')
_STRETCH = re.compile(r"\b(\d+)[/:](\d+)")
_REPEATS = re.compile(r"\],\s*\[")


def _read(source: Source) -> list[Record]:
    return by_document(_rows(source))


def _rows(source: Source) -> Iterator[tuple[str, Mention]]:
    for line_number, line in source.numbered_lines():
        doc_id, found, rest = line.partition("|MMI|")
        if not found:
            # Banners have no fields, and abbreviation lines no concept.
            if "|" in line and not _ROW.match(line):
                raise source.error("not an MMI, AA or UA line", line_number)
            continue
        fields = _CONCEPT.fullmatch(rest.rstrip())
        try:
            if fields is None:
                raise ValueError("expected id|MMI|score|name|concept|[types]|triggers|location|positions")
            for mention in _mentions(*fields.groups()):
                yield doc_id.strip(), mention
        except ValueError as error:
            raise source.error(f"malformed MMI line: {error}", line_number) from error


def _mentions(rank: str, concept: str, trigger_list: str, positions: str) -> Iterator[Mention]:
    score = number(rank)
    # A trigger is "concept string"-field-utterance-"text"-tag-negated, and its strings can hold anything.
    tails = filter(None, map(_TRIGGER_TEXT.search, _BETWEEN_TRIGGERS.split(trigger_list.rstrip("]"))))
    triggers: list[tuple[str, bool | None]] = [(t[1].rpartition('"-')[0], t[1].endswith("1")) for t in tails]
    groups = positions.split(";")
    if len(groups) == 1 < len(triggers) == positions.count(":"):
        groups = positions.split(",")  # Before 2016, commas also parted the triggers' positions.
    if len(triggers) != len(groups):
        # Which trigger belongs where is unknown: only what they all agree on holds.
        texts, flags = {text for text, _ in triggers}, {flag for _, flag in triggers}
        shared = (texts.pop() if len(texts) == 1 else "", flags.pop() if len(flags) == 1 else None)
        triggers = [shared] * len(groups)
    for group, (text, negated) in zip(groups, triggers, strict=True):
        for place in _REPEATS.split(group):
            parts = tuple(stretch(*found) for found in _STRETCH.findall(place))
            if place and not parts:
                raise ValueError(f"the position {place[:40]!r} is not start/length")
            yield Mention(parts, text if _could_cover(text, parts) else "", concept, score, negated)


def _could_cover(words: str, parts: tuple[Span, ...]) -> bool:
    """MetaMap reports an abbreviation with the words of its long form, which are not in the span."""
    length = sum(end - start for start, end in parts)
    return len(words) <= length or sum(map(str.isalnum, words)) <= length


def _is_metamap(source: Source) -> bool:
    head = source.head
    return bool(_ROW.search(head) and (_BRACKETED_TRIGGERS.search(head) or "|MMI|" not in head))


METAMAP = Reader("MetaMap MMI", _is_metamap, _read, "rank, 0 to 1000", knows_negation=True)
METAMAPLITE = Reader(
    "MetaMapLite MMI", lambda source: bool(_ROW.search(source.head)), _read, "rank, from 0", "UTF-16", True
)
