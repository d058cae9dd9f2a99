"""Apache cTAKES: the CAS as XMI or XCAS, the REST server's JSON, and the semantic table."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ensemble.tools.reader import Mention, Reader, Record, Source, Span, number, span
from ensemble.tools.readers.resaved import has_columns, named_rows
from ensemble.tools.readers.structured import each_result, has_keys, has_root, xml_root
from rysann.formats.syntax.values import TRUTH

_XMI_ID = "{http://www.omg.org/XMI}id"
_POLARITY = {"-1": True, "-1.0": True, "1": False, "1.0": False}
_FLAGS = {
    "uncertainty": ("certainty", "possible"),
    "historyOf": ("temporality", "historical"),
    "conditional": ("temporality", "hypothetical"),
}
_OTHER_SUBJECTS = ("family_member", "donor_family_member", "donor_other", "other")
_TABLE_HEADER = re.compile(r"\s*Semantic Group *([|,\t]) *Semantic Type[^\n]*\n?", re.IGNORECASE)
_LAST_COLUMN = re.compile(r"Document Text\W*$", re.IGNORECASE)


def _mention(
    parts: tuple[Span], text: str, concept: Mapping[str, Any], said: Mapping[str, Any], score: float = 1.0
) -> Mention:
    code = ":".join(filter(None, [concept.get("codingScheme"), concept.get("code")]))
    others = (code,) if concept.get("code") else ()
    context = [pair for name, pair in _FLAGS.items() if str(said.get(name)).lower() in ("1", "true")]
    if str(said.get("subject")).lower() in _OTHER_SUBJECTS:
        context.append(("experiencer", "other"))
    negated = _POLARITY.get(str(said.get("polarity")))
    return Mention(parts, text, concept.get("cui") or code, score, negated, others, context=tuple(context))


def _type_name(element: Any) -> str:
    """XMI puts the Java package in the namespace, XCAS in the tag."""
    return re.split(r"[}.]", element.tag)[-1]


def _read_cas(source: Source) -> list[Record]:
    elements = list(xml_root(source).iterchildren("*"))
    by_id = {element.get(_XMI_ID) or element.get("_id"): element for element in elements}
    sofas = [element for element in elements if _type_name(element) == "Sofa"]
    if not sofas:
        raise ValueError("it has no Sofa, the element that holds the text")
    ids = (element.get("documentID", "") for element in elements if _type_name(element) == "DocumentID")
    views: dict[str, list[Mention]] = {}

    def concepts(references: str) -> Iterator[Any]:
        for target in references.split():
            if target not in by_id:
                raise ValueError(f"a mention refers to concept {target}, which is not in the file")
            if _type_name(by_id[target]) == "FSArray":
                items = by_id[target].get("elements", "").split() or [item.text for item in by_id[target]]
                yield from (by_id[item] for item in items if item and item != "0")
            else:
                yield by_id[target]

    for element in elements:
        found = list(
            concepts(element.get("ontologyConceptArr") or element.get("_ref_ontologyConceptArr", ""))
        )
        # Only YTEX picks among senses, and it scores only those that compete. Otherwise the score stays 0.
        scored = any(number(concept.get("score", 0)) for concept in found)
        for concept in [concept for concept in found if concept.get("disambiguated") == "true"] or found:
            parts = span(element.get("begin", 0), element.attrib["end"])
            score = number(concept.get("score", 0)) if scored else 1.0
            view = views.setdefault(element.get("sofa") or element.get("_ref_sofa"), [])
            view.append(_mention(parts, "", concept.attrib, element.attrib, score))
    doc_id = next(ids, "")
    records = [
        Record(doc_id, mentions, by_id[sofa].get("sofaString", "")) for sofa, mentions in views.items()
    ]
    return records or [Record(doc_id)]


def _is_rest_result(value: Any) -> bool:
    return isinstance(value, dict) and (not value or any(key.endswith("Mention") for key in value))


def _read_rest(source: Source) -> Iterator[Record]:
    for doc_id, groups in each_result(source, _is_rest_result):
        mentions = [
            _mention(span(found["begin"], found["end"]), found["text"], concept, found)
            for group in groups.values()
            if isinstance(group, list)
            for found in group
            for concept in found.get("conceptAttributes") or ()
        ]
        yield Record(doc_id, mentions)


def _resaved(source: Source) -> Iterator[Mention]:
    for _, cells in named_rows(source, "span", "negated", "cui", "document text"):
        start, _, end = cells["span"].partition(",")
        for cui in cells["cui"].split(";"):
            negated = TRUTH.get(cells["negated"].lower())
            yield Mention(span(start, end), cells["document text"], cui.strip(), negated=negated)


def _read_table(source: Source) -> list[Record]:
    content = re.sub(r"\r(?!\n)", "\n", source.content)
    header = _TABLE_HEADER.match(content)
    if not header or re.search(r'"\d+,\d+"', content[:10_000]) or not _LAST_COLUMN.search(header[0]):
        return [Record("", list(_resaved(source)))]
    # Nothing is quoted, and text can hold the separator or a line break: rows are found by their flags.
    cell = rf" *{re.escape(header[1])} *"
    flag = "(?:true|false)"
    row = re.compile(
        rf"^.*?\b(\d+),(\d+){cell}({flag}){cell}({flag}){cell}{flag}{cell}(.*?){re.escape(header[1])}",
        re.MULTILINE | re.IGNORECASE,
    )
    rows = list(row.finditer(content, header.end()))
    bounds = [found.start() for found in rows] + [len(content)]
    if content[header.end() : bounds[0]].strip():
        raise source.error("malformed cTAKES table: a row needs a span and three flags", 2)
    mentions = []
    for found, stop in zip(rows, bounds[1:], strict=True):
        parts = span(found[1], found[2])
        rest = content[found.end() : stop].rstrip().removesuffix(header[1])
        text = rest.partition(header[1])[2].strip()
        length = parts[0][1] - parts[0][0]
        if header[1] == "," and rest[: len(rest) - length].rstrip().endswith(","):
            text = rest[len(rest) - length :]  # The preferred text before it can hold commas too.
        if len(text) > 2 * length + 2:
            line = content.count("\n", 0, found.start()) + 1
            raise source.error("malformed cTAKES table: this row or the next is broken", line)
        negated = found[3].lower() == "true"
        context = (_FLAGS["uncertainty"],) * (found[4].lower() == "true")
        mentions += [
            Mention(parts, text, cui.strip(), negated=negated, context=context) for cui in found[5].split(";")
        ]
    return [Record("", mentions)]


_JAVA: dict[str, Any] = {"offsets": "UTF-16", "knows_negation": True}
XMI = Reader("cTAKES XMI", has_root(r"\w+:XMI"), _read_cas, "none, or YTEX's", **_JAVA)
XCAS = Reader("cTAKES XCAS", has_root("CAS"), _read_cas, "none, or YTEX's", **_JAVA)
REST = Reader("cTAKES REST JSON", has_keys("conceptAttributes", "[A-Z][A-Za-z]+Mention"), _read_rest, **_JAVA)
TABLE = Reader(
    "cTAKES table",
    lambda source: has_columns(source, "semantic group", "semantic type"),
    _read_table,
    **_JAVA,
)
