"""BioC, in XML and in JSON. XML is read into the shape of the JSON."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TextIO

from lxml import etree

from rysann.documents import Annotation, Document
from rysann.errors import InputError
from rysann.formats.corpora.records import dumps
from rysann.formats.reading import Entries, Options, corpus_document, split_ids
from rysann.formats.source import Source
from rysann.formats.syntax.json_text import objects, parse_json
from rysann.formats.syntax.xml import Element, legal, stream_xml

ID_INFONS = ("identifier", "concept_id", "cui", "native_id", "umls_cui", "mesh")
MAX_GAP = 10_000  # Between passages; a wider one is closed.
OURS = re.compile(r'<source>rysann</source>|"source":\s*"rysann"')
Node = dict[str, Any]


def read(source: Source, options: Options) -> Entries:
    parts = (part for _, node in _nodes(source) for part in _parts(node))
    labelled = not OURS.search(source.head) and any(part.get("annotations") for part in parts)
    for line, node in _nodes(source):
        try:
            document = _document(node, labelled)
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
            reason = f"{error} is missing" if isinstance(error, KeyError) else error
            options.skip(InputError(f"BioC document {node.get('id')}: {reason}", source.path, line))
        else:
            yield line, document


def _nodes(source: Source) -> Iterator[tuple[int | None, Node]]:
    if source.head.lstrip().startswith("<"):
        yield from ((element.sourceline, _node(element)) for element in stream_xml(source, "document"))
        return
    whole = parse_json(source.text(), source.path)
    if isinstance(whole, dict) and "PubTator3" in whole:
        whole = whole["PubTator3"]
    for _, node in objects({"collection": whole if isinstance(whole, list) else [whole]}, "collection"):
        yield from (
            (None, n) for _, n in (objects(node, "documents") if "documents" in node else [(0, node)])
        )


def _node(element: Element) -> Node:
    node: Node = {name: element.findtext(name) for name in ("id", "offset", "text")}
    node["infons"] = {infon.get("key", ""): infon.text or "" for infon in element.iterfind("infon")}
    node["locations"] = [dict(location.attrib) for location in element.iterfind("location")]
    for name in ("passage", "sentence", "annotation"):
        node[f"{name}s"] = [_node(child) for child in element.iterfind(name)]
    return node


def _parts(node: Node) -> Iterator[Node]:
    yield node
    for _, passage in objects(node, "passages"):
        yield passage
        yield from (sentence for _, sentence in objects(passage, "sentences"))


def _document(node: Node, labelled: bool) -> Document:
    doc_id = str(node.get("id") or "").strip()
    if not doc_id:
        raise KeyError("its id")
    pieces: list[str] = []
    length, shifts = 0, []
    for part in _parts(node):
        offset = int(part.get("offset") or 0)
        start = offset if length <= offset <= length + MAX_GAP else length + 1
        inside = pieces and part.get("text") and offset < length and part["text"] in pieces[-1]
        if part.get("text") and not inside:  # A sentence may repeat its passage's text.
            pieces += ["\n".ljust(start - length)[: start - length], part["text"]]
            length = start + len(part["text"])
            shifts.append((part, offset, start))
        else:
            shifts.append((part, offset, offset))
    text, mentions = "".join(pieces), []
    for part, offset, start in shifts:
        for _, found in objects(part, "annotations"):
            infons = {key.lower(): str(v) for key, v in (found.get("infons") or {}).items() if v is not None}
            first, last = _span(found, part.get("text") or "", offset, start, text)
            mention = Annotation(
                doc_id,
                first,
                last,
                "" if first is None else text[first:last],
                "",
                float(infons.get("score") or 1),
                infons.get("name", ""),
                tuple(filter(None, infons.get("type", "").split("|"))),
                {"true": True, "false": False}.get(infons.get("negated", "").lower()),
                votes=tuple(filter(None, infons.get("votes", "").split("|"))),
            )
            ids = split_ids(next((infons[key] for key in ID_INFONS if infons.get(key)), ""))
            mentions += [mention._replace(concept_id=concept_id) for concept_id in ids]
    return corpus_document(doc_id, text, mentions, labelled)


def _span(found: Node, passage: str, offset: int, start: int, text: str) -> tuple[int | None, int | None]:
    """Writers count code points or bytes, from the document's start or the passage's."""
    spans = [
        (int(at["offset"]), int(at["offset"]) + int(at["length"])) for _, at in objects(found, "locations")
    ]
    if not spans:
        return None, None
    first, last = min(span[0] for span in spans), max(span[1] for span in spans)

    def readings() -> Iterator[tuple[int, int]]:
        yield first - offset + start, last - offset + start
        yield first + start, last + start
        data = passage.encode()
        before, through = (len(data[: max(at - offset, 0)].decode(errors="ignore")) for at in (first, last))
        yield start + before, start + through

    usual = next(readings())
    best = next((span for span in readings() if text[span[0] : span[1]] == found.get("text")), usual)
    if not 0 <= best[0] <= best[1] <= len(text):
        raise ValueError(f"the span {first}..{last} lies outside its text")
    return best


def _written(document: Document, annotations: Sequence[Annotation]) -> Node:
    nodes = []
    for number, found in enumerate(annotations, 1):
        infons = {
            "identifier": found.concept_id,
            "name": found.name,
            "type": "|".join(found.types),
            "score": f"{found.score:.6g}",
            "negated": "" if found.negated is None else str(found.negated).lower(),
            "votes": "|".join(found.votes),
        }
        spans = [] if found.start is None or found.end is None else [(found.start, found.end)]
        nodes.append(
            {
                "id": str(number),
                "infons": {key: value for key, value in infons.items() if value},
                "text": found.text,
                "locations": [{"offset": start, "length": end - start} for start, end in spans],
            }
        )
    passage = {"infons": {}, "offset": 0, "text": document.text, "sentences": [], "annotations": nodes}
    passages = [passage | {"relations": []}]
    return {"id": document.id, "infons": {}, "passages": passages, "annotations": [], "relations": []}


def write_json(out: TextIO, results: Iterable[tuple[Document, Sequence[Annotation]]]) -> None:
    out.write(
        '{"source": "rysann", "date": "", "key": "", "infons": {"offsets": "code points"}, "documents": ['
    )
    for number, result in enumerate(results):
        out.write((",\n" if number else "\n") + dumps(_written(*result)))
    out.write("\n]}\n")


def write_xml(out: TextIO, results: Iterable[tuple[Document, Sequence[Annotation]]]) -> None:
    def add(parent: Element, tag: str, text: str | None = None, **attributes: str) -> Element:
        child = etree.SubElement(parent, tag, attributes)
        child.text = text and legal(text)
        return child

    out.write(
        '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE collection SYSTEM "BioC.dtd">\n<collection>\n'
    )
    out.write('<source>rysann</source><date/><key/><infon key="offsets">code points</infon>\n')
    for document, annotations in results:
        root = etree.Element("document")
        add(root, "id", document.id)
        passage = add(root, "passage")
        add(passage, "offset", "0")
        add(passage, "text", document.text)
        for node in _written(document, annotations)["passages"][0]["annotations"]:
            element = add(passage, "annotation", id=node["id"])
            for key, value in node["infons"].items():
                add(element, "infon", value, key=key)
            for location in node["locations"]:
                add(element, "location", offset=str(location["offset"]), length=str(location["length"]))
            add(element, "text", node["text"])
        out.write(etree.tostring(root, encoding="unicode", pretty_print=True))
    out.write("</collection>\n")
