"""SSSOM/TSV 1.0, the Simple Standard for Sharing Ontological Mappings."""

import datetime
import json
import re
import uuid
import zlib
from collections.abc import Mapping, Sequence
from typing import TextIO
from urllib.parse import quote as escaped

from rysann.documents import Document
from rysann.formats.forms.systems import OBO, is_uri, split_id
from rysann.formats.mappings.links import Claim, Results, links, tidy
from rysann.formats.tables.delimited import as_text, quote
from rysann.version import __version__

COLUMNS = (
    *("subject_id", "subject_label", "predicate_id", "object_id", "object_label"),
    *("mapping_justification", "confidence", "comment", "subject_type"),
)
_RELATED = "skos:relatedMatch"
_PREDICATES = {
    Claim.SAME: "skos:exactMatch",
    Claim.CLOSE: "skos:closeMatch",
    Claim.BROADER: "skos:broadMatch",
    Claim.PART: "skos:broadMatch",
}
_MACHINE, _PERSON = "semapv:CompositeMatching", "semapv:ManualMappingCuration"
_ALWAYS = {
    "item": "urn:rysann:item:",
    "semapv": "https://w3id.org/semapv/vocab/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "sssom": "https://w3id.org/sssom/",
}
_CURIE = re.compile(r"([A-Za-z_][\w.-]*):(.+)", re.ASCII)
_IRI = re.compile(r"(.*[/#:])(.+)")


def write(out: TextIO, results: Results, threshold: float, prefix_iris: Mapping[str, str]) -> None:
    prefixes: dict[str, str] = {}
    rows = []
    for document, found in links(results, threshold):
        subject_id, subject_type = _subject(document)
        subject = subject_id, tidy(document.text)
        for link in found:
            prefix, iri, code = _compacted(link.annotation.concept_id, prefix_iris)
            prefixes[prefix] = iri
            concept = f"{prefix}:{code}", tidy(link.annotation.name)
            origin = _PERSON if link.confirmed else _MACHINE
            # A lone tool's score is on a scale of its own, and SSSOM's confidence runs from 0 to 1.
            confidence = f"{link.annotation.score:.4f}" if 0 <= link.annotation.score <= 1 else ""
            predicate = _PREDICATES.get(link.claim, _RELATED)
            rows.append((*subject, predicate, *concept, origin, confidence, link.note, subject_type))
        if not found:
            rows.append(
                (*subject, _RELATED, "sssom:NoTermFound", "", _MACHINE, "", "No concept.", subject_type)
            )
    write_rows(out, rows, prefixes)


def write_rows(out: TextIO, rows: Sequence[Sequence[str]], prefixes: Mapping[str, str]) -> None:
    """The metadata and the table. Cells are in the order of `COLUMNS`, and `prefixes` are the rows' own."""
    # Only labels can need the guard: an id starts with its prefix.
    table = "".join("\t".join(quote(as_text(cell), "\t") for cell in row) + "\n" for row in (COLUMNS, *rows))
    about = {
        "mapping_set_id": f"https://w3id.org/sssom/mappings/{uuid.uuid5(uuid.NAMESPACE_URL, table)}",
        "mapping_set_description": f"Rows justified by {_MACHINE} are machine-made, and not reviewed.",
        "license": "https://w3id.org/sssom/license/unspecified",
        "mapping_tool": "rysann",
        "mapping_tool_version": __version__,
        "mapping_date": datetime.date.today().isoformat(),
    }
    # A JSON string is also a YAML one. The keys are quoted since YAML reads NO and ON as truth values.
    out.write("#curie_map:\n")
    out.writelines(
        f"#  {json.dumps(prefix)}: {json.dumps(iri)}\n"
        for prefix, iri in sorted({**prefixes, **_ALWAYS}.items())
    )
    out.writelines(f"#{key}: {json.dumps(value)}\n" for key, value in about.items())
    out.write(table)


def _subject(document: Document) -> tuple[str, str]:
    """Its id and type. Row numbers would collide when files are merged, so such a term is a literal."""
    if document.is_numbered and tidy(document.text):
        return "", "rdfs literal"
    return f"item:{escaped(document.id, safe='')}", ""


def _compacted(concept_id: str, prefix_iris: Mapping[str, str]) -> tuple[str, str, str]:
    """A prefix, the IRI that it stands for, and the rest of the concept's IRI."""
    if is_uri(concept_id) and (whole := _IRI.fullmatch(concept_id)):
        namespace, code = whole.groups()
        # The same in every file, so that they can be merged.
        return f"ns{zlib.crc32(namespace.encode()):08x}", namespace, escaped(code, safe="%()+,;=@!$&'*")
    system, code = split_id(concept_id)
    parts = _CURIE.fullmatch(concept_id)
    prefix, code = parts.groups() if parts else (system.prefix if system else "code", code)
    stated, usual = prefix_iris.get(prefix), system and system.namespace
    # An OBO file has the Foundry's IRIs by default, even for the ids of EFO or MeSH.
    iri = usual if usual and stated == f"{OBO}{prefix}_" else stated or usual
    return prefix, iri or f"urn:rysann:vocabulary:{prefix}:", escaped(code, safe="")
