"""Neji's JSON and its own format. Its A1 is brat."""

import re
from collections.abc import Iterator
from typing import Any

from ensemble.tools.reader import Mention, Reader, Record, Source, number, span
from ensemble.tools.readers.structured import each_result, has_keys, list_with

_SENTENCE = re.compile(r"\s*S\d+\t *\d+ +\d+\t")
_TERM = re.compile(r"\t+T[\d-]+\t *(\d+) +(\d+)\t(.*)\t([^\t]*)")


def _terms(holder: dict[str, Any]) -> Iterator[Mention]:
    for term in holder.get("terms") or ():
        for concept in term["ids"].split("|"):
            yield Mention(
                span(term["start"], term["end"]), term["text"], concept, number(term.get("score", 1))
            )
        yield from _terms(term)


def _read_json(source: Source) -> Iterator[Record]:
    for doc_id, sentences in each_result(source, list_with("terms")):
        yield Record(doc_id, [mention for sentence in sentences for mention in _terms(sentence)])


def _read_own(source: Source) -> list[Record]:
    mentions = []
    for line_number, line in source.numbered_lines():
        if term := _TERM.fullmatch(line):
            mentions += [Mention(span(term[1], term[2]), term[3], concept) for concept in term[4].split("|")]
        elif line.startswith("\t") or not (_SENTENCE.match(line) or "\t" not in line):
            raise source.error("not a sentence or term line of Neji's format", line_number)
    return [Record("", mentions)]


JSON = Reader("Neji JSON", has_keys("terms"), _read_json, "0 to 1", "UTF-16")
OWN = Reader("Neji", lambda source: bool(_SENTENCE.match(source.head)), _read_own, offsets="UTF-16")
