"""REDCap data dictionaries. REDCap refuses extra columns, so the codes go in Field Annotation."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from rysann.documents import Document
from rysann.errors import InputError
from rysann.formats.forms.codes import Code, Revision, gold, join_id, system_named
from rysann.formats.reading import Entries, Options, plain_text, split_ids
from rysann.formats.tables.cells import CellEdits
from rysann.formats.tables.table import Table

# As the web page and the API name them.
FIELD = ("Variable / Field Name", "field_name")
LABEL = ("Field Label",)
CHOICES = ("Choices, Calculations, OR Slider Labels", "select_choices_or_calculations")
NOTE = ("Field Annotation",)
HEADING, MATRIX = ("Section Header",), ("Matrix Group Name",)
COLUMNS = (*FIELD, *LABEL, *CHOICES, *NOTE, "Field Type")
PIPED = re.compile(r"\[[a-z][a-z0-9_:()-]*]|\{[a-z][a-z0-9_:]*}")
TAG = re.compile(r" ?(?<!\S)(rysann_)?concepts(?:\(([^()]*)\))?=(\S+)")
TYPED_CODE = re.compile(r"(?<![\w@-])([A-Za-z][\w-]{1,12}(?: CT| CUI)?): ?([A-Z]{0,2}\d[\w.-]*\w)")


class Field(NamedTuple):
    line: int
    note: str
    questions: dict[str, tuple[Document, list[Code]]]  # By choice; the field itself is "".


def holds(table: Table) -> bool:
    return table.column(*FIELD) is not None and table.column(*LABEL) is not None


def read(table: Table, options: Options) -> Entries:
    for field in _fields(table, options):
        for document, _ in field.questions.values():
            yield field.line, document


def _fields(table: Table, options: Options) -> Iterator[Field]:
    columns = (FIELD, LABEL, CHOICES, NOTE, ["Field Type"], ["Form Name"], HEADING, MATRIX)
    places = [table.column(*names) for names in columns]
    headings: dict[str, str] = {}  # A matrix has its heading on its first row.
    for line, cells in table.rows:
        name, label, choices, note, kind, form, section, matrix = (
            "" if i is None else cells[i] for i in places
        )
        heading = headings.setdefault(matrix, _wording(section)) if matrix else ""
        if not re.search(r"\w", name):
            options.skip(InputError("the field has no name", table.path, line))
            continue
        texts = {"": _wording(label) or name.replace("_", " ")}
        if options.answers and kind.lower() in ("radio", "dropdown", "checkbox"):
            for choice in re.split(r"[|\n]", choices):
                value, comma, text = choice.partition(",")
                if value.strip() and (text := _wording(text if comma else value)):
                    texts.setdefault(re.sub(r"[\s()]", "_", value.strip()), text)
        held = _codes(note)
        questions = {}
        for choice, text in texts.items():
            doc_id, context = (f"{name}={choice}", texts[""]) if choice else (name, heading)
            document = Document(
                doc_id, text, form, gold(held[choice]), context=context, is_answer=bool(choice)
            )
            questions[choice] = document, held[choice]
        yield Field(line, note, questions)


def _wording(label: str) -> str:
    return plain_text(PIPED.sub(" ", label))


def _typed(match: re.Match[str]) -> Code | None:
    """A code that a person typed in free text, such as `LOINC: 8302-2`."""
    system = system_named(match[1])
    return Code(join_id(system, match[2]), confirmed=True) if system else None


def _codes(note: str) -> dict[str, list[Code]]:
    held = defaultdict(list)
    held[""] = [code for match in TYPED_CODE.finditer(TAG.sub("", note)) if (code := _typed(match))]
    for ours, choice, ids in TAG.findall(note):
        held[choice] += [Code(concept_id, confirmed=not ours) for concept_id in split_ids(ids)]
    return held


def edits(table: Table, options: Options, revision: Revision) -> CellEdits:
    changes = CellEdits(table)
    column = changes.column("field_annotation" if "field_name" in table.header else NOTE[0])
    for field in _fields(table, options):
        if (note := _revised(field, revision)) is not None:
            changes.put(field.line, column, note)
    return changes


def _revised(field: Field, revision: Revision) -> str | None:
    final, changed = _codes(field.note), False
    for choice, (document, held) in field.questions.items():
        stays, added = revision.changes(document, held)
        final[choice] = [code for code, stay in zip(held, stays, strict=True) if stay] + added
        changed |= final[choice] != held
    if not changed:
        return None
    rest = TAG.sub("", field.note)
    typed = [_typed(match) for match in TYPED_CODE.finditer(rest)]
    parts = [TYPED_CODE.sub(lambda m: m[0] if _typed(m) in (None, *final[""]) else "", rest)]
    for choice, codes in final.items():
        for tag, confirmed in (("concepts", True), ("rysann_concepts", False)):
            ids = [c.concept_id for c in codes if c.confirmed == confirmed and (choice or c not in typed)]
            if ids:
                parts.append(f"{tag}{choice and f'({choice})'}=" + re.sub(r"\s", "_", "|".join(ids)))
    return " ".join(filter(None, parts))
