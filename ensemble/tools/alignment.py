"""The one step that checks every tool's spans against the text, and repairs their offsets."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from ensemble.tools.offsets import AS_WRITTEN, Convention, conventions, in_unit, through_copy
from ensemble.tools.reader import Mention, Record, Span, Unit

NO_FIT, LOOSE, EXACT = 0, 1, 2
SAMPLE_MENTIONS = 200
MAX_PASSAGES = 200
PASSAGE_RELATIVE = "passage-relative"
COMPARED_CHARACTERS = 20_000
_WORD = re.compile(r"[a-z0-9]+")
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n\s*")

Claim = tuple[tuple[Span, ...], str]


class Placement(NamedTuple):
    """Where a mention lies, from its first part to its last, and the kind of repair that it took."""

    start: int
    end: int
    repair: str = ""


def align(record: Record, text: str, unit: Unit) -> list[Placement | None]:
    """The place of each mention of the record, or None.

    A tool counts in one way throughout a document, so the way that fits most mentions is tried first.
    A mention is only moved to where some way of counting puts it, and never searched for: that would
    make output from another text look right.
    """
    if (placed := _as_written(record.mentions, text)) is not None:
        return placed
    claims = _claims(record, unit)
    distinct = [claim for claim in dict.fromkeys(claims) if claim[0]]
    sample = distinct[:: len(distinct) // SAMPLE_MENTIONS + 1]
    ways = sorted(_ways(record, text, unit), key=lambda way: -sum(_fit(claim, way, text) for claim in sample))
    passages = [found.end() for found in islice(_BLANK_LINE.finditer(text), MAX_PASSAGES)]
    places = {claim: _place(claim, ways, passages, text) for claim in distinct}
    placed = [places.get(claim) for claim in claims]
    for at, (mention, (parts, said)) in enumerate(zip(record.mentions, claims, strict=True)):
        if mention.origin and parts and (placed[at] is None or parts[0][0] < mention.origin):
            moved = tuple((start + mention.origin, end + mention.origin) for start, end in parts)
            if place := _place((moved, said), ways, [], text):
                placed[at] = place._replace(repair=PASSAGE_RELATIVE)
    return placed


def same_text(copy: str, text: str) -> bool:
    """Whether a tool's copy has the text's letters and digits, but for the few that tools respell."""
    if copy == text:
        return True
    from rapidfuzz.fuzz import ratio

    theirs, ours = "".join(_words(copy)), "".join(_words(text))
    alike = ratio(theirs[:COMPARED_CHARACTERS], ours[:COMPARED_CHARACTERS]) >= 95
    return theirs == ours or (alike and abs(len(theirs) - len(ours)) <= len(ours) // 10)


def _as_written(mentions: Sequence[Mention], text: str) -> list[Placement | None] | None:
    """The usual case, kept quick: every span covers exactly what the tool says."""
    placed: list[Placement | None] = []
    for mention in mentions:
        if len(mention.parts) != 1:
            return None
        start, end = mention.parts[0]
        if not 0 <= start < end <= len(text) or text[start:end] != mention.text:
            return None
        placed.append(Placement(start, end))
    return placed


def _claims(record: Record, unit: Unit) -> list[Claim]:
    """Each mention's parts and text, which comes from the tool's copy of the document if need be."""
    own = in_unit(record.text, unit)

    def covered(mention: Mention) -> str:
        return " ".join(record.text[slice(*own.convert(*part))] for part in mention.parts).strip()

    return [(mention.parts, mention.text or covered(mention)) for mention in record.mentions]


def _ways(record: Record, text: str, unit: Unit) -> Iterator[Convention]:
    yield from conventions(text, unit)
    if record.text and record.text != text and (respaced := through_copy(record.text, text)):
        own = in_unit(record.text, unit)
        yield Convention(respaced.kind, lambda start, end: respaced.convert(*own.convert(start, end)))


def _from(origin: int) -> Convention:
    return Convention(PASSAGE_RELATIVE, lambda start, end: (start + origin, end + origin))


def _place(claim: Claim, ways: list[Convention], passages: list[int], text: str) -> Placement | None:
    parts, said = claim
    if said:
        # MetaMap counts anew after each blank line.
        first, initial = parts[0][0], said[0].lower()
        restarts = (_from(at) for at in passages if text[at + first : at + first + 1].lower() == initial)
        way = next((way for way in chain(ways, restarts) if _fit(claim, way, text)), None)
    else:
        way = next((way for way in (ways[0], AS_WRITTEN) if _convert(parts, way, text)), None)
    if way is None:
        return None
    spans = _convert(parts, way, text)
    repair = "" if tuple(spans) == parts else way.kind
    return Placement(min(start for start, _ in spans), max(end for _, end in spans), repair)


def _convert(parts: tuple[Span, ...], way: Convention, text: str) -> list[Span]:
    spans = [way.convert(*part) for part in parts]
    return spans if all(0 <= start < end <= len(text) for start, end in spans) else []


def _fit(claim: Claim, way: Convention, text: str) -> int:
    parts, said = claim
    spans = _convert(parts, way, text)
    if not spans:
        return NO_FIT
    if not said:
        return LOOSE if all(_whole_words(text, *part) for part in spans) else NO_FIT
    if sum(end - start for start, end in spans) > 4 * len(said) + 100:
        return NO_FIT
    pieces = [text[start:end] for start, end in spans]
    covered = " ".join(pieces)
    if covered != covered.strip() and said == said.strip():
        return NO_FIT
    if covered.casefold().split() == said.casefold().split():
        return EXACT
    # Tools drop punctuation and accents, reorder words, and spell a discontinuous mention as they like.
    ours, theirs = _words(covered), _words(said)
    if ours and ("".join(ours) == "".join(theirs) or sorted(ours) == sorted(theirs)):
        return LOOSE
    return LOOSE if len(pieces) > 1 and all(piece.strip() in said for piece in pieces) else NO_FIT


def _whole_words(text: str, start: int, end: int) -> bool:
    cuts_a_word = any(0 < at < len(text) and text[at - 1 : at + 1].isalnum() for at in (start, end))
    return text[start].isalnum() and text[end - 1].isalnum() and not cuts_a_word


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower())
