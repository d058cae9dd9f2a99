"""Question tables: a row for each question."""

import logging
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rysann.documents import Document
from rysann.errors import InputError
from rysann.formats import item_columns
from rysann.formats.forms import alternatives, choice_rows, code_columns, codebook
from rysann.formats.forms.choices import answer_to, by_key
from rysann.formats.forms.code_columns import SUGGESTED, SUGGESTED_NAMES, CodeColumns, ids_in
from rysann.formats.forms.codes import Code, Revision, gold
from rysann.formats.forms.unnamed_text import guess_text_column
from rysann.formats.reading import Entries, Options, counted
from rysann.formats.syntax.values import one_line
from rysann.formats.tables.cells import CellEdits
from rysann.formats.tables.delimited import from_text
from rysann.formats.tables.table import Row, Table, column_key

TEXT = ("question", "question_text", "questions", "criterion", "text")
TERM, TERM_ID = ("term", "terms", "source_code_description", "source_name"), ("source_code", "term_id")
ID = ("item_id", "question_id", "doc_id", "id")
FORM = ("form", "form_name")
NOTES = ("text", "note", "notes", "note_text", "abstract", "report", "document", "sentence")
LABELS = ("concepts",)
ANSWER_TO = ("answer_to",)
# Mapping sets write these with an apostrophe before a formula. Elsewhere, one is part of the text.
GUARDED = ("source_code_description", "subject_label", "object_label")
COLUMNS = (*TEXT, *TERM, *ID, *FORM, *LABELS)
log = logging.getLogger("rysann")


class Layout(NamedTuple):
    """Where a table's columns stand."""

    text: int
    item: int | None
    labels: int | None
    form: int | None
    answer_to: int | None
    around: dict[str, int]  # By the field of a document.
    grouped: tuple[int | None, int | None] | None  # The columns required and optional.
    of_terms: bool


class Question(NamedTuple):
    row: Row
    document: Document | None  # None for a row with no text.
    answers: dict[str, Document]  # By key.


def read(table: Table, options: Options) -> Entries:
    empty, first = 0, 0
    if table.is_doubtful:
        table.tell(f"the rows above {table.header[0]!r} on line {table.header_line} are taken for a title")
    for row, document, answers in _questions(table, options):
        if document:
            yield from ((row.line, each) for each in (document, *answers.values()))
        else:
            empty, first = empty + 1, first or row.line
    if empty:
        rows, text = counted(empty, "row"), "term" if options.terms else "question"
        log.warning("%s: left out %s with no %s, the first on line %d", table.path, rows, text, first)


def _layout(table: Table, options: Options) -> Layout:
    text = _column(
        table, options.text_column, (*TERM, *TEXT) if options.terms else (*TEXT, *TERM), "--text-column"
    )
    of_terms = options.terms or (text is not None and column_key(table.header[text]) in map(column_key, TERM))
    item = _column(table, options.id_column, (*ID, *TERM_ID) if of_terms else ID, "--id-column")
    if text is None:
        text, variable = codebook.guess_columns(table, needs_id=item is None)
        item = variable if item is None else item
    labels, form = _column(table, options.label_column, LABELS, "--label-column"), table.column(*FORM)
    if labels is not None and labels == table.column(SUGGESTED):
        message = f"{SUGGESTED} holds unconfirmed codes; move the right ones to a column named concepts"
        raise InputError(message, table.path, table.header_line)
    around = _columns_around(table, options, taken=(text, item, labels))
    answered = table.column(*ANSWER_TO)
    if grouped := alternatives.columns(table, options):
        labels = None if options.label_column else labels
    if text is None:
        ours = map(table.column, code_columns.OURS)
        text = guess_text_column(
            table, {item, labels, form, answered, *around.values(), *ours, *(grouped or ())}
        )
    if text is None:
        usual, held = (TERM, "terms") if options.terms else (TEXT, "questions")
        text = table.require(*usual, hint=f"Name the one that holds the {held} with --text-column")
    item = text if item is None and options.named_by_text else item
    return Layout(text, item, labels, form, answered, around, grouped, of_terms)


