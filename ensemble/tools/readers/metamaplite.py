"""MetaMapLite's JSON: a list of entities, each with its concepts. Its MMI is read in mmi.py."""

from collections.abc import Iterator

from ensemble.tools.reader import Mention, Reader, Source, by_document, number, stretch
from ensemble.tools.readers.structured import each_result, has_keys, list_with


def _rows(source: Source) -> Iterator[tuple[str, Mention]]:
    for doc_id, entities in each_result(source, list_with("evlist")):
        for entity in entities:
            parts = (stretch(entity["start"], entity["length"]),)
            for found in entity["evlist"]:
                concept, score = found["conceptinfo"]["cui"], number(found.get("score", 0))
                # The score is 0 unless scoring is switched on.
                mention = Mention(parts, entity["matchedtext"], concept, score or 1.0, entity.get("negated"))
                yield doc_id or str(entity.get("docid", "")), mention


JSON = Reader(
    "MetaMapLite JSON",
    has_keys("evlist"),
    lambda source: by_document(_rows(source)),
    offsets="UTF-16",
    knows_negation=True,
)
