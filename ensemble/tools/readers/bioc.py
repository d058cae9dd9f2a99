"""BioC XML and JSON as a tool's output: annotations in passages or sentences, with ids in their infons."""

from collections.abc import Iterator
from typing import Any

from ensemble.tools.reader import Mention, Reader, Record, Source, number, stretch
from ensemble.tools.readers.pubtator import typed_mentions
from ensemble.tools.readers.structured import has_keys, has_root, values, xml_root
from rysann.formats.outputs.annotation_table import TRUTH
from rysann.formats.reading import split_ids

_ID_INFONS = ("identifier", "concept_id", "native_id", "cui", "umls_cui", "mesh", "ncbi gene", "id")
_XML_LISTS = ("passage", "sentence", "annotation")
MAX_GAP = 1000


def _mentions(annotation: dict[str, Any], origin: int) -> Iterator[Mention]:
    infons = {key.lower(): str(value) for key, value in (annotation.get("infons") or {}).items() if value}
    ids, *others = [infons[key] for key in _ID_INFONS if split_ids(infons.get(key, ""))] or [""]
    places = [stretch(place["offset"], place["length"]) for place in annotation.get("locations") or ()]
    parts = tuple(place for place in places if place[0] != place[1])
    negated = TRUTH.get(infons.get("negated", infons.get("negation", "")).lower())
    score = number(infons.get("score", 1))
    for found in typed_mentions(parts, annotation.get("text") or "", infons.get("type", ""), ids, score):
        yield found._replace(negated=negated, other_ids=(*found.other_ids, *others), origin=origin)


def _record(document: dict[str, Any]) -> Record:
    mentions = [found for item in document.get("annotations") or () for found in _mentions(item, 0)]
    pieces, length = [], 0
    for passage in document["passages"]:
        for holder in (passage, *(passage.get("sentences") or ())):
            origin, text = int(holder.get("offset") or 0), holder.get("text") or ""
            if text and (holder is passage or not passage.get("text")):
                pieces.append(" " * min(origin - length, MAX_GAP) + text)
                length += len(pieces[-1])
            for annotation in holder.get("annotations") or ():
                mentions += _mentions(annotation, origin)
    return Record(str(document.get("id") or ""), mentions, "".join(pieces))


def _documents(value: Any) -> Iterator[dict[str, Any]]:
    """PubTator's service wraps documents in a list, or under its own name."""
    if isinstance(value, dict) and "passages" in value:
        yield value
    else:
        for item in value if isinstance(value, list) else value.get("PubTator3") or value["documents"]:
            yield from _documents(item)


def _as_json(element: Any) -> dict[str, Any]:
    return {
        **{name: element.findtext(name) for name in ("id", "offset", "text")},
        **{f"{name}s": [_as_json(child) for child in element.iterchildren(name)] for name in _XML_LISTS},
        "infons": {infon.get("key", ""): infon.text for infon in element.iterchildren("infon")},
        "locations": [location.attrib for location in element.iterchildren("location")],
    }


def _read_xml(source: Source) -> list[Record]:
    return [_record(_as_json(document)) for document in xml_root(source).iter("document")]


def _read_json(source: Source) -> list[Record]:
    return [_record(document) for document in _documents(values(source))]


_SCORES = "none, or the infon score"
XML = Reader("BioC XML", has_root("collection"), _read_xml, _SCORES, knows_negation=True)
JSON = Reader("BioC JSON", has_keys("passages"), _read_json, _SCORES, knows_negation=True)
