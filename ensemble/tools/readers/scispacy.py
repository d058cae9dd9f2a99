"""A spaCy document with scispaCy's links: `doc.to_json(underscore=["kb_ents"])`."""

from collections.abc import Iterator

from ensemble.tools.reader import Mention, Reader, Record, Source, number, span
from ensemble.tools.readers.structured import each_result, has_keys


def _read(source: Source) -> Iterator[Record]:
    for doc_id, doc in each_result(source, lambda value: isinstance(value, dict) and "text" in value):
        entities = doc.get("underscore_span", {}).get("kb_ents", [])
        if doc.get("ents") and not entities:
            raise source.error('its entities have no links; save with doc.to_json(underscore=["kb_ents"])')
        mentions = [
            Mention(span(entity["start"], entity["end"]), "", concept, number(score))
            for entity in entities
            for concept, score in entity["value"] or [("", 0)]
        ]
        yield Record(doc_id, mentions, doc["text"])


DOC = Reader("scispaCy", has_keys("kb_ents", "ents"), _read, "similarity, 0 to 1")
