"""A table of ids and names, with more columns if wanted. CTD's MEDIC is one of these."""

import logging
import re

from rysann.errors import InputError
from rysann.formats.tables.table import Table, read_table
from rysann.vocabulary.sources.archives import SourceFile
from rysann.vocabulary.sources.draft import Draft, Rows, split_list

FORMATS = (
    "UMLS, MedGen, RxNorm, SNOMED CT, OMOP, LOINC, ICD-10-CM, FHIR JSON, OBO, OWL in RDF/XML or Turtle, "
    "OBO Graphs JSON, the NCIt flat file, MeSH XML, MEDIC and tables of ids and names"
)
_COLUMNS = {
    "id": (
        "id",
        "concept_id",
        "DiseaseID",
        "class id",
        "term id",
        "identifier",
        "code",
        "concept code",
        "cui",
    ),
    "name": ("name", "DiseaseName", "preferred name", "preferred label", "concept name", "label", "term"),
    "synonyms": ("synonyms", "synonym", "aliases"),
    "definition": ("definition", "definitions"),
    "types": ("types", "type", "semantic types", "semantic type", "SlimMappings"),
    "parents": ("parents", "parent", "parent ids", "parent id"),
    "alt_ids": ("alt_ids", "alt_id", "AltDiseaseIDs"),
    "xrefs": ("xrefs", "xref"),
    "obsolete": ("obsolete",),
    "replaced_by": ("replaced_by",),
}
# In a list of codes, one of these holds the name if no other column does.
_WORDINGS = ("display", "description", "long description", "title", "meaning")
_RF2_COLUMNS = ("typeId", "languageCode", "caseSignificanceId", "effectiveTime")
_MEDIC = re.compile(r"DiseaseName\W+DiseaseID", re.IGNORECASE)
_MEDIC_DATE = re.compile(r"Report created: \w+ (\w+ \d+) [\d:]+ \w+ (\d{4})")
_TITLE_LINES = 5
_LOOKS_LIKE_ID = re.compile(r"[^\s|]*[0-9:][^\s|]*")


class _TableRows(Rows):
    def __init__(self) -> None:
        super().__init__()
        self.seen: set[str] = set()

    def preferring_first(self, concept: str, names: list[str]) -> list[str]:
        """A table marks a concept's preferred name by giving it first, so further rows add synonyms."""
        is_further = concept in self.seen
        self.seen.add(concept)
        return ["", *names] if is_further else names


def read_vocabulary_table(file: SourceFile, head: str) -> Draft:
    is_medic = _MEDIC.search(head) is not None
    names = [name for spellings in _COLUMNS.values() for name in spellings]
    table = read_table(file, names, hints=_WORDINGS, quoted=not is_medic)
    columns = {role: at for role, names in _COLUMNS.items() if (at := table.column(*names)) is not None}
    if None not in map(table.column, ("id", "conceptId")) and table.column(*_RF2_COLUMNS) is not None:
        message = "these are SNOMED CT descriptions with columns missing; give the release's folder or zip"
        raise file.error(message, table.header_line)
    if "id" in columns and "name" not in columns and (at := table.column(*_WORDINGS)) is not None:
        columns["name"] = at
        file.tell(f"the names are read from the column {table.header[at]!r}", logging.INFO)
    if "id" in columns and "name" in columns:
        rows = _with_header(table, columns)
    else:
        rows = _without_header(read_table(file, (), header_optional=True), table)
    created = _MEDIC_DATE.search(head)
    return rows.draft("MEDIC" if is_medic else file.stem, " ".join(created.groups()) if created else "")


def _with_header(table: Table, columns: dict[str, int]) -> Rows:
    rows, obsolete = _TableRows(), dict[str, list[str]]()
    for line, cells in table.rows:
        if cells[0].startswith("#") and not any(cells[1:]):
            continue
        row = dict.fromkeys(_COLUMNS, "") | {role: cells[at] for role, at in columns.items()}
        names = [name for name in (row["name"], *split_list(row["synonyms"])) if name]
        if not row["id"] or not names:
            raise InputError(f"this row has no {'name' if row['id'] else 'id'}", table.path, line)
        if row["obsolete"].lower() in ("true", "yes", "1"):
            obsolete.setdefault(row["id"], []).extend(split_list(row["replaced_by"]))
        else:
            rows.add(
                row["id"],
                rows.preferring_first(row["id"], names),
                definition=row["definition"],
                types=split_list(row["types"]),
                parents=split_list(row["parents"]),
                alternatives=split_list(row["alt_ids"]),
                xrefs=split_list(row["xrefs"]),
            )
    for concept in obsolete.keys() - rows.seen:
        rows.retire(concept, obsolete[concept])
    return rows


def _without_header(table: Table, as_headed: Table) -> Rows:
    """Two columns, id and name. Anything else would be a guess."""
    rows = _TableRows()
    for line, cells in table.rows:
        is_title = not rows.names and not any(cells[1:]) and line <= _TITLE_LINES
        if is_title or cells[0].startswith("#"):
            continue
        if not rows.names and not (_LOOKS_LIKE_ID.fullmatch(cells[0]) and any(cells[1:])):
            hint = f"rysann reads {FORMATS}"
            as_headed.require(*_COLUMNS["id"], hint=hint)
            as_headed.require(*_COLUMNS["name"], hint=hint)
        if len(cells) < 2 or not all(cells[:2]) or any(cells[2:]):
            raise InputError(
                "expected an id and a name; quote a name that holds the separator, "
                "or name the columns in a header (id, name, synonyms, …)",
                table.path,
                line,
            )
        rows.add(cells[0], rows.preferring_first(cells[0], [cells[1]]))
    return rows
