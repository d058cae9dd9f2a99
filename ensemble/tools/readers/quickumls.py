"""What QuickUMLS's `match` returns, as JSON or as printed: groups of rival matches, or flat rows."""

from typing import Any

from ensemble.tools.reader import Mention, Reader, Record, Source, by_document, number, span
from ensemble.tools.readers.structured import each_result, has_keys


def _is_match(value: Any) -> bool:
    return isinstance(value, dict) and "ngram" in value


def _read(source: Source) -> list[Record]:
    return by_document(
        (doc_id, Mention(span(m["start"], m["end"]), m["ngram"], m["cui"], number(m["similarity"])))
        for doc_id, m in each_result(source, _is_match)
    )


MATCHES = Reader("QuickUMLS", has_keys("ngram"), _read, "similarity, 0 to 1")