def _columns_around(table: Table, options: Options, taken: tuple[int | None, ...]) -> dict[str, int]:
    places = {}
    for field, usual in item_columns.COLUMNS.items():
        chosen = options.columns.get(field)
        at = _column(table, chosen, usual, "--column" + " or --context-column" * (field == "parent"))
        if at is not None and (chosen or at not in taken):
            places[field] = at
    return places


def _questions(table: Table, options: Options) -> Iterator[Question]:
    layout = _layout(table, options)
    has_answers = "choices" in layout.around or layout.answer_to is not None
    if options.answers and options.expects_answers and not has_answers:
        table.tell("it has no column of answer choices; --column choices=NAME names one", logging.INFO)
    asks = layout.form is not None or holds_questions(table.header[layout.text])
    columns = CodeColumns(table)
    has_sub_items = "parent" in layout.around and layout.item is not None and not layout.of_terms
    may_name_a_parent = has_sub_items or layout.answer_to is not None
    is_guarded = column_key(table.header[layout.text]) in map(column_key, GUARDED)
    asked: dict[str, str] = {}
    number = 0
    for row, listed in choice_rows.with_choices(table, layout.text, layout.around.get("choices")):
        if not row.cells[layout.text]:
            yield Question(row, None, {})
            continue
        if is_guarded:
            row.cells[layout.text] = from_text(row.cells[layout.text])
        number += 1
        doc_id = f"{options.row_prefix}{number}" if layout.item is None else one_line(row.cells[layout.item])
        if not doc_id:
            message = f"the question has no {table.header[layout.item or 0]}"
            options.skip(InputError(message, table.path, row.line))
            continue
        choices = by_key(listed, unsafe="=;")
        document = _document(row, layout, doc_id, asks, asked, choices.values())
        if may_name_a_parent:
            asked[doc_id] = document.text
        answers = {}
        if options.answers and choices:
            held = columns.codes(row)
            for key, text in choices.items():
                answers[key] = answer_to(document, key, text, gold(held.get(key, ())))
        yield Question(row, document, answers)


def _document(
    row: Row, layout: Layout, doc_id: str, asks: bool, asked: dict[str, str], choices: Iterable[str]
) -> Document:
    """`asked` holds the earlier questions by id."""
    labels, answered = _cell(row, layout.labels), _cell(row, layout.answer_to)
    ids = frozenset(ids_in(labels)) if labels else None
    around = {field: row.cells[at] for field, at in layout.around.items()}
    # Either is the id of an earlier question, or else a text.
    parent = answered or around.get("parent", "")
    document = Document(
        doc_id,
        row.cells[layout.text].replace("\r\n", "\n").replace("\xa0", " "),
        _cell(row, layout.form),
        ids,
        required=(ids,) if layout.of_terms and ids and not layout.grouped else (),  # They are alternatives.
        parent=asked.get(parent, parent),
        is_answer=bool(answered) or layout.of_terms,
        is_question=asks,
        section=around.get("section", ""),
        unit=around.get("unit", ""),
        specimen=around.get("specimen", ""),
        choices=choices,
        is_numbered=layout.item is None,
    )
    if layout.grouped:
        return alternatives.labelled(document, *(_cell(row, at) for at in layout.grouped))
    return document


def _cell(row: Row, at: int | None) -> str:
    return "" if at is None else row.cells[at]


def holds_questions(column: str) -> bool:
    """Whether the name of a table's text column, with no form beside it, speaks of questions or of notes."""
    return column_key(column) not in map(column_key, NOTES)


def _column(table: Table, chosen: str | None, usual: tuple[str, ...], option: str) -> int | None:
    return table.require(chosen, hint=f"Check {option}") if chosen else table.column(*usual)


def edits(table: Table, options: Options, revision: Revision) -> CellEdits:
    """Confirmed codes go in the label column, and the others in columns of their own."""
    changes, columns = CellEdits(table), CodeColumns(table, options.label_column)
    for name in (SUGGESTED, SUGGESTED_NAMES):
        changes.column(name)
    for row, document, answers in _questions(table, options):
        if document:
            # The columns required and optional are checked, but never written.
            grouped = sorted(set().union(*document.required, document.optional)) if options.every_code else []
            unwritten = [Code(concept_id, confirmed=True) for concept_id in grouped]
            columns.revise(changes, row, {"": document, **answers}, revision, unwritten)
    return changes
