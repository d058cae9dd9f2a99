"""MeSH XML: descriptors, and supplementary concept records."""

import re

from rysann.errors import InputError
from rysann.formats.syntax.xml import Element, stream_xml
from rysann.vocabulary.sources.archives import SourceFile
from rysann.vocabulary.sources.draft import Draft, Rows

_RECORD_SET = re.compile(r"<(Descriptor|Supplemental)RecordSet\b")
_EDITION = re.compile(r"recordset_(\d{4})\d{4}\.dtd|(?:desc|supp)(\d{4})")
# The top of each tree is a letter, not a descriptor, so it serves as the type.
_CATEGORIES = {
    "A": "Anatomy",
    "B": "Organisms",
    "C": "Diseases",
    "D": "Chemicals and Drugs",
    "E": "Techniques and Equipment",
    "F": "Psychiatry and Psychology",
    "G": "Phenomena and Processes",
    "H": "Disciplines and Occupations",
    "I": "Social Phenomena",
    "J": "Technology and Industry",
    "K": "Humanities",
    "L": "Information Science",
    "M": "Named Groups",
    "N": "Health Care",
    "V": "Publication Characteristics",
    "Z": "Geographicals",
}


def is_mesh(head: str) -> bool:
    return _RECORD_SET.search(head) is not None


def read_mesh(file: SourceFile) -> Draft:
    is_descriptors = _RECORD_SET.findall(file.head)[0] == "Descriptor"
    tag, stem = ("DescriptorRecord", "Descriptor") if is_descriptors else ("SupplementalRecord",) * 2
    rows, places = Rows(), dict[str, str]()
    for record in stream_xml(file, tag):
        ids, names = _ids(record, f"{stem}UI"), _texts(record, f"{stem}Name/String")
        if not ids or not names:
            raise InputError(f"a {tag} needs an id and a name", file.path, record.sourceline)
        numbers = _texts(record, "TreeNumberList/TreeNumber")
        places.update(dict.fromkeys(numbers, ids[0]))
        notes = _texts(record, "ConceptList/Concept[@PreferredConceptYN='Y']/ScopeNote") or _texts(
            record, "Note"
        )
        rows.add(
            ids[0],
            names + _texts(record, "ConceptList/Concept/TermList/Term/String"),
            definition=" ".join(notes),
            types=[_CATEGORIES.get(number[0], number[0]) for number in numbers],
            parents=_ids(record, "HeadingMappedToList/*/*/DescriptorUI"),
            related=_ids(record, "SeeRelatedList/*/*/DescriptorUI")
            + _ids(record, "PharmacologicalActionList/*/*/DescriptorUI"),
        )
    for number, concept in places.items():
        if parent := places.get(number.rpartition(".")[0]):
            rows.add(concept, [], parents=[parent])
    edition = _EDITION.search(file.head[:500] + file.name)
    draft = rows.draft("MeSH", (edition[1] or edition[2]) if edition else "")
    draft.type_names = {name: letter for letter, name in _CATEGORIES.items()}
    return draft


def _texts(record: Element, path: str) -> list[str]:
    return [text for element in record.iterfind(path) if (text := " ".join((element.text or "").split()))]


def _ids(record: Element, path: str) -> list[str]:
    # An asterisk marks the chief heading that a supplementary record maps to.
    return [f"MESH:{code.lstrip('*')}" for code in _texts(record, path)]
