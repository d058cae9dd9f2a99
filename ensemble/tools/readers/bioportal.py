"""The NCBO BioPortal Annotator's JSON: a list of classes, each with the places where it matched."""

from collections.abc import Iterator

from ensemble.tools.reader import Mention, Reader, Record, Source, span
from ensemble.tools.readers.structured import each_result, has_keys, list_with


def _read(source: Source) -> Iterator[Record]:
    for doc_id, classes in each_result(source, list_with("annotatedClass")):
        mentions = []
        # `hierarchy` and `mappings` are expansions of a match, not matches.
        for item in classes:
            iri, cuis = item["annotatedClass"]["@id"], tuple(item["annotatedClass"].get("cui") or ())
            for found in item["annotations"]:
                parts = span(int(found["from"]) - 1, found["to"])  # From 1, with the end included.
                mentions.append(Mention(parts, found.get("text", ""), iri, other_ids=cuis))
        yield Record(doc_id, mentions)


JSON = Reader("BioPortal JSON", has_keys("annotatedClass"), _read)
