"""MetaMap's JSON and XML: documents, utterances, phrases, and each phrase's alternative mappings."""

import re
from collections.abc import Iterator
from typing import Any

from ensemble.tools.reader import Mention, Reader, Record, Source, by_document, number, stretch
from ensemble.tools.readers.structured import json_values

_JSON_START = re.compile(r'^[ \t]*\{\s*"AllDocuments"\s*:', re.MULTILINE)
_BANNER_AFTER_START = re.compile(r'("AllDocuments"\s*:\s*\[)(.*?)(?=\{\s*"Document"|\]\s*\}|\Z)', re.DOTALL)
_XML_START = re.compile(r"<MMOs?>")
_PROLOG = re.compile(r"<\?xml[^<>]*>|<!DOCTYPE[^<>]*>")
_XML_LISTS = {"Phrases", "Mappings", "MappingCandidates", "ConceptPIs"}


def _mentions(utterance: dict[str, Any]) -> Iterator[tuple[str, Mention]]:
    for phrase in utterance["Phrases"]:
        # Where the text has its stated length, it tells what a span covers; CandidateMatched does not.
        copies = [
            (int(holder[f"{kind}StartPos"]), holder[f"{kind}Text"])
            for holder, kind in ((phrase, "Phrase"), (utterance, "Utt"))
            if str(len(holder.get(f"{kind}Text", ""))) == str(holder.get(f"{kind}Length"))
        ]
        for mapping in phrase.get("Mappings", ()):
            for candidate in mapping["MappingCandidates"]:
                parts = tuple(stretch(part["StartPos"], part["Length"]) for part in candidate["ConceptPIs"])
                texts = (
                    " ".join(copy[start - origin : end - origin] for start, end in parts)
                    for origin, copy in copies
                    if all(origin <= start and end <= origin + len(copy) for start, end in parts)
                )
                negated = str(candidate["Negated"]) == "1" if "Negated" in candidate else None
                score = abs(number(candidate["CandidateScore"]))
                mention = Mention(parts, next(texts, ""), candidate["CandidateCUI"], score, negated)
                yield str(utterance["PMID"]), mention


def _only_lines(banner: str) -> str:
    """A banner's line breaks, so that errors name the right line."""
    return "\n" * banner.count("\n")


def _read_json(source: Source) -> list[Record]:
    start = next(_JSON_START.finditer(source.content)).start()
    text = _BANNER_AFTER_START.sub(lambda found: found[1] + _only_lines(found[2]), source.content[start:])
    return by_document(
        row
        for value in json_values(_only_lines(source.content[:start]) + text, source)
        for document in value["AllDocuments"]
        for utterance in document["Document"]["Utterances"]
        for row in _mentions(utterance)
    )


def _as_json(element: Any) -> dict[str, Any]:
    return {
        child.tag: [_as_json(item) for item in child.iterchildren("*")]
        if child.tag in _XML_LISTS
        else child.text or ""
        for child in element
    }


def _read_xml(source: Source) -> list[Record]:
    from rysann.formats.syntax.xml import stream_xml

    # --XMLf and --XMLn write a whole XML document for each record, all into one stream.
    start = next(_XML_START.finditer(source.content)).start()
    body = _PROLOG.sub(lambda found: _only_lines(found[0]), source.content[start:])
    whole = Source(source.path, f"<output>{_only_lines(source.content[:start])}{body}</output>".encode())
    return by_document(row for found in stream_xml(whole, "Utterance") for row in _mentions(_as_json(found)))


_SCORES = "0 to 1000, sign dropped"
JSON = Reader(
    "MetaMap JSON", lambda s: bool(_JSON_START.search(s.head)), _read_json, _SCORES, knows_negation=True
)
XML = Reader(
    "MetaMap XML", lambda s: bool(_XML_START.search(s.head)), _read_xml, _SCORES, knows_negation=True
)
